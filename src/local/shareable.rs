//! The files of a shared review that may leave this machine even while git does not track them.
//!
//! They are those that a person has included, and those that this repository has published before.
//! The list is kept here and not read from the review, because anyone who can push could add a
//! snapshot with a file called `.env`, and so have the real one sent.

use std::{collections::BTreeSet, path::PathBuf};

use super::files;
use crate::{
    error::Result,
    git::Repo,
    model::{RepoPath, ReviewId},
};

/// One review's list.
pub struct ShareableFiles<'a> {
    repo: &'a Repo,
    file: PathBuf,
}

impl<'a> ShareableFiles<'a> {
    pub fn new(repo: &'a Repo, review: ReviewId) -> Self {
        Self { repo, file: repo.common_dir().join(format!("suikou/shareable/{review}.json")) }
    }

    /// `None` if this repository has not sent a snapshot of the review yet.
    pub fn read(&self) -> Option<BTreeSet<RepoPath>> {
        files::read_json(&self.file)
    }

    /// Replaces the list.
    pub fn write(&self, paths: &BTreeSet<RepoPath>) -> Result<()> {
        if self.read().as_ref() == Some(paths) {
            return Ok(());
        }
        files::write_in_repo(self.repo, &self.file, &files::to_json(paths))
    }

    /// Forgets the list of a review that has been deleted.
    pub fn remove(&self) {
        files::remove_leftover(&self.file);
    }
}
