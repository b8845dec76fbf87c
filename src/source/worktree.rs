//! The worktree as a tree: HEAD's, with whatever `git status` reports laid over it.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    range::{between, compare_trees},
    reader::{Capture, Reader},
    replay::Edits,
    upstream::start_of_work,
};
use crate::{
    error::Result,
    git::{FileReader, OnDisk, Purpose, Repo, Status, StatusEntry},
    model::{Changeset, Entry, LeftOut, LeftOutReason, Mode, Oid, RepoPath, Revision},
};

/// How the reviewed files differ from HEAD, and which work is not among them.
#[derive(Default)]
struct Overlay<'a> {
    /// `None` removes the file.
    entries: BTreeMap<&'a RepoPath, Option<Entry>>,
    left_out: BTreeMap<&'a RepoPath, LeftOutReason>,
}

impl<'a> Overlay<'a> {
    /// Takes the staged version of `path`. `git add` accepts some names that `git fsck` does not.
    fn take_from_index(&mut self, path: &'a RepoPath, state: &StatusEntry) {
        if state.index.is_some_and(|entry| !Repo::is_valid_entry(path, entry.mode)) {
            self.entries.insert(path, state.head);
            self.left_out.insert(path, LeftOutReason::InvalidName);
        } else {
            self.entries.insert(path, state.index);
        }
    }
}

/// The change from the merge base with `base` to the files on disk.
pub(super) fn capture_worktree(reader: &Reader, base: &Revision) -> Result<Capture> {
    let status = reader.repo.status()?;
    let fork = start_of_work(reader, base, status.head)?;
    let hidden_edits = reader.repo.hidden_edits()?;
    let mut overlay = overlay_of_disk(reader, &status, reader.repo.tree_of(fork)?)?;
    overlay.left_out.extend(hidden_edits.iter().map(|path| (path, LeftOutReason::HiddenEdit)));
    let on_disk = overlay.entries.clone();
    let mut capture = apply_overlay(reader, &status, fork, overlay)?;
    leave_out_hidden_versions(&mut capture.change, &status, &on_disk);
    Ok(capture)
}

/// Lists as left out each file whose version in the index or in HEAD is neither the base's nor the
/// one on disk. A plain `git commit` takes the index, and `git push` takes HEAD, so that version
/// could land without anyone having seen it.
fn leave_out_hidden_versions(
    change: &mut Changeset,
    status: &Status,
    on_disk: &BTreeMap<&RepoPath, Option<Entry>>,
) {
    let edits = Edits::new(change.base_commit, &change.files);
    let listed: BTreeSet<RepoPath> = change.uncovered().into_iter().collect();
    for (path, state) in &status.entries {
        let shown = on_disk[path];
        let in_base = edits.files.get(path).map_or(shown, |edit| edit.old);
        let is_hidden = |version: Option<Entry>| version != shown && version != in_base;
        if (is_hidden(state.index) || is_hidden(state.head)) && !listed.contains(path) {
            change
                .left_out
                .push(LeftOut { path: path.clone(), reason: LeftOutReason::HiddenVersion });
        }
    }
    change.left_out.sort_by(|a, b| a.path.cmp(&b.path));
}

/// The change from HEAD to the index.
pub(super) fn capture_index(reader: &Reader) -> Result<Capture> {
    let status = reader.repo.status()?;
    let mut overlay = Overlay::default();
    for (path, state) in &status.entries {
        overlay.take_from_index(path, state);
        if state.modified {
            overlay.left_out.insert(path, LeftOutReason::Unstaged);
        }
    }
    apply_overlay(reader, &status, status.head, overlay)
}

fn apply_overlay<'a>(
    reader: &Reader,
    status: &'a Status,
    fork: Option<Oid>,
    mut overlay: Overlay<'a>,
) -> Result<Capture> {
    let repo = reader.repo;
    let committed = repo.tree_of(status.head)?;
    let tree = repo.edit_tree(Some(committed), overlay.entries)?;
    let files = match status.head {
        // Nothing is uncommitted, so use `between`, which can reuse the last snapshot's comparison.
        Some(head) if tree == committed => between(reader, fork, head)?.change.files,
        _ => compare_trees(reader, repo.tree_of(fork)?, tree)?,
    };

    let mut untracked = BTreeSet::new();
    for file in &files {
        let is_stored = file.new.is_some() && !file.oversized;
        if is_stored && status.entries.get(&file.path).is_some_and(|state| state.untracked) {
            untracked.insert(file.path.clone());
        }
    }
    for path in &status.nested {
        overlay.left_out.entry(path).or_insert(LeftOutReason::NestedRepository);
    }
    let left_out = overlay.left_out.into_iter();
    let change = Changeset {
        files,
        left_out: left_out.map(|(path, reason)| LeftOut { path: path.clone(), reason }).collect(),
        untracked,
        base_commit: fork,
        head_commit: status.head,
        uncommitted: tree != committed,
        ..Changeset::default()
    };
    Ok(Capture { change, tree: Some(tree) })
}

fn overlay_of_disk<'a>(reader: &Reader, status: &'a Status, base_tree: Oid) -> Result<Overlay<'a>> {
    let repo = reader.repo;
    let mut overlay = Overlay::default();
    let mut to_read = Vec::new();
    for (path, state) in &status.entries {
        if !state.modified {
            overlay.take_from_index(path, state);
        } else if state.untracked || state.disk_mode.is_some() {
            to_read.push((path, state));
        } else {
            overlay.entries.insert(path, None);
        }
    }
    reader.check_count(to_read.len().saturating_sub(reader.reply_files.len()))?;
    let paths = to_read.iter().map(|(path, _)| *path);
    let conversions = repo.conversions(paths.filter(|path| Repo::is_valid_path(path)))?;

    let mut files = reader.files("worktree");
    let mut to_convert = Vec::new();
    for (path, state) in to_read {
        let on_disk = files.read(path)?;
        let reason = if state.untracked {
            reader.reason_to_leave_out_untracked(path, &on_disk)?
        } else {
            reader.reason_to_leave_out(path, &on_disk)?
        };
        if reason == Some(LeftOutReason::Untracked)
            && let OnDisk::Content(mode, content) = &on_disk
            && let Some(in_base) = repo.lookup(base_tree, path)?
            && in_base == (Entry { mode: *mode, id: content.id })
        {
            // Its deletion has been undone. That is no change, so there is nothing to withhold.
            overlay.entries.insert(path, Some(in_base));
            continue;
        }
        if let Some(reason) = reason {
            overlay.take_from_index(path, state);
            if reason.is_work(state.untracked) {
                overlay.left_out.insert(path, reason);
            }
            continue;
        }
        let entry = match on_disk {
            OnDisk::Folder if state.disk_mode == Some(Mode::Submodule) => {
                submodule_entry(repo, path, state)
            }
            OnDisk::Missing | OnDisk::Folder => None,
            OnDisk::TooLarge(mode) => {
                overlay.left_out.insert(path, LeftOutReason::TooLarge);
                Some(Entry { mode: state.disk_mode.unwrap_or(mode), id: repo.unknown_id() })
            }
            OnDisk::Content(mode, content) => {
                let entry = Entry { mode: state.disk_mode.unwrap_or(mode), id: content.id };
                if mode != Mode::Symlink && content.may_be_converted(&conversions[path]) {
                    to_convert.push((path, state.index));
                } else {
                    files.stage(path, mode, content)?;
                }
                Some(entry)
            }
        };
        overlay.entries.insert(path, entry);
    }
    let converted = repo.stage_converted(&to_convert)?;
    for (path, _) in to_convert {
        let entry = match (overlay.entries[path], converted.get(path)) {
            (Some(entry), Some(id)) => Some(Entry { id: *id, ..entry }),
            // It has been deleted since it was read.
            _ => None,
        };
        overlay.entries.insert(path, entry);
    }
    files.finish();
    Ok(overlay)
}

/// The commit that a submodule has checked out, or if it has none, the one in the index.
fn submodule_entry(repo: &Repo, path: &RepoPath, state: &StatusEntry) -> Option<Entry> {
    match repo.submodule_commit(path) {
        Some(id) => Some(Entry { mode: Mode::Submodule, id }),
        None => state.index,
    }
}

/// The files of a committed `change` that are different on disk.
pub fn differs_on_disk(repo: &Repo, change: &Changeset, file_bytes: u64) -> Result<Vec<RepoPath>> {
    let mut files = FileReader::new(repo, "committed", file_bytes, Purpose::Compare);
    let mut suspects = Vec::new();
    for file in change.files.iter().filter(|file| !file.oversized) {
        let is_same = match (files.read(&file.path)?, file.new) {
            (OnDisk::Content(_, content), Some(entry)) => content.id == entry.id,
            (OnDisk::Missing | OnDisk::Folder, Some(entry)) => entry.mode == Mode::Submodule,
            (OnDisk::Missing | OnDisk::Folder, None) => true,
            (OnDisk::Content(..), None) | (OnDisk::TooLarge(_), _) => false,
        };
        if !is_same {
            suspects.push(file.path.clone());
        }
    }
    files.finish();
    // Line endings, filters and a sparse checkout make files differ that git calls clean.
    if !suspects.is_empty() {
        let status = repo.status()?;
        suspects.retain(|path| status.entries.contains_key(path));
    }
    Ok(suspects)
}
