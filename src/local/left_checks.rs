//! Checks that ran in a sandbox where `.git` is read-only. Each is left in a folder that the sandbox
//! can write, until a hook or the MCP server records it from outside.

use std::{fs, path::PathBuf};

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Dirs, files, state_folder::StateFolder};
use crate::{
    error::Result,
    git::Repo,
    model::{CheckId, CheckRun, Oid, RepoPath, ReviewId},
};

/// More than any check takes, with its output. The sandbox could have put anything in its place.
const MOST_BYTES: u64 = 4 << 20;

#[derive(Serialize, Deserialize)]
pub struct LeftCheck {
    pub review: ReviewId,
    /// A hash of the change that was on disk.
    pub change: Uuid,
    pub run: CheckRun,
    /// The coverage report that it wrote, with its blob. That is no part of the work.
    pub report: Option<(RepoPath, Oid)>,
}

/// The checks that were left in one checkout.
pub struct LeftChecks {
    folders: Vec<PathBuf>,
}

impl LeftChecks {
    pub fn new(dirs: &Dirs, repo: &Repo) -> Self {
        let all = dirs.state_folders(repo.git_dir()).into_iter();
        let outside = all.filter(|folder| matches!(folder, StateFolder::Private(_)));
        Self { folders: outside.map(|folder| folder.path("left-checks")).collect() }
    }

    fn files_of(&self, check: CheckId) -> impl Iterator<Item = PathBuf> {
        self.folders.iter().map(move |folder| folder.join(format!("{check}.json")))
    }

    /// Writes in the first folder that allows it.
    pub fn add(&self, check: &LeftCheck) -> Result<()> {
        let mut outcome = Ok(());
        for path in self.files_of(check.run.id) {
            outcome = files::write_private(&path, &files::to_json(check));
            if outcome.is_ok() {
                break;
            }
        }
        outcome
    }

    /// Oldest first.
    pub fn list(&self) -> Vec<LeftCheck> {
        let is_plausible = |path: &PathBuf| {
            fs::symlink_metadata(path).is_ok_and(|file| file.is_file() && file.len() <= MOST_BYTES)
        };
        let paths = self.folders.iter().flat_map(|folder| files::list(folder)).filter(is_plausible);
        let mut checks: Vec<LeftCheck> = paths.filter_map(|it| files::read_json(&it)).collect();
        checks.sort_by_key(|check| check.run.id);
        checks
    }

    pub fn remove(&self, check: CheckId) {
        self.files_of(check).for_each(|path| files::remove_leftover(&path));
    }
}
