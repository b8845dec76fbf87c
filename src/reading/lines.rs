//! From edits to lines: which are to read, and what explains the others.

use std::{collections::BTreeSet, ops::Range};

use super::{
    align::Clauses,
    edits::{Comparison, Pair},
    file::{File, Version},
    result::{FileReading, Reason, Run},
    tokens::Token,
};
use crate::{diff::LineAt, model::Side};

/// What is known of each changed line of a change.
pub(super) struct Lines {
    /// For each file, its old lines and its new ones, in order.
    files: Vec<[Vec<Line>; 2]>,
    /// The files in which any changed line could be to blame for an edit.
    unclear_files: BTreeSet<usize>,
}

#[derive(Default)]
struct Line {
    number: usize,
    /// Whether it is to read for its own sake.
    is_unexplained: bool,
    /// Whether it is to read because it is the other side of such a line.
    is_counterpart: bool,
    has_kept_token: bool,
    /// The columns of its unexplained tokens. A huge change has a million of these.
    unexplained: Vec<Range<u16>>,
    repeats: Vec<usize>,
    moved: Option<LineAt>,
}

impl Lines {
    /// A file that has no tokens gets no entries, since it may have millions of lines.
    pub fn new(files: &[File]) -> Self {
        let lines_of = |version: &Version| {
            let numbers = version.changed_lines().flatten();
            let numbers = numbers.take_while(|_| !version.source.tokens.is_empty());
            // An invalid byte has the same tokens as the letters that spell it out.
            let is_unexplained = |number| version.text.has_invalid_byte(number);
            numbers
                .map(|number| Line {
                    number,
                    is_unexplained: is_unexplained(number),
                    ..Line::default()
                })
                .collect()
        };
        Self {
            files: files.iter().map(|file| [lines_of(&file.old), lines_of(&file.new)]).collect(),
            unclear_files: BTreeSet::new(),
        }
    }

    /// Marks the lines of a comparison. `repeat_of` is given the indices of a pair and of its edit.
    pub fn add(
        &mut self,
        comparison: &Comparison,
        repeat_of: impl Fn(usize, usize) -> Option<usize>,
    ) {
        let stretch = &comparison.stretch;
        let mut unexplained_pairs = Vec::new();
        let mut is_hidden = false;
        for (pair_index, pair) in comparison.pairs.iter().enumerate() {
            let (old, new) = pair.tokens(stretch);
            for (edit_index, edit) in pair.edits.iter().enumerate() {
                let sides =
                    [(stretch.old.version, old, &edit.old), (stretch.new.version, new, &edit.new)];
                if let Some(repeat) = repeat_of(pair_index, edit_index) {
                    for (version, tokens, edited) in sides {
                        self.mark_repeat(version, tokens, edited, repeat);
                    }
                } else {
                    let is_whole = old.is_empty() || new.is_empty();
                    let shown = sides.map(|(version, tokens, edited)| {
                        self.mark_unexplained(version, &tokens[edited.clone()], is_whole)
                    });
                    is_hidden |= shown == [false, false];
                    unexplained_pairs.push(pair);
                }
            }
        }
        self.mark_moved(&stretch.old, &stretch.new, unexplained_pairs.iter().map(|pair| pair.old));
        self.mark_moved(&stretch.new, &stretch.old, unexplained_pairs.iter().map(|pair| pair.new));
        if is_hidden {
            self.show_all_around(comparison);
        }
    }

    fn mark_repeat(
        &mut self,
        version: &Version,
        tokens: &[Token],
        edit: &Range<usize>,
        repeat: usize,
    ) {
        // Where this side has nothing of the edit, it goes by the token beside that.
        let beside = edit.start.saturating_sub(1)..edit.start.max(1).min(tokens.len());
        for token in &tokens[if edit.is_empty() { beside } else { edit.clone() }] {
            if let Some(line) = self.line(version, token)
                && !line.repeats.contains(&repeat)
            {
                line.repeats.push(repeat);
            }
        }
    }

    /// Returns whether any of the tokens is on a changed line. Of an import that is added or removed
    /// whole, only the name counts, since the rest may stay for other names.
    fn mark_unexplained(&mut self, version: &Version, tokens: &[Token], is_whole: bool) -> bool {
        let mut is_shown = false;
        for token in tokens {
            let Some(line) = self.line(version, token) else { continue };
            line.is_unexplained = true;
            if !(is_whole && token.is_shared) {
                is_shown = true;
                line.unexplained.push(token.start..token.end);
            }
        }
        is_shown
    }

    /// Notes where a moved definition went. One with an edit that is no repeat has not simply moved,
    /// so all of it is to read. In a class or a module, that goes for the innermost one.
    fn mark_moved(
        &mut self,
        side: &Clauses,
        other: &Clauses,
        edited: impl Iterator<Item = Option<usize>>,
    ) {
        let (Some(moved), Some(other_end)) = (side.moved, other.moved) else { return };
        let source = side.source();
        let line = other.source().lines_of(other_end.clauses.clone()).start;
        for changed in self.lines_in(side.version, source.lines_of(moved.clauses.clone())) {
            changed.moved = Some(LineAt { file: other.version.file, line });
        }
        let innermost = |clause: usize| {
            let started = source.definitions.partition_point(|it| it.clauses.start <= clause);
            source.definitions[..started].iter().rposition(|it| it.clauses.contains(&clause))
        };
        for index in edited.flatten().filter_map(innermost).collect::<BTreeSet<_>>() {
            self.show(side.version, source.lines_of(source.definitions[index].clauses.clone()));
        }
    }

    /// An edit can lie on lines that the line diff shows as unchanged, as when that took one `}` for
    /// another. It is then unclear which changed line is to blame, so all that could be are to read.
    fn show_all_around(&mut self, comparison: &Comparison) {
        let sides = [&comparison.stretch.old, &comparison.stretch.new];
        let mut is_shown = false;
        for side in sides {
            for &clause in &side.indices {
                is_shown |= self.show(side.version, side.source().lines_of(clause..clause + 1));
            }
        }
        if !is_shown {
            self.unclear_files.extend(sides.map(|side| side.version.file));
        }
    }

    /// Makes the changed lines among these to read, and returns whether there are any.
    fn show(&mut self, version: &Version, numbers: Range<usize>) -> bool {
        let lines = self.lines_in(version, numbers);
        lines.iter_mut().for_each(|line| line.is_unexplained = true);
        !lines.is_empty()
    }

    /// A line that is to read cannot be judged without its other side. If it only gained something,
    /// that has no unexplained token of its own. Call this once all comparisons are added.
    pub fn add_counterparts(&mut self, comparison: &Comparison) {
        let stretch = &comparison.stretch;
        for pair in comparison.pairs.iter().filter(|pair| pair.old.is_some() && pair.new.is_some())
        {
            let (old, new) = pair.tokens(stretch);
            for (old, new) in kept_tokens(pair, old.len()).map(|(a, b)| (&old[a], &new[b])) {
                let mut visit = |version, token: &Token, is_counterpart| {
                    let Some(line) = self.line(version, token) else { return false };
                    line.has_kept_token = true;
                    line.is_counterpart |= is_counterpart;
                    line.is_unexplained && !token.is_shared
                };
                let old_is_unexplained = visit(stretch.old.version, old, false);
                if visit(stretch.new.version, new, old_is_unexplained) {
                    visit(stretch.old.version, old, true);
                }
            }
        }
    }

    fn line(&mut self, version: &Version, token: &Token) -> Option<&mut Line> {
        let lines = self.side(version);
        let index = lines.binary_search_by_key(&(token.line as usize), |line| line.number).ok()?;
        Some(&mut lines[index])
    }

    fn lines_in(&mut self, version: &Version, numbers: Range<usize>) -> &mut [Line] {
        let lines = self.side(version);
        let index_of = |number| lines.partition_point(|line| line.number < number);
        let indices = index_of(numbers.start)..index_of(numbers.end);
        &mut lines[indices]
    }

    fn side(&mut self, version: &Version) -> &mut Vec<Line> {
        &mut self.files[version.file][usize::from(version.side == Side::New)]
    }

    pub fn finish(mut self, files: &[File]) -> Vec<FileReading> {
        for &file in &self.unclear_files {
            self.files[file].iter_mut().flatten().for_each(|line| line.is_unexplained = true);
        }
        let finish = |([old, new], file): ([Vec<Line>; 2], &File)| FileReading {
            old: runs_of(file, &file.old, old),
            new: runs_of(file, &file.new, new),
        };
        self.files.into_iter().zip(files).map(finish).collect()
    }
}

/// The indices of the tokens that both clauses have. `length` is that of the old one.
fn kept_tokens(pair: &Pair, length: usize) -> impl Iterator<Item = (usize, usize)> {
    let starts =
        [(0, 0)].into_iter().chain(pair.edits.iter().map(|edit| (edit.old.end, edit.new.end)));
    let ends = pair.edits.iter().map(|edit| edit.old.start).chain([length]);
    starts.zip(ends).flat_map(|((old, new), end)| (old..end).zip(new..))
}

fn runs_of(file: &File, version: &Version, lines: Vec<Line>) -> Vec<Run> {
    let mut single_lines: Vec<Run> = if version.source.tokens.is_empty() {
        let run =
            |lines| Run { lines, reason: Reason::ToRead, repeats: vec![], unexplained: vec![] };
        version.changed_lines().filter(|lines| !lines.is_empty()).map(run).collect()
    } else {
        lines.into_iter().map(|line| line.into_run(version)).collect()
    };
    spread_to_bare_lines(version, &mut single_lines);

    let has_layout = version.source.language.is_some() && file.has_two_sides();
    let mut runs: Vec<Run> = Vec::new();
    for mut run in single_lines {
        if run.reason == Reason::Layout && !has_layout {
            run.reason = Reason::ToRead;
        }
        match runs.last_mut() {
            Some(last)
                if last.lines.end == run.lines.start
                    && (last.reason, &last.repeats) == (run.reason, &run.repeats)
                    && last.unexplained.is_empty()
                    && run.unexplained.is_empty() =>
            {
                last.lines.end = run.lines.end;
            }
            _ => runs.push(run),
        }
    }
    runs
}

/// A blank line, or one with only brackets, goes with the line beside it if that is to read or has
/// moved. Otherwise new code would be speckled with folds.
fn spread_to_bare_lines(version: &Version, runs: &mut [Run]) {
    let downwards = (1..runs.len()).map(|index| (index - 1, index));
    let upwards = (1..runs.len()).rev().map(|index| (index, index - 1));
    for (from, to) in downwards.chain(upwards) {
        let reason = runs[from].reason;
        let line = runs[to].lines.start;
        if runs[to].reason == Reason::Layout
            && matches!(reason, Reason::ToRead | Reason::Moved(_))
            && runs[from].lines.start.abs_diff(line) == 1
            && !version.text.line(line).contains(char::is_alphanumeric)
        {
            runs[to].reason = reason;
        }
    }
}

impl Line {
    fn into_run(mut self, version: &Version) -> Run {
        let reason = match self.moved {
            _ if self.is_unexplained || self.is_counterpart => Reason::ToRead,
            Some(other_end) => Reason::Moved(other_end),
            None if self.repeats.is_empty() => Reason::Layout,
            None => Reason::Repeats,
        };
        let mut unexplained: Vec<Range<usize>> = Vec::new();
        if self.has_kept_token {
            let text = version.text.line(self.number);
            self.unexplained.sort_by_key(|columns| columns.start);
            for columns in self.unexplained.into_iter().filter(|columns| !columns.is_empty()) {
                let columns = usize::from(columns.start)..usize::from(columns.end);
                match unexplained.last_mut() {
                    Some(last)
                        if text[last.end.min(columns.start)..columns.start].trim().is_empty() =>
                    {
                        last.end = last.end.max(columns.end);
                    }
                    _ => unexplained.push(columns),
                }
            }
        }
        Run { lines: self.number..self.number + 1, reason, repeats: self.repeats, unexplained }
    }
}
