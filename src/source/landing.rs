//! Finding out whether a change has landed on its base: merged, rebased or squashed.
//!
//! A change that has landed leaves nothing to review, and so does one that was reverted. The first
//! keeps its snapshot and its verdict, and the second does not.

use super::{
    base::{choose_base, fork_point, refs_of, tips_of},
    range::between,
    reader::Reader,
    replay::{Replay, replay, same_change},
};
use crate::{
    error::Result,
    git::Repo,
    model::{Changeset, Oid, Revision, Source, short_ref},
};

/// How many commits of the base are searched.
const DEPTH: usize = 1000;
/// Over how many commits in a row a change may have arrived.
const SPREAD: usize = 100;

#[derive(Clone, Copy, Debug)]
pub struct Landing {
    /// The first commit of the base that has the change.
    pub commit: Oid,
    /// Where the base stands now.
    pub tip: Oid,
    /// False if it arrived together with other work, which its approval does not cover.
    pub exact: bool,
}

pub fn find_landing(
    reader: &Reader,
    source: &Source,
    change: &Changeset,
) -> Result<Option<Landing>> {
    let repo = reader.repo;
    let own_branch = |branch: &Option<String>| {
        Ok(Vec::from_iter(repo.read_ref(branch.as_deref().unwrap_or("HEAD"))?))
    };
    // Work on the base branch itself, and staged work, lands by being committed.
    let (tips, in_place): (Result<Vec<Oid>>, bool) = match source {
        Source::Worktree { branch, staged_only: true, .. } => (own_branch(branch), true),
        Source::Worktree { branch, base: Revision::Commit { .. }, .. }
            if is_trunk(repo, branch.as_deref())? =>
        {
            (own_branch(branch), true)
        }
        Source::Worktree { base, .. } | Source::GitDiff { base, .. }
            if !matches!(base, Revision::Commit { .. }) =>
        {
            (tips_of(repo, base), false)
        }
        _ => return Ok(None),
    };
    if change.covered().next().is_none() {
        return Ok(None);
    }
    let mut inexact = None;
    for tip in tips? {
        // Oldest first, starting with the commit that the change was made on.
        let later =
            repo.first_parents(tip).take(DEPTH).take_while(|id| Some(*id) != change.base_commit);
        let mut line: Vec<Option<Oid>> = later.map(Some).chain([change.base_commit]).collect();
        line.reverse();
        for (index, commit) in
            line.iter().enumerate().skip(1).filter_map(|(index, id)| Some((index, (*id)?)))
        {
            if !contains(repo, commit, change)? {
                continue;
            }
            let starts =
                if in_place { &line[..1] } else { &line[index.saturating_sub(SPREAD)..index] };
            for start in starts.iter().rev() {
                if is_exactly(reader, change, *start, commit)? {
                    return Ok(Some(Landing { commit, tip, exact: true }));
                }
            }
            inexact = Some(Landing { commit, tip, exact: false });
            break;
        }
        // It may have been changed again before it was merged.
        let head = change
            .head_commit
            .filter(|head| change.base_commit != Some(*head) && repo.size(*head).is_some());
        if let Some(commit) = head.filter(|head| {
            inexact.is_none() && !in_place && repo.is_ancestor(*head, tip).unwrap_or(false)
        }) {
            inexact = Some(Landing { commit, tip, exact: false });
        }
    }
    Ok(inexact)
}

/// Whether a commit that was made here, on top of the change, reached the base in the same step.
///
/// The history looks just as if it had come later, or from someone else. Only the reflogs tell.
pub fn brought_more(
    repo: &Repo,
    source: &Source,
    change: &Changeset,
    landing: Landing,
) -> Result<bool> {
    const WRITES: [&str; 4] = ["commit", "cherry-pick", "revert", "am"];
    let (Source::GitDiff { base, .. } | Source::Worktree { base, .. }) = source else {
        return Ok(false);
    };
    let later = repo.first_parents(landing.tip).take(DEPTH).take_while(|id| *id != landing.commit);
    let (Some(next), bases) = (later.last(), refs_of(repo, base)) else { return Ok(false) };
    let stood_there = |name: &String| repo.reflog(name).iter().any(|(id, _)| *id == landing.commit);
    if bases.is_empty() || bases.iter().any(stood_there) {
        return Ok(false);
    }
    let next = repo.commit(next)?;
    for (id, action) in
        ["HEAD"].into_iter().chain(source.branch()).flat_map(|name| repo.reflog(name))
    {
        let writes = action.split([':', ' ']).next().is_some_and(|verb| WRITES.contains(&verb));
        // Not by id, which a rebase changes.
        if let Some(own) = writes.then(|| repo.commit(id).ok()).flatten()
            && (own.written, &own.message) == (next.written, &next.message)
            && let Some(parent) = own.parents.first()
            && contains(repo, *parent, change)?
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The commit that holds exactly this change: on the review's branch, or else where it landed.
pub fn find_holder(reader: &Reader, source: &Source, change: &Changeset) -> Result<Option<Oid>> {
    let repo = reader.repo;
    let (Source::GitDiff { base, .. } | Source::Worktree { base, .. }) = source else {
        return Ok(None);
    };
    // A reviewer's clone may have the branch only on the remote.
    let branch =
        source.branch().map(|name| Revision::DefaultBranch { name: short_ref(name).to_owned() });
    for tip in branch.map_or(Ok(Vec::new()), |branch| tips_of(repo, &branch))? {
        let Ok(fork) = fork_point(repo, base, Some(tip)) else { continue };
        for commit in repo.first_parents(tip).take(SPREAD).take_while(|id| Some(*id) != fork) {
            if contains(repo, commit, change)? && is_exactly(reader, change, fork, commit)? {
                return Ok(Some(commit));
            }
        }
    }
    Ok(find_landing(reader, source, change)?
        .filter(|landing| landing.exact)
        .map(|landing| landing.commit))
}

fn is_exactly(reader: &Reader, change: &Changeset, base: Option<Oid>, head: Oid) -> Result<bool> {
    // A range that cannot be read, as one of too many files, is some other change.
    between(reader, base, head)
        .map_or(Ok(false), |range| same_change(reader.repo, change, &range.change))
}

/// Whether `branch` is what a review of it would take as its base by default.
fn is_trunk(repo: &Repo, branch: Option<&str>) -> Result<bool> {
    let head = repo.read_ref(branch.unwrap_or("HEAD"))?;
    Ok(matches!(choose_base(repo, None, branch, head), Ok(Revision::Commit { .. })))
}

/// Whether making the change again on `commit` would change nothing.
fn contains(repo: &Repo, commit: Oid, change: &Changeset) -> Result<bool> {
    let tree = repo.tree_of(Some(commit))?;
    for file in change.covered() {
        let there = repo.lookup(tree, &file.path)?.filter(|entry| !entry.is_folder());
        if replay(repo, file, there)? != Replay::Clean(there) {
            return Ok(false);
        }
    }
    Ok(true)
}
