//! Keeping `git gc` from removing a stored object that a new ref is about to need.
//!
//! An unreachable object is kept only while its file is recent, so that file gets a new time. Where
//! that cannot be done the object counts as missing, and is written anew. git does the same.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    time::SystemTime,
};

use gix::odb::pack::index;

use crate::{
    git::{Repo, gix_types::to_gix},
    model::Oid,
};

/// Gives new times to the files that hold objects.
pub(in crate::git) struct Freshener<'a> {
    repo: &'a Repo,
    /// Listed when the first object turns out to be stored. Most writes have only new objects, and
    /// never need the list.
    storage: Option<Storage>,
}

struct Storage {
    /// The repository's object folder, and those that it borrows from.
    dirs: Vec<PathBuf>,
    packs: Vec<Pack>,
}

struct Pack {
    index: index::File,
    is_fresh: bool,
}

impl<'a> Freshener<'a> {
    pub fn new(repo: &'a Repo) -> Self {
        Self { repo, storage: None }
    }

    /// Gives the file that holds the object a new time. Returns `false` if the object has to be
    /// written anew.
    pub fn freshen(&mut self, id: Oid) -> bool {
        if !self.repo.gix.objects.exists_without_refresh(&to_gix(id)) {
            return false;
        }
        let storage = self.storage.get_or_insert_with(|| Storage::list(self.repo));
        storage.freshen_packed(id) || storage.dirs.iter().any(|dir| touch(&loose_path(dir, id)))
    }
}

impl Storage {
    /// Whatever cannot be read is left out. At worst, an object is then stored twice.
    fn list(repo: &Repo) -> Self {
        let mut dirs = vec![repo.common_dir().join("objects")];
        dirs.extend(repo.gix.objects.store_ref().alternate_db_paths().unwrap_or_default());
        let mut packs = Vec::new();
        for dir in &dirs {
            let Ok(entries) = fs::read_dir(dir.join("pack")) else { continue };
            for entry in entries.flatten() {
                let path = entry.path();
                if path.extension().is_some_and(|extension| extension == "idx")
                    && !is_cruft(&path)
                    && let Ok(index) = index::File::at(&path, repo.gix.object_hash())
                {
                    packs.push(Pack { index, is_fresh: false });
                }
            }
        }
        Self { dirs, packs }
    }

    fn freshen_packed(&mut self, id: Oid) -> bool {
        for pack in &mut self.packs {
            if pack.index.lookup(to_gix(id)).is_none() {
                continue;
            }
            if pack.is_fresh || touch(&pack.index.path().with_extension("pack")) {
                pack.is_fresh = true;
                return true;
            }
        }
        false
    }
}

/// A cruft pack holds unreachable objects with a time for each, so a new time on the pack does not
/// protect them.
fn is_cruft(index: &Path) -> bool {
    index.with_extension("mtimes").exists()
}

/// Gives a file the present time, and says whether it can be relied on.
fn touch(path: &Path) -> bool {
    let Ok(file) = File::open(path) else { return false };
    // After a power cut, git's own unsynced objects can be empty files.
    let has_content = file.metadata().is_ok_and(|metadata| metadata.len() > 0);
    has_content && file.set_modified(SystemTime::now()).is_ok()
}

/// Where the object folder `dir` keeps the object `id` while it is in no pack.
pub(in crate::git) fn loose_path(dir: &Path, id: Oid) -> PathBuf {
    let hex = id.to_string();
    let (folder, name) = hex.split_at(2);
    dir.join(folder).join(name)
}
