//! Marking files as viewed. The marks are private, and enter no record.

use crate::{
    error::Result,
    model::{RepoPath, SnapshotId},
    review::{content, open_review::OpenReview},
};

/// Marks a file as viewed in a snapshot, by default the latest.
pub fn mark_viewed(open: &OpenReview, path: &RepoPath, snapshot: Option<SnapshotId>) -> Result<()> {
    let snapshot = snapshot_with(open, path, snapshot)?;
    set_mark(open, path, Some(snapshot))
}

pub fn unmark_viewed(
    open: &OpenReview,
    path: &RepoPath,
    snapshot: Option<SnapshotId>,
) -> Result<()> {
    snapshot_with(open, path, snapshot)?;
    set_mark(open, path, None)
}

/// Checks that the snapshot has this file, and returns its id.
fn snapshot_with(open: &OpenReview, path: &RepoPath, id: Option<SnapshotId>) -> Result<SnapshotId> {
    let snapshot = open.snapshot(id)?;
    let change = open.workspace().store().changeset(snapshot)?;
    content::file_in(&change, path)?;
    Ok(snapshot.record.id)
}

fn set_mark(open: &OpenReview, path: &RepoPath, viewed_in: Option<SnapshotId>) -> Result<()> {
    // All the marks are in one file, so two requests at once would otherwise lose one.
    let _lock = open.workspace().repo().lock_for_writing()?;
    open.workspace().drafts(open.id()).set_viewed(path, viewed_in)
}
