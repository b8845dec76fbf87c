//! The rows of one block, with the threads that stand under them.

use std::{ops::Range, sync::Arc};

use maud::{Markup, html};

use super::thread;
use crate::{
    diff::changed_words,
    model::{Side, count, shorten},
    viewer::{
        file_view::FileView,
        render::{
            code,
            highlight::{Colours, Highlighter, IfUncached},
            rows::Row,
        },
    },
};

/// How many lines one click unfolds.
const STEP: usize = 20;
/// How far above a hunk its function is looked for.
const FARTHEST_HEADING: usize = 2000;

/// Laying out a longer line would freeze the page.
const LONGEST_DRAWN: usize = 50_000;

pub struct Painter<'a> {
    sheet: &'a FileView<'a>,
    old: Option<Arc<Colours>>,
    new: Option<Arc<Colours>>,
}

impl<'a> Painter<'a> {
    /// Without `highlight`, only colours that are ready are used, so no line waits for them.
    pub fn new(sheet: &'a FileView, highlight: bool) -> Self {
        let file = &sheet.item.file;
        let if_uncached = if highlight { IfUncached::Highlight } else { IfUncached::Skip };
        let of = |side, text| match file
            .side(side)
            .filter(|entry| entry.is_regular() && !sheet.is_rendered())
        {
            Some(entry) => Highlighter::shared().colours(entry.id, &file.path, text, if_uncached),
            None => Some(Arc::default()),
        };
        // Context is drawn from the new side, so the old one matters only if it lost lines.
        let needs_old = sheet.hunks.iter().any(|hunk| !hunk.old.is_empty()) || sheet.split;
        Self {
            new: of(Side::New, &sheet.new),
            old: if needs_old { of(Side::Old, &sheet.old) } else { Some(Arc::default()) },
            sheet,
        }
    }

    /// Whether the page should come back for the colours.
    pub fn is_plain(&self) -> bool {
        self.old.is_none() || self.new.is_none()
    }

    pub fn rows(&self, rows: Range<usize>) -> Markup {
        let sheet = self.sheet;
        html! {
            @for index in rows {
                (self.row(&sheet.rows[index]))
                @for pinned in sheet.threads.get(&Some(index)).into_iter().flatten() { (thread::thread(sheet.view, pinned.thread, pinned.at)) }
            }
        }
    }

    fn row(&self, row: &Row) -> Markup {
        let sheet = self.sheet;
        match *row {
            Row::Gap(ref lines) => self.gap(lines),
            Row::Prose(index, ref lines) => self.prose(index, lines),
            Row::Context { old, new } => html! {
                .row {
                    @if sheet.item.part != crate::viewer::view::Part::Unchanged { (self.number(Side::Old, Some(old), "")) }
                    @if sheet.split { (self.code(Side::Old, old, "", &[], 0)) }
                    (self.number(Side::New, Some(new), "")) (self.code(Side::New, new, "", &[], 0))
                }
            },
            Row::Changed { old, new, partner } => {
                let pair = old.or(partner).zip(new.or(partner));
                let (removed, added) = pair
                    .and_then(|(old, new)| changed_words(sheet.old.line(old), sheet.new.line(new)))
                    .unwrap_or_default();
                let same = |(old, new)| {
                    let letters = sheet.old.line(old).bytes().zip(sheet.new.line(new).bytes());
                    letters.take_while(|(old, new)| old == new).count()
                };
                let same = pair.map_or(0, same);
                let add = if sheet.view.is_plain_source() { "" } else { "add" };
                let class = if old.is_some() { "del" } else { add };
                let side = |side, line: Option<usize>, class, words: &[Range<usize>]| {
                    html! {
                        @if let Some(line) = line { (self.number(side, Some(line), class)) (self.code(side, line, class, words, same)) }
                        @else { span.none {} }
                    }
                };
                html! {
                    .row {
                        @if sheet.split { (side(Side::Old, old, "del", &removed)) (side(Side::New, new, add, &added)) }
                        @else {
                            @if sheet.old.len() > 0 { (self.number(Side::Old, old, class)) }
                            @if sheet.new.len() > 0 { (self.number(Side::New, new, class)) }
                            @if let Some(line) = old { (self.code(Side::Old, line, class, &removed, same)) }
                            @if let Some(line) = new { (self.code(Side::New, line, class, &added, same)) }
                        }
                    }
                }
            }
        }
    }

    fn number(&self, side: Side, line: Option<usize>, class: &str) -> Markup {
        let Some(number) = line.map(|line| line + 1) else {
            return html! { span class={ "n " (class) } {} };
        };
        let mut pins = self
            .sheet
            .threads
            .values()
            .flatten()
            .filter(|pin| pin.thread.is_open())
            .filter_map(|pin| pin.at);
        let noted = pins.any(|(on, at)| {
            on == side && !at.outdated && (at.start as usize..=at.end as usize).contains(&number)
        });
        html! { span class={ "n " (class) @if noted { " noted" } } data-line=(number) data-side=(side.name()) { (number) } }
    }

    /// `same` is how many bytes the line shares with its partner before they differ.
    fn code(
        &self,
        side: Side,
        line: usize,
        class: &str,
        words: &[Range<usize>],
        same: usize,
    ) -> Markup {
        let (text, colours) = if side == Side::Old {
            (&self.sheet.old, &self.old)
        } else {
            (&self.sheet.new, &self.new)
        };
        let is_link = self.sheet.item.file.side(side).is_some_and(|entry| !entry.is_regular());
        html! {
            code class=[(!class.is_empty()).then_some(class)] {
                @if text.line(line).len() > LONGEST_DRAWN { (clipped(text.line(line), same)) }
                @else { (code::line(text.line(line), colours.as_ref().map_or(&[], |colours| colours.line(line)), words)) }
                @if text.is_unterminated(line) && !is_link { span.no-newline { "No newline at end of file" } }
            }
        }
    }

    fn gap(&self, lines: &Range<usize>) -> Markup {
        let (text, count) = (&self.sheet.new, lines.len());
        let range = |start: usize, end: usize| format!("n{}-{end}", start + 1);
        let heading = (lines.end < text.len()).then(|| heading(text, lines.end)).flatten();
        html! {
            .gap {
                @if count > STEP {
                    @if lines.start > 0 { button data-unfold=(range(lines.start, lines.start + STEP)) aria-label="Show the next 20 lines" title="Show the next 20 lines" { "↓" } }
                    @if lines.end < text.len() { button data-unfold=(range(lines.end - STEP, lines.end)) aria-label="Show the previous 20 lines" title="Show the previous 20 lines" { "↑" } }
                }
                button data-unfold=(range(lines.start, lines.end)) { "Show " (count) " unchanged lines" }
                @if let Some(heading) = heading { span.heading { (code::visible(shorten(heading, 120))) } }
            }
        }
    }

    fn prose(&self, index: usize, lines: &Range<usize>) -> Markup {
        let sheet = self.sheet;
        let Some(block) = sheet.prose.iter().flatten().nth(index) else { return Markup::default() };
        let ((start, end), has_old) = (block.text_lines, sheet.item.file.old.is_some());
        let hunks = || sheet.hunks.iter().filter(|_| has_old);
        let edited = hunks()
            .any(|hunk| !hunk.new.is_empty() && hunk.new.start < end && hunk.new.end >= start);
        // A rendering has no place for what was removed, so it says where that was.
        let cut = |at: Range<usize>| {
            let cuts = hunks().filter(|hunk| hunk.new.is_empty() && at.contains(&hunk.new.start));
            let removed: usize = cuts.map(|hunk| hunk.old.len()).sum();
            html! { @if removed > 0 { p.cut { "− " (count(removed, "line")) " removed. Source shows the text." } } }
        };
        let past = if lines.end == sheet.new.len() { lines.end + 1 } else { lines.end };
        html! {
            (cut(lines.start..start))
            .row.prose.edited[edited] {
                span.n data-line=(start) data-end=(end) data-side="new" { (start) }
                .markdown { (block.html) }
            }
            (cut(start..past))
        }
    }
}

/// Part of a very long line, from shortly before byte `from`.
fn clipped(line: &str, from: usize) -> Markup {
    let start = line.floor_char_boundary(from.saturating_sub(200));
    let end = line.floor_char_boundary(start + LONGEST_DRAWN / 10);
    let gap = |bytes: usize| html! { @if bytes > 0 { span.hidden-char { (count(bytes, "byte")) " not shown" } } };
    html! { (gap(start)) (code::line(&line[start..end], &[], &[])) (gap(line.len() - end)) }
}

/// The declaration that encloses `line`: the nearest one above that is indented less, or failing
/// that, as in git, the nearest line that starts with a letter.
fn heading(text: &crate::diff::Text, line: usize) -> Option<&str> {
    const DECLARES: [&str; 10] =
        ["fn", "def", "func", "function", "class", "impl", "struct", "enum", "trait", "interface"];
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut depth = (line..text.len())
        .map(|line| text.line(line))
        .find(|line| !line.trim().is_empty())
        .map_or(0, indent);
    (line.saturating_sub(FARTHEST_HEADING)..line).rev().map(|line| text.line(line)).find(|line| {
        let starts_a_word = line
            .trim_start()
            .starts_with(|letter: char| letter.is_alphabetic() || letter == '_' || letter == '$');
        if !starts_a_word || indent(line) >= depth {
            return false;
        }
        depth = indent(line);
        depth == 0
            || line
                .split([' ', '(', '<', '\t'])
                .filter(|word| !word.is_empty())
                .take(5)
                .any(|word| DECLARES.contains(&word))
    })
}
