//! Creating a review.

use std::path::Path;

use uuid::Uuid;

use super::update::refresh;
use crate::{
    error::Result,
    model::{Changeset, RepoPath, ReviewId, Role, Source, clean_name, short_ref, shorten},
    review::{content, open_review::OpenReview, workspace::Workspace},
    source::{choose_base, choose_head, choose_paths, tip_of},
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
    let follows_head = head.is_none() && repo.symbolic_ref("HEAD")?.is_none();
    let head = choose_head(repo, head)?;
    let base = choose_base(repo, base, head.branch(), tip_of(repo, &head)?)?;
    Ok(Source::GitDiff { base, head, follows_head })
}

/// Creates a review of `source` with its first snapshot, and makes this checkout its home.
pub fn create(
    workspace: &Workspace,
    source: &Source,
    name: Option<&str>,
    role: Role,
) -> Result<OpenReview> {
    let name = name.map(clean_name).transpose()?;
    let change = content::read_chosen(workspace, source)?;
    let name = match name {
        Some(name) => name,
        None => default_name(workspace, source, &change)?,
    };

    let id = ReviewId(Uuid::now_v7());
    let checkout = workspace.checkout();
    workspace.store().update_ref(&store::review_ref(id), |_, lock| {
        let home = checkout.ensure_id(lock)?;
        let repo = workspace.repo();
        let mut transaction =
            Transaction::create(repo, lock, role, id, name.clone(), source.clone(), home)?;
        transaction.describe(format!("Create the review \"{name}\""));
        transaction.add_snapshot(1, &change, Vec::new())?;
        checkout.note_chosen(id, source)?;
        Ok((RefEdit::Set(transaction.stage()?.tip), ()))
    })?;
    workspace.register();
    OpenReview::open(workspace, id)
}

/// Takes up this checkout's review of this very source, or creates one.
pub fn resume_or_create(workspace: &Workspace, source: &Source, role: Role) -> Result<OpenReview> {
    let home = workspace.checkout().id();
    for listed in workspace.list()? {
        if listed.summary.source == *source && Some(listed.summary.home) == home {
            workspace.register();
            let mut open = OpenReview::open(workspace, listed.id)?;
            refresh(&mut open, role)?;
            return Ok(open);
        }
    }
    create(workspace, source, None, role)
}

fn default_name(workspace: &Workspace, source: &Source, change: &Changeset) -> Result<String> {
    let name = match (source, change.head_commit) {
        (Source::GitDiff { .. }, Some(head)) => workspace.repo().commit(head)?.message,
        (Source::Worktree { branch: Some(branch), .. }, _) => {
            format!("Work on {}", short_ref(branch))
        }
        (Source::Worktree { branch: None, .. }, _) => "Work on a detached HEAD".to_owned(),
        _ => String::new(),
    };
    let name = if name.trim().is_empty() { source.to_string() } else { name };
    Ok(shorten(&name, 80))
}
