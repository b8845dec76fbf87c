//! `only_in_history`: a file that one commit adds and a later one removes.

use std::collections::{BTreeMap, HashSet};

use super::changelog::is_changelog;
use crate::{
    model::{Entry, FileChange, Oid, RepoPath, Step},
    reading::{Flag, FlagKind},
};

/// What one step does to files, with no renames: those show as a deletion and an addition.
pub struct StepFiles {
    pub step: Step,
    /// A merge is compared with its first parent, so what it adds is not its own.
    pub is_merge: bool,
    pub files: Vec<FileChange>,
}

/// A file that neither the base nor the end of a change has.
#[derive(Debug)]
pub struct RemovedFile {
    pub path: RepoPath,
    pub added_in: Oid,
    pub removed_in: Step,
    /// What it held last.
    content: Entry,
}

/// The files that the `steps` add and then remove, by path. The caller leaves out those whose
/// removal is a rename, since finding renames is too slow to do for every step.
pub fn removed_files(steps: &[StepFiles]) -> Vec<RemovedFile> {
    let mut in_base = HashSet::new();
    let mut added_in = BTreeMap::new();
    let mut removed = BTreeMap::new();
    for StepFiles { step, is_merge, files } in steps {
        for FileChange { path, old, new, .. } in files {
            match (old, new, added_in.get(path)) {
                (Some(_), _, None) => _ = in_base.insert(path),
                (None, _, _) => {
                    removed.remove(path);
                    if let (Step::Commit(commit), false) =
                        (step, *is_merge || in_base.contains(path))
                    {
                        added_in.insert(path, *commit);
                    }
                }
                (Some(content), None, Some(&added_in)) => {
                    let content = *content;
                    let removed_in = *step;
                    removed.insert(
                        path,
                        RemovedFile { path: path.clone(), added_in, removed_in, content },
                    );
                }
                (Some(_), Some(_), Some(_)) => {}
            }
        }
    }
    // The pieces of a changelog are meant to go, once a release has gathered them.
    removed.into_values().filter(|file| !is_changelog(&file.path)).collect()
}

impl RemovedFile {
    pub fn flag(&self) -> Flag {
        let message = format!(
            "Commit {} adds this file, and it is removed later. A merge would still publish it.",
            self.added_in.short()
        );
        let code = self.content.id.to_string();
        let flag = Flag::new(FlagKind::OnlyInHistory, Some(self.path.clone()), message, &code);
        Flag { commit: Some(self.added_in), ..flag }
    }
}
