//! The reasons why a change may not be approved.

use crate::{
    error::Error,
    model::{Author, Oid, PolicyProblem, RepoPath, ReviewId, Rule, Signature, Step, SubmissionId},
};

/// One reason why a change is not approved. It holds all that is needed to put it into words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blocker {
    pub cause: Cause,
    /// The review in which it was found. `None` if it is about the change alone.
    pub review: Option<ReviewId>,
    /// Where the part of a range ends that it is about, if the gate divided the range.
    pub part: Option<Step>,
    /// The address of that review if it is deleted, since no list leads there any more.
    pub deleted_review_url: Option<String>,
}

impl Blocker {
    pub(super) fn new(review: Option<ReviewId>, cause: Cause) -> Self {
        Self { cause, review, part: None, deleted_review_url: None }
    }

    pub fn veto(&self) -> Option<&Veto> {
        match &self.cause {
            Cause::Veto(veto) => Some(veto),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// Nobody approves this change, or any other.
    NoApproval,
    Veto(Veto),
    /// Someone approves another change, and nobody this one.
    ContentChanged,
    /// Whether a verdict is about this change could not be established, because of this error.
    ContentUnknown(Doubt, Option<Error>),
    /// This record might hold a veto, or something that the policy asks about.
    UnreadableRecord(RepoPath),
    /// The whole review cannot be read, and it may have seen the change.
    UnreadableReview(Error),
    /// The policy asks for this.
    Unmet(Requirement),
    /// No review has seen the change. If it is like the one that the blocker's review approves,
    /// these are the files in which it differs.
    Unseen(Vec<RepoPath>),
    /// The approved change landed in this commit, together with work that no approval covers.
    LandedWithOtherWork(Oid),
    /// The gate could not read the change at all.
    UnreadableChange(Error),
}

/// Which kind of verdict may or may not be about the change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    Approval,
    Veto,
}

/// A request for changes that is in the way.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Veto {
    pub id: SubmissionId,
    /// The review in which it was given. That may be an earlier review of the same work.
    pub review: ReviewId,
    pub author: Author,
    pub round: u32,
    /// Whether it blocks every change, because its author has approved none since.
    pub is_standing: bool,
    /// Whether it was given on this very change, or may have been.
    pub is_about_change: bool,
}

/// One thing that a policy asks of a change, and how far it has come.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Requirement {
    Approvals {
        needed: usize,
        approvers: Vec<Author>,
        /// The people who approve, but whom the policy does not count.
        not_counted: Vec<(Author, NotCountedReason)>,
        excludes_authors: bool,
    },
    Rule {
        rule: Rule,
        approver: Option<Author>,
    },
    Check {
        name: String,
        command: String,
        result: CheckResult,
    },
    /// No open thread requires a fix.
    Resolved {
        open: usize,
    },
    /// It is unmet only while these records, if they counted, might make the difference.
    Signatures {
        unverified: Vec<Unverified>,
    },
    /// The policy can be applied. This is listed only if it cannot.
    Sound(PolicyProblem),
}

impl Requirement {
    pub fn is_met(&self) -> bool {
        match self {
            Self::Approvals { needed, approvers, .. } => approvers.len() >= *needed,
            Self::Rule { approver, .. } => approver.is_some(),
            Self::Check { result, .. } => *result == CheckResult::Passed,
            Self::Resolved { open } => *open == 0,
            Self::Signatures { unverified } => unverified.is_empty(),
            Self::Sound(_) => false,
        }
    }
}

/// What the runs of a check come to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CheckResult {
    Passed,
    Failed,
    NotRun,
    /// It ran on another version of the change.
    NotCurrent,
    /// It ran this command, which is not the policy's.
    OtherCommand(String),
}

/// A record that does not count, for want of a good signature.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unverified {
    /// "approval" or "dismissal".
    pub what: &'static str,
    pub author: Author,
    pub signature: Signature,
}

/// Why a policy does not count an approval.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NotCountedReason {
    /// It is by an author of the change.
    Author,
    /// It lacks a good signature.
    Unverified,
    /// Another approval that counts is by the same person, going by the keys.
    SameKey,
    /// The change has landed once already.
    Spent,
}
