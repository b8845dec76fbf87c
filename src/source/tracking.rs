//! Whether git tracks a file now, whatever it did when a snapshot was taken.

use std::collections::BTreeSet;

use super::replay::file_at;
use crate::{
    error::Result,
    git::Repo,
    model::{Oid, RepoPath},
};

/// Those of `paths` that git does not track.
///
/// For a file that is on disk, the index decides. One that is not, as when its branch is not checked
/// out, is tracked if any of `commits` has it.
pub fn untracked_now(
    repo: &Repo,
    mut paths: BTreeSet<RepoPath>,
    commits: &[Oid],
) -> Result<BTreeSet<RepoPath>> {
    if !repo.is_bare() && !paths.is_empty() {
        paths = &paths - &repo.tracked_files(&Vec::from_iter(&paths))?;
    }
    let mut untracked = missing_from(repo, paths.clone(), commits)?;
    for path in paths {
        if is_on_disk(repo, &path)? {
            untracked.insert(path);
        }
    }
    Ok(untracked)
}

/// Those of `paths` that none of `commits` has. A commit that this clone lacks has no files.
pub fn missing_from(
    repo: &Repo,
    mut paths: BTreeSet<RepoPath>,
    commits: &[Oid],
) -> Result<BTreeSet<RepoPath>> {
    for commit in commits.iter().filter(|commit| repo.has(**commit)) {
        let tree = repo.tree_of(Some(*commit))?;
        for path in paths.clone() {
            if file_at(repo, tree, &path)?.is_some() {
                paths.remove(&path);
            }
        }
    }
    Ok(paths)
}

fn is_on_disk(repo: &Repo, path: &RepoPath) -> Result<bool> {
    Ok(!repo.is_bare() && repo.find_on_disk(path)?.is_some_and(|found| !found.is_dir()))
}
