//! Laying a diff out as rows: changed lines, their context, and gaps where the rest is folded.

use std::ops::Range;

use crate::{diff::Hunk, model::Side};

pub const CONTEXT: usize = 3;

/// Lines are counted from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Row {
    /// These lines of the new side are unchanged and folded.
    Gap(Range<usize>),
    Context {
        old: usize,
        new: usize,
    },
    /// A removed line, an added one, or side by side, both. `partner` is the line on the other side
    /// that a lone one is compared with, word by word.
    Changed {
        old: Option<usize>,
        new: Option<usize>,
        partner: Option<usize>,
    },
    /// A block of rendered Markdown, by its index, with the lines of the new side that it came from.
    Prose(usize, Range<usize>),
}

impl Row {
    pub fn shows(&self, side: Side, line: usize) -> bool {
        match (self, side) {
            (Self::Context { old, .. } | Self::Changed { old: Some(old), .. }, Side::Old) => {
                *old == line
            }
            (Self::Context { new, .. } | Self::Changed { new: Some(new), .. }, Side::New) => {
                *new == line
            }
            (Self::Prose(_, lines), Side::New) => lines.contains(&line),
            _ => false,
        }
    }
}

/// The rows for `hunks`, in a file whose new side has `length` lines. The `wanted` lines are never folded.
pub fn lay_out(
    hunks: &[Hunk],
    length: usize,
    wanted: &[(Side, Range<usize>)],
    split: bool,
) -> Vec<Row> {
    let (mut rows, mut old, mut new) = (Vec::new(), 0, 0);
    for (index, hunk) in hunks.iter().map(Some).chain([None]).enumerate() {
        let count = hunk.map_or(length, |hunk| hunk.new.start) - new;
        let mut shown: Vec<Range<usize>> = Vec::new();
        shown.extend((index > 0).then_some(0..CONTEXT));
        shown.extend(hunk.map(|_| count.saturating_sub(CONTEXT)..count));
        shown.extend(wanted.iter().map(|(side, lines)| {
            let start = if *side == Side::Old { old } else { new };
            lines.start.saturating_sub(start)..lines.end.saturating_sub(start)
        }));
        unchanged(&mut rows, (old, new), count, shown);
        if let Some(hunk) = hunk {
            changed(&mut rows, hunk, split);
            (old, new) = (hunk.old.end, hunk.new.end);
        }
    }
    rows
}

/// `shown` is relative to the stretch of `count` lines that starts at `old` and `new`.
fn unchanged(
    rows: &mut Vec<Row>,
    (old, new): (usize, usize),
    count: usize,
    mut shown: Vec<Range<usize>>,
) {
    shown.retain(|range| !range.is_empty() && range.start < count);
    shown.sort_by_key(|range| range.start);
    let mut done = 0;
    for range in shown.into_iter().chain(std::iter::once(count..count)) {
        // A gap's own row is as tall as the one or two lines that it would hide.
        if range.start > done + 2 {
            rows.push(Row::Gap(new + done..new + range.start));
            done = range.start;
        }
        let end = range.end.min(count).max(done);
        rows.extend(
            (done..end).map(|offset| Row::Context { old: old + offset, new: new + offset }),
        );
        done = end;
    }
}

pub fn changed(rows: &mut Vec<Row>, hunk: &Hunk, split: bool) {
    let nth = |lines: &Range<usize>, offset| lines.clone().nth(offset);
    if split {
        let pair = |offset| Row::Changed {
            old: nth(&hunk.old, offset),
            new: nth(&hunk.new, offset),
            partner: None,
        };
        return rows.extend((0..hunk.old.len().max(hunk.new.len())).map(pair));
    }
    let removed = hunk
        .old
        .clone()
        .enumerate()
        .map(|(offset, line)| (Some(line), None, nth(&hunk.new, offset)));
    let added = hunk
        .new
        .clone()
        .enumerate()
        .map(|(offset, line)| (None, Some(line), nth(&hunk.old, offset)));
    rows.extend(removed.chain(added).map(|(old, new, partner)| Row::Changed { old, new, partner }));
}
