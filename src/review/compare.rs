//! What the author changed between two rounds.
//!
//! The earlier change is replayed on the later one's base and only then compared, so that after a
//! rebase upstream's edits never show as the author's.

use std::collections::{BTreeSet, HashMap, HashSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::{Handle, ThreadLocator};
use crate::{
    error::{Atom, Result},
    model::{Changeset, Entry, FileChange, Oid, RepoPath, Snapshot},
    source::{Replay, replay},
};

#[derive(Debug, Default)]
pub struct Comparison {
    /// Sorted by path. An old side may be a replayed blob, which exists only in this handle.
    pub files: Vec<FileChange>,
    /// The files whose replay conflicted. They are compared plainly, with upstream's edits in them.
    pub conflicted: BTreeSet<RepoPath>,
}

#[derive(Serialize, JsonSchema)]
pub struct Patch {
    /// What `git apply` takes.
    pub patch: String,
    /// With `--since`, the files whose rebase conflicted, so that upstream's edits show in them.
    pub conflicted: Vec<RepoPath>,
    /// The files that are too large to be in the patch.
    pub omitted: Vec<RepoPath>,
}

impl Handle<'_> {
    /// Compares `earlier` with the content of `later`. With `only`, other files are not worked out.
    pub fn compare(
        &self,
        earlier: &Snapshot,
        later: &ThreadLocator,
        only: Option<&RepoPath>,
    ) -> Result<Comparison> {
        let (then, now) = (self.changeset(earlier)?, later.change());
        let by_origin: HashMap<_, _> = now
            .files
            .iter()
            .filter(|file| file.old.is_some())
            .map(|file| (file.base_path(), file))
            .collect();
        let (mut comparison, mut paired) = (Comparison::default(), HashSet::new());
        for edit in &then.files {
            let origin = edit.old.and(by_origin.get(edit.base_path()).copied());
            let heir = now.file(&later.follow(&edit.path, earlier.record.id)).or(origin);
            paired.extend(
                heir.into_iter()
                    .chain(origin.filter(|file| file.new.is_none()))
                    .map(|file| &file.path),
            );
            let base = match origin.or(heir) {
                Some(file) => file.old,
                None => self.in_base(now, edit),
            };
            let new = heir.map_or(base, |heir| heir.new);
            let path = if new.is_none() {
                &edit.path
            } else {
                heir.map_or(edit.base_path(), |heir| &heir.path)
            };
            if only.is_some_and(|only| only != path) {
                continue;
            }
            let (old, conflicted) = match replay(&self.repo, edit, base)? {
                Replay::Clean(replayed) => (replayed, false),
                Replay::Conflict => (edit.new, true),
            };
            let old_path = (old.is_some() && *path != edit.path).then(|| edit.path.clone());
            // After a conflict, keeping the file as it was undoes what upstream did. That has to show.
            if old != new || old_path.is_some() || (conflicted && new.is_some()) {
                comparison.conflicted.extend(conflicted.then(|| path.clone()));
                let oversized = edit.oversized || heir.is_some_and(|heir| heir.oversized);
                comparison.files.push(FileChange {
                    path: path.clone(),
                    old_path,
                    old,
                    new,
                    oversized,
                });
            }
        }
        let is_wanted = |file: &&FileChange| {
            !paired.contains(&file.path) && only.is_none_or(|only| *only == file.path)
        };
        comparison.files.extend(now.files.iter().filter(is_wanted).cloned());
        comparison.files.sort_by(|a, b| a.path.cmp(&b.path));
        comparison.files.dedup_by(|a, b| a.path == b.path);
        Ok(comparison)
    }

    /// A file that has left the change, as the present base has it. Without that commit, as it was.
    fn in_base(&self, now: &Changeset, edit: &FileChange) -> Option<Entry> {
        let base = now.base_commit.filter(|commit| self.repo.size(*commit).is_some());
        let found = base.and_then(|commit| {
            self.repo.lookup(self.repo.tree_of(Some(commit)).ok()?, edit.base_path()).ok()
        });
        found.map_or(edit.old, |entry| entry.filter(|entry| !entry.is_folder()))
    }

    /// The content of a round.
    pub fn round_snapshot(&self, round: u32) -> Result<&Snapshot> {
        self.review().snapshot_in_round(round).ok_or_else(|| {
            Atom::RoundNotFound.error(
                format!("This review has no round {round}"),
                format!("Its latest round is {}.", self.review().round()),
            )
        })
    }

    pub fn patch(&self, since: Option<u32>) -> Result<Patch> {
        let (old, new, rest) = self.patch_trees(since)?;
        Ok(Patch { patch: self.repo.text_patch(old, new)?, ..rest })
    }

    /// The patch byte for byte, whatever the files' encodings.
    pub fn raw_patch(&self, since: Option<u32>) -> Result<Vec<u8>> {
        let (old, new, _) = self.patch_trees(since)?;
        self.repo.patch(old, new)
    }

    fn patch_trees(&self, since: Option<u32>) -> Result<(Oid, Oid, Patch)> {
        let present = self.present_or_warn()?;
        let Comparison { files, conflicted } = match since {
            Some(round) => self.compare(
                self.round_snapshot(round)?,
                &ThreadLocator::for_present(self, &present),
                None,
            )?,
            None => Comparison { files: present.change.files.clone(), ..Comparison::default() },
        };
        let (omitted, files): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| file.oversized);
        conflicted.iter().for_each(|path| {
            self.env.warn(&format!(
                "The rebase conflicted in {path}, so upstream's edits show there too."
            ))
        });
        omitted.iter().for_each(|file| {
            self.env.warn(&format!("{} is too large to be in the patch.", file.path))
        });
        let old = self.repo.edit_tree(
            None,
            files.iter().map(|file| (file.base_path(), file.old)).filter(|edit| edit.1.is_some()),
        )?;
        let new = self.repo.edit_tree(None, files.iter().map(|file| (&file.path, file.new)))?;
        let omitted = omitted.into_iter().map(|file| file.path).collect();
        Ok((
            old,
            new,
            Patch { patch: String::new(), conflicted: conflicted.into_iter().collect(), omitted },
        ))
    }
}
