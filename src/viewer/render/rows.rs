//! Laying a diff out as rows: changed lines, their context, and gaps where the rest is folded.

use std::ops::Range;

use crate::{diff::Hunk, model::Side};

/// How many unchanged lines are shown on each side of a hunk.
pub const CONTEXT: usize = 3;
/// Fewer lines than this are never folded, since the gap's own row would take as much room.
pub const SHORTEST_GAP: usize = 3;

/// One row of a file on the page. Lines are counted from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Row {
    /// These lines of the new side are unchanged and folded.
    Gap(Range<usize>),
    /// These lines are folded. `changed` of them are added or removed, and none of those is to read.
    Explained { lines: Hunk, changed: usize },
    /// A line that is the same on both sides.
    Context { old: usize, new: usize },
    /// A removed line, an added one, or side by side, both. `partner` is the line on the other side
    /// that a lone one is compared with, word by word.
    Changed { old: Option<usize>, new: Option<usize>, partner: Option<usize> },
    /// A block of a rendered file, by its index, with the lines that it stands for.
    Prose(usize, Side, Range<usize>),
}

impl Row {
    /// Whether this row displays `line` of `side`. A gap displays none.
    pub fn shows(&self, side: Side, line: usize) -> bool {
        match (self, side) {
            (Self::Context { old, .. } | Self::Changed { old: Some(old), .. }, Side::Old) => {
                *old == line
            }
            (Self::Context { new, .. } | Self::Changed { new: Some(new), .. }, Side::New) => {
                *new == line
            }
            (Self::Prose(_, own_side, lines), _) => *own_side == side && lines.contains(&line),
            _ => false,
        }
    }
}

/// How the two sides of a hunk are arranged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// The removed lines, and below them the added ones.
    Unified,
    /// Removed lines on the left, and added ones on the right.
    Split,
}

/// Lines that are the same on both sides: those between two hunks, or at either end of the file.
struct UnchangedRun {
    old_start: usize,
    new_start: usize,
    length: usize,
}

/// The rows for `hunks`, in a file whose new side has `line_count` lines. The `wanted` lines are
/// never folded.
pub fn lay_out(
    hunks: &[Hunk],
    line_count: usize,
    wanted: &[(Side, Range<usize>)],
    layout: Layout,
) -> Vec<Row> {
    let mut rows = Vec::new();
    let mut old_start = 0;
    let mut new_start = 0;
    // Each turn lays out the unchanged lines before a hunk, and then the hunk. The last turn has no
    // hunk, and takes the rest of the file.
    for index in 0..=hunks.len() {
        let hunk = hunks.get(index);
        let new_end = hunk.map_or(line_count, |hunk| hunk.new.start);
        let run = UnchangedRun { old_start, new_start, length: new_end - new_start };

        let mut shown = Vec::new();
        if index > 0 {
            shown.push(0..CONTEXT);
        }
        if hunk.is_some() {
            shown.push(run.length.saturating_sub(CONTEXT)..run.length);
        }
        for (side, lines) in wanted {
            let start = if *side == Side::Old { old_start } else { new_start };
            shown.push(lines.start.saturating_sub(start)..lines.end.saturating_sub(start));
        }
        push_unchanged(&mut rows, &run, shown);

        if let Some(hunk) = hunk {
            push_hunk(&mut rows, hunk, layout);
            old_start = hunk.old.end;
            new_start = hunk.new.end;
        }
    }
    rows
}

/// Adds the lines of `run` that are `shown`, counted from its start, and gaps for the others.
fn push_unchanged(rows: &mut Vec<Row>, run: &UnchangedRun, mut shown: Vec<Range<usize>>) {
    shown.retain(|range| !range.is_empty() && range.start < run.length);
    shown.sort_by_key(|range| range.start);
    // An empty range at the end makes the loop deal with the lines after the last one shown.
    shown.push(run.length..run.length);
    let mut done = 0;
    for range in shown {
        if range.start >= done + SHORTEST_GAP {
            rows.push(Row::Gap(run.new_start + done..run.new_start + range.start));
            done = range.start;
        }
        let end = range.end.min(run.length).max(done);
        for offset in done..end {
            rows.push(Row::Context { old: run.old_start + offset, new: run.new_start + offset });
        }
        done = end;
    }
}

/// Adds the removed and added lines of `hunk`, without context.
pub fn push_hunk(rows: &mut Vec<Row>, hunk: &Hunk, layout: Layout) {
    let old_line = |offset| hunk.old.clone().nth(offset);
    let new_line = |offset| hunk.new.clone().nth(offset);
    match layout {
        Layout::Split => {
            for offset in 0..hunk.old.len().max(hunk.new.len()) {
                rows.push(Row::Changed {
                    old: old_line(offset),
                    new: new_line(offset),
                    partner: None,
                });
            }
        }
        Layout::Unified => {
            for offset in 0..hunk.old.len() {
                rows.push(Row::Changed {
                    old: old_line(offset),
                    new: None,
                    partner: new_line(offset),
                });
            }
            for offset in 0..hunk.new.len() {
                rows.push(Row::Changed {
                    old: None,
                    new: new_line(offset),
                    partner: old_line(offset),
                });
            }
        }
    }
}
