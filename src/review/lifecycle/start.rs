//! Starting a review of any kind, as a form or a tool call asks for it.

use serde::Deserialize;

use super::{
    create::{create, diff_source, selection_source},
    update::rename,
    worktree::{WorktreeReview, existing_worktree_review, worktree_review},
};
use crate::{
    error::{ErrorCode, Result},
    model::{Kind, RepoPath, ReviewId, Role, clean_name},
    review::{
        approval,
        content::WorktreeOptions,
        open_review::OpenReview,
        workspace::{Listed, Workspace},
    },
};

#[derive(Deserialize)]
pub struct StartRequest {
    pub kind: Kind,
    pub name: Option<String>,
    pub base: Option<String>,
    pub head: Option<String>,
    /// Relative to the root.
    pub files: Option<Vec<RepoPath>>,
}

/// The review that the work in `request` has already, if it has one that has not landed.
pub fn existing_review(
    workspace: &Workspace,
    request: &StartRequest,
) -> Result<Option<OpenReview>> {
    if request.kind == Kind::Worktree {
        return existing_worktree_review(workspace);
    }
    if request.kind != Kind::GitDiff {
        return Ok(None);
    }
    let source = diff_source(workspace, request.base.as_deref(), request.head.as_deref())?;
    let catalogue = approval::catalogue(workspace)?;
    let is_same = |listed: &Listed| {
        let known = &listed.summary.source;
        let is_same_branch = known.kind() == Kind::GitDiff
            && source.branch().is_some()
            && known.branch() == source.branch();
        let is_same_work = *known == source || is_same_branch && request.base.is_none();
        is_same_work && catalogue.under_way.contains(&listed.id)
    };
    let found = workspace.list()?.into_iter().find(is_same);
    found.map(|listed| OpenReview::open(workspace, listed.id)).transpose()
}

/// The `git_diff` review of the branch that is checked out, if it has one that has not landed.
pub fn diff_review_of_branch(workspace: &Workspace) -> Result<Option<ReviewId>> {
    let Some(branch) = workspace.repo().symbolic_ref("HEAD")? else { return Ok(None) };
    let mut reviews = workspace.list()?;
    reviews.retain(|listed| {
        let source = &listed.summary.source;
        source.kind() == Kind::GitDiff && source.branch() == Some(&branch)
    });
    if reviews.is_empty() {
        return Ok(None);
    }
    let catalogue = approval::catalogue(workspace)?;
    Ok(reviews.iter().map(|listed| listed.id).find(|id| catalogue.under_way.contains(id)))
}

/// Starts a review. For an agent, an existing worktree review of the work is reused. For a person a
/// new one is always made, so call [`existing_review`] first and offer them that.
pub fn start(workspace: &Workspace, request: StartRequest, role: Role) -> Result<OpenReview> {
    let StartRequest { kind, name, base, head, files } = request;
    // Checked first, so that a bad name leaves no review behind.
    let name = name.as_deref().map(clean_name).transpose()?;
    let source = match kind {
        Kind::FileSelection => selection_source(workspace, None, &files.unwrap_or_default())?,
        Kind::GitDiff => diff_source(workspace, base.as_deref(), head.as_deref())?,
        Kind::Document => {
            let hint = "Give it to `suikou review create --document`.";
            return Err(ErrorCode::InvalidPayload.error("There is no document to review", hint));
        }
        Kind::Worktree => {
            let new = role == Role::Human;
            let options = WorktreeOptions { base, new, ..WorktreeOptions::default() };
            let WorktreeReview { mut open, .. } = worktree_review(workspace, &options, role)?;
            if let Some(name) = name {
                rename(&mut open, &name, role)?;
            }
            return Ok(open);
        }
    };
    create(workspace, &source, name.as_deref(), None, role)
}
