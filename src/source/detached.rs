//! Recognising a review's work on a detached HEAD, where no branch names it.
//!
//! Committed work is recognised by its commits, even after an amend or a rebase. Uncommitted work
//! is recognised by its [`WorkMark`]. This only decides which review shows the work: an approval
//! goes by content alone.

use uuid::Uuid;

use super::{
    base::is_default_branch,
    replay::{file_at, same_change},
};
use crate::{
    error::Result,
    git::Repo,
    model::{Changeset, Kind, Oid, Revision, Source, WorkMark, short_ref},
};

/// How many of a change's newest commits are compared, to recognise its work.
const MOST_COMMITS: usize = 100;

/// The full name of the branch that the work in this checkout is on, if it is on one.
///
/// jj leaves HEAD on the default branch for as long as each new change starts there, though none
/// of them is that branch's work.
pub fn branch_of_work(repo: &Repo) -> Result<Option<String>> {
    let Some(branch) = repo.symbolic_ref("HEAD")? else { return Ok(None) };
    if repo.jj_working_copy()?.is_some() && is_default_branch(repo, short_ref(&branch))? {
        return Ok(None);
    }
    Ok(Some(branch))
}

/// The [`WorkMark`] of what is checked out now. `None` if a review of `source` needs no mark.
pub fn read_mark(repo: &Repo, source: &Source) -> Result<Option<WorkMark>> {
    // Under jj, work on a branch needs one too, since the next `jj commit` detaches HEAD.
    if source.kind() == Kind::Worktree
        && let Some(working_copy) = repo.jj_working_copy()?
        && let Some(change) = repo.change_id(working_copy)?
    {
        return Ok(Some(WorkMark::JjChange(change)));
    }
    if !source.follows_detached_work() || repo.jj_working_copy()?.is_some() {
        return Ok(None);
    }
    let log = repo.reflog("HEAD");
    let switches: Vec<_> =
        log.iter().filter(|(_, action)| action.starts_with("checkout:")).collect();
    let latest = switches.first().map(|(to, action)| format!("{to} {action}")).unwrap_or_default();
    // The same switch can be made twice, so the count is part of the name.
    let name = format!("{} {latest}", switches.len());
    Ok(Some(WorkMark::Switch(Uuid::new_v5(&Uuid::NAMESPACE_OID, name.as_bytes()))))
}

/// The source that a worktree review of a branch should switch to once jj has detached HEAD, as jj
/// does at its first commit. `None` if that has not happened. The caller still has to check that
/// the work is the same.
pub fn source_after_jj_detached(
    repo: &Repo,
    source: &Source,
    last: &Changeset,
) -> Result<Option<Source>> {
    let Source::Worktree { branch: Some(branch), base, staged_only } = source else {
        return Ok(None);
    };
    if repo.jj_working_copy()?.is_none() {
        return Ok(None);
    }
    if branch_of_work(repo)?.is_some() || repo.rebasing().is_some() {
        return Ok(None);
    }
    // The base was pinned only because `git commit` would have moved the default branch. jj's
    // commits do not, so follow the branch again. A pinned base would bring upstream's work into
    // the review at the next rebase.
    let is_pinned_at_head = *base == Revision::Commit { id: last.head_commit };
    let base = if is_pinned_at_head && is_default_branch(repo, short_ref(branch))? {
        Revision::DefaultBranch { name: short_ref(branch).to_owned() }
    } else {
        base.clone()
    };
    Ok(Some(Source::Worktree { branch: None, base, staged_only: *staged_only }))
}

/// The end of a range that follows detached work: HEAD, unless `jj edit` has made one of the
/// commits of `last` the working copy, which leaves HEAD at its parent.
pub(super) fn head_of_work(repo: &Repo, last: Option<&Changeset>) -> Result<Option<Oid>> {
    if let Some(last) = last
        && let Some(working_copy) = repo.jj_working_copy()?
    {
        let edited = Identity::of(repo, working_copy)?;
        for commit in own_commits(repo, last)? {
            if commit.is_same_as(&edited, Message::MustMatch) {
                return Ok(Some(working_copy));
            }
        }
    }
    repo.read_ref("HEAD")
}

/// Whether `now` is a later version of the work in `last`, and not other work that was checked out
/// since. `noted` is the mark that the work had when it was last seen.
pub fn continues(
    repo: &Repo,
    source: &Source,
    last: &Changeset,
    noted: Option<&WorkMark>,
    now: &Changeset,
) -> Result<bool> {
    let has_common_file = now.files.iter().any(|file| last.file(&file.path).is_some());
    // By author and time, a reworded commit looks like any other made in the same second. So accept
    // a different message only if a file is shared, and there is no mark to go by further down.
    let message =
        if has_common_file && noted.is_none() { Message::MayDiffer } else { Message::MustMatch };
    let earlier = own_commits(repo, last)?;
    let mut present = own_commits(repo, now)?;
    if source.kind() == Kind::Worktree
        && let Some(working_copy) = repo.jj_working_copy()?
    {
        present.push(Identity::of(repo, working_copy)?);
    }
    for commit in &present {
        if earlier.iter().any(|old| old.is_same_as(commit, message)) {
            return Ok(true);
        }
    }

    let is_marked = match noted {
        Some(WorkMark::JjChange(change)) => {
            present.iter().any(|commit| commit.change_id.as_ref() == Some(change))
        }
        // There has been no checkout since, so this is the same work unless `git reset` replaced
        // it.
        Some(WorkMark::Switch(_)) if read_mark(repo, source)?.as_ref() == noted => {
            earlier.is_empty()
                || has_common_file
                || repo.is_rebasing_detached()
                || is_built_on(repo, last, now)?
        }
        Some(WorkMark::Switch(_)) => false,
        // An earlier release noted no mark.
        None => earlier.is_empty() && has_common_file && last.base_commit == now.base_commit,
    };
    if is_marked {
        return Ok(true);
    }
    // After a stash, or a squash into another commit, only the content can identify the work.
    if last.files.is_empty() || now.files.is_empty() {
        return Ok(false);
    }
    if has_every_file(repo, last, now, &present)? {
        return Ok(true);
    }
    // Replay only if a file is shared. A replay starts git, and when new work begins this function
    // is called for every earlier review.
    Ok(has_common_file && same_change(repo, last, now)?)
}

/// Whether two commits need the same message to count as one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Message {
    MustMatch,
    MayDiffer,
}

/// The facts by which a commit is recognised after an amend or a rebase has changed its id.
struct Identity {
    id: Oid,
    tree: Oid,
    change_id: Option<String>,
    author: String,
    written: i64,
    message: String,
}

impl Identity {
    fn of(repo: &Repo, id: Oid) -> Result<Self> {
        let commit = repo.commit(id)?;
        Ok(Self {
            id,
            tree: commit.tree,
            change_id: repo.change_id(id)?,
            author: commit.author,
            written: commit.written,
            message: commit.message,
        })
    }

    /// Whether the two are versions of one commit. An amend and a rebase keep the author and the
    /// author date. Two commits can be made within one second, so `message` may ask for more.
    fn is_same_as(&self, other: &Self, message: Message) -> bool {
        if let (Some(one), Some(other)) = (&self.change_id, &other.change_id) {
            return one == other;
        }
        let is_same_moment = self.written == other.written && self.author == other.author;
        let is_alike = message == Message::MayDiffer || self.message == other.message;
        self.id == other.id || (is_same_moment && is_alike)
    }
}

/// The commits that `change` has and its base has not. There are none if they have been pruned.
fn own_commits(repo: &Repo, change: &Changeset) -> Result<Vec<Identity>> {
    let is_here = |commit: Oid| repo.has(commit);
    let Some(head) = change.head_commit else { return Ok(Vec::new()) };
    if change.base_commit == Some(head) || !is_here(head) || !change.base_commit.is_none_or(is_here)
    {
        return Ok(Vec::new());
    }
    let ids = repo.commits_between(change.base_commit, head, MOST_COMMITS)?;
    ids.into_iter().map(|id| Identity::of(repo, id)).collect()
}

fn is_built_on(repo: &Repo, last: &Changeset, now: &Changeset) -> Result<bool> {
    let (Some(last_head), Some(head)) = (last.head_commit, now.head_commit) else {
        return Ok(false);
    };
    repo.is_ancestor(last_head, head)
}

/// Whether each file of `last` is found again just as it was, in `now` or in one of its `commits`.
fn has_every_file(
    repo: &Repo,
    last: &Changeset,
    now: &Changeset,
    commits: &[Identity],
) -> Result<bool> {
    for file in &last.files {
        // Require `now` to change the file. Otherwise the commits might match only because the base
        // has that content.
        let Some(present) = now.file(&file.path) else { return Ok(false) };
        let mut is_found = present.new == file.new;
        for commit in commits {
            is_found = is_found || file_at(repo, commit.tree, &file.path)? == file.new;
        }
        if !is_found {
            return Ok(false);
        }
    }
    Ok(true)
}
