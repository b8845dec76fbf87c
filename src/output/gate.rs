//! What `gate` prints.

use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    model::{RepoPath, ReviewId},
    review::approval::Passed,
};

#[derive(Serialize, JsonSchema)]
pub struct Gate {
    pub approved: bool,
    /// The review that approves the change.
    pub review_id: ReviewId,
    /// Work on disk that the approval does not cover.
    pub uncovered: Vec<RepoPath>,
}

impl From<Passed> for Gate {
    fn from(Passed { review_id, uncovered }: Passed) -> Self {
        Self { approved: true, review_id, uncovered }
    }
}
