//! The change between two trees, with its renames.

use super::reader::{Capture, Reader};
use crate::{
    error::Result,
    git::Repo,
    model::{Changeset, Entry, FileChange, FileStatus, Mode, Oid, Rename, RepoPath, Side},
};

/// A file on one side of a change.
type NamedEntry<'a> = (&'a RepoPath, Entry);

/// The change from the commit `base`, or from nothing, to the commit `head`.
pub fn between(reader: &Reader, base: Option<Oid>, head: Oid) -> Result<Capture> {
    let tree = reader.repo.tree_of(Some(head))?;
    let files = match reader.last {
        Some(last) if is_of_commits(last, base, head) => last.files.clone(),
        _ => compare_trees(reader, reader.repo.tree_of(base)?, tree)?,
    };
    let change =
        Changeset { files, base_commit: base, head_commit: Some(head), ..Changeset::default() };
    Ok(Capture { change, tree: Some(tree) })
}

/// Stages the tree `base` with `change` made to it.
pub fn apply_change(repo: &Repo, base: Oid, change: &Changeset) -> Result<Oid> {
    let mut edits = Vec::new();
    for file in &change.files {
        // Another file may have taken the place of one that was renamed.
        if let Some(old_path) = file.old_path.as_ref().filter(|path| change.file(path).is_none()) {
            edits.push((old_path, None));
        }
        edits.push((&file.path, file.new));
    }
    repo.edit_tree(Some(base), edits)
}

/// Whether comparing these commits again would give just the files of `change`.
fn is_of_commits(change: &Changeset, base: Option<Oid>, head: Oid) -> bool {
    // A file that was oversized may not be any more, if the limit has been raised.
    let has_oversized = change.files.iter().any(|file| file.oversized);
    change.base_commit == base
        && change.head_commit == Some(head)
        && !change.uncommitted
        && !has_oversized
}

/// The files that differ between two trees, sorted by path.
pub fn compare_trees(reader: &Reader, old: Oid, new: Oid) -> Result<Vec<FileChange>> {
    // Until renames are found, each of them counts as two files.
    let limit = reader.most_files.saturating_mul(2);
    let mut files = reader.repo.changed_files(Some(old), Some(new), limit)?;
    reader.check_count(files.len().div_ceil(2))?;
    mark_oversized(reader, &mut files)?;

    let renames = match reader.last {
        // Reuse the last snapshot's renames. Finding them starts a git process, which would double
        // the time of most commands.
        Some(last) if have_same_rename_candidates(&files, &last.files) => last.renames(),
        _ => find_renames(reader, &files)?,
    };
    let mut change = Changeset { files, ..Changeset::default() };
    change.join_renames(&renames);
    reader.check_count(change.files.len())?;
    Ok(change.files)
}

fn have_same_rename_candidates(one: &[FileChange], other: &[FileChange]) -> bool {
    let sides = [Side::Old, Side::New];
    sides.into_iter().all(|side| only_on(side, one) == only_on(side, other))
}

/// The files whose path is on `side` alone, sorted by path. A renamed file has one on each side.
fn only_on<'a>(side: Side, files: impl IntoIterator<Item = &'a FileChange>) -> Vec<NamedEntry<'a>> {
    let mut entries = Vec::new();
    for file in files {
        if file.status() != FileStatus::Modified
            && let Some(entry) = file.side(side)
        {
            let path = if side == Side::Old { file.base_path() } else { &file.path };
            entries.push((path, entry));
        }
    }
    entries.sort_by_key(|(path, _)| *path);
    entries
}

fn find_renames(reader: &Reader, files: &[FileChange]) -> Result<Vec<Rename>> {
    let small = || files.iter().filter(|file| !file.oversized);
    let large = || files.iter().filter(|file| file.oversized);
    let mut renames =
        reader.repo.find_renames(&only_on(Side::Old, small()), &only_on(Side::New, small()))?;

    // An oversized file is never read, so it counts as renamed only if its id is the same.
    let mut added = only_on(Side::New, large());
    for (from, deleted) in only_on(Side::Old, large()) {
        if let Some(index) = added.iter().position(|(_, entry)| entry.id == deleted.id) {
            let (to, _) = added.remove(index);
            renames.push(Rename { from: from.clone(), to: to.clone() });
        }
    }
    Ok(renames)
}

fn mark_oversized(reader: &Reader, files: &mut [FileChange]) -> Result<()> {
    let repo = reader.repo;
    let mut missing = Vec::new();
    for (index, file) in files.iter_mut().enumerate() {
        file.oversized = !file.is_covered();
        for entry in [file.old, file.new].into_iter().flatten() {
            if entry.mode == Mode::Submodule || entry.id.is_zero() {
                continue;
            }
            match repo.size(entry.id) {
                Some(size) => file.oversized |= size > reader.file_bytes,
                None => missing.push((index, entry.id)),
            }
        }
    }

    // A partial clone lacks blobs, and a snapshot must never name an object that is not here.
    let ids: Vec<Oid> = missing.iter().map(|(_, id)| *id).collect();
    repo.fetch_blobs(&ids)?;
    for (index, id) in missing {
        let size = match repo.size(id) {
            Some(size) => size,
            // Reading it either fetches it, or fails with the reason why it is not here.
            None => repo.blob(id)?.len() as u64,
        };
        files[index].oversized |= size > reader.file_bytes;
    }
    Ok(())
}
