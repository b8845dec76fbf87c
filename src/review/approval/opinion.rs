//! What each review of a repository says about one change.

use std::sync::Arc;

use super::{
    reason::explain,
    reason_kind::{Reason, ReasonKind},
};
use crate::{
    error::Result,
    model::{
        Assessment, Changeset, FileChange, Match, Oid, Review, ReviewId, ReviewerState, Verdict,
    },
    review::{content::Matcher, workspace::Workspace},
    source::{ProjectPolicy, same_change},
    store::{self, Stored},
};

/// A review as the gate meets it. It may be unreadable.
pub(super) struct Candidate {
    pub id: ReviewId,
    tip: Oid,
    stored: Result<Arc<Stored>>,
}

/// One review's approval of one change.
#[derive(Clone)]
pub struct Approval {
    pub review_id: ReviewId,
    pub review_name: String,
    pub approvers: Vec<ReviewerState>,
}

pub(super) enum Opinion {
    Approves(Approval),
    /// The review has seen the change, or may have, and blocks it whatever other reviews say.
    Objects(Vec<Reason>),
    /// The review has seen the change, and nobody approves it there.
    Undecided(Vec<Reason>),
    Unrelated,
}

impl Candidate {
    /// `None` if the review has no say at the gate: it is purged, or is of no change to the project.
    pub fn read(workspace: &Workspace, id: ReviewId, tip: Oid) -> Option<Self> {
        let stored = match workspace.store().load_at(id, tip) {
            Ok(None) => return None,
            Ok(Some(stored)) if !stored.review.source.kind().is_a_change() => return None,
            Ok(Some(stored)) => Ok(stored),
            Err(error) => {
                workspace.env().warn(&error.with_hint());
                Err(error)
            }
        };
        Some(Self { id, tip, stored })
    }

    /// The review, if it can be read and is not deleted.
    pub fn review(&self) -> Option<&Review> {
        match &self.stored {
            Ok(stored) if !stored.review.deleted => Some(&stored.review),
            _ => None,
        }
    }

    pub fn opinion(
        &self,
        workspace: &Workspace,
        change: &Changeset,
        policy: &ProjectPolicy,
    ) -> Opinion {
        match &self.stored {
            Ok(stored) if stored.review.deleted => {
                if !stored.review.vetoes_outlive_deletion(policy.policy.is_some()) {
                    return Opinion::Unrelated;
                }
                match opinion_of(workspace, &stored.review, self.tip, change, policy) {
                    Opinion::Objects(mut reasons) => {
                        let url = workspace.env().review_url(self.id);
                        for reason in &mut reasons {
                            reason.hint = format!(
                                "That review is deleted. A person can dismiss it at {url}."
                            );
                        }
                        Opinion::Objects(reasons)
                    }
                    _ => Opinion::Unrelated,
                }
            }
            Ok(stored) => opinion_of(workspace, &stored.review, self.tip, change, policy),
            Err(error) if may_hold(workspace, self.tip, &[], change) => {
                let message = format!(
                    "{}. It may have seen this change, and might hold a veto",
                    error.message
                );
                Opinion::Objects(vec![Reason::new(
                    ReasonKind::UnreadableRecord,
                    message,
                    &error.hint,
                )])
            }
            Err(_) => Opinion::Unrelated,
        }
    }
}

fn opinion_of(
    workspace: &Workspace,
    review: &Review,
    tip: Oid,
    change: &Changeset,
    policy: &ProjectPolicy,
) -> Opinion {
    let mut matcher = Matcher::new(workspace, review, change);
    let assessment = matcher.assess_under(policy);
    if assessment.is_approved() {
        let approvers = assessment.approvers().cloned().collect();
        let review_name = review.name.clone();
        return Opinion::Approves(Approval { review_id: review.id, review_name, approvers });
    }
    let matches: Vec<Match> =
        review.snapshots.iter().map(|snapshot| matcher.compare(snapshot.record.id)).collect();
    let mut reasons = explain(review, &assessment, matcher.failure.as_ref());
    let has_seen = matches.iter().any(|found| found.has_same_content());
    let is_in_doubt = matches.contains(&Match::Unknown);

    if !assessment.objects() {
        let may_approve = reasons.iter().any(|reason| reason.kind == ReasonKind::ContentUnknown);
        if has_seen || (is_in_doubt && may_approve) {
            return Opinion::Undecided(reasons);
        }
        return Opinion::Unrelated;
    }
    if !has_seen
        && !is_in_doubt
        && !damaged_part_may_hold(workspace, review, &assessment, tip, change)
    {
        return Opinion::Unrelated;
    }
    // Another review may approve, so the lack of an approval in this one is beside the point.
    reasons.retain(|reason| {
        matches!(
            reason.kind,
            ReasonKind::Veto | ReasonKind::UnreadableRecord | ReasonKind::Unsigned
        )
    });
    if !has_seen || !assessment.possible_vetoes.is_empty() {
        let message = format!("What blocks review {} might be about this change", review.id);
        reasons.push(Reason::unknown(&message, matcher.failure.as_ref()));
    }
    Opinion::Objects(reasons)
}

/// Whether `change` may be in a snapshot whose record is unreadable, or that a veto names in vain.
fn damaged_part_may_hold(
    workspace: &Workspace,
    review: &Review,
    assessment: &Assessment,
    tip: Oid,
    change: &Changeset,
) -> bool {
    let mut lost = Vec::new();
    for submission in &review.submissions {
        if submission.verdict == Verdict::RequestChanges
            && !assessment.dismissed.contains(&submission.id)
            && review.snapshot_of(submission).is_none()
        {
            lost.push(submission.tree);
        }
    }
    let is_damaged = !lost.is_empty() || !assessment.damaged.is_empty();
    is_damaged && may_hold(workspace, tip, &lost, change)
}

/// Whether a snapshot in the commit `tip`, or one of the snapshot folders `others`, may hold
/// `change`. This goes by their files alone, so that damage stops only the changes that it touches.
/// If even those cannot be read, it could be any change.
fn may_hold(workspace: &Workspace, tip: Oid, others: &[Oid], change: &Changeset) -> bool {
    let repo = workspace.repo();
    let Ok(folders) = store::snapshot_folders(repo, tip) else { return true };
    // A snapshot's folder has no oversized files. Only its record names them.
    let mut embedded = change.clone();
    embedded.files.retain(|file| !file.oversized);
    let is_same = |files: Vec<FileChange>| {
        let seen =
            Changeset { files, base_commit: Some(repo.unknown_id()), ..Changeset::default() };
        same_change(repo, &seen, &embedded)
    };
    folders.iter().chain(others).any(|folder| {
        let answer = store::embedded_files(repo, *folder).and_then(is_same);
        !matches!(answer, Ok(false))
    })
}
