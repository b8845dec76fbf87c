//! The content under review: for each file, its git object before and after.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Entry, LeftOut, Oid, Rename, RepoPath, Side};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FileStatus {
    Added,
    Modified,
    Deleted,
    Renamed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileChange {
    pub path: RepoPath,
    /// The path on the old side, when the file was renamed.
    pub old_path: Option<RepoPath>,
    pub old: Option<Entry>,
    pub new: Option<Entry>,
    /// Too large to store or show. Only its object ids are known.
    pub oversized: bool,
}

impl FileChange {
    pub fn new(path: RepoPath, old: Option<Entry>, new: Option<Entry>) -> Self {
        Self { path, old_path: None, old, new, oversized: false }
    }

    pub fn status(&self) -> FileStatus {
        match (&self.old_path, self.old, self.new) {
            (Some(_), ..) => FileStatus::Renamed,
            (_, None, _) => FileStatus::Added,
            (_, _, None) => FileStatus::Deleted,
            _ => FileStatus::Modified,
        }
    }

    pub fn base_path(&self) -> &RepoPath {
        self.old_path.as_ref().unwrap_or(&self.path)
    }

    pub fn side(&self, side: Side) -> Option<Entry> {
        match side {
            Side::Old => self.old,
            Side::New => self.new,
        }
    }

    /// False for a file that is listed but was never read, which no approval can cover.
    pub fn is_covered(&self) -> bool {
        !self.new.is_some_and(|entry| entry.id.is_zero())
    }
}

/// A change, either stored in a snapshot or just read from its source.
#[derive(Clone, Debug, Default)]
pub struct Changeset {
    /// Sorted by path.
    pub files: Vec<FileChange>,
    pub left_out: Vec<LeftOut>,
    pub untracked: BTreeSet<RepoPath>,
    pub base_commit: Option<Oid>,
    pub head_commit: Option<Oid>,
    /// Whether the files hold work that `head_commit` does not.
    pub uncommitted: bool,
}

impl Changeset {
    pub fn file(&self, path: &RepoPath) -> Option<&FileChange> {
        self.files.binary_search_by(|file| file.path.cmp(path)).ok().map(|index| &self.files[index])
    }

    pub fn covered(&self) -> impl Iterator<Item = &FileChange> {
        self.files.iter().filter(|file| file.is_covered())
    }

    pub fn uncovered(&self) -> Vec<RepoPath> {
        self.left_out.iter().map(|file| file.path.clone()).collect()
    }

    pub fn renames(&self) -> Vec<Rename> {
        let rename = |file: &FileChange| {
            Some(Rename { from: file.old_path.clone()?, to: file.path.clone() })
        };
        self.files.iter().filter_map(rename).collect()
    }

    /// Joins each deleted file to the added file that it became.
    pub fn join_renames(&mut self, renames: &[Rename]) {
        self.files.sort_by(|a, b| a.path.cmp(&b.path));
        for Rename { from, to } in renames {
            let find = |path| self.files.binary_search_by(|file| file.path.cmp(path));
            if let (Ok(gone), Ok(come)) = (find(from), find(to))
                && self.files[gone].new.is_none()
                && self.files[come].old.is_none()
            {
                self.files[come].old = self.files[gone].old.take();
                self.files[come].old_path = Some(from.clone());
                self.files[come].oversized |= self.files[gone].oversized;
            }
        }
        self.files.retain(|file| file.old.is_some() || file.new.is_some());
    }
}
