//! Finds the reviews that have seen a change, and asks the gate about it as one undivided change.

use super::index::ReviewIndex;
use crate::{
    error::Result,
    model::{
        self, Assessment, Candidate, Changeset, FileChange, GateDecision, IndexedReview, Match,
        Oid, Review, ReviewId, Sight, Verdict,
    },
    review::{
        facts::{Base, Matcher},
        workspace::Workspace,
    },
    source::same_change,
    store,
};

/// What the gate decides from: the reviews to consider, and the base whose policy applies.
#[derive(Clone, Copy)]
pub struct Gate<'a> {
    pub workspace: &'a Workspace,
    pub reviews: &'a ReviewIndex,
    pub base: &'a Base,
    /// A review to leave out, as when asking what would pass if it were deleted.
    pub without: Option<ReviewId>,
}

impl Gate<'_> {
    /// The decision on `change` as one change, without dividing it.
    pub fn decide_whole(&self, change: &Changeset) -> Result<GateDecision> {
        Ok(model::gate(&self.candidates(change)?))
    }

    /// Like [`Self::decide_whole`], for a caller that already has `own`, the assessment of
    /// `review`.
    pub fn decide_with(
        &self,
        review: &Review,
        own: Assessment,
        change: &Changeset,
    ) -> Result<GateDecision> {
        let mut candidates = Self { without: Some(review.id), ..*self }.candidates(change)?;
        candidates.push(self.candidate_from(review, Sight::Seen, own));
        Ok(model::gate(&candidates))
    }

    /// A quick test of whether any review may have seen `change`. It works even if renames have not
    /// been found in `change`, and its oversized files are not marked.
    pub(super) fn may_know(&self, change: &Changeset) -> Result<bool> {
        let workspace = self.workspace;
        for indexed in self.reviews.that_may_hold(workspace, change)? {
            let may_have_seen = match workspace.store().load_at(indexed.id, indexed.tip) {
                Ok(None) => false,
                Ok(Some(stored)) => {
                    let mut matcher = Matcher::new(workspace, &stored.review, change);
                    is_damaged(&stored.review) || sight(&stored.review, &mut matcher).is_some()
                }
                Err(_) => true,
            };
            if may_have_seen {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn candidates(&self, change: &Changeset) -> Result<Vec<Candidate>> {
        let mut reviews = self.reviews.that_may_hold(self.workspace, change)?;
        reviews.retain(|review| Some(review.id) != self.without);
        Ok(reviews.into_iter().filter_map(|review| self.candidate(review, change)).collect())
    }

    /// `None` if the review has no say on the change.
    fn candidate(&self, indexed: &IndexedReview, change: &Changeset) -> Option<Candidate> {
        let workspace = self.workspace;
        let stored = match workspace.store().load_at(indexed.id, indexed.tip) {
            Ok(stored) => stored?,
            Err(error) => {
                workspace.env().warn(&error.with_hint());
                return may_hold(workspace, indexed.tip, &[], change).then(|| Candidate {
                    review: indexed.id,
                    name: String::new(),
                    sight: Sight::InDamagedPart,
                    assessment: Err(error),
                    deleted_review_url: None,
                });
            }
        };
        let review = &stored.review;
        let is_gone = review.deleted && !review.vetoes_outlive_deletion(self.base.has_policy());
        if is_gone || !review.source.kind().is_a_change() {
            return None;
        }
        let mut matcher = Matcher::new(workspace, review, change);
        let sight = match sight(review, &mut matcher) {
            Some(sight) => sight,
            None if is_damaged(review) => Sight::InDamagedPart,
            None => return None,
        };
        let assessment = matcher.assess(self.base);
        let is_unrelated = matches!(sight, Sight::InDamagedPart)
            && !(assessment.objects()
                && damaged_part_may_hold(workspace, review, &assessment, indexed.tip, change));
        (!is_unrelated).then(|| self.candidate_from(review, sight, assessment))
    }

    fn candidate_from(&self, review: &Review, sight: Sight, assessment: Assessment) -> Candidate {
        Candidate {
            review: review.id,
            name: review.name.clone(),
            sight,
            assessment: Ok(assessment),
            deleted_review_url: review.deleted.then(|| self.workspace.env().review_url(review.id)),
        }
    }
}

/// Whether `review` has seen the change. `None` if all its snapshots are certainly of other
/// changes.
fn sight(review: &Review, matcher: &mut Matcher) -> Option<Sight> {
    let mut is_in_doubt = false;
    for snapshot in review.snapshots.iter().rev() {
        match matcher.compare(snapshot.record.id) {
            Match::Same | Match::SameWithUnseenFile => return Some(Sight::Seen),
            Match::Unknown => is_in_doubt = true,
            Match::Different => {}
        }
    }
    is_in_doubt.then(|| Sight::InDoubt(matcher.failure.clone()))
}

fn is_damaged(review: &Review) -> bool {
    !review.damaged.is_empty()
        || review.submissions.iter().any(|it| review.snapshot_of(it).is_none())
}

/// Whether a damaged snapshot could hold `change`. That is one whose record cannot be read, or one
/// that a veto refers to and that is missing.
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

/// Whether a snapshot in the review's commit `tip`, or one of the snapshot folders `others`, may
/// hold `change`. This compares only their files, which need no readable record, so that a damaged
/// review blocks only the changes that it could be about. If even the files cannot be read, the
/// answer is yes.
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
