//! Cases in which the outcome of a replay is certain without making the merge.
//!
//! A merge starts a git process, and the gate compares a change with every snapshot of every
//! review. Each rule here must give the very answer that the merge would; a property test checks
//! that against `git merge-tree`.

use std::collections::HashSet;

use super::edits::{Edit, Edits, file_at};
use crate::{
    error::Result,
    git::Repo,
    model::{Entry, Oid, RepoPath},
};

/// Larger files are left to git.
const LARGEST_FILE: u64 = 10 << 20;

/// A path of the seen change, and what is known of it now.
struct SeenPath<'a> {
    path: &'a RepoPath,
    seen: Edit,
    /// The file in the present base and in the present files. `None` if the present change does
    /// not touch it, and this clone lacks the base.
    now: Option<Edit>,
}

impl SeenPath<'_> {
    fn is_untouched_upstream(&self) -> bool {
        self.now.is_some_and(|now| now.old == self.seen.old)
    }

    /// Whether a merge has nothing to combine here: upstream left it alone, or made the same edit.
    fn is_trivial(&self) -> bool {
        let Some(now) = self.now else { return false };
        // A file that both sides removed may have been renamed upstream, which is a conflict.
        let has_same_edit = now.old == self.seen.new && now.old.is_some();
        (now.old == self.seen.old || has_same_edit) && now.new == self.seen.new
    }

    /// If upstream may have renamed this edited file, its new content in the seen change.
    fn text_if_moved(&self) -> Option<Entry> {
        let (_, new) = self.seen.modification()?;
        match self.now {
            Some(Edit { old: Some(_), .. }) => None,
            _ => Some(new),
        }
    }
}

/// Whether `now` is the same change as `seen`, or `None` if only a merge can tell.
///
/// `base` is the tree of the present base, if this clone has it.
pub(super) fn decide_without_merging(
    repo: &Repo,
    seen: &Edits,
    now: &Edits,
    base: Option<Oid>,
) -> Result<Option<bool>> {
    let mut paths = Vec::new();
    for (path, edit) in &seen.files {
        let seen_path = SeenPath { path, seen: *edit, now: present_edit(repo, now, base, path)? };
        if differs_where_upstream_did_nothing(&seen_path, seen) {
            return Ok(Some(false));
        }
        paths.push(seen_path);
    }

    // A file that the seen change did not touch can only be one of its files under a new name.
    let moved: Vec<Entry> = paths.iter().filter_map(SeenPath::text_if_moved).collect();
    let unseen = now.files.iter().filter(|(path, _)| !seen.files.contains_key(path));
    let unseen: Vec<Edit> = unseen.map(|(_, edit)| *edit).collect();
    if unseen.len() > moved.len() {
        return Ok(Some(false));
    }
    if unseen.is_empty()
        && paths.iter().all(SeenPath::is_trivial)
        && !may_meet_a_moved_folder(repo, &paths, base)?
    {
        return Ok(Some(true));
    }

    // A clean merge takes each of its lines from one side or the other.
    for edit in unseen {
        let Some((old, new)) = edit.modification() else { return Ok(Some(false)) };
        if has_foreign_line(repo, new, &[&moved[..], &[old]].concat())? {
            return Ok(Some(false));
        }
    }
    for SeenPath { seen, now, .. } in paths {
        if let Some((_, seen_new)) = seen.modification()
            && let Some((old, new)) = now.and_then(Edit::modification)
            && has_foreign_line(repo, new, &[old, seen_new])?
        {
            return Ok(Some(false));
        }
    }
    Ok(None)
}

fn present_edit(
    repo: &Repo,
    now: &Edits,
    base: Option<Oid>,
    path: &RepoPath,
) -> Result<Option<Edit>> {
    if let Some(edit) = now.files.get(path) {
        return Ok(Some(*edit));
    }
    let Some(base) = base else { return Ok(None) };
    let unchanged = file_at(repo, base, path)?;
    Ok(Some(Edit { old: unchanged, new: unchanged }))
}

/// Whether this path proves the changes to differ. Where upstream changed nothing, a merge gives
/// the seen file, so any other content is a difference.
fn differs_where_upstream_did_nothing(path: &SeenPath, seen: &Edits) -> bool {
    let Some(now) = path.now else { return false };
    if !path.is_untouched_upstream() || now.new == path.seen.new {
        return false;
    }
    // The exception is a file that the author renamed: a merge carries upstream's edits of the old
    // name over to the new one.
    let is_added_by_both = path.seen.old.is_none() && now.new.is_some();
    !(is_added_by_both && seen.may_rename())
}

/// Whether a merge might conflict although no file was edited by both sides. git reports a conflict
/// if one side renames a folder and the other adds a file to it.
fn may_meet_a_moved_folder(repo: &Repo, paths: &[SeenPath], base: Option<Oid>) -> Result<bool> {
    // Without the base, a merge could not tell either.
    let Some(base) = base else { return Ok(false) };
    let has_deletion = paths.iter().any(|path| path.seen.new.is_none());
    for path in paths.iter().filter(|path| path.seen.old.is_none()) {
        // The author may have renamed a folder, or a file that upstream deleted.
        if has_deletion {
            return Ok(true);
        }
        if let Some(folder) = path.path.parent()
            && !folder.as_bytes().is_empty()
            && !repo.lookup(base, &folder)?.is_some_and(|entry| entry.is_folder())
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether `file` is certain to have a line that none of `sources` has.
pub fn has_foreign_line(repo: &Repo, file: Entry, sources: &[Entry]) -> Result<bool> {
    if sources.iter().any(|source| source.id == file.id) {
        return Ok(false);
    }
    // If a file is missing, too large or no regular file, leave the question to the merge.
    let is_readable = |entry: &Entry| {
        entry.is_regular() && repo.size(entry.id).is_some_and(|size| size <= LARGEST_FILE)
    };
    if !is_readable(&file) || !sources.iter().all(is_readable) {
        return Ok(false);
    }
    let texts: Vec<Vec<u8>> =
        sources.iter().map(|entry| repo.blob(entry.id)).collect::<Result<_>>()?;
    let known: HashSet<&[u8]> = texts.iter().flat_map(|text| lines(text)).collect();
    Ok(lines(&repo.blob(file.id)?).any(|line| !known.contains(line)))
}

/// Lines without their endings, since a union merge may add an ending.
fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|byte| *byte == b'\n').map(<[u8]>::trim_ascii_end)
}
