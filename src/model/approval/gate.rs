//! What all the reviews that have seen a change say of it together.
//!
//! Each review is assessed by itself, so approvals in different reviews are never added up.

use schemars::JsonSchema;
use serde::Serialize;

use super::{
    blocker::{Blocker, Cause, Doubt, Requirement, Veto},
    outcome::{Assessment, ReviewerState},
};
use crate::{
    error::Error,
    model::{Oid, PolicyProblem, RepoPath, ReviewId, Step},
};

/// A review that has seen the change, or may have.
pub struct Candidate {
    pub review: ReviewId,
    pub name: String,
    pub sight: Sight,
    /// An error if the review cannot be read.
    pub assessment: Result<Assessment, Error>,
    /// The review's URL, if it is deleted. A deleted review can block the change, but not approve
    /// it.
    pub deleted_review_url: Option<String>,
}

/// How sure it is that a review has seen the change.
pub enum Sight {
    Seen,
    /// A snapshot could not be compared with the change, because of this error.
    InDoubt(Option<Error>),
    /// A damaged snapshot could hold the change, going by its files.
    InDamagedPart,
}

/// Who approves one change in one review.
#[derive(Clone)]
pub struct Approval {
    pub review_id: ReviewId,
    pub review_name: String,
    pub approvers: Vec<ReviewerState>,
}

#[derive(Clone)]
pub enum GateDecision {
    /// One approval for each part of the change, oldest first. There is at least one.
    Passed(Vec<Approval>),
    Refused(Refusal),
    /// No review has seen the change.
    Unseen,
}

#[derive(Clone)]
pub struct Refusal {
    /// There is at least one.
    pub blockers: Vec<Blocker>,
    /// Whether the refusal would stand even if another review approved the change, whole or in
    /// parts. A veto is final in this sense, and a missing approval is not.
    pub is_final: bool,
    /// Who approves so far, in the review that the first blocker is from.
    pub so_far: Option<Approval>,
}

/// Decides on one change. It passes if some review approves it and none objects. `candidates` are
/// newest first.
pub fn gate(candidates: &[Candidate]) -> GateDecision {
    let assessments = candidates.iter().filter_map(|it| it.assessment.as_ref().ok());
    let lifted: Vec<&Veto> = assessments.flat_map(|it| &it.lifted_vetoes).collect();

    let mut objection: Option<Refusal> = None;
    for candidate in candidates {
        let blockers = candidate.objections(&lifted);
        match &mut objection {
            _ if blockers.is_empty() => {}
            Some(refusal) => refusal.add(blockers),
            None => {
                let so_far = Some(candidate.approval());
                objection = Some(Refusal { blockers, is_final: true, so_far });
            }
        }
    }
    if let Some(refusal) = objection {
        return GateDecision::Refused(refusal);
    }

    let mut decision = GateDecision::Unseen;
    for candidate in candidates.iter().filter(|it| it.deleted_review_url.is_none()) {
        let Ok(assessment) = &candidate.assessment else { continue };
        if assessment.is_approved() {
            return GateDecision::Passed(vec![candidate.approval()]);
        }
        let may_approve =
            assessment.blockers.iter().any(|it| matches!(it.cause, Cause::ContentUnknown(..)));
        let has_a_say = matches!(candidate.sight, Sight::Seen) || may_approve;
        if has_a_say && matches!(decision, GateDecision::Unseen) {
            let blockers = assessment.blockers.clone();
            let so_far = Some(candidate.approval());
            decision = GateDecision::Refused(Refusal { blockers, is_final: false, so_far });
        }
    }
    decision
}

impl Candidate {
    fn approval(&self) -> Approval {
        let approvers = self.assessment.iter().flat_map(Assessment::approvers).cloned().collect();
        Approval { review_id: self.review, review_name: self.name.clone(), approvers }
    }

    /// The blockers of this review that no other review's approval can override: vetoes, and
    /// unreadable records that might be vetoes. `lifted` are vetoes that no longer block, because a
    /// later review of the same work took them over and they were lifted there.
    fn objections(&self, lifted: &[&Veto]) -> Vec<Blocker> {
        let own = |cause| Blocker::new(Some(self.review), cause);
        let assessment = match &self.assessment {
            Ok(assessment) => assessment,
            Err(error) => return vec![own(Cause::UnreadableReview(error.clone()))],
        };
        let is_lifted = |veto: &Veto| {
            lifted.iter().any(|other| {
                let is_same = other.id == veto.id && other.author.is(&veto.author);
                is_same && (other.is_about_change || !veto.is_about_change)
            })
        };
        let mut blockers = assessment.blockers.clone();
        blockers.retain(|blocker| match &blocker.cause {
            Cause::Veto(veto) => !is_lifted(veto),
            cause => matches!(cause, Cause::UnreadableRecord(_)),
        });
        let has_possible_veto = !assessment.possible_vetoes.iter().all(is_lifted);
        if blockers.is_empty() && !has_possible_veto {
            return blockers;
        }

        // An approval that lacks only its signature may be what would lift the veto.
        let is_unsigned =
            |it: &&Blocker| matches!(it.cause, Cause::Unmet(Requirement::Signatures { .. }));
        blockers.extend(assessment.blockers.iter().filter(is_unsigned).cloned());
        match &self.sight {
            Sight::Seen if !has_possible_veto => {}
            Sight::InDoubt(error) => {
                blockers.push(own(Cause::ContentUnknown(Doubt::Veto, error.clone())));
            }
            Sight::Seen | Sight::InDamagedPart => {
                blockers.push(own(Cause::ContentUnknown(Doubt::Veto, None)));
            }
        }
        for blocker in &mut blockers {
            blocker.deleted_review_url.clone_from(&self.deleted_review_url);
        }
        blockers
    }
}

impl Refusal {
    fn of(review: Option<ReviewId>, cause: Cause) -> Self {
        Self { blockers: vec![Blocker::new(review, cause)], is_final: true, so_far: None }
    }

    /// The refusal of a gate that could not even read the change.
    pub fn of_error(error: Error) -> Self {
        Self::of(None, Cause::UnreadableChange(error))
    }

    /// The refusal of any change, under a policy that cannot be applied to it.
    pub fn of_policy(problem: PolicyProblem) -> Self {
        Self::of(None, Cause::Unmet(Requirement::ValidPolicy(problem)))
    }

    /// The refusal of a change that no review has seen. `edited` is the review that approves an
    /// earlier version of it, with the files that differ.
    pub fn of_unseen(edited: Option<(ReviewId, Vec<RepoPath>)>) -> Self {
        let (review, files) = edited.unzip();
        Self::of(review, Cause::Unseen(files.unwrap_or_default()))
    }

    /// Adds `blockers`, skipping a veto that is listed already. Several reviews can hold the same
    /// veto.
    fn add(&mut self, blockers: Vec<Blocker>) {
        for blocker in blockers {
            let mut known = self.blockers.iter().filter_map(Blocker::veto);
            if !blocker.veto().is_some_and(|veto| known.any(|other| other.id == veto.id)) {
                self.blockers.push(blocker);
            }
        }
    }
}

impl GateDecision {
    pub fn has_passed(&self) -> bool {
        matches!(self, Self::Passed(_))
    }

    /// Combines the decisions on the `parts` of a range, each given with its last step. `runs` are
    /// the decisions on several adjacent parts taken as one change. Without those, a vetoed change
    /// could pass by being approved in two halves.
    pub fn of_parts(parts: Vec<(Step, Self)>, runs: Vec<Self>) -> Self {
        let mut approvals = Vec::new();
        let mut refusals = Vec::new();
        for (end, decision) in parts {
            match decision {
                Self::Passed(given) => approvals.extend(given),
                Self::Refused(mut refusal) => {
                    refusal.blockers.iter_mut().for_each(|blocker| blocker.part = Some(end));
                    refusals.push(refusal);
                }
                Self::Unseen => return Self::Unseen,
            }
        }
        for run in runs {
            if let Self::Refused(refusal @ Refusal { is_final: true, .. }) = run {
                refusals.push(refusal);
            }
        }
        let joined = refusals.into_iter().reduce(|mut all, next| {
            all.is_final |= next.is_final;
            all.add(next.blockers);
            all
        });
        joined.map_or(Self::Passed(approvals), Self::Refused)
    }
}

impl Assessment {
    /// Applies the gate's `decision` to an assessment that approves: unless the gate passes the
    /// change too, the approval is replaced by the gate's blockers. If the change has landed,
    /// `decision` is about everything that the commit `landed_in` brought.
    pub fn limited_by(mut self, decision: GateDecision, landed_in: Option<Oid>) -> Self {
        self.blockers = match decision {
            GateDecision::Passed(_) => return self,
            GateDecision::Refused(refusal) => refusal.blockers,
            GateDecision::Unseen => {
                let cause = landed_in.map_or(Cause::Unseen(Vec::new()), Cause::LandedWithOtherWork);
                vec![Blocker::new(None, cause)]
            }
        };
        Self { verdict: None, approved_round: None, approval_mark: None, ..self }
    }
}

/// The commit in which a review's change landed, and whether it was approved. This says nothing of
/// later work on the branch.
#[derive(Clone, Copy, Debug)]
pub struct Landed {
    pub commit: Oid,
    pub state: LandingState,
}

/// How a change stands that has landed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LandingState {
    Approved,
    Vetoed,
    /// It was edited after its approval.
    Edited,
    /// A review has seen it, and something blocks it there.
    Unapproved,
    /// No review has seen it.
    Unreviewed,
}

impl LandingState {
    /// The state of a change that a review has seen.
    pub fn of(blockers: &[Blocker]) -> Self {
        let is_edited = |it: &Blocker| {
            matches!(it.cause, Cause::ContentChanged | Cause::LandedWithOtherWork(_))
        };
        if blockers.is_empty() {
            Self::Approved
        } else if blockers.iter().any(|blocker| blocker.veto().is_some()) {
            Self::Vetoed
        } else if blockers.iter().any(is_edited) {
            Self::Edited
        } else {
            Self::Unapproved
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Approved => "Approved",
            Self::Vetoed => "Vetoed",
            Self::Edited => "Edited",
            Self::Unapproved => "Unapproved",
            Self::Unreviewed => "Unreviewed",
        }
    }
}
