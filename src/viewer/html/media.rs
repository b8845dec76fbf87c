//! Changes that are not lines of text: images, binaries, submodules, and files too large to read.

use maud::{Markup, html};

use super::layout::{query, with_code};
use crate::{
    diff::Whitespace,
    model::{Entry, Mode, Side},
    viewer::{file_view::FileView, view::Part},
};

/// Told by content and never by name. SVG is left out: it is text, and can carry script.
pub fn image_type(bytes: &[u8]) -> Option<&'static str> {
    let signatures: [(usize, &[u8], &str); 7] = [
        (0, b"\x89PNG\r\n\x1a\n", "image/png"),
        (0, b"\xff\xd8\xff", "image/jpeg"),
        (0, b"GIF8", "image/gif"),
        (8, b"WEBP", "image/webp"),
        (4, b"ftypavif", "image/avif"),
        (0, b"\0\0\x01\0", "image/x-icon"),
        (0, b"BM", "image/bmp"),
    ];
    signatures
        .into_iter()
        .find(|(at, mark, _)| bytes.get(*at..).is_some_and(|rest| rest.starts_with(mark)))
        .map(|found| found.2)
}

pub fn mode_name(mode: Mode) -> &'static str {
    match mode {
        Mode::File => "File",
        Mode::Executable => "Executable",
        Mode::Symlink => "Symlink",
        Mode::Submodule => "Submodule",
        Mode::Folder => "Folder",
    }
}

/// Whether the file is on both sides, with different bytes.
pub fn is_edited(sheet: &FileView) -> bool {
    sheet.item.file.old.zip(sheet.item.file.new).is_some_and(|(old, new)| old.id != new.id)
}

/// What there is to say about a file, above its lines or in place of them.
pub fn notes(sheet: &FileView) -> Markup {
    let (file, part) = (&sheet.item.file, sheet.item.part);
    let raise = "To review it, raise `file_bytes` under `[limits]` in config.toml.";
    let same_lines = sheet.hunks.is_empty() && !sheet.binary;
    let note = match part {
        Part::Gone => "This file is not in this round. Its threads are kept here.".to_owned(),
        _ if !file.is_covered() => format!("This file is too large to read, and an approval does not cover it. {raise}"),
        _ if file.oversized => format!("This file is too large to show. An approval covers it by its object id. {raise}"),
        Part::Conflicted => "The earlier edit conflicts with the new base, so this also shows what came from upstream.".to_owned(),
        Part::Unchanged => String::new(),
        Part::Changed if !same_lines => String::new(),
        Part::Changed if is_edited(sheet) && sheet.view.settings.whitespace == Whitespace::Ignore => "Only whitespace changed, and that is hidden.".to_owned(),
        Part::Changed if is_edited(sheet) && sheet.ending_change().is_some() => "Only the line endings changed.".to_owned(),
        Part::Changed if is_edited(sheet) => "Only the encoding changed.".to_owned(),
        Part::Changed if file.old.is_some() && file.new.is_some() => "The content is unchanged.".to_owned(),
        Part::Changed => "This file is empty.".to_owned(),
    };
    let sides = [(Side::Old, "Before", file.old), (Side::New, "After", file.new)];
    let sides = sides
        .into_iter()
        .filter(|(side, ..)| is_edited(sheet) || *side == Side::New || file.new.is_none());
    html! {
        @if !note.is_empty() { p.note { (with_code(&note)) } }
        @if sheet.binary {
            .sides {
                @for (side, label, entry) in sides {
                    @if let Some(entry) = entry { (figure(sheet, side, if is_edited(sheet) { label } else { "" }, entry)) }
                }
            }
        }
    }
}

fn figure(sheet: &FileView, side: Side, label: &str, entry: Entry) -> Markup {
    let view = sheet.view;
    let bytes = if entry.mode == Mode::Submodule {
        Vec::new()
    } else {
        crate::review::view::file_bytes(view.handle.workspace(), entry).unwrap_or_default()
    };
    let is_text = if side == Side::Old { sheet.old.len() > 0 } else { sheet.new.len() > 0 };
    let since = view.since.map_or("start".to_owned(), |since| since.record.id.to_string());
    let (path, round) = (sheet.item.file.path.to_string(), view.snapshot.record.id.to_string());
    let address =
        query(&[("path", &path), ("side", side.name()), ("round", &round), ("since", &since)]);
    html! {
        figure {
            figcaption {
                @if !label.is_empty() { strong { (label) } " · " }
                @if entry.mode == Mode::Submodule { "Commit " code { (entry.id) } }
                @else if is_text { "Text, " (size(bytes.len())) }
                @else if image_type(&bytes).is_some() { "Image, " (size(bytes.len())) }
                @else { "Binary file, " (size(bytes.len())) }
            }
            @if image_type(&bytes).is_some() && !is_text {
                img src={ "/reviews/" (view.handle.id()) "/image?" (address) } alt={ (label) " " (path) };
            }
        }
    }
}

fn size(bytes: usize) -> String {
    match bytes {
        0..1024 => crate::model::count(bytes, "byte"),
        1024..1_048_576 => format!("{:.1} KiB", bytes as f64 / 1024.0),
        _ => format!("{:.1} MiB", bytes as f64 / 1_048_576.0),
    }
}
