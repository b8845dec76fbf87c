//! What a reviewer should know before they share a review.

use std::collections::BTreeSet;

use crate::{
    model::RepoPath,
    review::{open_review::OpenReview, sync},
};

/// The facts on the form that shares a review.
pub struct ShareForm<'a> {
    /// The names of the repository's remotes.
    pub remotes: Vec<String>,
    /// The remote that `suikou push` would use.
    pub default_remote: Option<String>,
    /// The untracked files of every round, all of which sharing would publish.
    pub untracked: BTreeSet<&'a RepoPath>,
}

/// Gathers the form's facts.
pub fn share_form(open: &OpenReview) -> ShareForm<'_> {
    let snapshots = open.review().snapshots.iter();
    ShareForm {
        remotes: sync::remotes(open.workspace()),
        // This fails if no remote is the obvious one. The reviewer then chooses from the list.
        default_remote: sync::choose_remote(open.workspace(), None).ok(),
        untracked: snapshots.flat_map(|snapshot| &snapshot.record.untracked).collect(),
    }
}
