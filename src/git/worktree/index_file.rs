//! Which index a checkout's files are compared with.
//!
//! `git commit -a` and `git commit <path>` stage into a temporary index, and name it to their hooks
//! in `GIT_INDEX_FILE`. That one holds what is being committed.

use std::{env, fs, path::PathBuf, process::Command};

use crate::git::Repo;

impl Repo {
    /// The file that `GIT_INDEX_FILE` names, unless that is the index of another checkout.
    ///
    /// The variable is still set after a hook has changed to another repository's folder.
    pub(in crate::git) fn index_from_environment(&self) -> Option<PathBuf> {
        // git takes a relative path from the top of the checkout.
        let file = self.root().join(env::var_os("GIT_INDEX_FILE")?);
        // A folder that is not there holds no index.
        let folder = fs::canonicalize(file.parent()?).ok()?;
        let is_git_dir = folder.join("HEAD").is_file();
        if is_git_dir && folder != self.git_dir() {
            return None;
        }
        Some(file)
    }

    /// A `git` that reads the index which the user's own would.
    pub(in crate::git) fn git_with_index(&self) -> Command {
        let mut git = self.git();
        // A process can outlive its hook, and git would take the vanished index for an empty one.
        if let Some(file) = &self.index_file
            && file.is_file()
        {
            git.env("GIT_INDEX_FILE", file);
        }
        git
    }
}
