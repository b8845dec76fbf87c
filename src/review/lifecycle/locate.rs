//! Finding a review or a comment by id: in the current repository first, then in the registered ones.

use std::fmt::{self, Display};

use crate::{
    error::{Error, ErrorCode, Result},
    model::{IdQuery, MessageId, ReviewId, Thread},
    review::{
        env::{Env, Process},
        open_review::OpenReview,
        workspace::Workspace,
    },
    store::{self, review_not_found},
};

/// Something whose id matches a query, and the review that it is in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Found<Id> {
    review: ReviewId,
    id: Id,
}

impl<Id: Display> Display for Found<Id> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.id.fmt(f)
    }
}

/// Opens the review that `query` names.
pub fn open(env: &Env, query: &IdQuery) -> Result<OpenReview> {
    let (workspace, id) = locate_review(env, query)?;
    OpenReview::open(&workspace, id)
}

/// Like [`open`], for a command that only reads. If the review is this branch's worktree review,
/// `git status` is started early, to run while the records load.
pub fn open_to_read(env: &Env, query: &IdQuery) -> Result<OpenReview> {
    let (workspace, id) = locate_review(env, query)?;
    let branch = workspace.repo().symbolic_ref("HEAD")?;
    if workspace.checkout().worktree_review(branch.as_deref()) == Some(id) {
        workspace.repo().start_status()?;
    }
    OpenReview::open(&workspace, id)
}

/// Opens the deleted review that `query` names.
pub fn open_deleted(env: &Env, query: &IdQuery) -> Result<OpenReview> {
    let (workspace, id) = locate_review(env, query)?;
    OpenReview::open_deleted(&workspace, id)
}

/// Finds the ref alone, so this works for a review that is deleted or cannot be read.
pub fn locate_review(env: &Env, query: &IdQuery) -> Result<(Workspace, ReviewId)> {
    let found = locate(env, query, |workspace| {
        let ids = workspace.reviews_matching(query)?;
        Ok(ids.into_iter().map(|id| Found { review: id, id }).collect())
    })?;
    let (workspace, found) = found.ok_or_else(|| review_not_found(query))?;
    Ok((workspace, found.id))
}

/// Opens the review that holds a comment, and returns the comment's whole id too.
pub fn open_comment(env: &Env, query: &IdQuery) -> Result<(OpenReview, MessageId)> {
    let found = match locate(env, query, |workspace| comments_matching(workspace, query))? {
        Some(found) => Some(found),
        None if query.whole().is_some() => {
            locate(env, query, |it| threads_without_record(it, query))?
        }
        None => locate(env, query, |workspace| imported_comments(workspace, query))?,
    };
    let (workspace, found) = found.ok_or_else(|| comment_not_found(query))?;
    match OpenReview::open(&workspace, found.review) {
        Ok(open) => Ok((open, found.id)),
        Err(error) if error.code == ErrorCode::ReviewNotFound => Err(comment_not_found(query)),
        Err(error) => Err(error),
    }
}

pub fn comment_not_found(id: impl Display) -> Error {
    ErrorCode::CommentNotFound.error(
        format!("No comment {id}"),
        "`suikou review export <review-id> --all` shows the comments and their ids.",
    )
}

fn locate<Id: Copy + Ord + Display>(
    env: &Env,
    query: &IdQuery,
    search: impl Fn(&Workspace) -> Result<Vec<Found<Id>>>,
) -> Result<Option<(Workspace, Found<Id>)>> {
    // The viewer looks only in registered projects, whatever folder it was started in.
    let mut current = Ok(None);
    if env.process != Process::Viewer {
        current = Workspace::discover(env);
    }
    let refused_here = current.as_ref().err().filter(|error| is_refusal(error)).cloned();
    if refused_here.is_none()
        && let Some(Some(workspace)) = env.or_warn(current)
        && let Some(found) = query.only(search(&workspace)?)?
    {
        return Ok(Some((workspace, found)));
    }

    let mut holders = Vec::new();
    let mut matches = Vec::new();
    let mut refusals = Vec::new();
    for project in env.projects() {
        let workspace = match Workspace::open(env, project.root()) {
            Ok(workspace) => workspace,
            Err(error) if is_refusal(&error) => {
                refusals.push(error);
                continue;
            }
            // A project that has moved or gone is shown as missing by the inbox and `project list`.
            Err(_) => continue,
        };
        if let Some(found) = env.or_warn(search(&workspace))
            && !found.is_empty()
        {
            matches.extend(found);
            holders.push(workspace);
        }
    }
    if let Some(found) = query.only(matches)? {
        return Ok(Some((prefer_home(holders, found.review), found)));
    }
    // The id may be in a repository that git refuses as unsafe, so pass on git's advice.
    if let Some(error) = refused_here {
        return Err(error);
    }
    for error in refusals {
        env.warn(&error.with_hint());
    }
    Ok(None)
}

fn is_refusal(error: &Error) -> bool {
    error.code == ErrorCode::UnsafeRepository
}

/// Chooses the review's home among the workspaces that have the review, or else the first. Linked
/// worktrees and clones all have its records, but only its home has the files.
fn prefer_home(mut holders: Vec<Workspace>, id: ReviewId) -> Workspace {
    // If the review cannot be read, opening it will say so.
    let is_home = |workspace: &Workspace| {
        workspace.store().load(id).is_ok_and(|stored| workspace.is_home(&stored.review))
    };
    let home = if holders.len() > 1 { holders.iter().position(is_home) } else { None };
    holders.swap_remove(home.unwrap_or(0))
}

/// The comments whose ids match `query`. A whole id has its review's tag, which rules out the other
/// reviews. For a short id, one folder of comments is listed in every review.
fn comments_matching(workspace: &Workspace, query: &IdQuery) -> Result<Vec<Found<MessageId>>> {
    let mut matches = Vec::new();
    let Some(pair) = query.last_pair() else { return Ok(matches) };
    let whole = query.whole().map(MessageId);
    for review in workspace.store().ids()? {
        if whole.is_some_and(|id| !id.may_belong_to(review)) {
            continue;
        }
        // One damaged review must not keep the comments of the others from being found.
        let ids = workspace.env().or_warn(comments_ending_in(workspace, review, pair));
        for id in ids.unwrap_or_default() {
            if whole == Some(id) || query.matches(id.0) {
                matches.push(Found { review, id });
            }
        }
    }
    Ok(matches)
}

/// The thread that has this whole id, though no comment's record does. That is one from a pull
/// request, or the note about a withdrawn message, to which an agent may reply as to a comment.
fn threads_without_record(workspace: &Workspace, query: &IdQuery) -> Result<Vec<Found<MessageId>>> {
    let mut matches = Vec::new();
    let Some(id) = query.whole().map(MessageId) else { return Ok(matches) };
    for review in workspace.store().ids()?.into_iter().filter(|review| id.may_belong_to(*review)) {
        // A review that is purged or unreadable has no note to reply to.
        let stored = workspace.store().load(review);
        if stored.is_ok_and(|stored| stored.review.thread_to_reply_in(id).is_some()) {
            matches.push(Found { review, id });
        }
    }
    Ok(matches)
}

/// The comments from pull requests that a short id could mean. No file is named after them, so each
/// review that has any is read.
fn imported_comments(workspace: &Workspace, query: &IdQuery) -> Result<Vec<Found<MessageId>>> {
    let mut matches = Vec::new();
    for (review, tip) in workspace.store().tips(store::REVIEWS)? {
        // A review that is purged or unreadable has no comment to reply to.
        if store::has_imports(workspace.repo(), tip) == Ok(true)
            && let Ok(stored) = workspace.store().load(review)
        {
            let ids = stored.review.threads.iter().map(Thread::id);
            matches.extend(ids.filter(|id| query.matches(id.0)).map(|id| Found { review, id }));
        }
    }
    Ok(matches)
}

fn comments_ending_in(
    workspace: &Workspace,
    review: ReviewId,
    pair: &str,
) -> Result<Vec<MessageId>> {
    match workspace.store().tip(review)? {
        Some(tip) => store::comment_ids(workspace.repo(), tip, pair),
        None => Ok(Vec::new()),
    }
}
