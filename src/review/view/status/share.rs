//! What a reviewer should know before they share a review.

use std::collections::BTreeSet;

use crate::{
    error::Result,
    model::RepoPath,
    review::{content, open_review::OpenReview, sync},
};

/// The facts on the form that shares a review.
pub struct ShareForm {
    /// The names of the repository's remotes.
    pub remotes: Vec<String>,
    /// The remote that `suikou push` would use.
    pub default_remote: Option<String>,
    /// The files in its snapshots that git does not track. Each has to be ticked.
    pub untracked: BTreeSet<RepoPath>,
    /// Those of them that git is told to ignore, which is where secrets are often kept.
    pub ignored: BTreeSet<RepoPath>,
    /// The checks whose output is stored in the review without `--share-output`, as release 0.1
    /// did. Publishing that output has to be ticked too.
    pub checks_with_output: BTreeSet<String>,
    /// The command that has git track a file, between backticks.
    pub command_to_track: &'static str,
}

/// Gathers the form's facts.
pub fn share_form(open: &OpenReview) -> Result<ShareForm> {
    let workspace = open.workspace();
    let publication = sync::first_publication(workspace, open.review())?;
    let mut ignored = BTreeSet::new();
    if !workspace.repo().is_bare() {
        ignored = workspace.repo().ignored_files(&Vec::from_iter(&publication.untracked))?;
    }
    Ok(ShareForm {
        remotes: sync::remotes(workspace),
        // This fails if no remote is the obvious one. The reviewer then chooses from the list.
        default_remote: sync::push_remote(workspace, None).ok(),
        untracked: publication.untracked,
        ignored,
        checks_with_output: publication.checks_with_output,
        command_to_track: content::command_to_track(workspace),
    })
}
