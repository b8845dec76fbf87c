//! What every way of reading a source is given, and what it returns.

use std::collections::HashSet;

use crate::{
    error::{Error, Result},
    git::Repo,
    model::{Changeset, Oid, RepoPath, WorkMark},
};

/// A repository, with the limits and the knowledge that decide how its content is read.
pub struct Reader<'a> {
    pub repo: &'a Repo,
    /// A larger file is listed, but not read.
    pub file_bytes: u64,
    /// A change of more files is refused.
    pub most_files: usize,
    /// Files that carried an agent's replies, each with the blob id of the bytes that it held.
    pub reply_files: HashSet<(RepoPath, Oid)>,
    /// The last snapshot's content. Whatever is unchanged since need not be worked out again.
    pub last: Option<&'a Changeset>,
    /// The mark that the work of `last` had when it was last seen.
    pub last_mark: Option<WorkMark>,
}

/// A change that was just read from its source, and is not stored yet.
#[derive(Clone, Debug)]
pub struct Capture {
    pub change: Changeset,
    /// The whole project on the new side. A selection has none.
    pub tree: Option<Oid>,
}

impl Reader<'_> {
    /// Refuses a change of too many files.
    pub(super) fn check_count(&self, files: usize) -> Result<()> {
        if files > self.most_files {
            return Err(Error::too_large("The number of files", self.most_files as u64, "files"));
        }
        Ok(())
    }

    /// Whether this file still holds just what an agent once sent as a reply.
    pub(super) fn is_reply_file(&self, path: &RepoPath, bytes: &[u8]) -> Result<bool> {
        // The path is checked first, so that other files are not hashed twice.
        if !self.reply_files.iter().any(|(known, _)| known == path) {
            return Ok(false);
        }
        let id = self.repo.hash_blob(bytes)?;
        Ok(self.reply_files.contains(&(path.clone(), id)))
    }
}
