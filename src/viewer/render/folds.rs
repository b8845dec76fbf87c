//! Laying a diff out by what is to read: those lines, their context, and folds for all the rest.

use std::ops::Range;

use super::rows::{CONTEXT, Layout, Row, SHORTEST_GAP, push_hunk};
use crate::{
    diff::{Hunk, Text, changed_words},
    model::Side,
    reading::{FileReading, Reason},
};

/// A file's diff, with what is to read in it.
pub struct Explained<'a> {
    pub old: &'a Text,
    pub new: &'a Text,
    pub hunks: &'a [Hunk],
    pub reading: &'a FileReading,
}

/// An old line and the new one that stands beside it, or only one of those.
struct Pair {
    lines: Hunk,
    role: Role,
    /// The pairs of one part of a hunk have the same number.
    part: usize,
    is_shown: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Unchanged,
    ToRead,
    /// It is explained, and edited line for line, so it can be shown by itself as context.
    InPlace,
    /// It is moved or wrapped anew. A few lines of that would make no sense without the others.
    Rearranged,
}

impl Explained<'_> {
    /// The rows of the file. The `wanted` lines are never folded, and the changes within the
    /// `opened` lines are shown as if they were to read.
    pub fn lay_out(
        &self,
        wanted: &[(Side, Range<usize>)],
        opened: &[(Side, Range<usize>)],
        layout: Layout,
    ) -> Vec<Row> {
        let mut pairs = self.pairs();
        for (side, lines) in opened {
            for pair in pairs_in(&mut pairs, *side, lines) {
                pair.is_shown |= pair.role != Role::Unchanged;
            }
        }
        let mut context = context_after(pairs.iter().enumerate());
        context.extend(context_after(pairs.iter().enumerate().rev()));
        context.into_iter().for_each(|index| pairs[index].is_shown = true);
        for (side, lines) in wanted {
            pairs_in(&mut pairs, *side, lines).for_each(|pair| pair.is_shown = true);
        }

        let mut rows = Vec::new();
        for stretch in pairs.chunk_by(|a, b| a.is_shown == b.is_shown) {
            push_stretch(&mut rows, stretch, layout);
        }
        rows
    }

    /// Every line of the file. Only those that are to read are shown as yet.
    fn pairs(&self) -> Vec<Pair> {
        let mut parts = Vec::new();
        let mut old = 0;
        let mut new = 0;
        for hunk in self.hunks {
            parts.push((
                Hunk { old: old..hunk.old.start, new: new..hunk.new.start },
                Role::Unchanged,
            ));
            self.split(hunk.clone(), &mut parts);
            (old, new) = (hunk.old.end, hunk.new.end);
        }
        parts.push((Hunk { old: old..self.old.len(), new: new..self.new.len() }, Role::Unchanged));

        let nth = |lines: &Range<usize>, offset: usize| {
            lines.end.min(lines.start + offset)..lines.end.min(lines.start + offset + 1)
        };
        let mut pairs = Vec::new();
        for (part, (hunk, role)) in parts.into_iter().enumerate() {
            for offset in 0..hunk.old.len().max(hunk.new.len()) {
                let lines = Hunk { old: nth(&hunk.old, offset), new: nth(&hunk.new, offset) };
                pairs.push(Pair { lines, role, part, is_shown: role == Role::ToRead });
            }
        }
        pairs
    }

    /// Cuts a hunk into parts that are explained and parts that are to read, in turn.
    fn split(&self, mut rest: Hunk, parts: &mut Vec<(Hunk, Role)>) {
        // Where each side's next line to read is. It is kept, so that no line is passed twice.
        let mut old_end = rest.old.start;
        let mut new_end = rest.new.start;
        while !rest.old.is_empty() || !rest.new.is_empty() {
            old_end = self.end_of_kind(Side::Old, old_end.max(rest.old.start)..rest.old.end, false);
            new_end = self.end_of_kind(Side::New, new_end.max(rest.new.start)..rest.new.end, false);
            let mut old = old_end - rest.old.start;
            let mut new = new_end - rest.new.start;
            let has_more = if old < new { old_end < rest.old.end } else { new_end < rest.new.end };
            let are_partners = old_end < rest.old.end
                && new_end < rest.new.end
                && changed_words(self.old.line(old_end), self.new.line(new_end)).is_some();
            // A line that is only added or only removed must not use up the other side's lines.
            if has_more && !are_partners {
                (old, new) = (old.min(new), old.min(new));
            }
            let explained = take(&mut rest, old, new);
            let is_in_place = old == new && !self.has_moved(&explained);
            parts.push((explained, if is_in_place { Role::InPlace } else { Role::Rearranged }));

            let old = self.end_of_kind(Side::Old, rest.old.clone(), true) - rest.old.start;
            let new = self.end_of_kind(Side::New, rest.new.clone(), true) - rest.new.start;
            parts.push((take(&mut rest, old, new), Role::ToRead));
        }
    }

    /// Where the first of `lines` end that are all to read, or all not.
    fn end_of_kind(&self, side: Side, mut lines: Range<usize>, to_read: bool) -> usize {
        let end = lines.end;
        // With white space hidden, a hunk can have a line that the reading takes for unchanged.
        let is_to_read =
            |line| self.reading.run_at(side, line).is_none_or(|run| run.reason == Reason::ToRead);
        lines.find(|line| is_to_read(*line) != to_read).unwrap_or(end)
    }

    fn has_moved(&self, part: &Hunk) -> bool {
        let old = part.old.clone().filter_map(|line| self.reading.run_at(Side::Old, line));
        let new = part.new.clone().filter_map(|line| self.reading.run_at(Side::New, line));
        old.chain(new).any(|run| matches!(run.reason, Reason::Moved(_)))
    }
}

/// Takes so many lines from the start of each side.
fn take(rest: &mut Hunk, old: usize, new: usize) -> Hunk {
    let old_start = rest.old.start;
    let new_start = rest.new.start;
    rest.old.start += old;
    rest.new.start += new;
    Hunk { old: old_start..rest.old.start, new: new_start..rest.new.start }
}

/// The pairs that have one of these lines.
fn pairs_in<'a>(
    pairs: &'a mut [Pair],
    side: Side,
    lines: &Range<usize>,
) -> impl Iterator<Item = &'a mut Pair> + use<'a> {
    let own = move |pair: &Pair| match side {
        Side::Old => pair.lines.old.clone(),
        Side::New => pair.lines.new.clone(),
    };
    let start = pairs.partition_point(|pair| own(pair).end <= lines.start);
    let end = pairs.partition_point(|pair| own(pair).start < lines.end);
    pairs[start..end.max(start)].iter_mut().filter(move |pair| !own(pair).is_empty())
}

/// The indices of the pairs that follow a shown one closely enough to be its context.
fn context_after<'a>(pairs: impl Iterator<Item = (usize, &'a Pair)>) -> Vec<usize> {
    let mut context = Vec::new();
    let mut room = 0;
    for (index, pair) in pairs {
        if pair.is_shown {
            room = CONTEXT;
        } else if room > 0 && pair.role != Role::Rearranged {
            context.push(index);
            room = room.saturating_sub(if pair.role == Role::Unchanged { 1 } else { 2 });
        } else {
            room = 0;
        }
    }
    context
}

/// Adds pairs that are all shown, or all not.
fn push_stretch(rows: &mut Vec<Row>, stretch: &[Pair], layout: Layout) {
    let (unchanged, changed): (Vec<&Pair>, Vec<&Pair>) =
        stretch.iter().partition(|pair| pair.role == Role::Unchanged);
    let changed: usize =
        changed.iter().map(|pair| pair.lines.old.len() + pair.lines.new.len()).sum();
    if !stretch[0].is_shown && unchanged.len() + changed >= SHORTEST_GAP {
        let lines = lines_of(stretch);
        rows.push(if changed == 0 {
            Row::Gap(lines.new)
        } else {
            Row::Explained { lines, changed }
        });
        return;
    }
    for part in stretch.chunk_by(|a, b| a.part == b.part) {
        let lines = lines_of(part);
        if part[0].role == Role::Unchanged {
            rows.extend(lines.old.zip(lines.new).map(|(old, new)| Row::Context { old, new }));
        } else {
            push_hunk(rows, &lines, layout);
        }
    }
}

fn lines_of(pairs: &[Pair]) -> Hunk {
    let first = &pairs[0].lines;
    let last = &pairs[pairs.len() - 1].lines;
    Hunk { old: first.old.start..last.old.end, new: first.new.start..last.new.end }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        diff::{self, Whitespace},
        reading::Run,
        text::Decoding,
    };

    /// Each line's first letter says what it is: `=` is unchanged, `e` explained and `r` to read.
    fn rows(old: &str, new: &str, wanted: &[(Side, Range<usize>)]) -> Vec<Row> {
        let text = |kinds: &str, side: &str| {
            let line = |(index, kind)| match kind {
                '=' => "same\n".to_owned(),
                _ => format!("{side}{index}\n"),
            };
            let lines: String = kinds.chars().enumerate().map(line).collect();
            Text::decode(lines.as_bytes(), Decoding::default()).unwrap()
        };
        let runs = |kinds: &str| {
            let changed = kinds.chars().enumerate().filter(|(_, kind)| *kind != '=');
            let run = |(line, kind): (usize, char)| Run {
                lines: line..line + 1,
                reason: if kind == 'r' { Reason::ToRead } else { Reason::Repeats },
                repeats: Vec::new(),
                unexplained: Vec::new(),
            };
            changed.map(run).collect::<Vec<_>>()
        };
        let reading = FileReading { old: runs(old), new: runs(new) };
        let old = text(old, "old");
        let new = text(new, "new");
        let hunks = diff::hunks(&old, &new, Whitespace::Compare);
        let file = Explained { old: &old, new: &new, hunks: &hunks, reading: &reading };
        file.lay_out(wanted, &[], Layout::Split)
    }

    #[test]
    fn an_added_line_among_repeats_leaves_the_others_beside_their_partners() {
        let rows = rows("eeeeeeeeee", "eeeeereeeee", &[]);
        let pair = |old, new| Row::Changed { old, new: Some(new), partner: None };
        let fold = |old, new| Row::Explained { lines: Hunk { old, new }, changed: 6 };
        let expected = [
            fold(0..3, 0..3),
            pair(Some(3), 3),
            pair(Some(4), 4),
            pair(None, 5),
            pair(Some(5), 6),
            pair(Some(6), 7),
            fold(7..10, 8..11),
        ];
        assert_eq!(rows, expected);
    }

    #[test]
    fn no_line_that_is_to_read_or_wanted_is_ever_folded() {
        let kinds = |number: usize| -> String {
            (0..5).map(|place| ['=', 'e', 'r'][number / 3_usize.pow(place) % 3]).collect()
        };
        for (old, new) in (0..243).flat_map(|a| (a % 5..243).step_by(5).map(move |b| (a, b))) {
            let old = kinds(old);
            let new = kinds(new);
            let rows = rows(&old, &new, &[(Side::Old, 4..5)]);
            assert!(rows.iter().any(|row| row.shows(Side::Old, 4)), "{old} {new}");
            for (side, kinds) in [(Side::Old, &old), (Side::New, &new)] {
                for (line, _) in kinds.match_indices('r') {
                    let shown = rows.iter().filter(|row| row.shows(side, line));
                    assert_eq!(shown.count(), 1, "{old} {new}");
                }
            }
        }
    }
}
