//! What the author changed between two rounds.
//!
//! The earlier change is replayed on the later one's base and only then compared, so that after a
//! rebase upstream's edits never show as the author's.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::locator::ThreadLocator;
use crate::{
    error::{ErrorCode, Result},
    git::Repo,
    model::{Changeset, Entry, FileChange, RepoPath, Review, Snapshot},
    review::workspace::Workspace,
    source::{Replay, replay},
};

/// The difference between two rounds.
#[derive(Debug, Default)]
pub struct Comparison {
    /// Sorted by path. An old side may be a replayed blob, which only this workspace has.
    pub files: Vec<FileChange>,
    /// The files whose replay conflicted. They are compared plainly, with upstream's edits in them.
    pub conflicted: BTreeSet<RepoPath>,
}

/// The snapshot that stands for a round.
pub fn round_snapshot(review: &Review, round: u32) -> Result<&Snapshot> {
    review.snapshot_in_round(round).ok_or_else(|| {
        ErrorCode::RoundNotFound.error(
            format!("This review has no round {round}"),
            format!("Its latest round is {}.", review.round()),
        )
    })
}

/// Compares `earlier` with the content of `later`. With `only`, other files are not worked out.
pub fn compare(
    workspace: &Workspace,
    earlier: &Snapshot,
    later: &ThreadLocator,
    only: Option<&RepoPath>,
) -> Result<Comparison> {
    let repo = workspace.repo();
    let then = workspace.store().changeset(earlier)?;
    let now = later.change();
    let is_wanted = |path: &RepoPath| only.is_none_or(|only| only == path);
    let from_base = now.files.iter().filter(|file| file.old.is_some());
    let by_base_path: HashMap<_, _> = from_base.map(|file| (file.base_path(), file)).collect();

    let mut comparison = Comparison::default();
    let mut paired = HashSet::new();
    for before in &then.files {
        // Find the file in the later round, both by its origin in the base and by its path. The two
        // differ only if the author moved one file away and put another in its place.
        let same_origin = before.old.and(by_base_path.get(before.base_path()).copied());
        let after = now.file(&later.follow(&before.path, earlier.record.id)).or(same_origin);
        if let Some(after) = after {
            paired.insert(&after.path);
        }
        if let Some(deleted) = same_origin.filter(|file| file.new.is_none()) {
            paired.insert(&deleted.path);
        }

        let base = match same_origin.or(after) {
            Some(file) => file.old,
            None => in_later_base(repo, now, before)?,
        };
        // A file that has left the change was reverted to what the base has.
        let (path, new) = match after {
            Some(after) => (&after.path, after.new),
            None => (before.base_path(), base),
        };
        let path = if new.is_some() { path } else { &before.path };
        if is_wanted(path) {
            let oversized = before.oversized || after.is_some_and(|after| after.oversized);
            let mut file = FileChange { oversized, ..FileChange::new(path.clone(), None, new) };
            // If the author renamed the file in neither round, a new path is upstream's doing, and
            // is not shown as a rename.
            let is_edit_in_place =
                |file: &FileChange| file.old.is_some() && file.old_path.is_none();
            let upstream_renamed = is_edit_in_place(before) && after.is_some_and(is_edit_in_place);
            if *path != before.path && !upstream_renamed {
                file.old_path = Some(before.path.clone());
            }
            add_if_changed(&mut comparison, before, replay(repo, before, base)?, file);
        }
    }
    let unpaired = now.files.iter().filter(|file| !paired.contains(&file.path));
    comparison.files.extend(unpaired.filter(|file| is_wanted(&file.path)).cloned());
    comparison.files.sort_by(|a, b| a.path.cmp(&b.path));
    comparison.files.dedup_by(|a, b| a.path == b.path);
    Ok(comparison)
}

/// Gives `file` the replayed earlier change as its old side, and adds it unless nothing differs.
fn add_if_changed(
    comparison: &mut Comparison,
    before: &FileChange,
    replayed: Replay,
    mut file: FileChange,
) {
    file.old = match replayed {
        Replay::Clean(entry) => entry,
        Replay::Conflict => before.new,
    };
    if file.old.is_none() {
        file.old_path = None;
    }
    let conflicted = replayed == Replay::Conflict;
    // After a conflict, a file that is the same as in the earlier round has dropped upstream's
    // edits. List it, so that the reviewer can see that.
    let undoes_upstream = conflicted && file.new.is_some();
    if file.old == file.new && file.old_path.is_none() && !undoes_upstream {
        return;
    }
    if conflicted {
        comparison.conflicted.insert(file.path.clone());
    }
    comparison.files.push(file);
}

/// A file that has left the change, as the later base has it.
fn in_later_base(repo: &Repo, now: &Changeset, file: &FileChange) -> Result<Option<Entry>> {
    // A reviewer's clone may lack that commit. The file is then taken to be as it was.
    let Some(base) = now.base_commit.filter(|commit| repo.has(*commit)) else {
        return Ok(file.old);
    };
    let entry = repo.lookup(repo.tree_of(Some(base))?, file.base_path())?;
    Ok(entry.filter(|entry| !entry.is_folder()))
}
