//! Flags: the list "Look here" above the files, each flag at its line, and the figures of coverage.

use maud::{Markup, html};

use super::layout::with_code;
use crate::{
    model::{Step, count},
    reading::{Flag, FlagKind},
    review::{
        evidence::{Coverage, LinesRun},
        view::{CheckView, Flags, ResolvedSpec},
    },
    viewer::render::{
        address::{file_link, line_link, page_address},
        code::visible,
    },
};

/// In a list of more flags than this, those of one kind share a line until it is unfolded.
const MOST_UNGROUPED: usize = 6;
/// A group lists this many flags that are left. Ticking some off brings the next.
const MOST_LISTED: usize = 50;

/// The list, which is nothing if there are no flags.
pub fn list(flags: &Flags, spec: ResolvedSpec) -> Markup {
    let left = flags.left();
    html! {
        @if !flags.all.is_empty() {
            // A new flag changes the key, which unfolds the list again.
            details.fact.flags data-key={ "flags-" (flags.all.len()) } open[left > 0] {
                summary {
                    strong { "Look here" }
                    span.meta {
                        (count(flags.all.len(), "flag"))
                        @if left < flags.all.len() { ", " (left) " left" }
                    }
                }
                button data-action="next-flag" hidden {}
                div {
                    @for alike in flags.all.chunk_by(|a, b| a.kind == b.kind) {
                        @if alike.len() > 1 && flags.all.len() > MOST_UNGROUPED {
                            (group(flags, alike, spec))
                        } @else {
                            @for flag in alike { (listed(flags, flag, spec)) }
                        }
                    }
                }
            }
        }
    }
}

fn group(flags: &Flags, alike: &[Flag], spec: ResolvedSpec) -> Markup {
    let mut left = alike.iter().enumerate().filter(|(_, flag)| !flags.is_ticked(flag));
    let is_ticked = left.clone().next().is_none();
    let shown = left.nth(MOST_LISTED).map_or(alike.len(), |(index, _)| index);
    let ids = Vec::from_iter(alike.iter().map(|flag| flag.id.as_str())).join(" ");
    let mut names =
        Vec::from_iter(alike.iter().filter_map(|it| Some(it.path.as_ref()?.file_name())));
    names.dedup();
    names.truncate(10);
    html! {
        .flag-group.ticked[is_ticked] {
            input type="checkbox" data-tick=(ids) checked[is_ticked]
                aria-label={ "Tick off all " (alike.len()) } title="Tick all off";
            details data-key={ "flags-" (format!("{:?}", alike[0].kind)) } {
                summary {
                    span { (alike.len()) " " (plural(alike[0].kind)) }
                    span.gist.meta { (visible(names.join(", "))) }
                }
                @for flag in &alike[..shown] { (listed(flags, flag, spec)) }
                @if shown < alike.len() { p.meta { "and " (alike.len() - shown) " more" } }
            }
        }
    }
}

/// What several flags of a kind are, to follow their number.
fn plural(kind: FlagKind) -> &'static str {
    match kind {
        FlagKind::TestRemoved => "tests are removed or skipped",
        FlagKind::AssertionChanged => "assertions are changed or removed",
        FlagKind::CheckRetried => "runs of checks failed",
        FlagKind::CheckSilenced => "warnings are silenced",
        FlagKind::RulesChanged => "edits change what runs or judges the work",
        FlagKind::UnaskedEdit => "files changed that no thread was on",
        FlagKind::LeftoverUse => "removed names are still used",
        FlagKind::NotRun => "places have new lines that the tests did not run",
        FlagKind::DependencyAdded => "dependencies are added",
        FlagKind::OnlyInHistory => "files are only in the commits",
    }
}

/// A flag in the list, with a link to its place.
fn listed(flags: &Flags, flag: &Flag, spec: ResolvedSpec) -> Markup {
    let details = html! {
        @if flag.before.is_some() || flag.after.is_some() {
            span.flag-detail {
                @if let Some(before) = &flag.before { del { code { (visible(before)) } } }
                @if flag.before.is_some() && flag.after.is_some() { " → " }
                @if let Some(after) = &flag.after { ins { code { (visible(after)) } } }
            }
        }
    };
    frame(flags, flag, &details, &place(flag, spec))
}

fn place(flag: &Flag, spec: ResolvedSpec) -> Markup {
    let Some(path) = &flag.path else { return Markup::default() };
    let mut link = match flag.line {
        Some(line) => line_link(path, flag.side, line + 1),
        None => file_link(path),
    };
    if let Some(commit) = flag.commit {
        let step = Some(Step::Commit(commit));
        link.insert_str(0, &page_address(ResolvedSpec { step, ..spec }));
    }
    html! {
        a.flag-place href={ (link) "&flag=" (flag.id) } title=(visible(path)) {
            bdi { (visible(spec.shown_path(path))) @if let Some(line) = flag.line { ":" (line + 1) } }
        }
    }
}

/// Flags within their file. The lines around them show the code before and after.
pub fn in_file<'a>(flags: &Flags, here: impl Iterator<Item = &'a Flag>) -> Markup {
    html! { @for flag in here { (frame(flags, flag, &Markup::default(), &Markup::default())) } }
}

fn frame(flags: &Flags, flag: &Flag, details: &Markup, place: &Markup) -> Markup {
    let is_ticked = flags.is_ticked(flag);
    html! {
        .flag.ticked[is_ticked] tabindex="-1" data-flag=(flag.id) data-flag-path=[&flag.path]
            data-flag-side=(flag.side.name()) data-flag-line=[flag.line.map(|line| line + 1)]
            data-flag-text=(comment_text(flag)) {
            input type="checkbox" data-tick=(flag.id) checked[is_ticked] aria-label="Tick off"
                title="Tick off until this code changes (e)";
            span.flag-text {
                (with_code(&visible(&flag.message))) " " (details)
                @if let Some(reply) = &flag.reply {
                    span.flag-reply { "The agent wrote: " q { (with_code(&visible(reply))) } }
                }
            }
            (place)
            button data-action="tick-flag" hidden {}
            button.quiet data-action="comment-flag" title="Turn into a comment (c)" { "Comment" }
        }
    }
}

/// What a comment on the flag starts with.
fn comment_text(flag: &Flag) -> String {
    match &flag.before {
        Some(before) => format!("{} It was: `` {before} ``", flag.message),
        None => flag.message.clone(),
    }
}

/// As in "41 of 48 new lines ran", for the whole change.
pub fn coverage(coverage: Option<&Coverage>, checks: &[CheckView], spec: ResolvedSpec) -> Markup {
    let Some(coverage) = coverage else { return Markup::default() };
    let ran = coverage.files.values().map(|lines| lines.ran).sum();
    let not_run = coverage.files.values().map(|lines| lines.not_run.len()).sum();
    html! {
        @if ran + not_run > 0 {
            strong { (lines_that_ran(ran, not_run)) }
            @if spec.since.is_some() { " in the whole change" }
            ", by the agent's check"
            @if coverage.unknown_files > 0 { " · " (count(coverage.unknown_files, "file")) " not measured" }
        } @else {
            "The agent's check measured no new line"
        }
        @if !checks.iter().any(|check| check.state.is_current) { " " span.badge.warn { "Not current" } }
    }
}

/// The same for one file's header.
pub fn file_coverage(lines: Option<&LinesRun>) -> Markup {
    html! {
        @if let Some(LinesRun { ran, not_run }) = lines && ran + not_run.len() > 0 {
            span.meta.lines-run title="By the agent's check" { (lines_that_ran(*ran, not_run.len())) }
        }
    }
}

fn lines_that_ran(ran: usize, not_run: usize) -> String {
    format!("{ran} of {} ran", count(ran + not_run, "new line"))
}
