//! Which files differ between two trees.

use std::{collections::VecDeque, ops::ControlFlow};

use gix::{
    bstr::BStr,
    diff::tree::{
        State, Visit,
        visit::{Action, Change},
    },
    objs::TreeRefIter,
};

use super::{
    tree::tree_to_gix,
    tree_source::TreeSource,
    tree_walk::{TreeWalk, oversized_tree},
};
use crate::{
    error::Result,
    git::{Repo, failure::failed, gix_types::entry_from_gix},
    model::{Entry, FileChange, Oid, RepoPath},
};

/// The depth at which git, too, gives up.
const MAX_DEPTH: usize = 2048;

/// The most that the paths of one comparison may come to. A million ordinary ones fit.
const MAX_PATH_BYTES: usize = 256 << 20;

/// How much each changed file adds to the walk's allowance for reading a folder again. A change
/// that really has many copies of a folder is then listed in full.
const REPEATED_BYTES_PER_FILE: usize = 256;

/// The most files in which two trees may differ for git to be asked to walk them.
const MAX_FILES_FOR_GIT: usize = 1_000_000;

impl Repo {
    /// The files that differ, by path, with a rename as a deletion and an addition.
    ///
    /// It stops as soon as it knows that there are more than `limit`. The list is then longer than
    /// `limit`, but incomplete, and may name folders. Use it only to tell that the limit was
    /// passed.
    pub fn changed_files(
        &self,
        old: Option<Oid>,
        new: Option<Oid>,
        limit: usize,
    ) -> Result<Vec<FileChange>> {
        let walk = TreeWalk::of_files(self);
        let trees = TreeSource::new(|id| Ok(tree_to_gix(walk.tree(id)?)));
        let mut old_root = Vec::new();
        if let Some(old) = old {
            trees.read_into(old, &mut old_root)?;
        }
        let mut new_root = Vec::new();
        if let Some(new) = new {
            trees.read_into(new, &mut new_root)?;
        }

        let mut collector = Collector::new(&walk, limit);
        let outcome = gix::diff::tree(
            TreeRefIter::from_bytes(&old_root, self.gix.object_hash()),
            TreeRefIter::from_bytes(&new_root, self.gix.object_hash()),
            State::default(),
            &trees,
            &mut collector,
        );
        let mut files = collector.files;
        match collector.stopped {
            None => outcome.map_err(|cause| trees.error("compare trees", cause))?,
            Some(Stop::TooDeep) => {
                let cause = format!("folders are nested over {MAX_DEPTH} deep");
                return Err(failed("compare trees", cause));
            }
            Some(Stop::PathsTooLong) => {
                let mebibytes = MAX_PATH_BYTES >> 20;
                return Err(oversized_tree(&format!("has over {mebibytes} MiB of paths")));
            }
            Some(Stop::OverLimit) => {
                for folder in collector.unopened {
                    files.push(FileChange::new(folder.path, None, None));
                }
            }
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(files)
    }

    /// Fails if two trees differ in too many files to hand them to git. git has no limit, and might
    /// never finish with a tree that repeats its folders.
    pub(in crate::git) fn check_comparable(&self, old: Oid, new: Oid) -> Result<()> {
        if self.changed_files(Some(old), Some(new), MAX_FILES_FOR_GIT)?.len() > MAX_FILES_FOR_GIT {
            return Err(oversized_tree(&format!("differs in over {MAX_FILES_FOR_GIT} files")));
        }
        Ok(())
    }
}

#[derive(Default)]
struct Folder {
    path: RepoPath,
    depth: usize,
}

/// Why the diff was ended early.
enum Stop {
    TooDeep,
    PathsTooLong,
    OverLimit,
}

/// Gathers the changed files while gix walks the two trees, breadth first.
struct Collector<'a> {
    walk: &'a TreeWalk<'a>,
    limit: usize,
    files: Vec<FileChange>,
    /// The folder that gix is in.
    folder: Folder,
    /// The name of the entry that gix is at.
    name: Vec<u8>,
    /// The folders that differ, and that gix has yet to open.
    unopened: VecDeque<Folder>,
    /// The lengths of all the paths so far.
    path_bytes: usize,
    stopped: Option<Stop>,
}

impl<'a> Collector<'a> {
    fn new(walk: &'a TreeWalk<'a>, limit: usize) -> Self {
        Self {
            walk,
            limit,
            files: Vec::new(),
            folder: Folder::default(),
            name: Vec::new(),
            unopened: VecDeque::new(),
            path_bytes: 0,
            stopped: None,
        }
    }

    fn stop(&mut self, reason: Stop) -> Action {
        self.stopped = Some(reason);
        ControlFlow::Break(())
    }
}

impl Visit for Collector<'_> {
    fn pop_front_tracked_path_and_set_current(&mut self) {
        self.folder = self.unopened.pop_front().expect("gix opens only folders that it has queued");
    }

    fn push_back_tracked_path_component(&mut self, name: &BStr) {
        self.push_path_component(name);
        let path = self.folder.path.join(name);
        self.unopened.push_back(Folder { path, depth: self.folder.depth + 1 });
    }

    fn push_path_component(&mut self, name: &BStr) {
        self.name.clear();
        self.name.extend_from_slice(name);
    }

    fn pop_path_component(&mut self) {
        self.name.clear();
    }

    fn visit(&mut self, change: Change) -> Action {
        self.path_bytes += self.folder.path.as_bytes().len() + self.name.len();
        if self.path_bytes > MAX_PATH_BYTES {
            return self.stop(Stop::PathsTooLong);
        }
        if change.entry_mode().is_tree() {
            if self.folder.depth >= MAX_DEPTH {
                return self.stop(Stop::TooDeep);
            }
        } else {
            let (old, new) = sides(&change);
            self.files.push(FileChange::new(self.folder.path.join(&self.name), old, new));
            self.walk.allow(REPEATED_BYTES_PER_FILE);
        }
        // Each unopened folder holds a changed file. If only files were counted, a small tree that
        // repeats one folder at every level would fill the memory before its first file was reached.
        if self.files.len() + self.unopened.len() > self.limit {
            return self.stop(Stop::OverLimit);
        }
        ControlFlow::Continue(())
    }
}

/// The entry before and after a change.
fn sides(change: &Change) -> (Option<Entry>, Option<Entry>) {
    let entry = entry_from_gix(change.entry_mode(), change.oid());
    match change {
        Change::Addition { .. } => (None, Some(entry)),
        Change::Deletion { .. } => (Some(entry), None),
        Change::Modification { previous_entry_mode, previous_oid, .. } => {
            (Some(entry_from_gix(*previous_entry_mode, previous_oid)), Some(entry))
        }
    }
}
