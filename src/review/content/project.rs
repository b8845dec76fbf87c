//! The rest of the project, as it stood at a snapshot: the files that the change leaves alone.
//!
//! They are read from a commit and never from the disk, so no ignored file is among them.

use std::sync::Arc;

use crate::{
    error::Result,
    git::Repo,
    model::{Changeset, Entry, Oid, RepoPath},
    review::workspace::Workspace,
};

/// The commit that has the files which `change` leaves alone, if this clone has it.
pub fn project_commit(workspace: &Workspace, change: &Changeset) -> Option<Oid> {
    let commit = change.base_commit.or(change.project_commit)?;
    workspace.repo().size(commit).map(|_| commit)
}

/// Why this clone cannot show the files that `change` leaves alone, if it cannot.
pub fn missing_project(workspace: &Workspace, change: &Changeset) -> Option<String> {
    let commit = change.base_commit.or(change.project_commit)?;
    if project_commit(workspace, change).is_some() {
        return None;
    }
    Some(format!(
        "This clone lacks the commit {}, which has the unchanged files. `git fetch` brings it.",
        commit.short()
    ))
}

/// The paths of the project's files before `change`. There are none if this clone lacks them.
pub fn project_paths(workspace: &Workspace, change: &Changeset) -> Result<Arc<[RepoPath]>> {
    let Some(commit) = project_commit(workspace, change) else { return Ok(Arc::default()) };
    let known = &workspace.env().remembered.project_paths;
    if let Some(paths) = known.get(&commit) {
        return Ok(paths);
    }
    let paths = workspace.repo().paths_in(commit)?;
    let bytes = paths.iter().map(|path| size_of::<RepoPath>() + path.as_bytes().len()).sum();
    Ok(known.put(commit, paths.into(), bytes))
}

/// Whether `change` edits, adds, removes or renames the file at `path`.
pub fn touches(change: &Changeset, path: &RepoPath) -> bool {
    let is_moved_away = || change.files.iter().any(|file| file.old_path.as_ref() == Some(path));
    change.file(path).is_some() || is_moved_away()
}

/// A file of the project that `change` leaves alone. One that is over the limit counts as absent.
pub fn unchanged_entry(
    workspace: &Workspace,
    change: &Changeset,
    path: &RepoPath,
) -> Result<Option<Entry>> {
    let repo = workspace.repo();
    let Some(commit) = project_commit(workspace, change) else { return Ok(None) };
    if !Repo::is_valid_path(path) || touches(change, path) {
        return Ok(None);
    }
    let entry = repo.lookup(repo.tree_of(Some(commit))?, path)?;
    let Some(entry) = entry.filter(Entry::is_regular) else { return Ok(None) };
    if !repo.has(entry.id) {
        repo.fetch_blobs(&[entry.id])?;
    }
    let limit = workspace.env().config.limits.file_bytes;
    Ok(repo.size(entry.id).filter(|size| *size <= limit).map(|_| entry))
}
