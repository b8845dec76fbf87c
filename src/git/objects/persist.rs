//! Writing staged objects to disk, durably.
//!
//! gix never syncs. A ref that outlived its objects in a power cut would break the user's `git gc`
//! and `git fetch`, so each object is synced before it gets its name, and all before any ref.

use std::{
    collections::HashSet,
    fs, io,
    path::{Path, PathBuf},
    thread,
};

use gix::objs::{Kind, TreeRefIter};
use tempfile::{NamedTempFile, TempPath};

use super::{
    freshen::{Freshener, loose_path},
    pack::compress,
    staging::Object,
};
use crate::{
    error::{At, FileAction, Result},
    git::{Repo, gix_types::from_gix},
    model::Oid,
    platform::{self, TemporaryFolder},
};

/// A larger file is always stored loose. One sync is little beside the time to compress it, and
/// indexing a pack would decompress and hash it again.
const MAX_PACKED_FILE_BYTES: u64 = 1 << 20;

/// How many new objects are open at once, waiting to be synced.
const MAX_OPEN_FILES: usize = 32;

/// How many syncs are under way at once.
const SYNC_THREADS: usize = 4;

/// How often a new object is moved into place before a vanishing folder counts as a failure.
const MAX_RENAME_RETRIES: usize = 20;

/// Whether what is written has to survive a power cut.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Durability {
    Synced,
    Temporary,
}

impl Repo {
    /// Writes the staged objects that `root` leads to. Only one file is in memory at a time.
    pub fn persist(&self, root: Oid) -> Result<()> {
        let dir = self.common_dir().join("objects");
        let reachable = self.reachable(&[root])?;
        let mut freshener = Freshener::new(self);
        let mut missing = reachable.clone();
        missing.retain(|id| !freshener.freshen(*id));

        let is_large_file = |id: &Oid| {
            let staged = self.staged.borrow();
            staged.files().get(id).is_some_and(|file| file.size > MAX_PACKED_FILE_BYTES)
        };
        let (large, small): (Vec<_>, Vec<_>) = missing.iter().copied().partition(is_large_file);
        if !missing.is_empty() {
            let scratch = self.scratch_among_objects()?;
            if small.len() >= self.min_objects_for_pack() {
                self.write_loose(&dir, &scratch, &large, Durability::Synced)?;
                self.write_pack(&scratch, &small)?;
            } else {
                self.write_loose(&dir, &scratch, &missing, Durability::Synced)?;
            }
        }
        self.staged.borrow_mut().release_files(&reachable);
        Ok(())
    }

    /// A temporary folder from which files can be renamed into the repository's `objects/`.
    pub(in crate::git) fn scratch_among_objects(&self) -> Result<TemporaryFolder> {
        let objects = self.common_dir().join("objects");
        TemporaryFolder::create_in(&objects).at(FileAction::WriteIn, &objects)
    }

    /// Makes sure that these blobs will still be there when a tree that names them is persisted.
    ///
    /// They may belong to a commit that no ref leads to any more, which `git gc` is free to remove.
    pub fn keep_blobs(&self, ids: impl IntoIterator<Item = Oid>) -> Result<()> {
        let mut freshener = Freshener::new(self);
        for id in ids {
            let is_staged = self.staged.borrow().size(id).is_some();
            if !is_staged && !freshener.freshen(id) {
                self.stage_copy(id, self.blob(id)?)?;
            }
        }
        Ok(())
    }

    /// A temporary folder with the staged objects that `roots` lead to, for git to read them.
    pub(in crate::git) fn write_temporarily(&self, roots: &[Oid]) -> Result<TemporaryFolder> {
        let dir = temporary_dir()?;
        let mut ids = self.reachable(roots)?;
        ids.retain(|id| !(self.staged.borrow().files().contains_key(id) && self.is_stored(*id)));
        self.write_loose(dir.path(), &dir, &ids, Durability::Temporary)?;
        Ok(dir)
    }

    /// The staged objects that `roots` lead to, with the roots last.
    fn reachable(&self, roots: &[Oid]) -> Result<Vec<Oid>> {
        let staged = self.staged.borrow();
        let mut pending = roots.to_vec();
        let mut seen = HashSet::new();
        let mut ids = Vec::new();
        while let Some(id) = pending.pop() {
            if staged.size(id).is_none() || !seen.insert(id) {
                continue;
            }
            if let Some(object) = staged.objects.get(&id) {
                pending.extend(self.links(id, object)?);
            }
            ids.push(id);
        }
        // What an object refers to goes first, so an interrupted write leaves no broken link.
        ids.reverse();
        Ok(ids)
    }

    /// A staged object with its data.
    pub(in crate::git) fn load_staged(&self, id: Oid) -> Result<Object> {
        if let Some(object) = self.staged.borrow().objects.get(&id) {
            return Ok(object.clone());
        }
        Ok(Object { kind: Kind::Blob, data: self.blob(id)? })
    }

    /// The ids that a staged object refers to.
    fn links(&self, id: Oid, object: &Object) -> Result<Vec<Oid>> {
        let mut links = Vec::new();
        match object.kind {
            Kind::Tree => {
                for entry in TreeRefIter::from_bytes(&object.data, self.gix.object_hash()) {
                    // Only an entry with an id of the other hash function fails to parse. What
                    // follows it cannot be read by git either, so there is nothing more to write.
                    let Ok(entry) = entry else { break };
                    links.push(from_gix(entry.oid));
                }
            }
            Kind::Commit => {
                let commit = self.commit(id)?;
                links.extend(commit.parents);
                links.push(commit.tree);
            }
            Kind::Blob | Kind::Tag => {}
        }
        Ok(links)
    }

    /// Writes the objects in `scratch`, and then moves them into the object folder `dir`.
    fn write_loose(
        &self,
        dir: &Path,
        scratch: &TemporaryFolder,
        ids: &[Oid],
        durability: Durability,
    ) -> Result<()> {
        // Every file is written before any is renamed, so a full disk leaves nothing behind.
        let mut files = Vec::new();
        for batch in ids.chunks(MAX_OPEN_FILES) {
            let mut open = Vec::new();
            for id in batch {
                let object = self.load_staged(*id)?;
                open.push(self.write_unnamed(scratch, &object).at(FileAction::WriteIn, dir)?);
            }
            if durability == Durability::Synced {
                sync_together(&open, |file| platform::sync_file(file.as_file()))
                    .at(FileAction::WriteIn, dir)?;
            }
            files.extend(open.into_iter().map(NamedTempFile::into_temp_path));
        }
        let mut changed_folders = HashSet::new();
        for (file, id) in files.into_iter().zip(ids) {
            self.move_into_place(file, &loose_path(dir, *id), &mut changed_folders)?;
        }
        if durability == Durability::Synced {
            let sync = |folder: &PathBuf| {
                platform::sync_dir(folder);
                Ok(())
            };
            sync_together(&Vec::from_iter(changed_folders), sync).at(FileAction::WriteIn, dir)?;
        }
        Ok(())
    }

    /// A read-only file in `scratch`, to be renamed into the repository once it is complete.
    pub(in crate::git) fn create_unnamed(
        &self,
        scratch: &TemporaryFolder,
    ) -> io::Result<NamedTempFile> {
        let permissions = platform::permissions(0o444);
        let file = tempfile::Builder::new().permissions(permissions).tempfile_in(scratch.path())?;
        self.share(file.path())?;
        Ok(file)
    }

    fn write_unnamed(
        &self,
        scratch: &TemporaryFolder,
        object: &Object,
    ) -> io::Result<NamedTempFile> {
        let mut file = self.create_unnamed(scratch)?;
        let header = gix::objs::encode::loose_header(object.kind, object.data.len() as u64);
        compress(&[&header, &object.data], &mut file)?;
        Ok(file)
    }

    /// Renames `file` to `path`, and adds each folder that gains an entry to `changed_folders`.
    fn move_into_place(
        &self,
        mut file: TempPath,
        path: &Path,
        changed_folders: &mut HashSet<PathBuf>,
    ) -> Result<()> {
        let folder = path.parent().unwrap_or(path);
        let mut retries = 0;
        loop {
            let is_new = self.create_dir(folder).at(FileAction::Create, folder)?;
            if is_new && let Some(parent) = folder.parent() {
                changed_folders.insert(parent.to_owned());
            }
            let Err(cause) = fs::rename(&file, path) else { break };
            // `git gc` removes empty folders, so this one may have vanished since it was made.
            if cause.kind() != io::ErrorKind::NotFound || retries == MAX_RENAME_RETRIES {
                return Err(cause).at(FileAction::Write, path);
            }
            retries += 1;
        }
        file.disable_cleanup(true);
        changed_folders.insert(folder.to_owned());
        Ok(())
    }
}

/// Calls `sync` on each of `items`, from several threads. Waiting for the disk is most of the time
/// of a small write, and syncs that overlap share one flush.
fn sync_together<T: Sync>(
    items: &[T],
    sync: impl Fn(&T) -> io::Result<()> + Sync,
) -> io::Result<()> {
    let sync_all = |share: &[T]| share.iter().try_for_each(&sync);
    let mut shares = items.chunks(items.len().div_ceil(SYNC_THREADS).max(1));
    let own_share = shares.next().unwrap_or_default();
    thread::scope(|scope| {
        let others: Vec<_> = shares.map(|share| scope.spawn(|| sync_all(share))).collect();
        sync_all(own_share)?;
        others.into_iter().try_for_each(|other| other.join().expect("syncing does not panic"))
    })
}

/// A new folder outside the repository, which is removed when it is dropped.
pub(in crate::git) fn temporary_dir() -> Result<TemporaryFolder> {
    TemporaryFolder::create().at(FileAction::WriteIn, &std::env::temp_dir())
}
