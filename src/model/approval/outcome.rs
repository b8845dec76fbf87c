//! The result of assessing one review, and the types that it is made of.

use std::collections::HashSet;

use uuid::Uuid;

use super::blocker::{Blocker, Cause, NotCountedReason, Requirement, Veto};
use crate::{
    error::Error,
    model::{Author, Damaged, Facts, ReviewId, SubmissionId, Verdict},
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

/// What one reviewer's submissions come to, for the change in question.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stance {
    Approves,
    /// They approve this change, but the policy does not count that.
    ApprovalNotCounted(NotCountedReason),
    RequestsChanges,
    /// Their latest submission approves another change.
    ApprovedOtherContent,
    /// They have approved something that may or may not be this change.
    ApprovedUnknownContent,
    /// Their latest submission is a veto that was dismissed.
    VetoDismissed {
        by: Author,
        reason: Option<String>,
    },
    Commented,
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
    pub review: ReviewId,
    /// In the order that they first submitted.
    pub reviewers: Vec<ReviewerState>,
    /// Empty exactly when the change is approved.
    pub blockers: Vec<Blocker>,
    /// All that the policy asks for, met or not. Empty without a policy.
    pub requirements: Vec<Requirement>,
    /// The approvals that count, even if a veto outweighs them.
    pub approvals: Vec<SubmissionId>,
    /// The vetoes that would block if they were about this change, which could not be established.
    pub possible_vetoes: Vec<Veto>,
    /// The vetoes that this review took over from earlier ones, and that were lifted here. In
    /// these, `is_about_change` means that the veto was dismissed, or that its author approved this
    /// very change and not just some other.
    pub lifted_vetoes: Vec<Veto>,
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
    /// If the change is approved, an id that differs each time it becomes approved. The delivery
    /// log uses it to tell an agent of each approval once. A submission's id would not do, since
    /// the last step may be a passing check, a resolved thread or an edit that is undone.
    pub approval_mark: Option<Uuid>,
    /// The policy and the facts that the assessment was made with.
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
    pub fn vetoes(&self) -> impl Iterator<Item = &Veto> {
        self.blockers.iter().filter_map(Blocker::veto)
    }

    /// Whether `person` approves the change once their edits are made.
    pub fn awaits_edits_of(&self, person: &Author) -> bool {
        self.vetoes().any(|veto| veto.awaits_edits && veto.author.is(person))
    }

    /// Whether anyone objects to the change. An approval with edits is stored with a veto, which is
    /// no objection.
    pub fn has_objection(&self) -> bool {
        self.vetoes().any(|veto| !self.awaits_edits_of(&veto.author))
    }

    /// The blockers that making a reviewer's edits would lift.
    pub fn pending_edits(&self) -> impl Iterator<Item = &Blocker> {
        self.blockers.iter().filter(|blocker| blocker.veto().is_some_and(|veto| veto.awaits_edits))
    }

    /// The blockers that were found in other reviews of the change, or in how it landed.
    pub fn outside_blockers(&self) -> impl Iterator<Item = &Blocker> {
        self.blockers.iter().filter(|blocker| blocker.review != Some(self.review))
    }

    /// The vetoes that can be dismissed in this review: those that block, and once someone
    /// approves, those that might.
    pub fn dismissible_vetoes(&self) -> impl Iterator<Item = &Veto> {
        let own = self.blockers.iter().filter(|blocker| blocker.review == Some(self.review));
        let possible =
            if self.approvals.is_empty() { &[] } else { self.possible_vetoes.as_slice() };
        own.filter_map(Blocker::veto).chain(possible)
    }

    /// The unreadable records that block.
    pub fn blocking_records(&self) -> impl Iterator<Item = &Damaged> {
        self.damaged.iter().filter(|damaged| damaged.blocks(self.facts.policy.as_ref()))
    }

    /// Whether this review would block the change even if another approved it.
    pub fn objects(&self) -> bool {
        self.dismissible_vetoes().next().is_some()
            || !self.possible_vetoes.is_empty()
            || self.blocking_records().next().is_some()
    }

    /// Attaches `error` to each [`Cause::ContentUnknown`] blocker, so that its message can say why
    /// the content could not be read or compared.
    pub fn with_cause_of_doubt(mut self, error: Option<&Error>) -> Self {
        for blocker in &mut self.blockers {
            if let Cause::ContentUnknown(_, cause) = &mut blocker.cause {
                *cause = error.cloned();
            }
        }
        self
    }

    /// Adds the vetoes that block `other`, which is this review's assessment of another change.
    pub fn add_vetoes_of(&mut self, other: &Self) {
        for veto in other.vetoes() {
            if self.vetoes().all(|known| known.id != veto.id) {
                self.blockers.insert(0, Blocker::new(Some(self.review), Cause::Veto(veto.clone())));
            }
        }
    }
}
