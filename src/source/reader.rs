//! What every way of reading a source is given, and what it returns.

use std::{
    collections::{BTreeSet, HashSet},
    path::PathBuf,
};

use crate::{
    error::{Error, Result},
    git::{FileReader, OnDisk, Purpose, Repo},
    model::{Changeset, LeftOutReason, Oid, RepoPath, WorkMark},
};

/// A repository, with the limits and the knowledge that decide how its content is read.
pub struct Reader<'a> {
    pub repo: &'a Repo,
    pub purpose: Purpose,
    /// A larger file is listed, but not read.
    pub file_bytes: u64,
    /// A change of more files is refused.
    pub most_files: usize,
    /// Files that carried an agent's replies, each with the blob id of the bytes that it held.
    pub reply_files: HashSet<(RepoPath, Oid)>,
    pub untracked: UntrackedFiles,
    /// The last snapshot's content. Whatever is unchanged since need not be worked out again.
    pub last: Option<&'a Changeset>,
    /// The mark that the work of `last` had when it was last seen.
    pub last_mark: Option<WorkMark>,
    /// For a review of a document, where to get its text. If `None`, the text in `last` is kept.
    pub document: Option<Document>,
}

/// Which of the files that git does not track are taken into a change.
#[derive(Clone, Debug)]
pub enum UntrackedFiles {
    /// All of them, as in a private review.
    All,
    /// Only these, as in a shared review. The others are listed as left out.
    Only(BTreeSet<RepoPath>),
}

impl UntrackedFiles {
    /// Whether the file at `path` is taken in even if git does not track it.
    pub(super) fn takes(&self, path: &RepoPath) -> bool {
        match self {
            Self::All => true,
            Self::Only(paths) => paths.contains(path),
        }
    }
}

/// Where a document's text comes from.
#[derive(Clone, Debug)]
pub enum Document {
    /// A file that the review follows. The path is absolute.
    File(PathBuf),
    /// Text that was passed in directly, as on the standard input. It is kept until new text is
    /// given.
    Given(Vec<u8>),
}

/// A change that was just read from its source, and is not stored yet.
#[derive(Clone, Debug)]
pub struct Capture {
    pub change: Changeset,
    /// The whole project on the new side. A selection has none.
    pub tree: Option<Oid>,
}

impl Reader<'_> {
    /// A reader for files on disk. Readers with the same `name` share a cache of the files' ids.
    pub(super) fn files(&self, name: &str) -> FileReader<'_> {
        FileReader::new(self.repo, name, self.file_bytes, self.purpose)
    }

    /// Refuses a change of too many files.
    pub(super) fn check_count(&self, files: usize) -> Result<()> {
        if files > self.most_files {
            return Err(Error::too_large("The number of files", self.most_files as u64, "files"));
        }
        Ok(())
    }

    /// Why what was found at `path` cannot be reviewed, whether or not git tracks it.
    pub(super) fn reason_to_leave_out(
        &self,
        path: &RepoPath,
        found: &OnDisk,
    ) -> Result<Option<LeftOutReason>> {
        let is_valid = match found {
            OnDisk::Content(mode, _) => Repo::is_valid_entry(path, *mode),
            _ => Repo::is_valid_path(path),
        };
        if !is_valid {
            return Ok(Some(LeftOutReason::InvalidName));
        }
        if matches!(found, OnDisk::Missing) && self.repo.is_special_file(path)? {
            return Ok(Some(LeftOutReason::Placeholder));
        }
        Ok(None)
    }

    /// Why an untracked file that was not selected by name is left out, if it is.
    pub(super) fn reason_to_leave_out_untracked(
        &self,
        path: &RepoPath,
        found: &OnDisk,
    ) -> Result<Option<LeftOutReason>> {
        // A sandbox mounts the null device over files that its agent must not create. From
        // outside, each mount point is an empty read-only file. If the viewer took those in,
        // the change that a reviewer approves would never match the one that the agent sees.
        let is_empty = matches!(found, OnDisk::Content(_, content) if content.size == 0);
        if is_empty && self.repo.is_read_only(path)? {
            return Ok(Some(LeftOutReason::Placeholder));
        }
        if self.is_reply_file(path, found) {
            return Ok(Some(LeftOutReason::ReplyFile));
        }
        let reason = self.reason_to_leave_out(path, found)?;
        // A file that is too large to read need not be withheld: no snapshot holds its content.
        let would_be_stored = reason.is_none() && matches!(found, OnDisk::Content(..));
        if would_be_stored && !self.untracked.takes(path) {
            return Ok(Some(LeftOutReason::Untracked));
        }
        Ok(reason)
    }

    /// Whether the agent wrote this file only to pass it to suikou, and it has not changed since.
    fn is_reply_file(&self, path: &RepoPath, found: &OnDisk) -> bool {
        match found {
            OnDisk::Content(_, content) => self.reply_files.contains(&(path.clone(), content.id)),
            // A coverage report can be this large. No version of it could be reviewed anyway.
            OnDisk::TooLarge(_) => self.reply_files.iter().any(|(noted, _)| noted == path),
            OnDisk::Missing | OnDisk::Folder => false,
        }
    }
}
