//! Marking files as viewed. The marks are private, and enter no record.

use std::collections::HashSet;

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
    let drafts = open.workspace().drafts(open.id());
    // A mark that was set before a rename stands under the file's earlier path.
    let marks = drafts.viewed();
    let chosen = HashSet::<_>::from_iter(files.iter().copied());
    let mut outdated = Vec::new();
    for (path, marked_in) in &marks {
        let now = open.review().follow(path, *marked_in, snapshot.record.id);
        if now != *path && chosen.contains(&now) {
            outdated.push(path);
        }
    }
    if !outdated.is_empty() {
        drafts.set_viewed(&outdated, None)?;
    }
    drafts.set_viewed(&files, viewed_in)
}
