//! Reading a source that the user has just named, and that no review has yet.

use crate::{
    error::{Error, ErrorCode, Result},
    model::{Changeset, Review, Revision, Source},
    review::{facts::tracked_base, workspace::Workspace},
    source::{self, Reader, Reading, choose_base},
};

/// What a worktree review should show. Whatever is not given stays as it was.
#[derive(Clone, Debug, Default)]
pub struct WorktreeOptions {
    /// The base, as the user typed it.
    pub base: Option<String>,
    pub staged_only: Option<bool>,
    /// Begin another review, even if the branch has one.
    pub new: bool,
}

/// The source that `options` ask for, in the review `earlier` or else in a new one.
pub fn worktree_source(
    workspace: &Workspace,
    options: &WorktreeOptions,
    earlier: Option<&Review>,
) -> Result<Source> {
    let repo = workspace.repo();
    repo.workdir()?;
    let branch = source::branch_of_work(repo)?;
    let head = repo.read_ref("HEAD")?;
    let (earlier_base, was_staged_only) = match earlier.map(|review| &review.source) {
        Some(Source::Worktree { base, staged_only, .. }) => (Some(base), *staged_only),
        _ => (None, false),
    };
    let staged_only = options.staged_only.unwrap_or(was_staged_only);

    let typed = options.base.as_deref();
    let typed_before = earlier.and_then(|review| workspace.checkout().typed_base(review.id));
    let is_repeated = typed_before.as_deref() == typed;
    let base = match earlier_base {
        Some(base) if typed.is_none() => base.clone(),
        // Keep the pinned commit. An agent repeats its flags on every call, and `--base HEAD~1`
        // must not slide forward as it commits.
        Some(pinned @ Revision::Commit { .. }) if is_repeated => pinned.clone(),
        None if typed.is_none()
            && let Some(base) = tracked_base(workspace, branch.as_deref())? =>
        {
            base
        }
        _ => match choose_base(repo, typed, branch.as_deref(), head) {
            // The branch that the repeated `--base` names may have landed and been deleted. Keep
            // the base that the review has now.
            Err(error)
                if error.code == ErrorCode::BaseRefNotFound
                    && is_repeated
                    && let Some(base) = earlier_base =>
            {
                base.clone()
            }
            // Staged work is measured from HEAD, so it needs no default branch.
            Err(error)
                if staged_only && typed.is_none() && error.code == ErrorCode::BaseRefNotFound =>
            {
                Revision::Commit { id: head }
            }
            chosen => chosen?,
        },
    };
    Ok(Source::Worktree { branch, base, staged_only })
}

/// The content of `source`. It is an error if there is none.
pub fn read_chosen(workspace: &Workspace, source: &Source) -> Result<Changeset> {
    read_with(&workspace.reader(None), source)
}

/// Like [`read_chosen`], with a reader that the caller has set up.
pub fn read_with(reader: &Reader, source: &Source) -> Result<Changeset> {
    read_if_any(reader, source)?.ok_or_else(|| nothing_to_review(source))
}

/// Whether `source` has anything to review.
pub fn has_content(workspace: &Workspace, source: &Source) -> Result<bool> {
    Ok(read_if_any(&workspace.reader(None), source)?.is_some())
}

fn read_if_any(reader: &Reader, source: &Source) -> Result<Option<Changeset>> {
    match source::capture(reader, source)? {
        Reading::Live(capture) if !capture.change.files.is_empty() => Ok(Some(capture.change)),
        _ => Ok(None),
    }
}

/// The error for a source that is empty.
pub fn nothing_to_review(source: &Source) -> Error {
    match source {
        Source::FileSelection { .. } => ErrorCode::NoFiles.error(
            "The chosen folders hold no files that git would add",
            "Name an ignored file outright.",
        ),
        Source::Document { .. } => {
            ErrorCode::NoFiles.error("There is no document", "Give it with --document.")
        }
        Source::GitDiff { .. } => ErrorCode::NoChanges.error(
            format!("There are no changes in {source}"),
            "Choose another base, as in --base HEAD~1, or --root for a first commit. For uncommitted \
             work, run `suikou review --worktree`.",
        ),
        Source::Worktree { staged_only: true, .. } => ErrorCode::NoChanges.error(
            "Nothing is staged",
            "Stage some work with `git add`, or pass --no-staged-only.",
        ),
        Source::Worktree { .. } => ErrorCode::NoChanges.error(
            format!("There are no changes in {source}"),
            "Make some, or choose an earlier base, as in HEAD~1.",
        ),
    }
}
