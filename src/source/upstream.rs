//! What a base has done since a change was made on it: moved its files, or taken some of its commits.

use std::collections::BTreeSet;

use super::{
    base::{fork_point, tips_of},
    landing::{MOST_UPSTREAM_FILES, landing_on},
    reader::Reader,
    replay::file_at,
};
use crate::{
    error::Result,
    git::{MergeSides, Repo},
    model::{Changeset, Oid, RepoPath, Revision},
};

/// How many of a branch's last commits are tried as the end of the work that its base has taken.
const MOST_COMMITS: usize = 250;

/// The paths to which the commit `tip` has moved the files that `change` edits. A merge makes the
/// edits there.
pub fn moved_paths(repo: &Repo, change: &Changeset, tip: Oid) -> Result<Vec<RepoPath>> {
    // A reviewer's clone may lack the change's base. The gate always has it.
    let Some(base) = change.base_commit.filter(|base| *base != tip && repo.has(*base)) else {
        return Ok(Vec::new());
    };
    let tree = repo.tree_of(Some(tip))?;
    let mut vanished = Vec::new();
    for file in &change.files {
        if let Some(old) = file.old
            && file_at(repo, tree, file.base_path())?.is_none()
        {
            vanished.push((file.base_path(), old));
        }
    }
    if vanished.is_empty() {
        return Ok(Vec::new());
    }
    let upstream = repo.changed_files(Some(repo.tree_of(Some(base))?), Some(tree), usize::MAX)?;
    let added = upstream.iter().filter(|file| file.old.is_none());
    let added: Vec<_> = added.filter_map(|file| Some((&file.path, file.new?))).collect();
    Ok(repo.find_renames(&vanished, &added)?.into_iter().map(|rename| rename.to).collect())
}

/// The commit from which a review's work up to `head` is measured.
///
/// That is where it forks off `base`. But if the review was stacked on commits that `base` has since
/// taken by a squash, those are still in the branch, and are no part of the work.
pub(super) fn start_of_work(
    reader: &Reader,
    base: &Revision,
    head: Option<Oid>,
) -> Result<Option<Oid>> {
    let repo = reader.repo;
    let fork = fork_point(repo, base, head)?;
    let (Some(last), Some(fork_commit), Some(head)) = (reader.last, fork, head) else {
        return Ok(fork);
    };
    let Some(last_base) = last.base_commit.filter(|commit| repo.has(*commit)) else {
        return Ok(fork);
    };
    if repo.is_ancestor(last_base, fork_commit)? {
        return Ok(fork);
    }
    for tip in tips_of(repo, base)? {
        // If the review's own change has landed too, search only the history before that landing.
        // Otherwise the change itself would be taken for a part of the stack below.
        let tip = landing_on(repo, last, tip)?.and_then(|landing| landing.before).unwrap_or(tip);
        if let Some(taken) = last_commit_taken(repo, tip, head)?
            && repo.is_ancestor(fork_commit, taken)?
        {
            return Ok(Some(taken));
        }
    }
    Ok(fork)
}

/// The newest commit of `head`'s branch whose work `tip` already has, because the branch up to
/// there was squashed or rebased onto it. Merging `head` then brings only the later commits.
pub fn last_commit_taken(repo: &Repo, tip: Oid, head: Oid) -> Result<Option<Oid>> {
    let Some(fork) = repo.merge_base(tip, head)?.filter(|fork| *fork != tip) else {
        return Ok(None);
    };
    let fork_tree = repo.tree_of(Some(fork))?;
    let tip_tree = repo.tree_of(Some(tip))?;
    let upstream = repo.changed_files(Some(fork_tree), Some(tip_tree), MOST_UPSTREAM_FILES)?;
    let upstream: BTreeSet<_> = upstream.iter().map(|file| &file.path).collect();
    // The tree that results from merging the work between two commits into `tip`, unless it conflicts.
    let merged = |from: Oid, to: Oid| {
        let ancestor = repo.tree_of(Some(from))?;
        let theirs = repo.tree_of(Some(to))?;
        let sides = MergeSides { ancestor, ours: tip_tree, theirs };
        repo.merge_trees(&sides, upstream.iter().copied())
    };

    let own_commits = repo.first_parents_after(Some(fork), head)?.oldest_first().count();
    for commit in repo.first_parents(head).take(own_commits.min(MOST_COMMITS)) {
        let tree = repo.tree_of(Some(commit))?;
        let files = repo.changed_files(Some(fork_tree), Some(tree), upstream.len())?;
        if files.len() > upstream.len() || !files.iter().all(|file| upstream.contains(&file.path)) {
            continue;
        }
        let work = Changeset { files, base_commit: Some(fork), ..Changeset::default() };
        if landing_on(repo, &work, tip)?.is_none() {
            continue;
        }
        // Accept `commit` only if merging `head` really brings just the later commits. It does not
        // if `tip` has reverted the work, which the merge would bring back, or if a later commit
        // undoes some of the work, which the merge would ignore. A conflict is safe, since whoever
        // resolves it makes a new commit that is judged on its own.
        let whole = merged(fork, head)?;
        let brings_only_the_rest = whole.is_none() || whole == merged(commit, head)?;
        let is_reverted = merged(fork, commit)?.is_some_and(|result| result != tip_tree);
        return Ok(Some(commit).filter(|_| brings_only_the_rest && !is_reverted));
    }
    Ok(None)
}
