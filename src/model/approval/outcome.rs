//! What an assessment says.

use std::collections::HashSet;

use uuid::Uuid;

use crate::model::{
    Author, Damaged, Facts, PolicyProblem, RepoPath, Rule, Signature, SubmissionId, Verdict,
};

/// Whether a snapshot holds the change in question.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Match {
    Same,
    /// It holds the change, but an untracked file has appeared since, which a shared review does not
    /// show. That ends an approval or a check like any edit. It lifts no veto, since committing the
    /// rest would still land exactly what was vetoed.
    SameWithUnseenFile,
    Different,
    /// One of the two could not be read or compared. This never helps a change to be approved.
    Unknown,
}

impl Match {
    /// Whether the files that are under review are the same, whatever else is on disk.
    pub fn has_same_content(self) -> bool {
        matches!(self, Self::Same | Self::SameWithUnseenFile)
    }
}

/// A reason why a change is not approved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Blocker {
    /// Nobody approves this change, or any other.
    NoApproval,
    /// This request for changes stands, or was about this very change.
    Veto(SubmissionId),
    /// Someone approves another change, and nobody this one.
    ContentChanged,
    /// Whether a verdict is about this change could not be established.
    ContentUnknown,
    /// This record might hold a veto.
    UnreadableRecord(RepoPath),
    /// The policy asks for this.
    Unmet(Requirement),
}

/// One thing that a policy asks of a change, and how far it has come.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Requirement {
    Approvals {
        needed: usize,
        given: usize,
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
    /// The policy is sound. This is listed only if it is not.
    Sound(PolicyProblem),
}

/// What the latest run of a check comes to.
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

impl Requirement {
    pub fn is_met(&self) -> bool {
        match self {
            Self::Approvals { needed, given } => given >= needed,
            Self::Rule { approver, .. } => approver.is_some(),
            Self::Check { result, .. } => *result == CheckResult::Passed,
            Self::Resolved { open } => *open == 0,
            Self::Signatures { unverified } => unverified.is_empty(),
            Self::Sound(_) => false,
        }
    }
}

/// What one reviewer's submissions come to, for the change in question.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stance {
    Approves,
    /// They approve this change, but the policy does not count that.
    ApprovalNotCounted(NotCountedReason),
    RequestsChanges,
    /// Their last word is an approval of another change.
    ApprovedOtherContent,
    /// They have approved something that may or may not be this change.
    ApprovedUnknownContent,
    /// Their last word is a veto that was dismissed.
    VetoDismissed {
        by: Author,
        reason: Option<String>,
    },
    Commented,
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

impl NotCountedReason {
    /// Completes "It does not count, because …".
    pub fn cause(self) -> &'static str {
        match self {
            Self::Author => "it is by an author of the change",
            Self::Unverified => "it is not verified",
            Self::SameKey => "its key has approved under another name",
            Self::Spent => "the change has landed once already",
        }
    }
}

#[derive(Clone, Debug)]
pub struct ReviewerState {
    pub author: Author,
    pub stance: Stance,
    /// Whether the submission behind that stance has a good signature.
    pub is_verified: bool,
}

/// A review's verdict on one change.
#[derive(Clone, Debug)]
pub struct Assessment {
    /// In the order that they first submitted.
    pub reviewers: Vec<ReviewerState>,
    /// Empty exactly when the change is approved.
    pub blockers: Vec<Blocker>,
    /// All that the policy asks for, met or not. Empty without a policy.
    pub requirements: Vec<Requirement>,
    /// The approvals that count, even if a veto outweighs them.
    pub approvals: Vec<SubmissionId>,
    /// The vetoes that block whatever the content is.
    pub standing_vetoes: Vec<SubmissionId>,
    /// The vetoes that would block if they were about this change, which could not be established.
    pub possible_vetoes: Vec<SubmissionId>,
    /// The vetoes whose dismissal counts.
    pub dismissed: HashSet<SubmissionId>,
    /// The unreadable records that no dismissal which counts has set aside.
    pub damaged: Vec<Damaged>,
    /// `Approve` only when the change is approved.
    pub verdict: Option<Verdict>,
    /// Whether the latest submission was about a different change.
    pub stale: bool,
    /// The latest round of an approval that counts, if the change is approved.
    pub approved_round: Option<u32>,
    /// Stands for the records that meet the policy, if there is one and the change is approved. The
    /// last of them may be a check or a resolution, so this is what an agent is handed as news.
    pub policy_met: Option<Uuid>,
    /// What it was made under.
    pub facts: Facts,
}

impl Assessment {
    pub fn is_approved(&self) -> bool {
        self.blockers.is_empty()
    }

    /// The people whose approval counts.
    pub fn approvers(&self) -> impl Iterator<Item = &ReviewerState> {
        self.reviewers.iter().filter(|reviewer| reviewer.stance == Stance::Approves)
    }

    /// The vetoes that block, oldest first.
    pub fn vetoes(&self) -> impl Iterator<Item = SubmissionId> {
        self.blockers.iter().filter_map(|blocker| match blocker {
            Blocker::Veto(id) => Some(*id),
            _ => None,
        })
    }

    /// The vetoes that stand between the change and its approval: those that block, and once
    /// someone approves, those that might.
    pub fn dismissible_vetoes(&self) -> impl Iterator<Item = SubmissionId> {
        let possible =
            if self.approvals.is_empty() { &[] } else { self.possible_vetoes.as_slice() };
        self.vetoes().chain(possible.iter().copied())
    }

    /// Whether this review would block the change even if another approved it.
    pub fn objects(&self) -> bool {
        let is_objection =
            |blocker: &Blocker| matches!(blocker, Blocker::Veto(_) | Blocker::UnreadableRecord(_));
        self.blockers.iter().any(is_objection) || !self.possible_vetoes.is_empty()
    }
}
