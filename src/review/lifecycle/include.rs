//! Including files that git does not track in a review that is shared, or is about to be.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use super::{update::refresh, worktree::find_worktree_review};
use crate::{
    error::{Error, ErrorCode, Result},
    model::{Kind, RepoPath, ReviewId, Role},
    review::{
        content,
        open_review::OpenReview,
        sync::{self, Outgoing},
        workspace::Workspace,
    },
    source::locate_paths,
    store::review_not_found,
};

/// Takes files that a shared review withholds into a new snapshot, and so publishes them.
pub fn include_files(open: &mut OpenReview, paths: &BTreeSet<RepoPath>, role: Role) -> Result<()> {
    let includable = includable_files(open)?;
    if let Some(path) = paths.difference(&includable).next() {
        return Err(not_includable(path));
    }
    include(open, paths, role)
}

/// Works out what `push --include` names in each `outgoing` review, and includes it in those that are
/// shared. `typed` are relative to `folder`, and a folder stands for the files that are in it now.
pub fn include_for_push(
    workspace: &Workspace,
    outgoing: &Outgoing,
    folder: &Path,
    typed: &[RepoPath],
) -> Result<BTreeMap<ReviewId, BTreeSet<RepoPath>>> {
    if typed.is_empty() {
        return Ok(BTreeMap::new());
    }
    let root = workspace.root();
    let folder = if folder.starts_with(root) { folder } else { root };
    let named = locate_paths(workspace.repo(), folder, typed)?;

    let mut files = BTreeMap::new();
    let mut reviews = outgoing_reviews(workspace, outgoing)?;
    for open in &reviews {
        let mut paths = includable_files(open)?;
        paths.retain(|path| named.iter().any(|name| path.is_within(name)));
        files.insert(open.id(), paths);
    }
    for name in &named {
        if !files.values().flatten().any(|path| path.is_within(name)) {
            return Err(not_includable(name));
        }
    }
    for open in &mut reviews {
        include(open, &files[&open.id()], Role::Agent)?;
    }
    Ok(files)
}

/// Adds `paths` to a shared review. A private review has the files already, and its first push
/// decides whether they may be published.
fn include(open: &mut OpenReview, paths: &BTreeSet<RepoPath>, role: Role) -> Result<()> {
    if open.is_shared() && !paths.is_empty() {
        content::allow_sharing(open.workspace(), open.id(), paths.iter().cloned())?;
        refresh(open, role)?;
    }
    Ok(())
}

/// The untracked files that the review's snapshots hold, and those of its work on disk.
fn includable_files(open: &OpenReview) -> Result<BTreeSet<RepoPath>> {
    let mut paths = sync::first_publication(open.workspace(), open.review())?.untracked;
    if open.is_home() {
        let change = content::current(open.workspace(), open.review())?.change;
        paths.extend(change.withheld().map(|file| file.path.clone()));
        paths.extend(change.untracked.iter().cloned());
    }
    Ok(paths)
}

/// The reviews that were named. If none were, those of this checkout's present work that the push
/// sends: its worktree review, and its selections.
fn outgoing_reviews(workspace: &Workspace, outgoing: &Outgoing) -> Result<Vec<OpenReview>> {
    let mut reviews = Vec::new();
    if let Outgoing::Named(queries) = outgoing {
        for query in queries {
            let id = query.only(workspace.reviews_matching(query)?)?;
            reviews.push(OpenReview::open(workspace, id.ok_or_else(|| review_not_found(query))?)?);
        }
        return Ok(reviews);
    }
    reviews.extend(find_worktree_review(workspace)?);
    for listed in workspace.list()? {
        let is_here = Some(listed.summary.home) == workspace.checkout().id();
        if is_here && listed.summary.source.kind() == Kind::FileSelection {
            reviews.push(OpenReview::open(workspace, listed.id)?);
        }
    }
    if !matches!(outgoing, Outgoing::All) {
        reviews.retain(OpenReview::is_shared);
    }
    Ok(reviews)
}

fn not_includable(path: &RepoPath) -> Error {
    ErrorCode::FileNotFound.error(
        format!("{path} is no untracked file of the review"),
        "Nothing was sent. Run this in the checkout that has the work, and name the review, as in \
         `suikou push <review> --include <path>`. A tracked file needs no --include.",
    )
}
