//! What a page says of folding: how much is to read, the switch, and the list of repeats.

use maud::{Markup, html};

use super::explanation;
use crate::{
    model::{Side, count, shorten},
    reading::{Repeat, RepeatKind},
    review::{
        to_read::ChangeReading,
        view::{RepeatView, ResolvedSpec, Snippet},
    },
    viewer::render::{
        address::line_link,
        code::{self, visible},
    },
};

/// How many repeats a page comes with. More would push the first lines to read off the screen.
pub const FIRST_REPEATS: usize = 3;
/// How many are added when the reader asks for more.
pub const MORE_REPEATS: usize = 50;
/// How many letters of each side of an edit name a repeat. Its example has the rest.
const LONGEST_NAME: usize = 80;

/// How a page goes by what is to read.
pub enum Folding<'a> {
    /// There is nothing to fold.
    None,
    /// It was not worked out in time. The page is plain, and its script asks again.
    Pending,
    /// The reader has chosen the plain diff.
    Declined(&'a ChangeReading),
    /// With the first of the repeats.
    Folded(&'a ChangeReading, Vec<RepeatView<'a>>),
}

impl Folding<'_> {
    /// What the page's script is told.
    pub fn name(&self) -> Option<&'static str> {
        match self {
            Self::None | Self::Declined(_) => None,
            Self::Pending => Some("pending"),
            Self::Folded(..) => Some("folded"),
        }
    }

    /// What is to read, if there is anything to fold.
    pub fn reading(&self) -> Option<&ChangeReading> {
        match self {
            Self::None | Self::Pending => None,
            Self::Declined(reading) | Self::Folded(reading, _) => Some(*reading),
        }
    }
}

/// As in "503 lines changed, 5 to read".
pub fn headline(reading: &ChangeReading) -> String {
    let changed = with_commas(reading.changed_lines());
    let to_read = with_commas(reading.to_read());
    let at_least = if reading.is_partial { "at least " } else { "" };
    format!("{changed} lines changed, {at_least}{to_read} to read")
}

fn with_commas(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", with_commas(number / 1000), number % 1000),
    }
}

/// The choice between the folded diff and the plain one.
pub fn switch(folding: &Folding) -> Markup {
    let is_folded = matches!(folding, Folding::Folded(..));
    html! {
        .switch.order role="group" aria-label="Diff" {
            button data-action="choose-diff" value="folded" aria-pressed=(is_folded) { "To read" }
            button data-action="choose-diff" value="plain" aria-pressed=(!is_folded) { "Plain diff" }
        }
    }
}

/// The banner with which a plain page offers its folds and flags. It lies over the page, so nothing moves.
pub fn offer() -> Markup {
    html! {
        aside #offer .banner aria-label="Folded diff" hidden {
            span role="status" {}
            button.primary data-action="choose-diff" value="folded" { "Fold the rest" }
            button.primary data-action="show-flags" hidden { "Show" }
            button.quiet.icon data-action="close-offer" aria-label="Close" { "×" }
        }
    }
}

/// Some of a reading's repeats, and a button for those after them.
pub fn list(reading: &ChangeReading, repeats: &[RepeatView], spec: ResolvedSpec) -> Markup {
    let next = repeats.last().map_or(reading.repeats.len(), |last| last.index + 1);
    let left = reading.repeats.len() - next;
    html! {
        @for repeat in repeats { (card(repeat, spec)) }
        @if left > 0 {
            button.more-repeats data-action="more-repeats" data-from=(next) {
                "Show " (count(left.min(MORE_REPEATS), "more repeat"))
                @if left > MORE_REPEATS { " of " (left) }
            }
        }
    }
}

fn card(view: &RepeatView, spec: ResolvedSpec) -> Markup {
    let RepeatView { repeat, still_used, .. } = view;
    let uses = still_used.places.len();
    html! {
        .repeat data-repeat=(repeat.id) data-index=(view.index) data-lead=(lead(view)) {
            .repeat-head {
                h2 {
                    (explanation::edit(repeat, LONGEST_NAME))
                    @if repeat.kind == RepeatKind::String { span.meta { " in strings" } }
                }
                button.quiet.lister data-action="list-places" value="places" aria-expanded="false" {
                    (extent(view))
                }
                @if uses > 0 {
                    button.quiet.lister.warn data-action="list-places" value="uses" aria-expanded="false" {
                        "Old name still on " (uses) @if still_used.is_partial { "+" }
                        @if uses == 1 && !still_used.is_partial { " line" } @else { " lines" }
                    }
                } @else if still_used.is_partial {
                    span.meta { "Old name not looked for everywhere" }
                }
                .file-tools {
                    button.quiet data-action="comment-repeat" { "Comment" }
                    @if spec.step.is_none() {
                        label.check { input type="checkbox" data-viewed autocomplete="off"; "Viewed" }
                    }
                }
            }
            (example(view))
            .matches {}
        }
    }
}

fn extent(view: &RepeatView) -> String {
    let places = format!("{} places", with_commas(view.repeat.places.len()));
    if view.files > 1 { format!("{places} in {} files", view.files) } else { places }
}

/// The line of the example that a link leads to.
fn example_line<'a>(view: &'a RepeatView) -> Option<&'a Snippet> {
    view.example.iter().rfind(|line| line.edit.is_some())
}

/// The Markdown that a comment on a repeat starts with, so that the agent knows what it is about.
fn lead(view: &RepeatView) -> String {
    let Repeat { old, new, .. } = view.repeat;
    let edit = match (old.is_empty(), new.is_empty()) {
        (true, _) => format!("that adds {}", code_span(new)),
        (_, true) => format!("that removes {}", code_span(old)),
        _ => format!("{} → {}", code_span(old), code_span(new)),
    };
    let such_as = match example_line(view) {
        Some(line) if line.side == Side::New => {
            format!(", such as {}", code_span(&format!("{}:{}", line.path, line.line + 1)))
        }
        _ => String::new(),
    };
    format!("On the repeat {edit} ({}{such_as}):", extent(view))
}

/// Text as Markdown's inline code, whatever backticks it has.
fn code_span(text: &str) -> String {
    let text = visible(shorten(text, 2 * LONGEST_NAME));
    let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let space = if longest_run > 0 { " " } else { "" };
    format!("{fence}{space}{text}{space}{fence}")
}

fn example(view: &RepeatView) -> Markup {
    let indents = view.example.iter().map(|line| code::indentation(&line.text).len());
    let indent = indents.min().unwrap_or(0);
    html! {
        .excerpt {
            @if let Some(line) = example_line(view) {
                a.place href=(line_link(&line.path, line.side, line.line + 1)) title=(visible(&line.path)) {
                    (visible(line.path.file_name())) ":" (line.line + 1)
                }
            }
            @for line in &view.example {
                @let is_edited = line.edit.is_some();
                .line.del[is_edited && line.side == Side::Old].add[is_edited && line.side == Side::New] {
                    code { (code_from(line, indent)) }
                }
            }
        }
    }
}

/// A snippet without its first `start` bytes, with its edit marked.
fn code_from(snippet: &Snippet, start: usize) -> Markup {
    let edits = snippet.edit.iter();
    let marked: Vec<_> = edits
        .map(|edit| edit.start.saturating_sub(start)..edit.end.saturating_sub(start))
        .collect();
    code::line(&snippet.text[start..], &[], &marked)
}

/// Lines by file, each a link. `left` more come after them, from the index `next` on.
pub fn places(snippets: &[Snippet], next: usize, left: usize) -> Markup {
    html! {
        @for in_file in snippets.chunk_by(|a, b| a.path == b.path) {
            h3 { (visible(&in_file[0].path)) }
            @for line in in_file {
                a href=(line_link(&line.path, line.side, line.line + 1)) data-match=(line.side.name()) {
                    span.number { (line.line + 1) }
                    code { (code_from(line, code::indentation(&line.text).len())) }
                }
            }
        }
        @if left > 0 {
            button data-action="more-places" data-from=(next) { "Show more (" (left) " left)" }
        }
    }
}

#[test]
fn a_name_stays_code_in_a_comment_whatever_it_holds() {
    assert_eq!(code_span("*a*"), "`*a*`");
    assert_eq!(code_span("`a``"), "``` `a`` ```");
    assert_eq!(with_commas(1_002_030), "1,002,030");
}
