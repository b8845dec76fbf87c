//! Creating a review.

use std::path::Path;

use uuid::Uuid;

use super::update::refresh;
use crate::{
    error::Result,
    model::{
        Body, Change, Changeset, RepoPath, ReviewId, Revision, Role, Source, clean_name, short_ref,
        shorten,
    },
    review::{approval, content, facts, open_review::OpenReview, workspace::Workspace},
    source::{SourceState, choose_base, choose_head, choose_paths, read_mark, tip_of},
    store::{self, RefEdit, Transaction},
};

/// The source for these files and folders. They are relative to `folder`, or else to the root.
pub fn selection_source(
    workspace: &Workspace,
    folder: Option<&Path>,
    paths: &[RepoPath],
) -> Result<Source> {
    let folder = folder.unwrap_or(workspace.root());
    Ok(Source::FileSelection { paths: choose_paths(workspace.repo(), folder, paths)? })
}

/// The source for a range of commits, from its ends as the user typed them.
///
/// Without a head, the review follows whatever is checked out, even if that is on no branch.
pub fn diff_source(
    workspace: &Workspace,
    base: Option<&str>,
    head: Option<&str>,
) -> Result<Source> {
    let repo = workspace.repo();
    let follows_head = follows_head(workspace, head)?;
    let head = choose_head(repo, head)?;
    if base.is_none()
        && let Some(base) = facts::tracked_base(workspace, head.branch())?
    {
        return Ok(Source::GitDiff { base, head, follows_head });
    }
    let base = choose_base(repo, base, head.branch(), tip_of(repo, &head)?)?;
    Ok(Source::GitDiff { base, head, follows_head })
}

/// The source for all of the history up to `head`, which takes in the repository's first commit.
pub fn root_source(workspace: &Workspace, head: Option<&str>) -> Result<Source> {
    let follows_head = follows_head(workspace, head)?;
    let head = choose_head(workspace.repo(), head)?;
    Ok(Source::GitDiff { base: Revision::Commit { id: None }, head, follows_head })
}

fn follows_head(workspace: &Workspace, head: Option<&str>) -> Result<bool> {
    Ok(head.is_none() && workspace.repo().symbolic_ref("HEAD")?.is_none())
}

/// Creates a review of `source` with its first snapshot, and makes this checkout its home.
pub fn create(
    workspace: &Workspace,
    source: &Source,
    name: Option<&str>,
    description: Option<&Body>,
    role: Role,
) -> Result<OpenReview> {
    let mark = read_mark(workspace.repo(), source)?;
    let change = content::read_chosen(&workspace.for_snapshot(), source)?;
    let open = create_from(workspace, source, &change, name, description, role)?;
    content::note_mark(workspace, open.id(), mark.as_ref(), &change)?;
    Ok(open)
}

/// Like [`create`], with content that has been read already.
pub(super) fn create_from(
    workspace: &Workspace,
    source: &Source,
    change: &Changeset,
    name: Option<&str>,
    description: Option<&Body>,
    role: Role,
) -> Result<OpenReview> {
    let name = match name {
        Some(name) => clean_name(name)?,
        None => default_name(workspace, source, change)?,
    };

    let id = ReviewId(Uuid::now_v7());
    let taken_over = approval::vetoes_to_take_over(workspace, source, change)?;
    let checkout = workspace.checkout();
    workspace.store().update_ref(&store::review_ref(id), |_, lock| {
        let home = checkout.ensure_id(lock)?;
        let repo = workspace.repo();
        let mut transaction =
            Transaction::create(repo, lock, role, id, name.clone(), source.clone(), home)?;
        transaction.describe(format!("Create the review \"{name}\""));
        transaction.add_snapshot(1, change, Vec::new())?;
        if let Some(body) = description {
            transaction.add_change(1, Change::Describe { body: body.as_str().to_owned() })?;
        }
        for follow in &taken_over {
            transaction.add_change(1, follow.clone())?;
        }
        checkout.note_chosen(id, source)?;
        Ok((RefEdit::Set(transaction.stage()?.tip), ()))
    })?;
    workspace.register();
    let open = OpenReview::open(workspace, id)?;
    for veto in &open.review().inherited_vetoes {
        let mut warning = format!(
            "This review follows review {} of the same work, in which {} requested changes. That \
             veto stands here too.",
            veto.review, veto.author.name
        );
        // It may have been deleted, or be private to another clone.
        if OpenReview::open(workspace, veto.review).is_ok() {
            warning +=
                &format!(" `suikou review export {} --brief` shows what was asked.", veto.review);
        }
        workspace.env().warn(&warning);
    }
    Ok(open)
}

/// Takes up this checkout's review of this very source, or creates one.
pub fn resume_or_create(workspace: &Workspace, source: &Source, role: Role) -> Result<OpenReview> {
    let home = workspace.checkout().id();
    for listed in workspace.list()? {
        if Some(listed.summary.home) != home || !is_alike(&listed.summary.source, source) {
            continue;
        }
        let mut open = OpenReview::open(workspace, listed.id)?;
        if source.follows_detached_work() && !is_checked_out(&open)? {
            continue;
        }
        workspace.register();
        refresh(&mut open, role)?;
        return Ok(open);
    }
    create(workspace, source, None, None, role)
}

/// Whether two sources are the same, apart from where detached work began.
fn is_alike(one: &Source, other: &Source) -> bool {
    match (one, other) {
        (
            Source::GitDiff { base, follows_head: true, .. },
            Source::GitDiff { base: other_base, follows_head: true, .. },
        ) => base == other_base,
        _ => one == other,
    }
}

fn is_checked_out(open: &OpenReview) -> Result<bool> {
    let state = content::current(open.workspace(), open.review())?.state;
    Ok(matches!(state, SourceState::Unchanged(_) | SourceState::Edited(_)))
}

fn default_name(workspace: &Workspace, source: &Source, change: &Changeset) -> Result<String> {
    let name = match (source, change.head_commit) {
        (Source::GitDiff { .. }, Some(head)) => workspace.repo().commit(head)?.message,
        (Source::Worktree { branch: Some(branch), .. }, _) => {
            format!("Work on {}", short_ref(branch))
        }
        (Source::Worktree { branch: None, .. }, _) => name_of_detached_work(workspace, change)?,
        _ => String::new(),
    };
    let name = if name.trim().is_empty() { source.to_string() } else { name };
    Ok(shorten(&name, 80))
}

/// A name for the review of work on no branch: a commit's message, or else its files. A checkout
/// may have many such reviews, and the inbox has to tell them apart.
fn name_of_detached_work(workspace: &Workspace, change: &Changeset) -> Result<String> {
    let repo = workspace.repo();
    let own_head = if change.head_commit == change.base_commit { None } else { change.head_commit };
    for commit in [repo.jj_working_copy()?, own_head].into_iter().flatten() {
        let message = repo.commit(commit)?.message;
        if !message.trim().is_empty() {
            return Ok(message);
        }
    }
    Ok(match change.files.as_slice() {
        [] => String::new(),
        [only] => format!("Work on {}", only.path),
        [first, others @ ..] => format!("Work on {} and {} more", first.path, others.len()),
    })
}
