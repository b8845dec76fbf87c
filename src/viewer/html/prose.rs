//! The rows of a rendered file, and its outline.

use maud::{Markup, PreEscaped, html};

use crate::{
    diff::{Text, Whitespace, hunks},
    model::{CellPlace, RepoPath, Side},
    viewer::{
        fingerprint::fingerprint,
        render::{
            address::line_link,
            code::{self, ExcerptKind, excerpt, visible},
            highlight::Colours,
            markdown::{Block, BlockChange, BlockKind, Content, Heading},
        },
    },
};

/// With fewer headings than this, a document needs no outline.
const LEAST_HEADINGS: usize = 2;
const MOST_HEADINGS: usize = 300;
/// The most bytes of a block's source that are shown under it.
const LONGEST_SOURCE: usize = 20_000;

/// One block. `colours` are those of its fence, and `is_noted` says that it has an open thread.
pub fn row(block: &Block, colours: Option<&Colours>, is_noted: bool) -> Markup {
    let (first, last) = block.lines;
    let kind = match block.kind {
        BlockKind::Text => "text",
        BlockKind::Heading => "title",
        BlockKind::Item => "item",
        BlockKind::TableRow => "cells",
        BlockKind::Diagram => "drawing",
        BlockKind::Caption => "opener",
        BlockKind::Code => "listing",
        BlockKind::Cell => "cell",
        BlockKind::Output => "cell-output",
        BlockKind::Folded => return html! { .gap { (content(block, None)) } },
    };
    let (change, side) = match block.change {
        BlockChange::None => ("", Side::New),
        BlockChange::Removed => (" gone", Side::Old),
        BlockChange::Added | BlockChange::CodeEdited(_) => (" edited fresh", Side::New),
        BlockChange::Reworded | BlockChange::SourceWas(_) => (" edited", Side::New),
    };
    // In a notebook the gutter counts the lines of each cell, since those of the JSON mean nothing.
    let number = match block.cell {
        Some(cell) => cell.start_line.map(|line| line as usize),
        None if block.kind == BlockKind::Output => None,
        None => Some(first),
    };
    html! {
        div class={ "row prose " (kind) (change) } {
            span.n.noted[is_noted] data-line=(first) data-end=(last) data-side=(side.name())
                data-place=[block.cell.map(place_attribute)] { @if let Some(number) = number { (number) } }
            .markdown {
                (PreEscaped(&block.opening))
                (content(block, colours))
                (PreEscaped(&block.closing))
                @if let BlockChange::SourceWas(earlier) = &block.change { (source_change(earlier, &block.source)) }
            }
        }
    }
}

/// A place in a notebook as the scripts read it, which is also how the API takes it.
pub fn place_attribute(place: CellPlace) -> String {
    serde_json::to_string(&place).expect("it holds only numbers")
}

fn content(block: &Block, colours: Option<&Colours>) -> Markup {
    let (fence, line) = match &block.content {
        Content::Html(html) => return PreEscaped(html.clone()),
        Content::Code(fence, line) => (fence, *line),
    };
    let emphasis = match &block.change {
        BlockChange::CodeEdited(words) => words.as_slice(),
        _ => &[],
    };
    let spans = colours.map_or(&[][..], |colours| colours.line(line));
    html! { code.fence-line { (code::line(fence.text.line(line), spans, emphasis)) } }
}

fn source_change(old: &str, new: &str) -> Markup {
    if old.len().max(new.len()) > LONGEST_SOURCE {
        return html! { p.meta { "This has changed in a way that only Source shows." } };
    }
    let old = Text::of_str(old);
    let new = Text::of_str(new);
    let hunks = hunks(&old, &new, Whitespace::Compare);
    html! { .suggestion { (excerpt(&old, &new, &hunks, ExcerptKind::EditsOfPart)) } }
}

/// A button that lists a document's headings.
pub fn outline(path: &RepoPath, headings: &[Heading]) -> Markup {
    if headings.len() < LEAST_HEADINGS {
        return Markup::default();
    }
    let id = format!("outline-{}", fingerprint(path));
    let top_level = headings.iter().map(|heading| heading.level).min().unwrap_or(1);
    html! {
        button.quiet popovertarget=(id) { "Outline" }
        nav.menu.outline id=(id) popover aria-label="Outline" {
            @for heading in headings.iter().take(MOST_HEADINGS) {
                a href=(line_link(path, Side::New, heading.line)) data-depth=(heading.level - top_level) dir="auto" {
                    (visible(&heading.text))
                }
            }
        }
    }
}
