//! Ruling a review out by its paths alone, before any of its snapshots is compared with a change.
//!
//! This is one of the rules in `shortcuts`, applied to all of a review's snapshots at once: a file
//! that the seen change did not touch can only be one of its edited files under a new name.

use std::collections::HashMap;

use super::edits::Edits;
use crate::{
    error::Result,
    git::{Repo, Tree},
    model::{Changeset, Footprint, Oid, RepoPath},
};

/// Tests many footprints against one change.
pub struct PathFilter<'a> {
    repo: &'a Repo,
    edits: Edits,
    /// The tree of the change's base, if this clone has it.
    base: Option<Oid>,
    /// The folders of the base that have been looked into.
    folders: HashMap<RepoPath, Tree>,
}

impl<'a> PathFilter<'a> {
    pub fn new(repo: &'a Repo, change: &Changeset) -> Result<Self> {
        // Ignore oversized files. A damaged review is compared by the files that its snapshots
        // store, and they never store an oversized one.
        let held = Vec::from_iter(change.files.iter().filter(|file| !file.oversized).cloned());
        let edits = Edits::new(change.base_commit, &held);
        Ok(Self { repo, base: edits.base_tree(repo)?, edits, folders: HashMap::new() })
    }

    /// Whether a snapshot with this footprint may hold the change. Only the "no" is certain.
    pub fn may_hold(&mut self, footprint: &Footprint) -> Result<bool> {
        let mut unexplained = 0;
        for (path, edit) in &self.edits.files {
            if footprint.contains(path) {
                continue;
            }
            unexplained += 1;
            if edit.modification().is_none() || unexplained > footprint.edited.len() {
                return Ok(false);
            }
        }
        for path in &footprint.edited {
            if unexplained > 0 && self.may_have_moved(path)? {
                unexplained -= 1;
            }
        }
        Ok(unexplained == 0)
    }

    /// Whether upstream may have moved the file at `path`, which is so unless the base is known to
    /// have it.
    fn may_have_moved(&mut self, path: &RepoPath) -> Result<bool> {
        if let Some(edit) = self.edits.files.get(path) {
            return Ok(edit.old.is_none());
        }
        let (Some(base), Some(parent), Some(name)) =
            (self.base, path.parent(), path.components().last())
        else {
            return Ok(true);
        };
        if !self.folders.contains_key(&parent) {
            let folder = if parent.as_bytes().is_empty() {
                self.repo.tree(base)?
            } else {
                self.repo.folder(self.repo.lookup(base, &parent)?.as_ref())?
            };
            self.folders.insert(parent.clone(), folder);
        }
        Ok(self.folders[&parent].get(name).is_none_or(|entry| entry.is_folder()))
    }
}
