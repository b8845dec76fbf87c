//! A file's section: its header, what kind of change it is, and its blocks.

use std::collections::BTreeSet;

use maud::{Markup, html};

use super::{layout::file_link, lines::Painter, media, thread};
use crate::{
    diff::Whitespace,
    model::{FileStatus, Mode, RepoPath},
    viewer::render::code::visible,
    viewer::{
        file_view::FileView,
        fingerprint::fingerprint,
        view::{Item, Part, View},
    },
};

/// Which blocks to draw. The others are left empty, for the page to ask for.
pub struct Filling {
    pub blocks: BTreeSet<usize>,
    pub highlight: bool,
}

/// Changes whenever the file's section has to be drawn again.
pub fn mark(view: &View, path: &RepoPath) -> String {
    let (threads, viewed) = (view.threads_on(Some(path)), view.viewed.contains(path));
    let messages = threads.iter().flat_map(|thread| thread.messages());
    let messages: Vec<_> = messages
        .map(|message| {
            (message.id, &message.body, message.answered, view.reviewer.draft(message.id).is_some())
        })
        .collect();
    let open: Vec<_> = threads.iter().map(|thread| thread.is_open()).collect();
    if threads.is_empty() && !viewed {
        String::new()
    } else {
        fingerprint((messages, open, viewed))
    }
}

/// A section that the page has yet to fill.
pub fn shell(view: &View, item: &Item) -> Markup {
    html! { section.file.viewed[view.viewed.contains(&item.file.path)] data-path=(item.file.path) {} }
}

pub fn section(sheet: &FileView, filling: &Filling) -> Markup {
    let (view, path) = (sheet.view, &sheet.item.file.path);
    let layout = match (
        sheet.split,
        sheet.old.len() > 0 && sheet.new.len() > 0 && sheet.item.part != Part::Unchanged,
    ) {
        _ if sheet.is_rendered() => "single",
        (true, _) => "split",
        (false, true) => "unified",
        (false, false) => "single",
    };
    let columns = sheet
        .old
        .lines()
        .chain(sheet.new.lines())
        .map(|line| line.len() + 3 * line.matches('\t').count())
        .max();
    html! {
        section.file.folded[sheet.folded] data-path=(path) data-mark=(mark(view, path)) {
            (header(sheet))
            @if !sheet.folded {
                .file-top {
                    (media::notes(sheet))
                    @for pinned in sheet.threads.get(&None).into_iter().flatten() { (thread::thread(view, pinned.thread, None)) }
                }
                div class={ "lines " (layout) @if sheet.is_rendered() { " rendered" } }
                    data-columns=[columns] data-digits=(sheet.old.len().max(sheet.new.len()).to_string().len())
                    tabindex=[view.settings.no_wrap.then_some(0)] {
                    (all_blocks(sheet, filling, true))
                }
            } @else if let Some(reason) = sheet.generated.filter(|_| !view.viewed.contains(path)) {
                p.note { (reason) ". " button.link data-action="fold" { "Show it" } }
            }
        }
    }
}

pub fn blocks(sheet: &FileView, filling: &Filling) -> Markup {
    all_blocks(sheet, filling, false)
}

fn all_blocks(sheet: &FileView, filling: &Filling, with_empty: bool) -> Markup {
    let painter = Painter::new(sheet, filling.highlight);
    html! {
        @for (index, rows) in sheet.blocks().enumerate() {
            @if filling.blocks.contains(&index) {
                .block data-block=(index) data-rows=(rows.len()) data-plain[painter.is_plain()] { (painter.rows(rows)) }
            } @else if with_empty {
                .block data-block=(index) data-rows=(rows.len()) {}
            }
        }
    }
}

fn header(sheet: &FileView) -> Markup {
    let (view, file) = (sheet.view, &sheet.item.file);
    let added: usize = sheet.hunks.iter().map(|hunk| hunk.new.len()).sum();
    let removed: usize = sheet.hunks.iter().map(|hunk| hunk.old.len()).sum();
    let open = view.open_threads_on(&file.path);
    html! {
        .file-head {
            button.quiet.icon.fold data-action="fold" aria-expanded=(!sheet.folded) aria-label={ "Fold " (visible(&file.path)) } {}
            h2 {
                @if let Some(old) = &file.old_path { span.old-path { (visible(old)) " → " } }
                a href=(file_link(&file.path)) { (visible(&file.path)) }
            }
            @if !view.is_plain_source() {
                @if added > 0 { span.added { "+" (added) } }
                @if removed > 0 { span.removed { "−" (removed) } }
            }
            @for (class, label) in labels(sheet) { span class={ "badge " (class) } { (label) } }
            @if open > 0 && sheet.folded { span.badge.accent { (open) " open" } }
            .file-tools {
                @if sheet.prose.is_some() {
                    .switch role="group" aria-label="Markdown" {
                        button data-action="render" data-value="true" aria-pressed=(sheet.is_rendered()) { "Rendered" }
                        button data-action="render" data-value="false" aria-pressed=(!sheet.is_rendered()) { "Source" }
                    }
                }
                @if sheet.item.part != Part::Gone { button.quiet data-action="comment-file" { "Comment" } }
                @if view.locator.change().file(&file.path).is_some() {
                    label.check { input type="checkbox" data-viewed checked[view.viewed.contains(&file.path)]; "Viewed" }
                }
            }
        }
    }
}

fn labels(sheet: &FileView) -> Vec<(&'static str, String)> {
    let (view, Item { file, part }) = (sheet.view, sheet.item);
    let mut labels = Vec::new();
    let mut add = |applies: bool, class: &'static str, label: &str| {
        labels.extend(applies.then(|| (class, label.to_owned())))
    };
    let modes = [file.old, file.new].map(|entry| entry.map(|entry| entry.mode));
    let in_review = view.locator.change().file(&file.path).is_some();
    match (part, file.status()) {
        (Part::Gone, _) => add(true, "", "No longer in the review"),
        (Part::Unchanged, _) => add(true, "", "Unchanged"),
        _ if !in_review => add(true, "", "No longer in the review"),
        (_, FileStatus::Added) => add(!view.is_plain_source(), "good", "Added"),
        (_, FileStatus::Deleted) => add(true, "bad", "Deleted"),
        (_, FileStatus::Renamed) => add(true, "", "Renamed"),
        (_, FileStatus::Modified) => {}
    }
    add(*part == Part::Conflicted, "warn", "Rebase conflicted");
    add(view.locator.change().untracked.contains(&file.path), "", "Untracked");
    add(file.oversized, "warn", "Too large");
    match modes {
        [Some(old), Some(new)] if old != new => {
            add(true, "warn", &format!("{} → {}", media::mode_name(old), media::mode_name(new)))
        }
        [_, Some(mode)] | [Some(mode), None] => add(
            mode != Mode::File && (mode != Mode::Executable || file.old.is_none()),
            "",
            media::mode_name(mode),
        ),
        [None, None] => {}
    }
    if let Some(change) = sheet.ending_change() {
        add(true, "warn", &format!("Line endings: {change}"));
    }
    match (sheet.old.encoding, sheet.new.encoding) {
        (old, new) if old != new && sheet.old.len() > 0 && sheet.new.len() > 0 => {
            add(true, "warn", &format!("{} → {}", old.unwrap_or("UTF-8"), new.unwrap_or("UTF-8")));
        }
        (old, new) => add(new.or(old).is_some(), "", new.or(old).unwrap_or_default()),
    }
    add(
        view.settings.whitespace == Whitespace::Ignore
            && media::is_edited(sheet)
            && sheet.hunks.is_empty()
            && !sheet.binary,
        "",
        "Whitespace only",
    );
    labels
}
