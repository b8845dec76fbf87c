//! Checks: commands that suikou ran on a review's change.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CheckId, Oid, RepoPath, SnapshotId, Stamp};

/// `checks/<xx>/<id>.json`. The end of the command's output stands beside it, in `<id>.log`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct CheckRecord {
    pub id: CheckId,
    pub name: String,
    /// The program and its arguments, quoted as for a shell.
    pub command: String,
    /// The snapshot whose change was on disk before and after.
    pub snapshot: SnapshotId,
    /// The git tree of that snapshot's folder, which binds the result to the content.
    pub tree: Oid,
    /// As a shell reports it: 128 and the signal's number, if one ended the command.
    pub exit_status: i32,
    pub duration_ms: u64,
    /// The blob of `<id>.log`. It is empty if the output is private.
    pub output: Oid,
    #[serde(default, skip_serializing_if = "OutputSharing::is_unasked")]
    pub output_sharing: OutputSharing,
    /// How many bytes the command printed, of which the log has the last 64 KiB.
    pub output_bytes: u64,
    /// Work that was on disk and is not in the snapshot, such as the untracked files of a shared
    /// review. The result may depend on it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub uncovered: Vec<RepoPath>,
    /// The latest runs of this name that the review had when this one began. A record without this
    /// field supersedes all that have a lower clock.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub supersedes: Option<Vec<CheckId>>,
    /// What the run's coverage report said of the lines that the change adds. A file that the report
    /// left out is not here.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub coverage: Option<BTreeMap<RepoPath, FileCoverage>>,
    #[serde(flatten)]
    pub stamp: Stamp,
}

/// The added lines of one file that a coverage report lists. Each range is its first and its last
/// line, counted from 1, and the ranges are in order.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct FileCoverage {
    pub ran: Vec<[u32; 2]>,
    pub not_run: Vec<[u32; 2]>,
}

impl FileCoverage {
    /// Adds a line that comes after all the others.
    pub fn push(&mut self, line: u32, has_run: bool) {
        let ranges = if has_run { &mut self.ran } else { &mut self.not_run };
        match ranges.last_mut() {
            Some([_, last]) if *last + 1 == line => *last = line,
            _ => ranges.push([line, line]),
        }
    }

    /// `None` for a line that the report does not list, such as a comment.
    pub fn has_run(&self, line: u32) -> Option<bool> {
        let is_in = |ranges: &[[u32; 2]]| {
            let index = ranges.partition_point(|[_, last]| *last < line);
            ranges.get(index).is_some_and(|[first, _]| *first <= line)
        };
        if is_in(&self.not_run) { Some(false) } else { is_in(&self.ran).then_some(true) }
    }
}

/// A check that has run, and is not recorded yet. The fields mean the same as a [`CheckRecord`]'s.
#[derive(Clone, Serialize, Deserialize)]
pub struct CheckRun {
    pub id: CheckId,
    pub name: String,
    pub command: String,
    pub exit_status: i32,
    pub duration_ms: u64,
    pub end_of_output: Vec<u8>,
    pub output_sharing: OutputSharing,
    pub output_bytes: u64,
    pub uncovered: Vec<RepoPath>,
    pub supersedes: Vec<CheckId>,
    pub coverage: Option<BTreeMap<RepoPath, FileCoverage>>,
}

impl CheckRun {
    pub fn passed(&self) -> bool {
        self.exit_status == 0
    }
}

/// Whether a check's output may leave the clone that ran it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum OutputSharing {
    /// It is kept outside the review, in the clone that ran the check.
    Private,
    /// It is in the review, because the check was run with `--share-output`.
    Shared,
    /// It is in the review, though nobody chose that. suikou 0.1 stored every output so.
    #[default]
    #[serde(other)]
    Unasked,
}

impl OutputSharing {
    fn is_unasked(&self) -> bool {
        *self == Self::Unasked
    }
}

impl CheckRecord {
    pub fn passed(&self) -> bool {
        self.exit_status == 0
    }
}

/// A command as it would be typed into a shell, with quotes only where they are needed.
pub fn quote_command(words: &[String]) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "@%+=:,./-_".contains(letter);
    let mut quoted = Vec::new();
    for word in words {
        // A shell takes a first word with `=` in it for an assignment.
        let is_assignment = quoted.is_empty() && word.contains('=');
        if !word.is_empty() && word.chars().all(is_plain) && !is_assignment {
            quoted.push(word.clone());
        } else {
            quoted.push(format!("'{}'", word.replace('\'', r"'\''")));
        }
    }
    quoted.join(" ")
}
