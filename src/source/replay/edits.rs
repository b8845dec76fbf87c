//! A change as a merge sees it: what stands at each path before and after.

use std::collections::BTreeMap;

use crate::{
    error::Result,
    git::Repo,
    model::{Entry, FileChange, Oid, RepoPath},
};

/// What a change does at one path. A rename is two of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edit {
    pub old: Option<Entry>,
    pub new: Option<Entry>,
}

impl Edit {
    /// Both sides, if the file is there before and after.
    pub fn modification(self) -> Option<(Entry, Entry)> {
        self.old.zip(self.new)
    }
}

#[derive(Debug)]
pub struct Edits {
    /// The commit that the edits were made on. `None` if they start from nothing.
    pub base: Option<Oid>,
    pub files: BTreeMap<RepoPath, Edit>,
}

impl Edits {
    /// The edits of those `files` that were read. No approval covers the others.
    pub fn new(base: Option<Oid>, files: &[FileChange]) -> Self {
        let mut edits = BTreeMap::new();
        for file in files.iter().filter(|file| file.is_covered()) {
            match &file.old_path {
                Some(old_path) => {
                    edits.insert(old_path.clone(), Edit { old: file.old, new: None });
                    edits.insert(file.path.clone(), Edit { old: None, new: file.new });
                }
                None => {
                    edits.insert(file.path.clone(), Edit { old: file.old, new: file.new });
                }
            }
        }
        Self { base, files: edits }
    }

    /// The whole tree of the base. `None` if this clone lacks that commit, as a reviewer's may.
    pub fn base_tree(&self, repo: &Repo) -> Result<Option<Oid>> {
        match self.base {
            Some(commit) if !repo.has(commit) => Ok(None),
            base => Ok(Some(repo.tree_of(base)?)),
        }
    }

    pub fn old_sides(&self) -> impl Iterator<Item = (&RepoPath, Option<Entry>)> {
        self.files.iter().map(|(path, edit)| (path, edit.old))
    }

    pub fn new_sides(&self) -> impl Iterator<Item = (&RepoPath, Option<Entry>)> {
        self.files.iter().map(|(path, edit)| (path, edit.new))
    }

    /// Whether git might take an added file for a deleted one under another name.
    pub fn may_rename(&self) -> bool {
        self.files.values().any(|edit| edit.old.is_none())
            && self.files.values().any(|edit| edit.new.is_none())
    }
}

/// The file that `tree` holds at `path`. A folder is none.
pub fn file_at(repo: &Repo, tree: Oid, path: &RepoPath) -> Result<Option<Entry>> {
    Ok(repo.lookup(tree, path)?.filter(|entry| !entry.is_folder()))
}
