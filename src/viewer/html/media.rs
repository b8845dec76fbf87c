//! Changes that are not lines of text: images, binaries, submodules, and files too large to read.

use maud::{Markup, html};

use super::layout::with_code;
use crate::{
    diff::Whitespace,
    model::{Side, count},
    review::view::{BinaryKind, BinarySide, Conversion, FileDiff, Inclusion},
    viewer::render::{
        address::image_address,
        code::visible,
        file_view::{FileView, Presentation},
        rendering::Rendering,
    },
};

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

/// What there is to say about a file, above its lines or in place of them.
pub fn notes(file_view: &FileView, binary_sides: &[BinarySide]) -> Markup {
    html! {
        @if let Some(note) = note(&file_view.diff) { p.note { (with_code(note)) } }
        @if let Presentation::Unrenderable(reason) = file_view.presentation { p.note { (reason) } }
        @if let Presentation::Rendered(Rendering { hides_change: true, .. }) = file_view.presentation {
            p.note { "What has changed does not show here. Source has it." }
        }
        @match &file_view.diff.conversion {
            Conversion::Applied(command) => p.note {
                "This is what " code { (visible(command)) } " makes of the file. Its lines take no comments."
            },
            Conversion::Failed(reason) => p.note { "The file's textconv command failed: " (visible(reason)) },
            Conversion::None | Conversion::Declined => {},
        }
        @if file_view.diff.is_binary {
            .sides {
                @for side in binary_sides { (figure(file_view, side)) }
            }
        }
    }
}

fn note(diff: &FileDiff) -> Option<&'static str> {
    let change = &diff.file.change;
    match diff.file.inclusion {
        Inclusion::Gone => Some("This file is not in this round. Its threads are kept here."),
        _ if !change.is_covered() => Some(
            "This file is too large to read, and an approval does not cover it. \
             To review it, raise `file_bytes` under `[limits]` in config.toml.",
        ),
        _ if change.oversized => Some(
            "This file is too large to show. An approval covers it by its object id. \
             To review it, raise `file_bytes` under `[limits]` in config.toml.",
        ),
        Inclusion::Conflicted => Some(
            "The earlier edit conflicts with the new base, so this also shows what came from \
             upstream.",
        ),
        Inclusion::Changed if diff.hunks.is_empty() && !diff.is_binary => Some(why_no_hunks(diff)),
        Inclusion::Changed | Inclusion::Unchanged | Inclusion::Outside => None,
    }
}

fn why_no_hunks(diff: &FileDiff) -> &'static str {
    let change = &diff.file.change;
    if change.old.is_none() || change.new.is_none() {
        "This file is empty."
    } else if !diff.is_edited() {
        "The content is unchanged."
    } else if diff.is_converted() {
        "The file has changed, and the text that it is converted to has not."
    } else if diff.whitespace == Whitespace::Ignore {
        "Only whitespace changed, and that is hidden."
    } else if diff.new_line_ending().is_some() {
        "Only the line endings changed."
    } else {
        "Only the encoding changed."
    }
}

fn figure(file_view: &FileView, binary: &BinarySide) -> Markup {
    let path = &file_view.diff.file.change.path;
    let label = match binary.side {
        _ if !file_view.diff.is_edited() => "",
        Side::Old => "Before",
        Side::New => "After",
    };
    html! {
        figure {
            figcaption {
                @if !label.is_empty() { strong { (label) } " · " }
                @match binary.kind {
                    BinaryKind::Submodule(commit) => { "Commit " code { (commit) } },
                    BinaryKind::Text => { "Text, " (size(binary.size)) },
                    BinaryKind::Image => { "Image, " (size(binary.size)) },
                    BinaryKind::Other => { "Binary file, " (size(binary.size)) },
                }
            }
            @if binary.kind == BinaryKind::Image {
                @let address = image_address(file_view.spec, path, binary.side);
                a href=(address) target="_blank" title="Enlarge" { img src=(address) alt={ (label) " " (path) }; }
            }
        }
    }
}

fn size(bytes: usize) -> String {
    match bytes {
        0..KIB => count(bytes, "byte"),
        KIB..MIB => format!("{:.1} KiB", bytes as f64 / KIB as f64),
        _ => format!("{:.1} MiB", bytes as f64 / MIB as f64),
    }
}
