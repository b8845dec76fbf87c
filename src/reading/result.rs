//! What is to read in a change. Lines count from 0, and columns are bytes within a line.

use std::{collections::BTreeSet, mem, ops::Range};

use super::{
    file::lines_in,
    flags::{Flag, RemovedName},
};
use crate::{
    diff::{Hunk, LineAt},
    model::Side,
};

/// The result for a whole change.
#[derive(Debug, Default)]
pub struct Reading {
    /// One for each file that was given, in the same order.
    pub files: Vec<FileReading>,
    /// The one with the most places comes first.
    pub repeats: Vec<Repeat>,
    /// The most serious comes first.
    pub flags: Vec<Flag>,
    /// Each is worth a flag if the project still uses it.
    pub removed_names: Vec<RemovedName>,
}

/// The changed lines of one file. Each is in exactly one run, and the runs are in order.
#[derive(Debug, Default)]
pub struct FileReading {
    pub old: Vec<Run>,
    pub new: Vec<Run>,
}

/// Consecutive changed lines that have the same explanation, or none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    pub lines: Range<usize>,
    pub reason: Reason,
    /// The repeats that are made on each of these lines, as indices into [`Reading::repeats`].
    pub repeats: Vec<usize>,
    /// The columns of the tokens that nothing explains. A run that has any is one line long. A line
    /// that is added or removed whole has none.
    pub unexplained: Vec<Range<usize>>,
}

/// Why a changed line need not be read, if it need not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// Nothing explains it, or only a part of it.
    ToRead,
    /// It differs only by its repeats, and perhaps in layout.
    Repeats,
    /// The same syntax tree is wrapped or indented differently.
    Layout,
    /// It is part of a moved definition, which starts at this line on the other side.
    Moved(LineAt),
}

/// One edit that is made in three places or more.
#[derive(Clone, Debug)]
pub struct Repeat {
    /// It depends only on the edit, so it is the same in every round and every clone.
    pub id: String,
    pub kind: RepeatKind,
    /// Empty if the edit only adds something.
    pub old: String,
    /// Empty if the edit only removes something.
    pub new: String,
    /// In the order of the files and their lines.
    pub places: Vec<Place>,
    /// The index of the place to show: one in code, on a line that is folded, if there is any.
    pub example: usize,
}

/// What a repeat edits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RepeatKind {
    /// Tokens of code, of a comment, or of a file that has no syntax tree.
    Code,
    /// The inside of a string.
    String,
    /// A whole import, which is added or removed.
    Import,
}

/// Where a repeat is made. Only an added or removed import lacks a side.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub old: Option<Span>,
    pub new: Option<Span>,
}

/// A part of a line. Of an edit that is wrapped, it is the part on the first line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    /// An index into [`Reading::files`]. In a moved definition, a place's sides may differ in it.
    pub file: usize,
    pub line: usize,
    /// Empty where the other side has something that this one lacks.
    pub columns: Range<usize>,
}

impl FileReading {
    /// The runs of one side.
    pub fn runs(&self, side: Side) -> &[Run] {
        match side {
            Side::Old => &self.old,
            Side::New => &self.new,
        }
    }

    /// The run that a line is in. `None` if the line has not changed.
    pub fn run_at(&self, side: Side, line: usize) -> Option<&Run> {
        let runs = self.runs(side);
        let index = runs.partition_point(|run| run.lines.end <= line);
        runs.get(index).filter(|run| run.lines.contains(&line))
    }

    /// Makes some lines of one side to read, whatever explains them. Where a hunk edits line for
    /// line, the same goes for their other sides.
    pub fn unfold(&mut self, side: Side, lines: &BTreeSet<usize>, hunks: &[Hunk]) {
        let other_side = if side == Side::Old { Side::New } else { Side::Old };
        let mut counterparts = BTreeSet::new();
        for hunk in hunks.iter().filter(|hunk| hunk.old.len() == hunk.new.len()) {
            let here = lines_in(hunk, side);
            let there = lines_in(hunk, other_side);
            counterparts.extend(lines.range(here.clone()).map(|at| there.start + at - here.start));
        }
        let (old, new) =
            if side == Side::Old { (lines, &counterparts) } else { (&counterparts, lines) };
        unfold_runs(&mut self.old, old);
        unfold_runs(&mut self.new, new);
    }

    /// How many lines are added or removed.
    pub fn changed_lines(&self) -> usize {
        self.old.iter().chain(&self.new).map(|run| run.lines.len()).sum()
    }

    /// How many of those are to read.
    pub fn to_read(&self) -> usize {
        let runs = self.old.iter().chain(&self.new);
        runs.filter(|run| run.reason == Reason::ToRead).map(|run| run.lines.len()).sum()
    }

    /// The lines of one side that are to read, in as few ranges as will hold them.
    pub fn ranges_to_read(&self, side: Side) -> Vec<Range<usize>> {
        let mut ranges: Vec<Range<usize>> = Vec::new();
        for run in self.runs(side).iter().filter(|run| run.reason == Reason::ToRead) {
            match ranges.last_mut() {
                Some(last) if last.end == run.lines.start => last.end = run.lines.end,
                _ => ranges.push(run.lines.clone()),
            }
        }
        ranges
    }
}

fn unfold_runs(runs: &mut Vec<Run>, lines: &BTreeSet<usize>) {
    for mut run in mem::take(runs) {
        let is_folded = run.reason != Reason::ToRead;
        for &line in lines.range(run.lines.clone()).filter(|_| is_folded) {
            runs.push(Run { lines: run.lines.start..line, ..run.clone() });
            runs.push(Run { lines: line..line + 1, reason: Reason::ToRead, ..run.clone() });
            run.lines.start = line + 1;
        }
        runs.push(run);
    }
    runs.retain(|run| !run.lines.is_empty());
}

impl Repeat {
    /// The name or path that this repeat replaces, if that is what it does.
    pub fn old_name(&self) -> Option<&str> {
        let is_in_path = |letter: char| letter.is_alphanumeric() || "_.:/-".contains(letter);
        let replaces = !self.old.is_empty() && !self.new.is_empty();
        (replaces && self.old.chars().all(is_in_path)).then_some(&self.old)
    }
}
