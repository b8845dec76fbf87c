//! A change commit by commit. The commits' own diffs come from the local repository: stored in the
//! review, they would publish text that the final change no longer has.

use std::sync::Arc;

use super::current::CurrentContent;
use crate::{
    error::{Error, ErrorCode, Result},
    model::{Changeset, Oid, RepoPath, Review, Series, Source, Step, quote_command, short_ref},
    review::workspace::Workspace,
    source, store,
};

/// The commits of a review's content as it is now.
pub fn current_series(review: &Review, content: &CurrentContent) -> Result<Series> {
    if content.is_new() || content.has_new_commits(review) {
        return store::read_series(content.read_in.repo(), &content.change);
    }
    Ok(review.latest_snapshot().map(|latest| review.series(latest)).unwrap_or_default())
}

/// The step that a user means by `name`, which may also be any of git's names for a commit.
pub fn find_step(workspace: &Workspace, series: &Series, name: &str) -> Result<Step> {
    let found = series.find(name);
    if found.is_err()
        && let Some(id) = workspace.repo().resolve(name)?
        && series.commit(id).is_some()
    {
        return Ok(Step::Commit(id));
    }
    found
}

/// What one step of `series` does. `whole` is the change that all the steps add up to. A merge is
/// compared with its first parent.
pub fn step_change(
    workspace: &Workspace,
    review: &Review,
    series: &Series,
    whole: &Changeset,
    step: Step,
) -> Result<Arc<Changeset>> {
    if step == Step::Uncommitted && series.commits.is_empty() {
        return Ok(Arc::new(whole.clone()));
    }
    let (old, new) = step_trees(workspace, review, series, whole, step)?;
    let known = &workspace.env().remembered.step_changes;
    if let Some(change) = known.get(&(old, new)) {
        return Ok(change);
    }
    let files = source::compare_trees(&workspace.reader(None), old, new)?;
    let bytes = 200 * files.len();
    Ok(known.put((old, new), Arc::new(Changeset { files, ..Changeset::default() }), bytes))
}

/// The project's tree before one step of `series`, and after it.
pub fn step_trees(
    workspace: &Workspace,
    review: &Review,
    series: &Series,
    whole: &Changeset,
    step: Step,
) -> Result<(Oid, Oid)> {
    let repo = workspace.repo();
    let tree_of = |commit: Option<Oid>| match commit {
        Some(id) if !repo.has(id) => Err(missing_commit(workspace, review, id)),
        _ => repo.tree_of(commit),
    };
    match step {
        Step::Commit(id) => {
            let new = tree_of(Some(id))?;
            Ok((tree_of(repo.commit(id)?.parents.first().copied())?, new))
        }
        Step::Uncommitted => {
            let old = tree_of(series.head_commit)?;
            Ok((old, source::apply_change(repo, tree_of(series.base_commit)?, whole)?))
        }
    }
}

fn missing_commit(workspace: &Workspace, review: &Review, commit: Oid) -> Error {
    let sharing = workspace.sharing();
    let remote = sharing.remotes_of(review.id).next().map_or("origin", |(name, _)| name);
    let what = match (&review.source, review.source.branch()) {
        (Source::GitDiff { .. } | Source::Worktree { .. }, Some(branch)) => {
            short_ref(branch).to_owned()
        }
        _ => commit.to_string(),
    };
    let depth = if workspace.repo().is_shallow() { " --unshallow" } else { "" };
    let command = quote_command(&[remote.to_owned(), what]);
    ErrorCode::CommitNotFound.error(
        format!("This clone lacks the commit {}", commit.short()),
        format!("Once its author has pushed it, `git fetch{depth} {command}` brings it."),
    )
}

/// The path that a file of one step has after the renames of all the later ones.
pub fn path_at_the_end(
    workspace: &Workspace,
    review: &Review,
    series: &Series,
    whole: &Changeset,
    step: Step,
    path: &RepoPath,
) -> Result<RepoPath> {
    let mut path = path.clone();
    for later in series.steps().into_iter().skip_while(|other| *other != step).skip(1) {
        if whole.file(&path).is_some() {
            break;
        }
        let change = step_change(workspace, review, series, whole, later)?;
        if let Some(file) = change.files.iter().find(|file| file.old_path.as_ref() == Some(&path)) {
            path = file.path.clone();
        }
    }
    Ok(path)
}
