//! What a new worktree review shows once the approved change before it has landed.

use crate::{
    error::Result,
    model::{LandingState, Oid, Review, Revision, Source, shorten},
    review::{
        approval,
        content::{self, WorktreeOptions},
        workspace::Workspace,
    },
    source::Landing,
};

/// How many commits after a landing are checked for a review that covers them.
const MOST_COMMITS: usize = 20;

/// The source of the next review, and a warning about any unreviewed commits that it skips.
pub(super) struct Successor {
    pub source: Source,
    pub warning: Option<String>,
}

/// What to review now that the change which `earlier` showed has landed.
pub(super) fn successor(
    workspace: &Workspace,
    options: &WorktreeOptions,
    earlier: &Review,
    landing: Landing,
) -> Result<Successor> {
    let source = content::worktree_source(workspace, options, Some(earlier))?;
    let from_tip = pinned_at(source.clone(), landing.tip);
    if content::has_content(workspace, &from_tip)? {
        return Ok(Successor { source: from_tip, warning: passed_over(workspace, landing)? });
    }
    // All the new work is committed already, so those commits are what there is to review.
    Ok(Successor { source: pinned_at(source, landing.commit), warning: None })
}

/// Moves a pinned base to `commit`. A base that is a branch has moved by itself.
fn pinned_at(mut source: Source, commit: Oid) -> Source {
    if let Source::Worktree { base: Revision::Commit { id }, .. } = &mut source {
        *id = Some(commit);
    }
    source
}

/// A warning of the commits after the landing that no review covers, if there are any.
fn passed_over(workspace: &Workspace, landing: Landing) -> Result<Option<String>> {
    let repo = workspace.repo();
    let later = repo.first_parents(landing.tip).take_while(|commit| *commit != landing.commit);
    let Some(oldest) = later.take(MOST_COMMITS).last() else { return Ok(None) };
    let start = repo.commit(oldest)?.parents.first().copied();
    let mut commits = Vec::new();
    for commit in approval::audit_between(workspace, start, landing.tip)?.iter().rev() {
        if commit.state != LandingState::Approved {
            commits.push(format!("{} \"{}\"", commit.id.short(), shorten(&commit.subject, 50)));
        }
    }
    if commits.is_empty() {
        return Ok(None);
    }
    Ok(Some(format!(
        "The approved change has landed, so this is a new review. No review covers these later \
         commits: {}.",
        commits.join(", ")
    )))
}
