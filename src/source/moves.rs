//! Which files have moved between two snapshots, so that their threads can follow them.

use super::reader::Capture;
use crate::{
    error::Result,
    git::{OnDisk, Repo},
    model::{Changeset, FileChange, Rename, RepoPath},
};

/// The files of `last` that have another path in `now`.
pub fn find_moves(repo: &Repo, last: &Changeset, now: &Capture) -> Result<Vec<Rename>> {
    let mut arrived: Vec<&FileChange> = now.change.files.iter().collect();
    arrived.retain(|file| file.new.is_some() && !has_file(last, &file.path));

    let mut moves = Vec::new();
    let mut vanished = Vec::new();
    for file in &last.files {
        if has_file(&now.change, &file.path) {
            continue;
        }
        if let Some(index) = arrived.iter().position(|other| have_same_origin(file, other)) {
            let to = arrived.remove(index).path.clone();
            moves.push(Rename { from: file.path.clone(), to });
        } else if let Some(entry) = file.new
            && !arrived.is_empty()
            && !file.oversized
            && !still_exists(repo, now, &file.path)?
        {
            vanished.push((&file.path, entry));
        }
    }

    let mut candidates = Vec::new();
    for file in arrived {
        if let Some(entry) = file.new
            && !file.oversized
        {
            candidates.push((&file.path, entry));
        }
    }
    moves.extend(repo.find_renames(&vanished, &candidates)?);
    Ok(moves)
}

fn has_file(change: &Changeset, path: &RepoPath) -> bool {
    change.file(path).is_some_and(|file| file.new.is_some())
}

/// Two files that come from one file of the base are the same file, however much it has changed.
fn have_same_origin(one: &FileChange, other: &FileChange) -> bool {
    one.old.is_some() && other.old.is_some() && one.base_path() == other.base_path()
}

/// A file that was reverted or deselected has left the review, but has not moved.
fn still_exists(repo: &Repo, now: &Capture, path: &RepoPath) -> Result<bool> {
    match now.tree {
        Some(tree) => Ok(repo.lookup(tree, path)?.is_some_and(|entry| !entry.is_folder())),
        None => Ok(!matches!(repo.read_disk(path, 0)?, OnDisk::Missing | OnDisk::Folder)),
    }
}
