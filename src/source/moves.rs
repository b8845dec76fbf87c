//! Which files have moved between two snapshots, so that their threads can follow them.

use std::collections::HashSet;

use super::reader::Capture;
use crate::{
    diff::Text,
    error::Result,
    git::Repo,
    model::{Changeset, Entry, FileChange, Rename, RepoPath},
    text::Decoding,
};

/// In a file of this many bytes or fewer, one edited line can hide a rename from git.
const SMALL_FILE_BYTES: u64 = 1024;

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

/// The one of `candidates` that the file `lost` has become, if it is gone from `now`.
pub fn find_successor(
    repo: &Repo,
    lost: &FileChange,
    candidates: &[&FileChange],
    now: &Capture,
) -> Result<Option<RepoPath>> {
    let Some(entry) = lost.new else { return Ok(None) };
    if lost.oversized || still_exists(repo, now, &lost.path)? {
        return Ok(None);
    }
    let mut added = Vec::new();
    for file in candidates {
        let Some(new) = file.new else { continue };
        if have_same_origin(lost, file) {
            return Ok(Some(file.path.clone()));
        }
        if file.old.is_none() && !file.oversized {
            added.push((&file.path, new));
        }
    }
    if let Some(rename) = repo.find_renames(&[(&lost.path, entry)], &added)?.pop() {
        return Ok(Some(rename.to));
    }

    let Some(old) = small_text(repo, entry)? else { return Ok(None) };
    let mut alike = Vec::new();
    for (path, entry) in added {
        if small_text(repo, entry)?.is_some_and(|new| are_alike(&old, &new)) {
            alike.push(path);
        }
    }
    // If several files are alike, a guess could put the threads on the wrong one.
    Ok(if let [only] = alike[..] { Some(only.clone()) } else { None })
}

fn small_text(repo: &Repo, entry: Entry) -> Result<Option<Text>> {
    if !entry.is_regular() || repo.size(entry.id).is_none_or(|size| size > SMALL_FILE_BYTES) {
        return Ok(None);
    }
    Ok(Text::decode(&repo.blob(entry.id)?, Decoding::default()))
}

/// Whether half the lines are the same. git weighs lines by their length, so it misses a short file
/// whose longest line was edited.
fn are_alike(old: &Text, new: &Text) -> bool {
    let old = lines_with_words(old);
    let new = lines_with_words(new);
    let shared = old.intersection(&new).count();
    shared > 0 && 2 * shared >= old.len().max(new.len())
}

/// Blank lines and lone brackets are in every file, so they are no evidence.
fn lines_with_words(text: &Text) -> HashSet<&str> {
    text.lines().map(str::trim).filter(|line| line.contains(char::is_alphanumeric)).collect()
}

/// Whether `change` has content at `path` on its new side.
pub fn has_file(change: &Changeset, path: &RepoPath) -> bool {
    change.file(path).is_some_and(|file| file.new.is_some())
}

/// Two files that come from one file of the base are the same file, however much it has changed.
fn have_same_origin(one: &FileChange, other: &FileChange) -> bool {
    one.old.is_some() && other.old.is_some() && one.base_path() == other.base_path()
}

/// Whether `path` is still in the project. A file that was reverted or deselected has left the
/// review, but has not moved.
fn still_exists(repo: &Repo, now: &Capture, path: &RepoPath) -> Result<bool> {
    match now.tree {
        Some(tree) => Ok(repo.lookup(tree, path)?.is_some_and(|entry| !entry.is_folder())),
        None => Ok(repo.find_on_disk(path)?.is_some_and(|found| !found.is_dir())),
    }
}
