//! What `review outline` prints.

use std::ops::Range;

use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    model::{RepoPath, Side},
    reading::{Flag, FlagKind},
    review::to_read::{ChangeReading, FileToRead},
};

/// What a reviewer has to read of a change.
#[derive(Serialize, JsonSchema)]
pub struct Outline {
    /// How many lines are added or removed.
    changed_lines: usize,
    /// How many of those are not explained by a repeat, by layout or by a moved definition.
    to_read: usize,
    /// What the reviewer is told to look at, with the most serious first. Mend or explain each.
    flags: Vec<OutlineFlag>,
    /// The edits that are made in three places or more, with the most frequent first.
    repeats: Vec<OutlineRepeat>,
    /// Every changed file, by path.
    files: Vec<OutlineFile>,
}

#[derive(Serialize, JsonSchema)]
struct OutlineFlag {
    kind: FlagKind,
    /// Null if it is about no file.
    path: Option<RepoPath>,
    /// Counted from 1. Null if it is about a whole file.
    line: Option<usize>,
    side: Side,
    message: String,
    /// The code as it was, where the message needs it.
    #[serde(skip_serializing_if = "Option::is_none")]
    before: Option<String>,
    /// The code as it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    after: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct OutlineRepeat {
    /// Empty if the edit only adds something.
    old: String,
    /// Empty if the edit only removes something.
    new: String,
    /// In how many places it is made.
    count: usize,
}

#[derive(Serialize, JsonSchema)]
struct OutlineFile {
    path: RepoPath,
    to_read: LinesToRead,
}

/// Each range is its first and its last line, counted from 1.
#[derive(Serialize, JsonSchema)]
struct LinesToRead {
    old: Vec<[usize; 2]>,
    new: Vec<[usize; 2]>,
}

impl From<&ChangeReading> for Outline {
    fn from(reading: &ChangeReading) -> Self {
        let repeats = reading.repeats.iter().map(|it| OutlineRepeat {
            old: it.repeat.old.clone(),
            new: it.repeat.new.clone(),
            count: it.repeat.places.len(),
        });
        Self {
            changed_lines: reading.changed_lines(),
            to_read: reading.to_read(),
            flags: reading.flags.iter().map(OutlineFlag::from).collect(),
            repeats: repeats.collect(),
            files: reading.files.iter().map(OutlineFile::from).collect(),
        }
    }
}

impl From<&Flag> for OutlineFlag {
    fn from(flag: &Flag) -> Self {
        let Flag { kind, path, side, line, message, before, after, .. } = flag.clone();
        Self { kind, path, line: line.map(|line| line + 1), side, message, before, after }
    }
}

impl From<&FileToRead> for OutlineFile {
    fn from(file: &FileToRead) -> Self {
        let from_one = |lines: Range<usize>| [lines.start + 1, lines.end];
        let ranges = |side| file.lines.ranges_to_read(side).into_iter().map(from_one).collect();
        let to_read = LinesToRead { old: ranges(Side::Old), new: ranges(Side::New) };
        Self { path: file.path.clone(), to_read }
    }
}
