//! The worktree review of the work that is checked out: finding it, starting it, and moving on.

use super::{
    create::create,
    detached::find_detached_review,
    successor::successor,
    update::{Home, refresh_or_warn, set_source},
};
use crate::{
    error::{ErrorCode, Result},
    model::{
        Changeset, CheckoutId, Counted, Kind, Review, ReviewId, Role, Source, Thread, Verdict,
        has_undelivered, short_ref,
    },
    review::{
        content::{self, WorktreeOptions},
        open_review::OpenReview,
        workspace::Workspace,
    },
    source::{self, SourceState},
};

/// The review of the branch that is checked out.
pub struct WorktreeReview {
    pub open: OpenReview,
    /// A warning about what a newly started review leaves behind, such as undelivered feedback in
    /// the earlier one. It has been passed to `Env::warn` already.
    pub warning: Option<String>,
}

/// Finds or starts the worktree review of the work that is checked out, and takes a snapshot.
pub fn worktree_review(
    workspace: &Workspace,
    options: &WorktreeOptions,
    role: Role,
) -> Result<WorktreeReview> {
    // Lock, so that two first calls at once do not start two reviews. A failure to lock is ignored.
    // It means that the repository is read-only, where no review can be started anyway, but an
    // existing one can still be waited on.
    let _lock = workspace.repo().lock_file("worktree.lock");
    let start = |source: &Source| start_worktree_review(workspace, source, options, role);

    let Some(mut open) = find_worktree_review(workspace)? else {
        let earlier = workspace.checkout().all_worktree_reviews();
        let open = start(&content::worktree_source(workspace, options, None)?)?;
        let warning = feedback_left_behind(&open, earlier)?;
        return Ok(with_warning(open, warning));
    };
    if options.new {
        let new = start(&content::worktree_source(workspace, options, None)?)?;
        return Ok(with_warning(new, undelivered_warning(&open)));
    }
    if source::is_being_rebased(workspace.repo(), &open.review().source) {
        return Ok(with_warning(open, None));
    }

    workspace.register();
    // jj has detached HEAD from the review's branch. A refresh switches the review to the detached
    // work, with the base that it then needs.
    if open.review().source.branch().is_some()
        && source::branch_of_work(workspace.repo())?.is_none()
    {
        refresh_or_warn(&mut open)?;
    }
    let source = content::worktree_source(workspace, options, Some(open.review()))?;
    if source != open.review().source {
        set_source(&mut open, &source, Home::Keep)?;
        note_as_current(&open, options)?;
        return Ok(with_warning(open, None));
    }
    // Once the approved change has landed and new work has begun, start a new review. But wait
    // until the old one's feedback is delivered, or the agent would never get it.
    if let Some(content) = refresh_or_warn(&mut open)?
        && let SourceState::Outgrown(landing, _) = content.state
        && !has_news(&open)
    {
        let next = successor(workspace, options, open.review(), landing)?;
        if content::has_content(workspace, &next.source)? {
            return Ok(with_warning(start(&next.source)?, next.warning));
        }
    }
    Ok(with_warning(open, None))
}

/// Whether [`worktree_review`] would have anything to show. Nothing is written.
pub fn has_changes(workspace: &Workspace, options: &WorktreeOptions) -> Result<bool> {
    let source = match find_worktree_review(workspace)? {
        Some(open) if !options.new => {
            let earlier = open.review();
            match content::current(workspace, open.review())?.state {
                SourceState::Outgrown(landing, _) => {
                    successor(workspace, options, earlier, landing)?.source
                }
                _ => content::worktree_source(workspace, options, Some(earlier))?,
            }
        }
        _ => content::worktree_source(workspace, options, None)?,
    };
    content::has_content(workspace, &source)
}

/// The existing review that [`worktree_review`] would return. `None` if it would start a new one.
/// Nothing is written.
pub fn existing_worktree_review(workspace: &Workspace) -> Result<Option<OpenReview>> {
    let Some(open) = find_worktree_review(workspace)? else { return Ok(None) };
    let state = content::current(workspace, open.review())?.state;
    let is_over = matches!(state, SourceState::Outgrown(..)) && !has_news(&open);
    Ok(if is_over { None } else { Some(open) })
}

/// The worktree review of the work that is checked out, if it has one whose home is here.
pub fn find_worktree_review(workspace: &Workspace) -> Result<Option<OpenReview>> {
    let repo = workspace.repo();
    let checkout = workspace.checkout();
    let Some(home) = checkout.id() else { return Ok(None) };
    // A rebase detaches HEAD, but the work is still that of the branch.
    let being_rebased =
        repo.rebasing().filter(|name| checkout.worktree_review(Some(name)).is_some());
    let Some(branch) = source::branch_of_work(repo)?.or(being_rebased) else {
        return find_detached_review(workspace);
    };
    let Some(id) = review_of_branch(workspace, home, &branch)? else { return Ok(None) };
    match OpenReview::open(workspace, id) {
        Ok(open) if open.is_home() => Ok(Some(open)),
        Ok(_) => Ok(None),
        Err(error) if error.code == ErrorCode::ReviewNotFound => Ok(None),
        Err(error) => Err(error),
    }
}

fn review_of_branch(
    workspace: &Workspace,
    home: CheckoutId,
    branch: &str,
) -> Result<Option<ReviewId>> {
    if let Some(id) = workspace.checkout().worktree_review(Some(branch)) {
        return Ok(Some(id));
    }
    if let Some(id) = review_before_rename(workspace, branch)? {
        return Ok(Some(id));
    }
    // The checkout's private list may have been lost, so the reviews themselves are searched.
    let found = workspace.list()?.into_iter().find(|listed| {
        let source = &listed.summary.source;
        listed.summary.home == home
            && source.kind() == Kind::Worktree
            && source.branch() == Some(branch)
    });
    Ok(found.map(|listed| listed.id))
}

/// The worktree review that `branch` had under an earlier name.
fn review_before_rename(workspace: &Workspace, branch: &str) -> Result<Option<ReviewId>> {
    let repo = workspace.repo();
    let mut orphans = Vec::new();
    for (name, id) in workspace.checkout().all_worktree_reviews() {
        if repo.read_ref(&name)?.is_none() {
            orphans.push((name, id));
        }
    }
    if orphans.is_empty() {
        return Ok(None);
    }
    let log = repo.reflog(branch);
    for (name, id) in orphans {
        let renamed = format!("Branch: renamed {name} to ");
        if log.iter().any(|(_, action)| action.starts_with(&renamed)) {
            return Ok(Some(id));
        }
    }
    Ok(None)
}

fn start_worktree_review(
    workspace: &Workspace,
    source: &Source,
    options: &WorktreeOptions,
    role: Role,
) -> Result<OpenReview> {
    let open = create(workspace, source, None, None, role)?;
    note_as_current(&open, options)?;
    Ok(open)
}

fn note_as_current(open: &OpenReview, options: &WorktreeOptions) -> Result<()> {
    let branch = open.review().source.branch();
    open.workspace().checkout().note_worktree_review(branch, open.id(), options.base.as_deref())
}

fn with_warning(open: OpenReview, warning: Option<String>) -> WorktreeReview {
    if let Some(warning) = &warning {
        open.workspace().env().warn(warning);
    }
    WorktreeReview { open, warning }
}

fn has_news(open: &OpenReview) -> bool {
    let delivered = open.workspace().delivery_log(open.id()).delivered(open.review());
    has_undelivered(open.review(), &delivered)
}

fn undelivered_warning(earlier: &OpenReview) -> Option<String> {
    if !has_news(earlier) {
        return None;
    }
    Some(format!(
        "The earlier review has undelivered messages. `suikou review export {}` shows them.",
        earlier.id()
    ))
}

/// A warning if one of this checkout's `earlier` reviews is about the work that `new` holds.
fn feedback_left_behind(
    new: &OpenReview,
    earlier: Vec<(String, ReviewId)>,
) -> Result<Option<String>> {
    let store = new.workspace().store();
    let ours = store.latest_changeset(new.review())?;
    let mut undelivered = None;
    for (branch, id) in earlier {
        // One that was deleted, or cannot be read, has no feedback to point to.
        let Ok(other) = OpenReview::open(new.workspace(), id) else { continue };
        if new.review().source.branch() == Some(&branch) {
            return Ok(Some(format!(
                "This is a new review, since another checkout has taken over review {id}. \
                 `suikou review update {id}` takes it back."
            )));
        }
        if has_open_feedback(other.review())
            && let Ok(theirs) = store.latest_changeset(other.review())
            && came_along(&theirs, &ours)
        {
            return Ok(Some(format!(
                "This is a new review, since other work is checked out. Review {id}, of {}, has open \
                 feedback on these files: `suikou review export {id} --brief` shows it.",
                short_ref(&branch)
            )));
        }
        // On a detached HEAD, a review is left behind just by starting other work, with no explicit
        // switch of branch. So mention any messages in it that are undelivered.
        if new.review().source.branch().is_none() && other.review().source.branch().is_none() {
            undelivered = undelivered_warning(&other);
        }
    }
    Ok(undelivered)
}

fn has_open_feedback(review: &Review) -> bool {
    let awaits_edits = !review.approvals_awaiting_edits().is_empty();
    if awaits_edits || !Counted::all(review).standing_vetoes().is_empty() {
        return true;
    }
    let last_verdict = review.submissions.last().map(|last| last.verdict);
    last_verdict != Some(Verdict::Approve) && review.threads.iter().any(Thread::is_owed)
}

/// Whether `now` seems to hold the uncommitted work of `earlier`, which `git switch` carries along
/// to the new branch.
fn came_along(earlier: &Changeset, now: &Changeset) -> bool {
    earlier.uncommitted
        && earlier.base_commit == now.base_commit
        && earlier.files.iter().any(|file| now.file(&file.path).is_some())
}
