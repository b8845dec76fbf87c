//! Whether the files on disk hold a review's change, in any clone.

use super::{
    base::fork_point, reader::Reader, replay::same_change, selection::capture_selection,
    worktree::capture_worktree,
};
use crate::{
    error::{ErrorCode, Result},
    git::Repo,
    model::{Changeset, Oid, RepoPath, Revision, Source},
};

/// What the files on disk are measured from.
#[derive(Clone, Debug)]
pub enum DiskBase {
    Commit(Option<Oid>),
    Selection(Vec<RepoPath>),
}

pub enum DiskComparison {
    /// The files on disk hold the review's change. The fields are what they were measured from and
    /// the result, so that a later [`read_disk`] can tell whether they have changed.
    Holds(DiskBase, Box<Changeset>),
    /// These files are not as the review has them.
    Differs(Vec<RepoPath>),
}

/// The files on disk as a change.
pub fn read_disk(reader: &Reader, base: &DiskBase) -> Result<Changeset> {
    let capture = match base {
        DiskBase::Commit(id) => capture_worktree(reader, &Revision::Commit { id: *id })?,
        DiskBase::Selection(paths) => capture_selection(reader, paths)?,
    };
    Ok(capture.change)
}

/// Compares the files on disk with `change`, which was read from `source`. `head` is the commit
/// that holds all of the change, if there is one.
pub fn compare_with_disk(
    reader: &Reader,
    source: &Source,
    change: &Changeset,
    head: Option<Oid>,
) -> Result<DiskComparison> {
    let repo = reader.repo;
    let base = match source {
        Source::FileSelection { paths } => {
            let base = DiskBase::Selection(paths.clone());
            let now = read_disk(reader, &base)?;
            if now.files == change.files {
                return Ok(DiskComparison::Holds(base, Box::new(now)));
            }
            return Ok(DiskComparison::Differs(differing_files(change, &now)));
        }
        Source::Document { .. } => {
            let message = "A document is no change to the project, so no check can speak of it";
            return Err(
                ErrorCode::NotADiff.error(message, "Run checks on the review of the work itself.")
            );
        }
        Source::GitDiff { base, .. } | Source::Worktree { base, .. } => base,
    };

    // If that commit is checked out, just look for edits on top of it. This needs no history, so it
    // works in the shallow clones that CI jobs get.
    let checked_out = repo.read_ref("HEAD")?;
    if head.is_some() && head == checked_out {
        let base = DiskBase::Commit(head);
        let edits = read_disk(reader, &base)?;
        if edits.files.is_empty() {
            return Ok(DiskComparison::Holds(base, Box::new(edits)));
        }
        return Ok(DiskComparison::Differs(differing_files(&Changeset::default(), &edits)));
    }

    let mut differing = None;
    for start in possible_starts(repo, base, change, checked_out) {
        let base = DiskBase::Commit(start);
        let now = read_disk(reader, &base)?;
        if !now.files.is_empty() && same_change(repo, change, &now)? {
            return Ok(DiskComparison::Holds(base, Box::new(now)));
        }
        differing.get_or_insert_with(|| differing_files(change, &now));
    }
    Ok(DiskComparison::Differs(differing.unwrap_or_default()))
}

/// The commits on which the checkout may hold `change`. After a rebase or a merge, that is a later
/// commit of `base` than the change's own.
///
/// Asking about a commit that this clone lacks fails, and that commit is passed over. At worst,
/// the files on disk are then said to differ.
fn possible_starts(
    repo: &Repo,
    base: &Revision,
    change: &Changeset,
    checked_out: Option<Oid>,
) -> Vec<Option<Oid>> {
    let mut starts = Vec::new();
    if let Ok(fork) = fork_point(repo, base, checked_out) {
        starts.push(fork);
    }
    let has_own_base = match (change.base_commit, checked_out) {
        (None, _) => true,
        (Some(_), None) => false,
        (Some(commit), Some(head)) => matches!(repo.is_ancestor(commit, head), Ok(true)),
    };
    if has_own_base && !starts.contains(&change.base_commit) {
        starts.push(change.base_commit);
    }
    starts
}

/// The paths whose old or new content differs between two changes.
pub fn differing_files(one: &Changeset, other: &Changeset) -> Vec<RepoPath> {
    let all = one.files.iter().chain(&other.files).map(|file| &file.path);
    let mut paths: Vec<_> =
        all.filter(|path| one.file(path) != other.file(path)).cloned().collect();
    paths.sort();
    paths.dedup();
    paths
}
