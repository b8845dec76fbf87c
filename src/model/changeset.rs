//! The content under review: for each file, its git object before and after.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Entry, LeftOut, LeftOutReason, Oid, Rename, RepoPath, Side};

/// What a change does to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FileStatus {
    Added,
    Modified,
    Deleted,
    Renamed,
}

/// One file before and after a change. A side is `None` where the file does not exist.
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
    /// A file that keeps its path, and is small enough to store.
    pub fn new(path: RepoPath, old: Option<Entry>, new: Option<Entry>) -> Self {
        Self { path, old_path: None, old, new, oversized: false }
    }

    /// What the change does to the file. A rename counts as such even if the file is edited too.
    pub fn status(&self) -> FileStatus {
        match (&self.old_path, self.old, self.new) {
            (Some(_), ..) => FileStatus::Renamed,
            (_, None, _) => FileStatus::Added,
            (_, _, None) => FileStatus::Deleted,
            _ => FileStatus::Modified,
        }
    }

    /// The path on the old side.
    pub fn base_path(&self) -> &RepoPath {
        self.old_path.as_ref().unwrap_or(&self.path)
    }

    /// The file as it is on one side.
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
    /// Work that an approval of this change does not cover.
    pub left_out: Vec<LeftOut>,
    /// The files that git does not track.
    pub untracked: BTreeSet<RepoPath>,
    /// The files that are held as they are on disk, though git would run a filter on them.
    pub unfiltered: BTreeSet<RepoPath>,
    pub base_commit: Option<Oid>,
    pub head_commit: Option<Oid>,
    /// Whether the files hold work that `head_commit` does not.
    pub uncommitted: bool,
    /// For a file selection, the commit that has the rest of the project.
    pub project_commit: Option<Oid>,
}

impl Changeset {
    /// The file that has this path on the new side, or was deleted from it.
    pub fn file(&self, path: &RepoPath) -> Option<&FileChange> {
        let index = self.index_of(path)?;
        Some(&self.files[index])
    }

    fn index_of(&self, path: &RepoPath) -> Option<usize> {
        self.files.binary_search_by(|file| file.path.cmp(path)).ok()
    }

    /// The files that an approval covers.
    pub fn covered(&self) -> impl Iterator<Item = &FileChange> {
        self.files.iter().filter(|file| file.is_covered())
    }

    /// The paths of the files whose new content a snapshot of this change holds.
    pub fn stored_paths(&self) -> impl Iterator<Item = &RepoPath> {
        let stored = self.files.iter().filter(|file| file.new.is_some() && !file.oversized);
        stored.map(|file| &file.path)
    }

    /// The paths of the work that was left out.
    pub fn uncovered(&self) -> Vec<RepoPath> {
        self.left_out.iter().map(|file| file.path.clone()).collect()
    }

    /// The files that a shared review keeps off the remote, because git does not track them.
    pub fn withheld(&self) -> impl Iterator<Item = &LeftOut> {
        self.left_out.iter().filter(|file| file.reason.is_withheld())
    }

    /// The withheld files that git does not ignore. Any of them could be new source code, so a
    /// reviewer is asked about them before approving.
    pub fn unseen_files(&self) -> BTreeSet<&RepoPath> {
        let untracked = self.withheld().filter(|file| file.reason == LeftOutReason::Untracked);
        untracked.map(|file| &file.path).collect()
    }

    /// Those of [`Self::unseen_files`] that `earlier` did not list. Whoever approved `earlier` was
    /// never asked about them.
    pub fn unseen_files_since(&self, earlier: &Changeset) -> Vec<&RepoPath> {
        let known = earlier.unseen_files();
        self.unseen_files().into_iter().filter(|path| !known.contains(path)).collect()
    }

    /// The old and the new path of each renamed file.
    pub fn renames(&self) -> Vec<Rename> {
        let mut renames = Vec::new();
        for file in &self.files {
            if let Some(old_path) = &file.old_path {
                renames.push(Rename { from: old_path.clone(), to: file.path.clone() });
            }
        }
        renames
    }

    /// Replaces the deleted and the added file of each of `renames` with one renamed file.
    pub fn join_renames(&mut self, renames: &[Rename]) {
        self.files.sort_by(|a, b| a.path.cmp(&b.path));
        for rename in renames {
            self.join_rename(rename);
        }
        // `join_rename` moved the old side of each deleted file to the added one. Drop what is
        // left.
        self.files.retain(|file| file.old.is_some() || file.new.is_some());
    }

    fn join_rename(&mut self, rename: &Rename) {
        let Some(deleted) = self.index_of(&rename.from) else { return };
        let Some(added) = self.index_of(&rename.to) else { return };
        if self.files[deleted].new.is_some() || self.files[added].old.is_some() {
            return;
        }
        self.files[added].old = self.files[deleted].old.take();
        self.files[added].old_path = Some(rename.from.clone());
        self.files[added].oversized |= self.files[deleted].oversized;
    }
}
