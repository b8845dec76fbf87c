//! What checks have printed. It may hold a secret, so it is kept outside the review.

use std::{fs, io, path::PathBuf};

use super::files;
use crate::{
    error::{Error, FileAction, Result},
    git::Repo,
    model::{CheckId, ReviewId},
};

/// The outputs of the checks that this repository has run on one review.
pub struct CheckOutputs<'a> {
    repo: &'a Repo,
    folder: PathBuf,
}

impl<'a> CheckOutputs<'a> {
    pub fn new(repo: &'a Repo, review: ReviewId) -> Self {
        Self { repo, folder: repo.common_dir().join(format!("suikou/check-output/{review}")) }
    }

    fn file(&self, check: CheckId) -> PathBuf {
        self.folder.join(format!("{check}.log"))
    }

    pub fn write(&self, check: CheckId, output: &[u8]) -> Result<()> {
        files::write_in_repo(self.repo, &self.file(check), output)
    }

    /// `None` if the check was run in another clone.
    pub fn read(&self, check: CheckId) -> Result<Option<Vec<u8>>> {
        let file = self.file(check);
        match fs::read(&file) {
            Ok(output) => Ok(Some(output)),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(Error::io(FileAction::Read, &file, &cause)),
        }
    }

    /// Removes the outputs of a review that has been deleted.
    pub fn remove(&self) {
        // Most reviews have none. If some cannot be removed, they stay as private as they were.
        let _ = fs::remove_dir_all(&self.folder);
    }
}
