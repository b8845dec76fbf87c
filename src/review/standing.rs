//! The summary of each review that the inbox caches in memory.

use std::{path::PathBuf, time::Instant};

use chrono::{DateTime, Utc};

use crate::{
    model::{Author, Landed, MessageId, Oid, SnapshotId, Turn},
    store::Summary,
};

/// How one review stands for the person at this machine.
#[derive(Clone)]
pub struct Standing {
    pub summary: Summary,
    pub turn: Turn,
    pub landed: Option<Landed>,
    /// Whether it is approved, and yet cannot land because of a review below it in its stack.
    pub is_held_back: bool,
    /// Who started it. `None` if it cannot be read.
    pub author: Option<Author>,
    /// Whether this person started the review, and it has no submission yet. They are then not
    /// notified that it needs them.
    pub is_own_doing: bool,
    /// The latest snapshot.
    pub snapshot: Option<SnapshotId>,
    /// That of this person's last verdict, if there is a later one.
    pub last_reviewed: Option<SnapshotId>,
    pub files: usize,
    pub checks: Vec<CheckMark>,
    /// The agents' answers to this person's questions.
    pub answers: Vec<Answer>,
    /// How many verdicts this person has given.
    pub own_submissions: usize,
    pub(super) comparison: Comparison,
}

/// Whether and when a standing was checked against things outside the review, such as the work on
/// disk. This decides how long the cached standing can be used.
#[derive(Clone, Copy)]
pub(super) enum Comparison {
    /// Nothing outside the review affects its standing, so the standing never goes stale.
    Needless,
    /// The work was not read, and the last snapshot was used in its place.
    Skipped,
    MadeAt(Instant),
}

/// The latest run of one check.
#[derive(Clone)]
pub struct CheckMark {
    pub name: String,
    pub command: String,
    pub passed: bool,
    pub is_current: bool,
}

#[derive(Clone)]
pub struct Answer {
    pub thread: MessageId,
    pub reply: MessageId,
    pub time: DateTime<Utc>,
}

/// How many lines a change adds and removes, and in how many files.
#[derive(Clone, Copy, Default)]
pub struct LineCounts {
    pub files: usize,
    pub added: usize,
    pub removed: usize,
}

/// The cache key of a [`Standing`]: all that it depends on, apart from the work on disk.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct StandingKey {
    pub repository: PathBuf,
    pub tip: Oid,
    pub policy: Option<Oid>,
    pub email: String,
    pub has_landed: bool,
}

impl CheckMark {
    /// The words shown after the check's name.
    pub fn result(&self) -> &'static str {
        match (self.passed, self.is_current) {
            (false, _) => "failed",
            (true, true) => "passed",
            (true, false) => "not current",
        }
    }
}
