//! What a list keeps in memory of each review.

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
    /// Who started it. `None` if it cannot be read.
    pub author: Option<Author>,
    /// Whether this person started it themselves, and nobody has judged it yet.
    pub is_own_doing: bool,
    /// The latest.
    pub snapshot: Option<SnapshotId>,
    pub files: usize,
    pub checks: Vec<CheckMark>,
    /// The agents' answers to this person's questions.
    pub answers: Vec<Answer>,
    /// How many verdicts this person has given.
    pub own_submissions: usize,
    pub(super) comparison: Comparison,
}

/// Whether the work on disk has been compared with an approval.
#[derive(Clone, Copy)]
pub(super) enum Comparison {
    /// Nothing outside the review bears on how it stands.
    Needless,
    /// The last snapshot stood in for the work.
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

/// How many lines a change adds and removes.
#[derive(Clone, Copy, Default)]
pub struct LineCounts {
    pub added: usize,
    pub removed: usize,
}

/// All that a standing depends on, apart from the work on disk.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct StandingKey {
    pub repository: PathBuf,
    pub tip: Oid,
    pub policy: Option<Oid>,
    pub email: String,
    pub has_landed: bool,
}

impl CheckMark {
    /// Follows the check's name.
    pub fn result(&self) -> &'static str {
        match (self.passed, self.is_current) {
            (false, _) => "failed",
            (true, true) => "passed",
            (true, false) => "not current",
        }
    }
}
