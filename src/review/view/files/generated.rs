//! Telling the files that a program wrote.

use crate::{
    model::{Changeset, RepoPath},
    review::{content, workspace::Workspace},
};

/// The lock files whose names do not end in `.lock`.
const LOCK_FILES: [&str; 7] = [
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "go.sum",
    "packages.lock.json",
    "Package.resolved",
    "gradle.lockfile",
];

pub fn is_lock_file(path: &RepoPath) -> bool {
    path.extension() == "lock" || LOCK_FILES.contains(&&*path.file_name())
}

/// Whether it is a lock file, or the base of `change` marks it as generated.
pub fn is_generated(workspace: &Workspace, change: &Changeset, path: &RepoPath) -> bool {
    is_lock_file(path) || content::attributes(workspace, change, path).is_generated
}
