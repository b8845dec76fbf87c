//! Keeping the files that git does not track out of a shared review, unless a person includes them.

use std::collections::BTreeSet;

use crate::{
    error::Result,
    local::mirror_prefix,
    model::{Changeset, Kind, RepoPath, Review, ReviewId, list_paths},
    review::workspace::Workspace,
    source::UntrackedFiles,
};

/// Which untracked files the review `id` takes in, if its source is of this `kind`.
pub fn untracked_files(workspace: &Workspace, id: ReviewId, kind: Kind) -> Result<UntrackedFiles> {
    if !kind.reads_working_files() || !workspace.sharing().is_shared(id) {
        return Ok(UntrackedFiles::All);
    }
    Ok(UntrackedFiles::Only(shareable_files(workspace, id)?))
}

/// The files of a review that may be published even while git does not track them.
pub fn shareable_files(workspace: &Workspace, id: ReviewId) -> Result<BTreeSet<RepoPath>> {
    // A list may remain from a first push that failed. Ignore it, so that the user has to name
    // those files again.
    if !workspace.sharing().is_shared(id) {
        return Ok(BTreeSet::new());
    }
    match workspace.shareable_files(id).read() {
        Some(paths) => Ok(paths),
        None => files_on_remotes(workspace, id),
    }
}

/// Adds `paths` to the [`shareable_files`].
pub fn allow_sharing(
    workspace: &Workspace,
    id: ReviewId,
    paths: impl IntoIterator<Item = RepoPath>,
) -> Result<()> {
    let _lock = workspace.repo().lock_file("sharing.lock")?;
    let mut shareable = shareable_files(workspace, id)?;
    shareable.extend(paths);
    workspace.shareable_files(id).write(&shareable)
}

/// The files that the remotes' copies of a review hold. A repository's list starts from these when it
/// takes over a review that is shared already.
fn files_on_remotes(workspace: &Workspace, id: ReviewId) -> Result<BTreeSet<RepoPath>> {
    let store = workspace.store();
    let mut paths = BTreeSet::new();
    for (name, remote) in workspace.sharing().remotes_of(id) {
        for route in &remote.reviews[&id] {
            let mirror = format!("{}{id}", mirror_prefix(name, *route));
            let Some(tip) = workspace.repo().read_ref(&mirror)? else { continue };
            // What cannot be read counts as not published, which keeps its files on this machine.
            let Ok(Some(copy)) = store.load_at(id, tip) else { continue };
            for snapshot in &copy.review.snapshots {
                let Ok(change) = store.changeset(snapshot) else { continue };
                paths.extend(change.stored_paths().cloned());
            }
        }
    }
    Ok(paths)
}

/// Tells the agent which files of its work `change` withholds, and how to show them.
pub(super) fn withheld_warning(
    workspace: &Workspace,
    review: &Review,
    change: &Changeset,
) -> Option<String> {
    change.withheld().next()?;
    let paths = list_paths(change.withheld().map(|file| &file.path));
    Some(format!(
        "This review is shared, so it leaves out what git does not track: {paths}. If a file is a \
         part of the work, track it with {}. If not, have git ignore it. To publish it untracked, a \
         person can run `suikou push {} --include <path>`, or tick it on the review's page.",
        command_to_track(workspace),
        review.id
    ))
}

/// The command that makes git track a new file. jj adds every new file to the index by itself, so
/// under jj only a commit shows that a file is meant to be tracked.
pub fn command_to_track(workspace: &Workspace) -> &'static str {
    if workspace.repo().is_jj_checkout() { "`jj commit <path>`" } else { "`git add -N <path>`" }
}
