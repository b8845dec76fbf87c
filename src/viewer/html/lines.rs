//! The rows of a file's blocks, with the threads that stand under them.

use std::ops::{Range, RangeInclusive};

use maud::{Markup, html};

use super::{account, explanation, flags, prose, thread};
use crate::{
    diff::{Hunk, Position, Text, changed_words},
    model::{Side, count, shorten},
    reading::{FlagKind, Reason, Run},
    review::view::FileDiff,
    viewer::render::{
        code,
        declaration::enclosing_declaration,
        file_view::{FileView, Presentation},
        rows::{Layout, Row},
        section::DrawnBlocks,
    },
};

/// How many lines one click unfolds.
const UNFOLD_STEP: usize = 20;
/// Laying out a line of more bytes than this would freeze the page.
const LONGEST_DRAWN: usize = 50_000;
/// How many bytes of such a line are shown.
const CLIPPED_LENGTH: usize = 5000;
/// How many of those come before the first difference.
const CLIPPED_LEAD: usize = 200;

/// The styles have a rule for each of these.
const MOST_INDENT_STEPS: usize = 8;

/// How one line is marked. The default is for a line of context.
#[derive(Default)]
struct LineStyle {
    /// `add`, `del`, or nothing. `dim` or `unexplained` may follow.
    class: &'static str,
    /// The bytes of the words that changed.
    changed_words: Vec<Range<usize>>,
    /// How many bytes the line shares with its partner before they differ.
    common_prefix: usize,
    /// Why the line is dimmed. Only the first of several such lines says so.
    why: Option<&'static str>,
}

impl LineStyle {
    /// Dims a line that need not be read. In one that is to read, only what nothing explains is marked.
    fn explain(&mut self, side: Side, line: usize, run: &Run) {
        let is_old = side == Side::Old;
        if run.reason != Reason::ToRead {
            self.class = if is_old { "del dim" } else { "add dim" };
            self.why = explanation::word(run).filter(|_| run.lines.start == line);
            if run.reason != Reason::Repeats {
                self.changed_words.clear();
            }
        } else if !run.unexplained.is_empty() || !run.repeats.is_empty() {
            self.class = if is_old { "del unexplained" } else { "add unexplained" };
            self.changed_words.clone_from(&run.unexplained);
        }
    }
}

/// Every block of a file. Those that are not drawn are left empty, for the page to ask for.
pub fn all_blocks(file_view: &FileView, drawn: &DrawnBlocks) -> Markup {
    html! {
        @for (number, rows) in file_view.blocks().enumerate() {
            @if drawn.numbers.contains(&number) {
                (block(file_view, drawn, number, rows))
            } @else {
                .block data-block=(number) data-rows=(rows.len()) {}
            }
        }
    }
}

/// Only the blocks that are drawn.
pub fn drawn_blocks(file_view: &FileView, drawn: &DrawnBlocks) -> Markup {
    html! {
        @for (number, rows) in file_view.blocks().enumerate() {
            @if drawn.numbers.contains(&number) { (block(file_view, drawn, number, rows)) }
        }
    }
}

fn block(file_view: &FileView, drawn: &DrawnBlocks, number: usize, rows: Range<usize>) -> Markup {
    let notes = &file_view.notes;
    html! {
        .block data-block=(number) data-rows=(rows.len()) data-plain[drawn.lacks_colours()] {
            @for index in rows {
                // A flag on lines that did not run is about those below it. Any other is about the one above.
                @let (above, below): (Vec<_>, Vec<_>) =
                    notes.flags_at(Some(index)).partition(|flag| flag.kind == FlagKind::NotRun);
                (account::passages(notes, drawn, Some(index)))
                (flags::in_file(notes.all_flags, above.into_iter()))
                (row(file_view, drawn, &file_view.rows[index]))
                @if let Some(threads) = drawn.threads.get(&index) { (thread::threads(threads)) }
                (flags::in_file(notes.all_flags, below.into_iter()))
            }
        }
    }
}

fn row(file_view: &FileView, drawn: &DrawnBlocks, row: &Row) -> Markup {
    match *row {
        Row::Gap(ref lines) => gap_row(&file_view.diff.new, lines),
        Row::Explained { ref lines, changed } => explained_row(file_view, lines, changed),
        Row::Context { old, new } => context_row(file_view, drawn, old, new),
        Row::Changed { old, new, partner } => changed_row(file_view, drawn, old, new, partner),
        Row::Prose(index, side, ref lines) => {
            let Presentation::Rendered(rendering) = &file_view.presentation else {
                return Markup::default();
            };
            let block = &rendering.blocks[index];
            let is_noted = match block.cell {
                Some(cell) => has_open_thread_at(file_view, side, |at| {
                    at.cell.is_some_and(|commented| commented.covers_part_of(cell))
                }),
                None => has_open_thread(file_view, side, lines.start + 1..=lines.end),
            };
            prose::row(block, drawn.colours_in(&block.content), is_noted)
        }
    }
}

fn context_row(file_view: &FileView, drawn: &DrawnBlocks, old: usize, new: usize) -> Markup {
    let style = LineStyle::default();
    html! {
        .row {
            @if !file_view.diff.file.inclusion.is_unchanged() {
                (number_cell(file_view, Side::Old, Some(old), style.class))
            }
            @if file_view.layout == Layout::Split {
                (code_cell(file_view, drawn, Side::Old, old, &style))
            }
            (number_cell(file_view, Side::New, Some(new), style.class))
            (code_cell(file_view, drawn, Side::New, new, &style))
        }
    }
}

fn changed_row(
    file_view: &FileView,
    drawn: &DrawnBlocks,
    old: Option<usize>,
    new: Option<usize>,
    partner: Option<usize>,
) -> Markup {
    let diff = &file_view.diff;
    let mut removed = LineStyle { class: "del", ..LineStyle::default() };
    let mut added = LineStyle::default();
    if !file_view.spec.is_plain_source {
        added.class = "add";
    }
    if let (Some(old), Some(new)) = (old.or(partner), new.or(partner)) {
        let old_text = diff.old.line(old);
        let new_text = diff.new.line(new);
        if let Some((old_words, new_words)) = changed_words(old_text, new_text) {
            removed.changed_words = old_words;
            added.changed_words = new_words;
        }
        let byte_pairs = old_text.bytes().zip(new_text.bytes());
        removed.common_prefix = byte_pairs.take_while(|(old, new)| old == new).count();
        added.common_prefix = removed.common_prefix;
    }
    for (side, line, style) in [(Side::Old, old, &mut removed), (Side::New, new, &mut added)] {
        if let Some(line) = line
            && let Some(run) = file_view.run_at(side, line)
        {
            style.explain(side, line, run);
        }
    }
    // The new line says it for both.
    if new.or(partner).is_some() {
        removed.why = None;
    }

    let sides = [(Side::Old, old, &removed), (Side::New, new, &added)];
    match file_view.layout {
        Layout::Split => html! {
            .row {
                @for (side, line, style) in sides {
                    @if let Some(line) = line {
                        (number_cell(file_view, side, Some(line), style.class))
                        (code_cell(file_view, drawn, side, line, style))
                    } @else {
                        span.none {}
                    }
                }
            }
        },
        Layout::Unified => html! {
            @let class = if old.is_some() { removed.class } else { added.class };
            .row {
                @if diff.old.len() > 0 { (number_cell(file_view, Side::Old, old, class)) }
                @if diff.new.len() > 0 { (number_cell(file_view, Side::New, new, class)) }
                @for (side, line, style) in sides {
                    @if let Some(line) = line { (code_cell(file_view, drawn, side, line, style)) }
                }
            }
        },
    }
}

fn number_cell(file_view: &FileView, side: Side, line: Option<usize>, class: &str) -> Markup {
    let Some(line) = line else {
        return html! { span class={ "n " (class) } {} };
    };
    let number = line + 1;
    if file_view.diff.is_converted() {
        return html! { span class={ "n " (class) } { (number) } };
    }
    let is_noted = has_open_thread(file_view, side, number..=number);
    let is_not_run = side == Side::New && file_view.notes.is_not_run(line);
    html! {
        span class={ "n " (class) @if is_noted { " noted" } @if is_not_run { " not-run" } }
            title=[is_not_run.then_some("The tests did not run this line")]
            data-line=(number) data-side=(side.name()) { (number) }
    }
}

/// Whether an unresolved thread is about any of the lines `numbers`, counted from 1.
fn has_open_thread(file_view: &FileView, side: Side, numbers: RangeInclusive<usize>) -> bool {
    has_open_thread_at(file_view, side, |at| {
        at.start as usize <= *numbers.end() && *numbers.start() <= at.end as usize
    })
}

fn has_open_thread_at(file_view: &FileView, side: Side, is_at: impl Fn(Position) -> bool) -> bool {
    file_view.threads_under_rows.iter().any(|(_, in_file)| {
        let Some(lines) = in_file.lines else { return false };
        let is_here = lines.side == side && !lines.position.outdated && is_at(lines.position);
        is_here && in_file.thread.is_open()
    })
}

fn code_cell(
    file_view: &FileView,
    drawn: &DrawnBlocks,
    side: Side,
    line: usize,
    style: &LineStyle,
) -> Markup {
    let text = file_view.diff.text(side);
    let spans = drawn.colours(side).map_or(&[][..], |colours| colours.line(line));
    let class = if style.class.is_empty() { None } else { Some(style.class) };
    let column = if file_view.layout == Layout::Split { Some(side.name()) } else { None };
    // A link's target never ends in a newline, so that is not worth a remark.
    let is_link = file_view.diff.file.change.side(side).is_some_and(|entry| !entry.is_regular());
    html! {
        code class=[class] data-cell=[column] data-why=[style.why] data-indent=[hanging_indent(text.line(line), &file_view.diff)] {
            @if text.line(line).len() > LONGEST_DRAWN {
                (clipped_line(text.line(line), style.common_prefix))
            } @else {
                (code::line(text.line(line), spans, &style.changed_words))
            }
            @if text.is_unterminated(line) && !is_link {
                span.no-newline { "No newline at end of file" }
            }
        }
    }
}

/// How far the rest of a line is indented if it wraps, in steps of four columns.
fn hanging_indent(line: &str, diff: &FileDiff) -> Option<usize> {
    let steps = diff.width_of(code::indentation(line)).div_ceil(4).min(MOST_INDENT_STEPS);
    if steps > 0 { Some(steps) } else { None }
}

/// Part of a very long line, from shortly before the byte `first_difference`.
fn clipped_line(line: &str, first_difference: usize) -> Markup {
    let start = line.floor_char_boundary(first_difference.saturating_sub(CLIPPED_LEAD));
    let end = line.floor_char_boundary(start + CLIPPED_LENGTH);
    html! {
        (bytes_not_shown(start))
        (code::line(&line[start..end], &[], &[]))
        (bytes_not_shown(line.len() - end))
    }
}

fn bytes_not_shown(bytes: usize) -> Markup {
    html! {
        @if bytes > 0 { span.hidden-char { (count(bytes, "byte")) " not shown" } }
    }
}

fn gap_row(text: &Text, lines: &Range<usize>) -> Markup {
    html! {
        .gap {
            (step_buttons(text, lines))
            button data-unfold=(line_range('n', lines)) { "Show " (lines.len()) " unchanged lines" }
            (declaration_below(text, lines))
        }
    }
}

/// Stands for `changed` lines that need not be read, and for the unchanged ones among them.
fn explained_row(file_view: &FileView, lines: &Hunk, changed: usize) -> Markup {
    let (Some(folds), Some(reading)) = (file_view.folds, file_view.reading) else {
        return Markup::default();
    };
    let text = &file_view.diff.new;
    let old = runs_in(&reading.old, &lines.old);
    let new = runs_in(&reading.new, &lines.new);
    html! {
        .gap.explained {
            (step_buttons(text, &lines.new))
            button data-unfold={ (line_range('O', &lines.old)) "," (line_range('N', &lines.new)) } {
                "Show " (count(changed, "folded line"))
            }
            (explanation::of_runs(folds, old, new))
            (declaration_below(text, &lines.new))
        }
    }
}

/// The runs that have any of these lines.
fn runs_in<'a>(runs: &'a [Run], lines: &Range<usize>) -> &'a [Run] {
    if lines.is_empty() {
        return &[];
    }
    let start = runs.partition_point(|run| run.lines.end <= lines.start);
    &runs[start..runs.partition_point(|run| run.lines.start < lines.end)]
}

/// Lines as the parameter `open` names them.
fn line_range(letter: char, lines: &Range<usize>) -> String {
    format!("{letter}{}-{}", lines.start + 1, lines.end)
}

/// The buttons that unfold a long gap a little at a time.
fn step_buttons(text: &Text, lines: &Range<usize>) -> Markup {
    let is_long = lines.len() > UNFOLD_STEP;
    html! {
        @if is_long && lines.start > 0 {
            @let label = format!("Show the next {UNFOLD_STEP} lines");
            button data-unfold=(line_range('n', &(lines.start..lines.start + UNFOLD_STEP)))
                aria-label=(label) title=(label) { "↓" }
        }
        @if is_long && lines.end < text.len() {
            @let label = format!("Show the previous {UNFOLD_STEP} lines");
            button data-unfold=(line_range('n', &(lines.end - UNFOLD_STEP..lines.end)))
                aria-label=(label) title=(label) { "↑" }
        }
    }
}

fn declaration_below(text: &Text, lines: &Range<usize>) -> Markup {
    html! {
        @if let Some(declaration) = enclosing_declaration(text, lines.end) {
            span.heading { (code::visible(shorten(declaration, 120))) }
        }
    }
}
