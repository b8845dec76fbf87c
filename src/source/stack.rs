//! Stacked branches: following a base that has itself landed, and been deleted.

use super::{
    base::{default_branch, tip_of, tips_of},
    landing::landing_on,
};
use crate::{
    error::Result,
    git::Repo,
    model::{Changeset, Oid, Revision, Source},
};

/// The most files that the lower branch may have changed, for its landing to be looked for.
const MOST_FILES: usize = 20_000;

/// `source` with its base replaced by the branch that the base landed on. `None` if the base is
/// still there, or has not landed. `last` is the content of the last snapshot.
pub fn source_after_landed_base(
    repo: &Repo,
    source: &Source,
    last: &Changeset,
) -> Result<Option<Source>> {
    let Some(base) = source.base() else { return Ok(None) };
    if base.branch().is_none() || tip_of(repo, base)?.is_some() {
        return Ok(None);
    }
    let Some(old_base) = last.base_commit.filter(|commit| repo.has(*commit)) else {
        return Ok(None);
    };
    Ok(branch_that_took(repo, source, old_base)?.map(|base| source.clone().with_base(base)))
}

/// The branch that the work up to `old_base` landed on: the default branch, or else the only other
/// local branch that has that work.
fn branch_that_took(repo: &Repo, source: &Source, old_base: Oid) -> Result<Option<Revision>> {
    if let Some(default) = default_branch(repo)? {
        for tip in tips_of(repo, &default)? {
            if has_taken(repo, tip, old_base)? {
                return Ok(Some(default));
            }
        }
    }
    let own_tip = repo.read_ref(source.branch().unwrap_or("HEAD"))?;
    let mut takers = Vec::new();
    for (name, tip) in repo.list_refs("refs/heads/")? {
        // The review's own branch has that work too, and so has any that is stacked on it.
        let is_above = match own_tip {
            Some(own_tip) => repo.is_ancestor(own_tip, tip)?,
            None => false,
        };
        if !is_above && has_taken(repo, tip, old_base)? {
            takers.push(Revision::Branch { name: format!("refs/heads/{name}") });
        }
    }
    // Among several, a guess could measure the work from the wrong one.
    Ok(if takers.len() == 1 { takers.pop() } else { None })
}

/// Whether the history of `tip` has the work up to `commit`: merged, or rebased or squashed.
fn has_taken(repo: &Repo, tip: Oid, commit: Oid) -> Result<bool> {
    let Some(fork) = repo.merge_base(tip, commit)? else { return Ok(false) };
    if fork == commit {
        return Ok(true);
    }
    let old = repo.tree_of(Some(fork))?;
    let new = repo.tree_of(Some(commit))?;
    let files = repo.changed_files(Some(old), Some(new), MOST_FILES)?;
    let lower = Changeset { files, base_commit: Some(fork), ..Changeset::default() };
    Ok(landing_on(repo, &lower, tip)?.is_some())
}
