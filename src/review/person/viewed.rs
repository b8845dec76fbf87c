//! Marking files as viewed. The marks are private, and enter no record.

use crate::{
    error::Result,
    model::{RepoPath, Snapshot, SnapshotId},
    review::{content, open_review::OpenReview},
};

/// Marks files, and all the files in folders, as viewed in a snapshot, by default the latest.
pub fn mark_viewed(
    open: &OpenReview,
    paths: &[RepoPath],
    snapshot: Option<SnapshotId>,
) -> Result<()> {
    let snapshot = open.snapshot(snapshot)?;
    set_marks(open, paths, snapshot, Some(snapshot.record.id))
}

pub fn unmark_viewed(
    open: &OpenReview,
    paths: &[RepoPath],
    snapshot: Option<SnapshotId>,
) -> Result<()> {
    set_marks(open, paths, open.snapshot(snapshot)?, None)
}

fn set_marks(
    open: &OpenReview,
    paths: &[RepoPath],
    snapshot: &Snapshot,
    viewed_in: Option<SnapshotId>,
) -> Result<()> {
    let change = open.workspace().store().changeset(snapshot)?;
    let mut files = Vec::new();
    for path in paths {
        match content::file_in(&change, path) {
            Ok(file) => files.push(&file.path),
            Err(error) => {
                let folder = path.tidied();
                let before = files.len();
                let all = change.files.iter().map(|file| &file.path);
                files.extend(all.filter(|file| file.is_within(&folder)));
                if files.len() == before || folder.as_bytes().is_empty() {
                    return Err(error);
                }
            }
        }
    }
    // All the marks are in one file, so two requests at once would otherwise lose one.
    let _lock = open.workspace().repo().lock_for_writing()?;
    open.workspace().drafts(open.id()).set_viewed(&files, viewed_in)
}
