//! What `gate` prints.

use schemars::JsonSchema;
use serde::Serialize;

use super::blocker::{Blocker, blockers};
use crate::{
    model::{RepoPath, ReviewId},
    review::approval::Refusal,
};

#[derive(Serialize, JsonSchema)]
pub struct GatePassed {
    approved: bool,
    /// The review that approves the change.
    review_id: ReviewId,
    /// Work on disk that the approval does not cover.
    uncovered: Vec<RepoPath>,
    /// Always empty.
    blockers: Vec<Blocker>,
}

impl GatePassed {
    pub fn new(review_id: ReviewId, uncovered: Vec<RepoPath>) -> Self {
        Self { approved: true, review_id, uncovered, blockers: Vec::new() }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct GateRefused {
    approved: bool,
    review_id: (),
    /// Always empty.
    uncovered: Vec<RepoPath>,
    /// Why the change may not pass. There is at least one.
    blockers: Vec<Blocker>,
    /// The approved review that is most like this change. Null if none has a file in common with it.
    nearest: Option<Nearest>,
}

#[derive(Serialize, JsonSchema)]
struct Nearest {
    review_id: ReviewId,
    /// The paths at which this change differs from the approved one.
    files: Vec<RepoPath>,
}

impl From<&Refusal> for GateRefused {
    fn from(refusal: &Refusal) -> Self {
        let nearest = refusal.nearest.as_ref();
        Self {
            approved: false,
            review_id: (),
            uncovered: Vec::new(),
            blockers: blockers(&refusal.reasons),
            nearest: nearest.map(|nearest| Nearest {
                review_id: nearest.review_id,
                files: nearest.files.clone(),
            }),
        }
    }
}
