//! Knowing a review's work again on a detached HEAD, where no branch names it.

use super::{reader::Capture, replay::same_change};
use crate::{
    error::Result,
    git::Repo,
    model::{Changeset, Oid},
};

/// How many commits of each side are looked at, newest first.
const MOST_COMMITS: usize = 100;

/// Whether `now` is the work of `last` carried on, and not other work that was checked out since.
pub(super) fn continues(repo: &Repo, last: &Changeset, now: &Capture) -> Result<bool> {
    let now = &now.change;
    let Some(head) = now.head_commit else { return Ok(false) };
    if let Some(last_head) = last.head_commit.filter(|commit| repo.size(*commit).is_some())
        && (repo.is_ancestor(last_head, head)?
            || has_rewritten_commit(repo, last, last_head, now, head)?)
    {
        return Ok(true);
    }
    // Squashing by a reset leaves nothing of the commits, but the same change.
    same_change(repo, last, now)
}

/// An amend and a rebase keep a commit's author and its time. Two commits can be made within one
/// second, so they also have to share their message, or the two changes a file.
fn has_rewritten_commit(
    repo: &Repo,
    last: &Changeset,
    last_head: Oid,
    now: &Changeset,
    head: Oid,
) -> Result<bool> {
    let shares_a_file = now.files.iter().any(|file| last.file(&file.path).is_some());
    let mut earlier = Vec::new();
    for id in repo.commits_between(last.base_commit, last_head, MOST_COMMITS)? {
        earlier.push(repo.commit(id)?);
    }
    for id in repo.commits_between(now.base_commit, head, MOST_COMMITS)? {
        let commit = repo.commit(id)?;
        for old in &earlier {
            let is_same_moment = old.written == commit.written && old.author == commit.author;
            if is_same_moment && (shares_a_file || old.message == commit.message) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
