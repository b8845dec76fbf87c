//! What all of a repository's reviews together say about one change, under one policy.
//!
//! Each review is assessed by itself, so approvals in different reviews are never added up.

use super::{
    candidates::AllReviews,
    opinion::{Approval, Opinion},
    reason_kind::Reason,
};
use crate::{
    error::Result,
    model::{Changeset, ReviewId},
    review::workspace::Workspace,
    source::ProjectPolicy,
};

#[derive(Clone)]
pub(super) enum Consensus {
    Approved(Approval),
    /// A review blocks it, whatever the others say.
    Vetoed(Vec<Reason>),
    /// A review has seen it, and none approves it yet.
    Undecided(Vec<Reason>),
    Unseen,
}

/// The reviews that have a say, and the policy that they are held to.
pub(super) struct Panel<'a> {
    pub workspace: &'a Workspace,
    pub reviews: &'a AllReviews<'a>,
    pub policy: &'a ProjectPolicy,
    /// A review that is taken not to exist.
    pub without: Option<ReviewId>,
}

impl Panel<'_> {
    pub fn consensus(&self, change: &Changeset) -> Result<Consensus> {
        let mut objections = Vec::new();
        let mut approval = None;
        let mut undecided = None;
        for candidate in self.reviews.that_may_hold(change)? {
            if Some(candidate.id) == self.without {
                continue;
            }
            match candidate.opinion(self.workspace, change, self.policy) {
                Opinion::Objects(reasons) => objections.extend(reasons),
                Opinion::Approves(given) => approval = approval.or(Some(given)),
                Opinion::Undecided(reasons) => undecided = undecided.or(Some(reasons)),
                Opinion::Unrelated => {}
            }
        }
        if !objections.is_empty() {
            return Ok(Consensus::Vetoed(objections));
        }
        Ok(match (approval, undecided) {
            (Some(approval), _) => Consensus::Approved(approval),
            (None, Some(reasons)) => Consensus::Undecided(reasons),
            (None, None) => Consensus::Unseen,
        })
    }
}
