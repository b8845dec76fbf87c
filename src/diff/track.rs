//! Follows commented lines from the text that they were written on to a later one.
//!
//! A comment stores the lines that it was written on, and those never change. Its position in a
//! later text is computed, so a rebase cannot corrupt it. Unless that position is outdated, it
//! holds the very same lines, and not a copy of them from elsewhere in the file.
//!
//! A *twin* is another run of the same lines in the old text. A *place* is the index of the first
//! line of a run. A line is *distinctive* if it has a letter or a digit: braces and blank lines
//! identify nothing.

use std::{collections::HashSet, ops::Range};

use imara_diff::Token;

use super::{Hunk, Text, hunk::intern, lines::diff_lines};
use crate::model::CellPlace;

/// How many lines on each side are looked at to tell twins apart.
const CONTEXT_LINES: usize = 8;

/// Lines counted from 1, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub start: u32,
    pub end: u32,
    /// The lines are gone, and this points at what replaced them.
    pub outdated: bool,
    /// The same place by cell, if it is in a notebook's cell.
    pub cell: Option<CellPlace>,
}

/// How alike the surroundings of an old place and a new one are. Greater is more alike.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Similarity {
    /// The shared lines, weighted so that each outweighs all those farther away on its side.
    weight: usize,
    /// How many distinctive lines are shared.
    lines: usize,
}

/// The diff of two texts, ready to follow any lines from the old one to the new one.
pub struct Tracker {
    old: Vec<Token>,
    new: Vec<Token>,
    /// For each old line, whether it is distinctive.
    distinctive: Vec<bool>,
    hunks: Vec<Hunk>,
}

impl Tracker {
    /// Compares the two texts.
    pub fn new(old: &Text, new: &Text) -> Self {
        let input = intern(
            (0..old.len()).map(|index| old.line_bytes(index)),
            (0..new.len()).map(|index| new.line_bytes(index)),
        );
        let hunks = diff_lines(&input, |line| line);
        let distinctive = old.lines().map(|line| line.chars().any(char::is_alphanumeric)).collect();
        Self { old: input.before, new: input.after, distinctive, hunks }
    }

    /// Where lines `start` to `end` of the old text, counted from 1, are in the new one.
    pub fn follow(&self, start: u32, end: u32) -> Position {
        let lines = (start as usize).saturating_sub(1)..end as usize;
        let found = self.find(&lines);
        let now = match found {
            Some(place) => place..place + lines.len(),
            None => self.replacement(&lines),
        };
        let first = now.start + 1;
        // Lines that were deleted leave an empty range, and a position needs one line at least.
        let last = now.end.max(first);
        Position {
            start: self.clamp_to_new_text(first),
            end: self.clamp_to_new_text(last),
            outdated: found.is_none(),
            cell: None,
        }
    }

    /// The edits at lines `start` to `end` of the old text, or within `margin` lines of them.
    pub fn edits_near(&self, start: u32, end: u32, margin: usize) -> impl Iterator<Item = &Hunk> {
        let first = (start as usize).saturating_sub(1 + margin);
        let last = end as usize + margin;
        self.hunks.iter().filter(move |hunk| hunk.old.end > first && hunk.old.start < last)
    }

    fn clamp_to_new_text(&self, line: usize) -> u32 {
        let line = line.min(self.new.len()).max(1);
        u32::try_from(line).unwrap_or(u32::MAX)
    }

    /// The place of these old lines in the new text, if they are still there.
    fn find(&self, lines: &Range<usize>) -> Option<usize> {
        if lines.is_empty() || lines.end > self.old.len() {
            return None;
        }
        Search::new(self, lines.clone()).run()
    }

    /// Where the diff keeps these old lines, if it keeps them whole.
    fn kept_at(&self, start: usize, length: usize) -> Option<usize> {
        let passed = self.hunks_before(start);
        if let Some(next) = self.hunks.get(passed)
            && next.old.start < start + length
        {
            return None;
        }
        Some(self.shift(passed, start))
    }

    /// How many hunks end at or before an old line.
    fn hunks_before(&self, line: usize) -> usize {
        self.hunks.partition_point(|hunk| hunk.old.end <= line)
    }

    /// The new index of an old line that stands unchanged after the first `passed` hunks.
    fn shift(&self, passed: usize, line: usize) -> usize {
        match self.hunks[..passed].last() {
            Some(hunk) => hunk.new.end + (line - hunk.old.end),
            None => line,
        }
    }

    /// The new lines that stand where these old ones stood.
    fn replacement(&self, lines: &Range<usize>) -> Range<usize> {
        let first = self.replacement_of_line(lines.start);
        let last = self.replacement_of_line(lines.end.saturating_sub(1));
        first.start..last.end
    }

    fn replacement_of_line(&self, line: usize) -> Range<usize> {
        let passed = self.hunks_before(line);
        if let Some(hunk) = self.hunks.get(passed)
            && hunk.old.contains(&line)
        {
            return hunk.new.clone();
        }
        let shifted = self.shift(passed, line);
        shifted..shifted + 1
    }
}

struct Twin {
    /// Its place in the old text.
    place: usize,
    /// Its place in the new text, if the diff keeps it whole.
    kept_at: Option<usize>,
}

/// A place in the new text, and how much its surroundings are like those of the lines sought.
#[derive(Clone, Copy)]
struct Candidate {
    place: usize,
    similarity: Similarity,
}

/// The search for one run of old lines in the new text.
struct Search<'a> {
    tracker: &'a Tracker,
    lines: Range<usize>,
    twins: Vec<Twin>,
}

impl<'a> Search<'a> {
    fn new(tracker: &'a Tracker, lines: Range<usize>) -> Self {
        let mut twins = Vec::new();
        for place in occurrences(&tracker.old, &tracker.old[lines.clone()]) {
            if place != lines.start {
                twins.push(Twin { place, kept_at: tracker.kept_at(place, lines.len()) });
            }
        }
        Self { tracker, lines, twins }
    }

    fn run(&self) -> Option<usize> {
        let tracker = self.tracker;
        let places = occurrences(&tracker.new, &tracker.old[self.lines.clone()]);
        // A diff pairs equal lines in whatever way gives the fewest edits, so it may pair the
        // commented lines with what is really a twin.
        let by_diff = tracker.kept_at(self.lines.start, self.lines.len());
        let by_diff = by_diff.filter(|place| !self.belongs_to_twin(*place));

        // Where the diff had a choice, the surroundings are the better guide.
        let diff_had_choice = by_diff.is_some() || !self.twins.is_empty();
        if diff_had_choice && let Some(place) = self.find_by_surroundings(&places) {
            return Some(place);
        }
        if by_diff.is_some() {
            return by_diff;
        }
        self.find_moved(places)
    }

    /// The place whose surroundings fit our lines best, and fit them better than any twin.
    fn find_by_surroundings(&self, places: &[usize]) -> Option<usize> {
        let best = self.best_candidate(places)?;
        let beats_twins = self.twins.iter().all(|twin| self.beats(best, twin));
        if best.similarity.lines == 0 || !beats_twins {
            return None;
        }
        Some(best.place)
    }

    /// Looks for lines that the diff shows as deleted, in case they were moved. Places that the
    /// diff pairs with a twin are passed over.
    fn find_moved(&self, mut places: Vec<usize>) -> Option<usize> {
        let taken: HashSet<usize> = self.twins.iter().filter_map(|twin| twin.kept_at).collect();
        places.retain(|place| !taken.contains(place));
        let best = self.best_candidate(&places)?;

        let mut lost_twins = self.twins.iter().filter(|twin| twin.kept_at.is_none());
        if !lost_twins.all(|twin| self.beats(best, twin)) || self.belongs_to_twin(best.place) {
            return None;
        }

        // Lines such as a lone brace occur everywhere, so more of their surroundings have to match.
        let is_distinctive = self.tracker.distinctive[self.lines.clone()].contains(&true);
        let lines_needed = match places.len() {
            1 if is_distinctive => 0,
            1 => 1,
            _ => 2,
        };
        if best.similarity.lines < lines_needed {
            return None;
        }
        Some(best.place)
    }

    /// The one of `places` whose surroundings are most like ours. `None` in a tie.
    fn best_candidate(&self, places: &[usize]) -> Option<Candidate> {
        let mut candidates = Vec::new();
        for &place in places {
            candidates
                .push(Candidate { place, similarity: self.similarity(self.lines.start, place) });
        }
        let best = *candidates.iter().max_by_key(|candidate| candidate.similarity)?;
        let equals = candidates.iter().filter(|other| other.similarity == best.similarity);
        if equals.count() > 1 {
            return None;
        }
        Some(best)
    }

    /// Whether the candidate's surroundings are more like ours than like the twin's.
    fn beats(&self, candidate: Candidate, twin: &Twin) -> bool {
        candidate.similarity > self.similarity(twin.place, candidate.place)
    }

    /// Whether a new place fits some twin better than it fits our lines, and better than the place
    /// that the diff gave that twin.
    fn belongs_to_twin(&self, place: usize) -> bool {
        let ours = self.similarity(self.lines.start, place);
        self.twins.iter().any(|twin| {
            let theirs = self.similarity(twin.place, place);
            let elsewhere = twin.kept_at.map(|kept_at| self.similarity(twin.place, kept_at));
            theirs > ours && elsewhere.is_none_or(|elsewhere| theirs > elsewhere)
        })
    }

    /// How far the distinctive lines around an old place also stand around a new one.
    fn similarity(&self, old: usize, new: usize) -> Similarity {
        let tracker = self.tracker;
        let length = self.lines.len();
        let above = (0..old).rev().zip((0..new).rev());
        let below = (old + length..tracker.old.len()).zip(new + length..tracker.new.len());
        let above = self.similarity_of_side(above);
        let below = self.similarity_of_side(below);
        Similarity { weight: above.weight + below.weight, lines: above.lines + below.lines }
    }

    /// Walks outwards over pairs of an old and a new line, until the two differ.
    fn similarity_of_side(&self, pairs: impl Iterator<Item = (usize, usize)>) -> Similarity {
        let tracker = self.tracker;
        let mut similarity = Similarity::default();
        for (distance, (old, new)) in pairs.take(CONTEXT_LINES).enumerate() {
            if tracker.old[old] != tracker.new[new] {
                break;
            }
            if tracker.distinctive[old] {
                similarity.weight += 1 << (CONTEXT_LINES - distance);
                similarity.lines += 1;
            }
        }
        similarity
    }
}

/// Every place in `text` at which `lines` stand. There is at least one line.
///
/// This is the Knuth-Morris-Pratt search. Comparing at each place would take quadratic time for a
/// long comment in a file of equal lines.
pub(super) fn occurrences(text: &[Token], lines: &[Token]) -> Vec<usize> {
    // For each count of matched lines, how many of the last ones also match the first ones.
    let mut overlaps = vec![0, 0];
    let advance = |overlaps: &[usize], mut matched: usize, line: &Token| {
        while matched > 0 && lines.get(matched) != Some(line) {
            matched = overlaps[matched];
        }
        if lines[matched] == *line { matched + 1 } else { 0 }
    };
    let mut matched = 0;
    for line in &lines[1..] {
        matched = advance(&overlaps, matched, line);
        overlaps.push(matched);
    }

    let mut places = Vec::new();
    let mut matched = 0;
    for (index, line) in text.iter().enumerate() {
        matched = advance(&overlaps, matched, line);
        if matched == lines.len() {
            places.push(index + 1 - matched);
        }
    }
    places
}
