//! What a reviewer should know before they share a review.

use crate::{
    error::Result,
    review::{
        open_review::OpenReview,
        sync::{self, Publication},
    },
};

/// The facts on the form that shares a review.
pub struct ShareForm {
    /// The names of the repository's remotes.
    pub remotes: Vec<String>,
    /// The remote that `suikou push` would use.
    pub default_remote: Option<String>,
    /// What a remote that has nothing of the review would get.
    pub publication: Publication,
}

/// Gathers the form's facts.
pub fn share_form(open: &OpenReview) -> Result<ShareForm> {
    Ok(ShareForm {
        remotes: sync::remotes(open.workspace()),
        // This fails if no remote is the obvious one. The reviewer then chooses from the list.
        default_remote: sync::push_remote(open.workspace(), None).ok(),
        publication: sync::inspect(open.workspace(), open.review(), &[])?,
    })
}
