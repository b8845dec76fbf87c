//! Setting aside a veto, or a record that cannot be read.

use super::{ChangeId, Oid, RepoPath, Stamp, SubmissionId};

/// A dismissal by a person. Under a policy, it may not count.
#[derive(Clone, Debug)]
pub struct Dismissal {
    pub id: ChangeId,
    pub subject: Dismissed,
    pub reason: Option<String>,
    pub stamp: Stamp,
}

/// What a dismissal sets aside.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Dismissed {
    Vetoes(Vec<SubmissionId>),
    Record { path: RepoPath, object: Oid },
}
