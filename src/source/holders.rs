//! Which commits hold a change: on its branch, and where it has landed.

use super::{
    base::{default_tip, fork_point, tips_of},
    landing::{Arrival, Landing, MOST_COMMITS, find_landing, is_range, landing_on},
    replay::{Edits, file_at},
};
use crate::{
    error::Result,
    git::Repo,
    model::{Changeset, Oid, Revision, Source, short_ref},
};

/// The most commits returned for one change. A snapshot lists the same number at most.
const MOST_HOLDERS: usize = 250;
/// How far back the inbox and `why` search for a change whose own base this clone lacks.
const MOST_SEARCHED: usize = 5000;

/// The sequences of commits that hold exactly this change: on the review's branch, and where it
/// landed. Each has the oldest commit first.
pub fn find_holders(repo: &Repo, source: &Source, change: &Changeset) -> Result<Vec<Vec<Oid>>> {
    let Some(base) = source.base() else { return Ok(Vec::new()) };
    let mut runs = Vec::new();
    if let Some(branch) = source.branch() {
        runs.push(holders_on_branch(repo, branch, base, change)?);
    }
    let mut landing = find_landing(repo, source, change)?;
    // Work that was measured from a commit, or from another branch, lands on the default one too.
    if landing.is_none()
        && !matches!(base, Revision::DefaultBranch { .. })
        && let Some(tip) = default_tip(repo)?
    {
        landing = landing_on(repo, change, tip)?;
    }
    if let Some(landing) = landing
        && landing.arrival != Arrival::WithOtherWork
    {
        runs.push(commits_of_landing(repo, landing)?);
    }
    Ok(runs)
}

fn holders_on_branch(
    repo: &Repo,
    name: &str,
    base: &Revision,
    change: &Changeset,
) -> Result<Vec<Oid>> {
    let edits = Edits::new(change.base_commit, &change.files);
    // A reviewer's clone may have the branch only on the remote. Calling it a `DefaultBranch` makes
    // `tips_of` look there too.
    let branch = Revision::DefaultBranch { name: short_ref(name).to_owned() };
    for tip in tips_of(repo, &branch)? {
        // Without its base, the branch has no change to compare.
        let Ok(fork) = fork_point(repo, base, Some(tip)) else { continue };
        let own_commits = repo.first_parents(tip).take_while(|id| Some(*id) != fork);
        for commit in own_commits.take(MOST_COMMITS) {
            if is_range(repo, &edits, fork, commit)? {
                return repo.commits_between(fork, commit, MOST_HOLDERS);
            }
        }
    }
    Ok(Vec::new())
}

/// The commits with which a change came into its base, those that a merge brought among them.
pub fn commits_of_landing(repo: &Repo, landing: Landing) -> Result<Vec<Oid>> {
    if repo.commit(landing.commit)?.parents == landing.before.as_slice() {
        return Ok(vec![landing.commit]);
    }
    repo.commits_between(landing.before, landing.commit, MOST_HOLDERS)
}

/// Where `change` has landed in the history of `tip`, even if this clone lacks its base commit, as
/// after a stack was squashed. The oldest commit that has the change's old files then serves as the
/// base.
pub fn landing_without_base(repo: &Repo, change: &Changeset, tip: Oid) -> Result<Option<Landing>> {
    landing_within(repo, change, tip, MOST_SEARCHED)
}

/// Whether `change` has landed anywhere in the history of `tip`, even if this clone lacks its base.
/// The search has no limit, since missing a landing would let one approval be used twice.
pub fn has_ever_landed(repo: &Repo, change: &Changeset, tip: Oid) -> Result<bool> {
    Ok(landing_within(repo, change, tip, usize::MAX)?.is_some())
}

fn landing_within(
    repo: &Repo,
    change: &Changeset,
    tip: Oid,
    most_commits: usize,
) -> Result<Option<Landing>> {
    if change.base_commit.is_none_or(|base| repo.has(base)) {
        return landing_on(repo, change, tip);
    }
    let edits = Edits::new(change.base_commit, &change.files);
    let history: Vec<_> = repo.first_parents(tip).take(most_commits).collect();
    for commit in history.into_iter().rev() {
        if has_old_files(repo, &edits, commit)? {
            let change = Changeset { base_commit: Some(commit), ..change.clone() };
            return landing_on(repo, &change, tip);
        }
    }
    Ok(None)
}

fn has_old_files(repo: &Repo, edits: &Edits, commit: Oid) -> Result<bool> {
    let tree = repo.tree_of(Some(commit))?;
    for (path, old) in edits.old_sides() {
        if file_at(repo, tree, path)? != old {
            return Ok(false);
        }
    }
    Ok(true)
}
