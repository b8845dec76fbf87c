//! How files have moved since the latest snapshot.
//!
//! A snapshot can be taken in the middle of a rename, when both files or neither exist. Comparing
//! it with the next one then shows no move. For a file with threads, which would be stranded,
//! earlier snapshots are consulted too.

use std::{collections::BTreeSet, sync::Arc};

use crate::{
    error::Result,
    model::{Changeset, Rename, RepoPath, Review, SnapshotId},
    review::workspace::Workspace,
    source::{self, Capture, has_file},
};

/// The moves that lead from `last`, the content of the latest snapshot, to `now`.
pub(super) fn find_moves(
    workspace: &Workspace,
    review: &Review,
    last: &Changeset,
    now: &Capture,
) -> Result<Vec<Rename>> {
    let mut moves = source::find_moves(workspace.repo(), last, now)?;
    let Some(latest) = review.latest_snapshot() else { return Ok(moves) };
    let latest = latest.record.id;

    let mut commented = BTreeSet::new();
    for thread in &review.threads {
        if let Some(path) = thread.target.path() {
            commented.insert(review.follow(path, thread.snapshot, latest));
        }
    }
    for path in commented {
        if has_file(&now.change, &path) || moves.iter().any(|step| step.from == path) {
            continue;
        }
        let mut candidates: Vec<_> = now.change.files.iter().collect();
        candidates.retain(|file| moves.iter().all(|step| step.to != file.path));
        // If the file vanished before the last snapshot, that snapshot's files have been tried
        // already.
        if !has_file(last, &path) {
            candidates.retain(|file| !has_file(last, &file.path));
        }
        if candidates.is_empty() {
            continue;
        }

        let sighting = |id| Sighting::of(workspace, review, &path, latest, id);
        let ids = review.snapshots.iter().map(|snapshot| snapshot.record.id);
        let Some(first) = ids.clone().find_map(sighting) else { continue };
        let Some(newest) = ids.rev().find_map(sighting) else { continue };
        let Some(lost) = newest.change.file(&newest.path) else { continue };
        // A file that was already there when the lost file first appeared is not its new name,
        // however alike the two are.
        candidates.retain(|file| {
            !has_file(&first.change, &review.follow(&file.path, latest, first.snapshot))
        });
        if let Some(to) = source::find_successor(workspace.repo(), lost, &candidates, now)? {
            moves.push(Rename { from: path, to });
        }
    }
    Ok(moves)
}

/// A snapshot that has some file, and the path that the file has there.
struct Sighting {
    snapshot: SnapshotId,
    change: Arc<Changeset>,
    path: RepoPath,
}

impl Sighting {
    /// Looks in `snapshot` for the file that the snapshot `latest` calls `path`.
    fn of(
        workspace: &Workspace,
        review: &Review,
        path: &RepoPath,
        latest: SnapshotId,
        snapshot: SnapshotId,
    ) -> Option<Self> {
        // An old snapshot that cannot be read must not keep new ones from being taken.
        let Ok(change) = workspace.store().changeset(review.snapshot(snapshot)?) else {
            return None;
        };
        let path = review.follow(path, latest, snapshot);
        if has_file(&change, &path) { Some(Self { snapshot, change, path }) } else { None }
    }
}
