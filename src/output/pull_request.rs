//! What the `pr` commands print.

use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    model::{ReviewId, pull_request::CommitStatus},
    review::pull_request::Exchanged,
};

#[derive(Serialize, JsonSchema)]
pub struct Linked {
    pub review_id: ReviewId,
    pub number: u64,
    /// The pull request's page.
    pub url: String,
}

#[derive(Serialize, JsonSchema)]
pub struct PullRequestsSynced {
    pub reviews: Vec<PullRequestSynced>,
}

#[derive(Serialize, JsonSchema)]
pub struct PullRequestSynced {
    pub review_id: ReviewId,
    pub url: String,
    /// How many comments, edits, deletions and resolutions came from the pull request.
    pub imported: usize,
    /// How many reviews, comments, edits and deletions went to it.
    pub posted: usize,
    /// How many messages, edits and verdicts from this clone have yet to go.
    pub unsent: usize,
    /// The status `suikou` of its head. Null if this clone posts none, or could not.
    pub status: Option<CommitStatus>,
}

impl From<&Exchanged> for PullRequestSynced {
    fn from(exchanged: &Exchanged) -> Self {
        Self {
            review_id: exchanged.review,
            url: exchanged.url.clone(),
            imported: exchanged.imported,
            posted: exchanged.posted,
            unsent: exchanged.unsent,
            status: exchanged.status.clone(),
        }
    }
}
