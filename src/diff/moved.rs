//! Finding moved lines, by the rule of `git diff --color-moved`: a run of added lines has moved if
//! the same run was removed anywhere in the change, and it holds 20 letters or digits.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    ops::Range,
};

use super::Text;

const LEAST_LETTERS: usize = 20;
/// How many occurrences of the same two lines are tried as the start of a moved run. Without a
/// limit, a change full of repeated lines would take quadratic time.
const MOST_PLACES: usize = 64;

/// A line of one of a change's files. Both numbers count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineAt {
    pub file: usize,
    pub line: usize,
}

/// Lines on one side of a change that are also on the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MovedRun {
    pub start: LineAt,
    pub other_end: LineAt,
    pub length: usize,
}

/// The lines that a change removes, or those that it adds.
#[derive(Default)]
pub struct ChangedLines(Vec<ChangedLine>);

struct ChangedLine {
    at: LineAt,
    hash: u64,
    letters: usize,
}

impl ChangedLines {
    /// Adds one side of a hunk. Call it in the order of the files and their lines.
    pub fn push(&mut self, file: usize, text: &Text, lines: Range<usize>) {
        for line in lines {
            let content = text.line(line);
            let mut hasher = DefaultHasher::new();
            content.hash(&mut hasher);
            let letters = content.bytes().filter(u8::is_ascii_alphanumeric).count();
            self.0.push(ChangedLine { at: LineAt { file, line }, hash: hasher.finish(), letters });
        }
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The hash of the line after the one at `index`, if that is the file's very next line.
    fn next_hash(&self, index: usize) -> Option<u64> {
        let at = self.0[index].at;
        let next = self.0.get(index + 1)?;
        if next.at == (LineAt { line: at.line + 1, ..at }) { Some(next.hash) } else { None }
    }

    /// How many lines in a row are the same, given that those at `index` and `other_index` are.
    fn run_length(&self, index: usize, other: &Self, other_index: usize) -> usize {
        let mut length = 1;
        while let Some(hash) = self.next_hash(index + length - 1)
            && other.next_hash(other_index + length - 1) == Some(hash)
        {
            length += 1;
        }
        length
    }

    /// The runs of these lines that `other` has too, in order. Each is as long as it can be.
    pub fn moved_runs(&self, other: &Self) -> Vec<MovedRun> {
        let mut first_places = HashMap::new();
        let mut places_of_pairs: HashMap<(u64, u64), Vec<usize>> = HashMap::new();
        for (index, line) in other.0.iter().enumerate() {
            first_places.entry(line.hash).or_insert(index);
            if let Some(next) = other.next_hash(index) {
                let places = places_of_pairs.entry((line.hash, next)).or_default();
                if places.len() < MOST_PLACES {
                    places.push(index);
                }
            }
        }

        let mut runs = Vec::new();
        let mut index = 0;
        while let Some(line) = self.0.get(index) {
            let Some(&first_place) = first_places.get(&line.hash) else {
                index += 1;
                continue;
            };
            let mut best = first_place;
            let mut length = 1;
            let pair = self.next_hash(index).map(|next| (line.hash, next));
            for &place in pair.and_then(|pair| places_of_pairs.get(&pair)).into_iter().flatten() {
                let found = self.run_length(index, other, place);
                if found > length {
                    best = place;
                    length = found;
                }
            }
            let lines = &self.0[index..index + length];
            if lines.iter().map(|line| line.letters).sum::<usize>() >= LEAST_LETTERS {
                runs.push(MovedRun { start: line.at, other_end: other.0[best].at, length });
                index += length;
            } else {
                // A longer run may begin inside this one. Going back only a little keeps a long
                // stretch of blank lines from being read again for each of them.
                index += length.saturating_sub(LEAST_LETTERS).max(1);
            }
        }
        runs
    }
}
