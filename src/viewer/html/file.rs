//! A file's section: its header, what kind of change it is, and its blocks.

use maud::{Markup, html};

use super::{account, explanation, flags, lines, media, prose, thread};
use crate::{
    diff::Whitespace,
    model::{FileChange, FileStatus, Mode, Thread, Verdict, count},
    review::{
        content::FileVerdict,
        view::{Conversion, FileDiff, FoldReason, Inclusion, LineEnding, ListedFile, ThreadInFile},
    },
    viewer::render::{
        address::file_link,
        code::visible,
        file_view::{FileView, Presentation},
        rows::Layout,
        section::{FileSection, SectionBody},
        settings::{LongLines, Settings},
    },
};

/// A file with more findings than this shows them only on request, so that they do not bury its code.
const MOST_FINDINGS_SHOWN: usize = 5;

/// A section that the page has yet to fill.
pub fn empty_section(file: &ListedFile) -> Markup {
    html! { section.file.viewed[file.is_viewed].brief[file.explained_by.is_some()] data-path=(file.change.path) {} }
}

/// A file's section, with its header and whichever blocks are drawn.
pub fn section(section: &FileSection, settings: Settings) -> Markup {
    let file_view = &section.file_view;
    let path = &file_view.diff.file.change.path;
    let has_many_findings = findings(&file_view.diff).count() > MOST_FINDINGS_SHOWN;
    html! {
        section.file.folded[file_view.is_folded].many-findings[has_many_findings] data-path=(path) data-mark=(section.mark) {
            (header(file_view))
            @if let Some(shown) = &section.body {
                (body(file_view, shown, settings))
            } @else if let Some(reason) = why_folded(&file_view.diff) {
                p.note { (reason) ". " button.link data-action="fold" { "Show it" } }
            }
        }
    }
}

/// The findings on a file that nobody has accepted, with those that were set aside.
fn findings<'a>(diff: &FileDiff<'a>) -> impl Iterator<Item = &'a Thread> {
    diff.threads.iter().map(|in_file| in_file.thread).filter(|thread| thread.is_unaccepted())
}

fn findings_toggle(diff: &FileDiff) -> Markup {
    let all = findings(diff).count();
    let undecided = findings(diff).filter(|thread| thread.is_open()).count();
    html! {
        @if all > MOST_FINDINGS_SHOWN {
            button.quiet data-action="findings" title="Show or hide them" {
                @if undecided > 0 { (count(undecided, "finding")) } @else { (all) " set aside" }
            }
        }
    }
}

fn why_folded(diff: &FileDiff) -> Option<&'static str> {
    match diff.fold_reason? {
        // The tick in its header says so already.
        _ if diff.file.is_viewed => None,
        FoldReason::Viewed => None,
        // Its header says why.
        FoldReason::NothingToRead => None,
        FoldReason::LockFile => Some("Lock file"),
        FoldReason::VeryLongLines => Some("Very long lines"),
        FoldReason::Generated => Some("Generated"),
        FoldReason::NoDiff => Some("Marked in .gitattributes as having no diff"),
    }
}

fn body(file_view: &FileView, body: &SectionBody, settings: Settings) -> Markup {
    let diff = &file_view.diff;
    let class = match file_view.layout {
        _ if file_view.is_rendered() => "single rendered",
        Layout::Split => "split",
        Layout::Unified if diff.has_two_sides() => "unified",
        Layout::Unified => "single",
    };
    let columns = diff.old.lines().chain(diff.new.lines()).map(|line| diff.width_of(line)).max();
    let digits = diff.old.len().max(diff.new.len()).to_string().len();
    // The keyboard can scroll only what can take the focus.
    let tabindex = match settings.long_lines {
        LongLines::Scroll => Some(0),
        LongLines::Wrap => None,
    };
    html! {
        .file-top {
            (media::notes(file_view, &body.binary_sides))
            (account::passages(&file_view.notes, &body.blocks, None))
            (flags::in_file(file_view.notes.all_flags, file_view.notes.flags_at(None)))
            (thread::threads(&body.threads_at_top))
        }
        div class={ "lines " (class) }
            data-columns=[columns] data-digits=(digits) data-tab=[diff.tab_width] tabindex=[tabindex] {
            (lines::all_blocks(file_view, &body.blocks))
        }
    }
}

fn header(file_view: &FileView) -> Markup {
    let diff = &file_view.diff;
    let change = &diff.file.change;
    let added: usize = diff.hunks.iter().map(|hunk| hunk.new.len()).sum();
    let removed: usize = diff.hunks.iter().map(|hunk| hunk.old.len()).sum();
    html! {
        .file-head {
            button.quiet.icon.fold data-action="fold" aria-expanded=(!file_view.is_folded)
                aria-label={ "Fold " (visible(&change.path)) } {}
            h2 {
                @if let Some(old_path) = &change.old_path {
                    span.old-path { (visible(old_path)) " → " }
                }
                a href=(file_link(&change.path)) { (visible(file_view.spec.shown_path(&change.path))) }
            }
            @if !file_view.spec.is_plain_source {
                @if added > 0 { span.added { "+" (added) } }
                @if removed > 0 { span.removed { "−" (removed) } }
            }
            (badges(file_view))
            (what_to_read(file_view))
            (flags::file_coverage(file_view.notes.lines_run))
            @if diff.file.active_threads > 0 && file_view.is_folded {
                span.badge.accent { (diff.file.active_threads) " open" }
            }
            @if diff.file.has_answer && file_view.is_folded { span.badge.accent { "The agent has answered" } }
            (tools(file_view))
        }
    }
}

/// How much of a file is to read if not all is, or why nothing is.
fn what_to_read(file_view: &FileView) -> Markup {
    let (Some(folds), Some(reading)) = (file_view.folds, file_view.reading) else {
        return Markup::default();
    };
    let to_read = reading.to_read();
    html! {
        @if file_view.diff.file.explained_by.is_some() {
            (explanation::of_runs(folds, &reading.old, &reading.new))
        } @else if to_read < reading.changed_lines() {
            span.meta { (to_read) " to read" }
        }
    }
}

fn tools(file_view: &FileView) -> Markup {
    let file = &file_view.diff.file;
    let has_textconv =
        matches!(file_view.diff.conversion, Conversion::Applied(_) | Conversion::Declined);
    let has_other_form = has_textconv || !matches!(file_view.presentation, Presentation::Code);
    let is_rendered = file_view.is_rendered() || file_view.diff.is_converted();
    html! {
        .file-tools {
            (findings_toggle(&file_view.diff))
            @if let Presentation::Rendered(rendering) = &file_view.presentation {
                (prose::outline(&file.change.path, &rendering.headings))
            }
            @if has_other_form {
                .switch role="group" aria-label="Form" {
                    button data-action="render" data-value="true" aria-pressed=(is_rendered) {
                        @if has_textconv { "Converted" } @else { "Rendered" }
                    }
                    button data-action="render" data-value="false" aria-pressed=(!is_rendered) {
                        "Source"
                    }
                }
            }
            @if file.inclusion != Inclusion::Gone {
                button.quiet data-action="comment-file" { "Comment" }
            }
            @if file.is_in_snapshot && file_view.spec.step.is_none() {
                label.check {
                    input type="checkbox" data-viewed checked[file.is_viewed] disabled[file.is_viewed_by_itself()];
                    "Viewed"
                }
            }
        }
    }
}

fn badges(file_view: &FileView) -> Markup {
    let diff = &file_view.diff;
    let file = &diff.file;
    let is_whitespace_only = diff.whitespace == Whitespace::Ignore
        && diff.is_edited()
        && diff.hunks.is_empty()
        && !diff.is_binary;
    html! {
        (status_badge(file_view))
        @for given in &file.verdicts { (verdict_badge(given)) }
        @if file.inclusion == Inclusion::Conflicted { (badge("warn", "Rebase conflicted")) }
        @if file.is_untracked && !file_view.spec.is_document { (badge("", "Untracked")) }
        @if file.change.oversized { (badge("warn", "Too large")) }
        (mode_badge(&file.change))
        @match diff.new_line_ending() {
            Some(LineEnding::Crlf) => (badge("warn", "Line endings: LF → CRLF")),
            Some(LineEnding::Lf) => (badge("warn", "Line endings: CRLF → LF")),
            None => {},
        }
        (encoding_badge(diff))
        @if is_whitespace_only { (badge("", "Whitespace only")) }
    }
}

fn badge(class: &str, label: &str) -> Markup {
    html! { span class={ "badge " (class) } { (label) } }
}

fn verdict_badge(given: &FileVerdict) -> Markup {
    let class = match given.verdict {
        Verdict::Approve => "good",
        Verdict::RequestChanges => "bad",
        Verdict::Comment => "",
    };
    badge(class, &format!("{} {}", visible(&given.author.name), given.verdict.past_tense()))
}

fn status_badge(file_view: &FileView) -> Markup {
    let file = &file_view.diff.file;
    if !file.is_in_snapshot {
        let was_in_review = |in_file: &ThreadInFile| in_file.thread.context.file.is_none();
        if file.inclusion == Inclusion::Outside && !file_view.diff.threads.iter().any(was_in_review)
        {
            return badge("", "Not in the change");
        }
        if file_view.spec.step.is_none() {
            return badge("", "No longer in the review");
        }
    }
    if file.inclusion == Inclusion::Unchanged {
        return badge("", "Unchanged");
    }
    match file.change.status() {
        // With nothing to compare them to, all files would count as added.
        FileStatus::Added if file_view.spec.is_plain_source => Markup::default(),
        FileStatus::Added => badge("good", "Added"),
        FileStatus::Deleted => badge("bad", "Deleted"),
        FileStatus::Renamed => badge("", "Renamed"),
        FileStatus::Modified => Markup::default(),
    }
}

fn mode_badge(change: &FileChange) -> Markup {
    if let (Some(old), Some(new)) = (change.old, change.new)
        && old.mode != new.mode
    {
        return badge("warn", &format!("{} → {}", mode_name(old.mode), mode_name(new.mode)));
    }
    match change.new.or(change.old).map(|entry| entry.mode) {
        None | Some(Mode::File) => Markup::default(),
        // That a file is executable is news only when the file is added.
        Some(Mode::Executable) if change.old.is_some() => Markup::default(),
        Some(mode) => badge("", mode_name(mode)),
    }
}

fn mode_name(mode: Mode) -> &'static str {
    match mode {
        Mode::File => "File",
        Mode::Executable => "Executable",
        Mode::Symlink => "Symlink",
        Mode::Submodule => "Submodule",
        Mode::Folder => "Folder",
    }
}

fn encoding_badge(diff: &FileDiff) -> Markup {
    let old = diff.old.encoding;
    let new = diff.new.encoding;
    if old != new && diff.old.len() > 0 && diff.new.len() > 0 {
        return badge("warn", &format!("{} → {}", old.unwrap_or("UTF-8"), new.unwrap_or("UTF-8")));
    }
    match new.or(old) {
        Some(encoding) => badge("", encoding),
        None => Markup::default(),
    }
}
