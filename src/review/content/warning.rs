//! Warning that a review cannot show the agent's work, and saying what to do about it.

use std::{fmt::Display, sync::Arc};

use super::{
    churn::churn_warning,
    current::{CurrentContent, current},
    untracked::{untracked_files, withheld_warning},
};
use crate::{
    error::Result,
    model::{Changeset, Kind, Oid, RepoPath, Review, Revision, Source, Verdict},
    review::workspace::Workspace,
    source::{self, Missing, Reader, Reading, SourceState},
};

const REBASING: &str =
    "A rebase is under way. Until it ends, the last snapshot stands and no approval holds.";
const OUTGROWN: &str = "The approved change has landed, and the approval does not cover the work \
    since. `suikou review --worktree` starts a review of that.";
const ELSEWHERE: &str = "This review's work is not checked out, so the last snapshot stands and no \
    approval holds. Check it out again, or run `suikou review --worktree` for the work that is.";
const LOST: &str = "The approved change has landed with other work, or its checkout has moved on, \
    so no approval holds. To review that work, start a review from an earlier base.";

/// A warning that the review cannot show the agent's work, or else that a large untracked file
/// keeps making the review grow.
pub fn source_warning(
    workspace: &Workspace,
    review: &Review,
    content: &CurrentContent,
) -> Option<String> {
    // This only gives advice, so failing to work it out must not cost the caller its result.
    let env = workspace.env();
    let unseen_work = env.or_warn(find_unseen_work(workspace, review, content)).flatten();
    unseen_work.or_else(|| env.or_warn(churn_warning(workspace, review)).flatten())
}

/// The warning for the agent: [`source_warning`], and the files that a shared review withholds. The
/// page has its own notice for those files.
pub fn unseen_work_warning(
    workspace: &Workspace,
    review: &Review,
    content: &CurrentContent,
) -> Option<String> {
    let mut warnings = Vec::from_iter(source_warning(workspace, review, content));
    if workspace.is_home(review) && !content.has_landed() {
        warnings.extend(withheld_warning(workspace, review, &content.change));
    }
    if warnings.is_empty() { None } else { Some(warnings.join(" ")) }
}

/// Prints and returns [`unseen_work_warning`], for a caller that has not read the content.
pub fn warn_of_unseen_work(workspace: &Workspace, review: &Review) -> Option<String> {
    let env = workspace.env();
    let warning = if env.or_warn(may_have_unseen_work(workspace, review))? {
        unseen_work_warning(workspace, review, &env.or_warn(current(workspace, review))?)?
    } else {
        env.or_warn(churn_warning(workspace, review)).flatten()?
    };
    env.warn(&warning);
    Some(warning)
}

/// A quick test of whether [`unseen_work_warning`] could find anything. Reading the files on disk would
/// double the time of a reply, and most reviews need no warning.
fn may_have_unseen_work(workspace: &Workspace, review: &Review) -> Result<bool> {
    let repo = workspace.repo();
    let left_out = review.latest_snapshot().map_or(&[][..], |latest| &latest.record.left_out);
    let withholds_files = left_out.iter().any(|file| file.reason.is_withheld());
    match &review.source {
        _ if withholds_files || !workspace.is_home(review) => Ok(true),
        Source::FileSelection { .. } | Source::Document { .. } => Ok(false),
        Source::GitDiff { .. } => Ok(true),
        source @ Source::Worktree { .. } => Ok(ends_in_approval(review)
            || source.follows_detached_work()
            || source::is_being_rebased(repo, source)
            || source::find_missing(repo, source)?.is_some()),
    }
}

fn find_unseen_work(
    workspace: &Workspace,
    review: &Review,
    content: &CurrentContent,
) -> Result<Option<String>> {
    if !workspace.is_home(review) {
        return work_outside_home(workspace, review);
    }
    let warning = match &content.state {
        SourceState::Rebasing => REBASING.to_owned(),
        SourceState::Gone(Missing::Head(head)) => gone(review, head, "--head"),
        SourceState::Gone(Missing::Base(base)) => gone(review, base, "--base"),
        SourceState::Gone(Missing::Checkout) if review.source.kind() == Kind::GitDiff => {
            gone(review, "The detached HEAD that this review follows", "--head")
        }
        SourceState::Gone(Missing::Checkout) if review.source.follows_detached_work() => {
            ELSEWHERE.to_owned()
        }
        SourceState::Outgrown(..) if ends_in_approval(review) => OUTGROWN.to_owned(),
        SourceState::Gone(Missing::Checkout) | SourceState::LandedWithMore
            if ends_in_approval(review) =>
        {
            LOST.to_owned()
        }
        _ => return work_beyond_commits(workspace, review, &content.change),
    };
    Ok(Some(warning))
}

fn ends_in_approval(review: &Review) -> bool {
    review.submissions.last().is_some_and(|last| last.verdict == Verdict::Approve)
}

fn gone(review: &Review, what: impl Display, flag: &str) -> String {
    format!(
        "{what} is gone, so the last snapshot stands and no approval holds. To go on, run \
         `suikou review update {} {flag} <branch>`.",
        review.id
    )
}

/// A warning if the work in this checkout differs from the review, whose snapshots are taken in
/// another checkout.
fn work_outside_home(workspace: &Workspace, review: &Review) -> Result<Option<String>> {
    // In a reviewer's clone, the local files have nothing to do with the review.
    if !workspace.checkout().has_chosen(review.id, &review.source)
        || review.source.kind() == Kind::Document
    {
        return Ok(None);
    }
    let last = workspace.store().latest_changeset(review)?;
    let untracked = untracked_files(workspace, review.id, review.source.kind())?;
    let reader = Reader { untracked, ..workspace.reader(Some(&last)) };
    let Reading::Live(here) = source::capture(&reader, &review.source)? else {
        return Ok(None);
    };
    let here = &here.change;
    let is_covered = here.files.is_empty() || source::same_change(workspace.repo(), &last, here)?;
    if is_covered && here.unseen_files_since(&last).is_empty() {
        return Ok(None);
    }
    Ok(Some(format!(
        "The work here differs from the review, whose home is another checkout, so no verdict \
         covers it. To show it, run `suikou review update {}`.",
        review.id
    )))
}

/// A warning about work that a review of commits misses: uncommitted edits, and if its head is
/// pinned, later commits.
fn work_beyond_commits(
    workspace: &Workspace,
    review: &Review,
    change: &Changeset,
) -> Result<Option<String>> {
    let repo = workspace.repo();
    let Source::GitDiff { head, follows_head, .. } = &review.source else { return Ok(None) };
    if repo.is_bare() {
        return Ok(None);
    }
    let Some(checked_out) = repo.read_ref("HEAD")? else { return Ok(None) };

    let update = format!("`suikou review update {} --head HEAD`", review.id);
    let remedy = match head {
        _ if *follows_head => "Commit them to show them.".to_owned(),
        Revision::Commit { id: Some(pinned) } if *pinned == checked_out => {
            format!("Commit them, then run {update}.")
        }
        Revision::Commit { id: Some(pinned) }
            if has_moved_past(workspace, *pinned, checked_out)? =>
        {
            return Ok(Some(format!(
                "This review is pinned to {}, and HEAD has moved past it. To show the new \
                 commits, run {update}.",
                pinned.short()
            )));
        }
        Revision::Branch { name } if repo.symbolic_ref("HEAD")?.as_ref() == Some(name) => {
            "Commit them to show them.".to_owned()
        }
        _ => return Ok(None),
    };
    let files = match &*edited_on_disk(workspace, change)? {
        [] => return Ok(None),
        [only] => only.to_string(),
        [first, others @ ..] => format!("{first} and {} more", others.len()),
    };
    Ok(Some(format!(
        "This review shows commits only, so it lacks the uncommitted edits to {files}. {remedy}"
    )))
}

fn has_moved_past(workspace: &Workspace, pinned: Oid, head: Oid) -> Result<bool> {
    let repo = workspace.repo();
    if repo.is_ancestor(pinned, head)? {
        return Ok(true);
    }
    // After an amend or a rebase, only the branch's log still has the pinned commit.
    let Some(branch) = repo.symbolic_ref("HEAD")? else { return Ok(false) };
    Ok(repo.reflog(&branch).iter().any(|(id, _)| *id == pinned))
}

/// The files of the committed `change` that have been edited on disk. A page asks after every
/// action, so the answer is cached while the files' sizes and times stay the same. That is safe
/// because no verdict depends on it.
fn edited_on_disk(workspace: &Workspace, change: &Changeset) -> Result<Arc<[RepoPath]>> {
    let env = workspace.env();
    let stamp = workspace.repo().disk_stamp(change.files.iter().map(|file| &file.path))?;
    let key = (change.base_commit, change.head_commit, stamp);
    if let Some(edited) = env.edited_files.get(&key) {
        return Ok(edited);
    }
    let edited = source::differs_on_disk(workspace.repo(), change, env.config.limits.file_bytes)?;
    let bytes = 100 * edited.len();
    Ok(env.edited_files.put(key, edited.into(), bytes))
}
