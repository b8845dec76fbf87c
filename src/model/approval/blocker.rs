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
    /// If the gate divided a range into parts, the last step of the part that is blocked.
    pub part: Option<Step>,
    /// The URL of `review`, if it is deleted. No list shows a deleted review, so a person needs the
    /// link to go there and dismiss what blocks.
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
    /// A snapshot could not be compared with the change, so a verdict on it may or may not apply.
    /// The error says why, if that is known.
    ContentUnknown(Doubt, Option<Error>),
    /// The record at this path cannot be read. It might hold a veto, or something that the policy
    /// asks about.
    UnreadableRecord(RepoPath),
    /// The whole review cannot be read, and it may have seen the change.
    UnreadableReview(Error),
    /// The policy has this requirement, and the change does not meet it.
    Unmet(Requirement),
    /// No review has seen the change. If the blocker names a review, that review approves a similar
    /// change, and these are the files in which the two differ.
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
    /// Whether it was given with an approval of this very change once some edits are made.
    pub awaits_edits: bool,
}

/// One thing that a policy asks of a change, with what the review has so far to meet it.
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
    /// Approvals and dismissals have to be signed. `unverified` lists only those unsigned records
    /// that might unblock the change if they counted, and the requirement is met if there are none.
    Signatures {
        unverified: Vec<Unverified>,
    },
    /// The policy cannot be applied, for this reason. This requirement is never met: it is listed
    /// only when there is a problem.
    ValidPolicy(PolicyProblem),
}

impl Requirement {
    pub fn is_met(&self) -> bool {
        match self {
            Self::Approvals { needed, approvers, .. } => approvers.len() >= *needed,
            Self::Rule { approver, .. } => approver.is_some(),
            Self::Check { result, .. } => *result == CheckResult::Passed,
            Self::Resolved { open } => *open == 0,
            Self::Signatures { unverified } => unverified.is_empty(),
            Self::ValidPolicy(_) => false,
        }
    }
}

/// The state of one check that the policy requires, for the change in question.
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
    /// Its key is also listed for someone who has approved already, so it is no second person.
    SameKey,
    /// The change has landed once already, and one approval covers only one landing.
    Spent,
}
