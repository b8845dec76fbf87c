//! Whether two changes are the same, which is what lets an approval survive a rebase.
//!
//! They are the same when one three-way merge of the seen change onto the present base is clean,
//! and gives exactly the present files. An error means that there is no telling, and must never be
//! taken for "different": a veto might be about the very change that could not be compared.

use super::{
    edits::{Edits, file_at},
    shortcuts::decide_without_merging,
};
use crate::{
    error::{Error, ErrorCode, Result},
    git::{MergeSides, Repo},
    model::{Changeset, Oid},
};

/// Whether `now` is the change `seen`, and nothing else, on whatever base it has now.
pub fn same_change(repo: &Repo, seen: &Changeset, now: &Changeset) -> Result<bool> {
    if has_unread_edit(repo, seen, now)? {
        return Ok(false);
    }
    let seen = Edits::new(seen.base_commit, &seen.files);
    let now = Edits::new(now.base_commit, &now.files);
    same_edits(repo, &seen, &now)
}

/// [`same_change`] for edits. If `now` is empty, this asks whether its base holds `seen` already.
pub fn same_edits(repo: &Repo, seen: &Edits, now: &Edits) -> Result<bool> {
    if seen.base == now.base {
        return Ok(seen.files == now.files);
    }
    let base = now.base_tree(repo)?;
    if let Some(answer) = decide_without_merging(repo, seen, now, base)? {
        return Ok(answer);
    }
    match (seen.base_tree(repo)?, base) {
        (Some(seen_base), Some(base)) => {
            Ok(merge(repo, seen, now, seen_base, base)? == Merge::Same)
        }
        (None, Some(base)) => merge_without_seen_base(repo, seen, now, base),
        (_, None) => merge_without_present_base(repo, seen, now),
    }
}

/// Whether a file in `now` that is too large to read has been edited since `seen`. Such files stay
/// out of the comparison. That is harmless for a new file, which is listed as uncovered. But a
/// tracked file can only have grown that large by an edit.
fn has_unread_edit(repo: &Repo, seen: &Changeset, now: &Changeset) -> Result<bool> {
    for file in now.files.iter().filter(|file| !file.is_covered()) {
        if let Some(earlier) = seen.file(&file.path) {
            if earlier.is_covered() {
                return Ok(true);
            }
            continue;
        }
        if file.old.is_some() {
            return Ok(true);
        }
        // A reviewer's clone may lack the head, but has then seen every file of the change.
        if let Some(head) = now.head_commit.filter(|head| repo.has(*head))
            && file_at(repo, repo.tree_of(Some(head))?, &file.path)?.is_some()
        {
            return Ok(true);
        }
    }
    Ok(false)
}

#[derive(PartialEq, Eq)]
enum Merge {
    /// It is clean, and gives the present files.
    Same,
    /// It is clean, and gives other files.
    Different,
    Conflict,
}

/// Merges `seen`, as made on the tree `seen_base`, onto the tree `base`.
fn merge(repo: &Repo, seen: &Edits, now: &Edits, seen_base: Oid, base: Oid) -> Result<Merge> {
    // The old files are the ones that the reviewer was shown, whatever the named commit holds.
    let ancestor = repo.edit_tree(Some(seen_base), seen.old_sides())?;
    let theirs = repo.edit_tree(Some(ancestor), seen.new_sides())?;
    let present = repo.edit_tree(Some(base), now.new_sides())?;
    let paths = seen.files.keys().chain(now.files.keys());
    Ok(match repo.merge_trees(&MergeSides { ancestor, ours: base, theirs }, paths)? {
        Some(merged) if merged == present => Merge::Same,
        Some(_) => Merge::Different,
        None => Merge::Conflict,
    })
}

/// Compares when this clone lacks the base of `seen`. A snapshot holds its own old files, so the
/// rest of that base matters only if upstream renamed one of them. This supposes such a rename
/// wherever one is possible, and returns an error if the answer would depend on it.
fn merge_without_seen_base(repo: &Repo, seen: &Edits, now: &Edits, base: Oid) -> Result<bool> {
    let unseen: Vec<_> = now.files.keys().filter(|path| !seen.files.contains_key(path)).collect();
    let supposed_base = repo.edit_tree(Some(base), unseen.iter().map(|path| (*path, None)))?;
    let mut vanished = 0;
    for (path, edit) in &seen.files {
        if edit.old.is_some() && edit.new.is_some() && file_at(repo, base, path)?.is_none() {
            vanished += 1;
        }
    }
    match merge(repo, seen, now, supposed_base, base)? {
        Merge::Same if unseen.is_empty() => Ok(true),
        Merge::Same => Err(base_is_missing(seen)),
        // Upstream may have moved a file anywhere, and made the edit there too.
        Merge::Conflict if vanished > unseen.len() => Err(base_is_missing(seen)),
        Merge::Different | Merge::Conflict => Ok(false),
    }
}

/// Compares when this clone lacks the base of `now`. The old side of the present files stands in
/// for that base, and an error means that they were not enough to tell.
fn merge_without_present_base(repo: &Repo, seen: &Edits, now: &Edits) -> Result<bool> {
    if !seen.files.keys().eq(now.files.keys()) {
        return Err(base_is_missing(now));
    }
    let known = repo.edit_tree(None, now.old_sides())?;
    match merge(repo, seen, now, known, known)? {
        Merge::Same => Ok(true),
        Merge::Different => Ok(false),
        // The base's attributes might have merged it cleanly.
        Merge::Conflict => Err(base_is_missing(now)),
    }
}

fn base_is_missing(edits: &Edits) -> Error {
    let commit = match edits.base {
        Some(commit) if !commit.is_zero() => format!("the commit {}", commit.short()),
        _ => "the commit".to_owned(),
    };
    ErrorCode::BaseRefNotFound.error(
        format!("This clone lacks {commit} that one of the two changes was made on"),
        "`git fetch` may bring it. In a shallow clone, run `git fetch --unshallow`.",
    )
}
