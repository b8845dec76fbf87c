//! Keeping the packs that suikou adds few. At 50 packs, the user's next git command starts a `gc`.
//!
//! Only packs that suikou wrote or fetched are merged, and every object in them is kept. Each has an
//! empty file of its name in `suikou/packs/`. Without that file, a pack is left to `git gc`.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use gix::odb::pack::{index, multi_index};

use super::{Repo, command, failure::failed};
use crate::{
    error::{At, FileAction, Result},
    platform, text,
};

/// With more packs than this, some are merged.
const MOST_PACKS: usize = 8;

/// A merge makes room for at least this many packs, so that the next write need not merge again.
const ROOM_AFTER_MERGE: usize = 3;

/// A larger pack is left alone, since copying it would hold up the write that came upon it.
const LARGEST_MERGED_BYTES: u64 = 64 << 20;

/// The age at which git, too, takes the lock of a `gc` to be abandoned.
const LONGEST_GC: Duration = Duration::from_secs(12 * 60 * 60);

/// A pack with one of these files beside it means more to git than its objects, and is left alone.
const SPECIAL_FILES: [&str; 4] = ["keep", "promisor", "bitmap", "mtimes"];

struct Pack {
    /// As in `pack-<hash>`.
    name: String,
    size: u64,
}

impl Repo {
    /// The names of all the repository's packs.
    pub(super) fn pack_names(&self) -> BTreeSet<String> {
        let files = names_in(&self.pack_dir());
        files.iter().filter_map(|file| file.strip_suffix(".idx")).map(str::to_owned).collect()
    }

    /// Notes that suikou has added these packs, and merges some if it now has too many.
    pub(super) fn tidy_packs<'a>(&self, added: impl IntoIterator<Item = &'a String>) {
        let added: Vec<_> = added.into_iter().collect();
        if !added.is_empty() {
            // The objects are safely stored either way, and the next new pack brings another try.
            let _ = self.try_to_tidy_packs(&added);
        }
    }

    fn try_to_tidy_packs(&self, added: &[&String]) -> Result<()> {
        let _lock = self.lock_file("packs.lock")?;
        for name in added {
            self.mark_as_own(name)?;
        }
        let mut packs = self.own_packs()?;
        if packs.len() <= MOST_PACKS || self.must_keep_all_packs() {
            return Ok(());
        }
        let listed = self.packs_listed_elsewhere()?;
        packs.retain(|pack| !listed.contains(&pack.name));
        if packs.len() > MOST_PACKS {
            self.merge_packs(&choose_to_merge(packs))?;
        }
        Ok(())
    }

    fn pack_dir(&self) -> PathBuf {
        self.common_dir().join("objects/pack")
    }

    fn pack_file(&self, name: &str, extension: &str) -> PathBuf {
        self.pack_dir().join(format!("{name}.{extension}"))
    }

    fn marks_dir(&self) -> PathBuf {
        self.common_dir().join("suikou/packs")
    }

    fn mark_as_own(&self, name: &str) -> Result<()> {
        let dir = self.marks_dir();
        self.create_dir(&dir).at(FileAction::Create, &dir)?;
        fs::write(dir.join(name), "").at(FileAction::WriteIn, &dir)
    }

    /// The packs of suikou's that may be merged. The marks of those that are gone are removed.
    fn own_packs(&self) -> Result<Vec<Pack>> {
        let mut packs = Vec::new();
        for name in names_in(&self.marks_dir()) {
            let has = |extension| self.pack_file(&name, extension).exists();
            match fs::metadata(self.pack_file(&name, "pack")) {
                Ok(metadata) if has("idx") => {
                    let is_special = SPECIAL_FILES.into_iter().any(has);
                    if !is_special && metadata.len() <= LARGEST_MERGED_BYTES {
                        packs.push(Pack { name, size: metadata.len() });
                    }
                }
                _ => remove_if_there(&self.marks_dir().join(&name))?,
            }
        }
        Ok(packs)
    }

    /// Whether the repository forbids removing packs, or git is at work on them.
    fn must_keep_all_packs(&self) -> bool {
        let is_held = |lock: &str| {
            let Ok(time) = fs::metadata(self.common_dir().join(lock)).and_then(|it| it.modified())
            else {
                return false;
            };
            !time.elapsed().is_ok_and(|age| age > LONGEST_GC)
        };
        self.config_flag("extensions.preciousObjects") == Some(true)
            || is_held("gc.pid")
            || is_held("objects/maintenance.lock")
            // gix cannot tell which packs an incremental multi-pack index lists.
            || !names_in(&self.pack_dir().join("multi-pack-index.d")).is_empty()
    }

    /// The packs that the multi-pack index or the list for plain HTTP names. Removing one would
    /// break that file.
    fn packs_listed_elsewhere(&self) -> Result<BTreeSet<String>> {
        let mut files = Vec::new();
        let path = self.pack_dir().join("multi-pack-index");
        if path.exists() {
            let index = multi_index::File::at(&path, None)
                .map_err(|cause| failed("read the multi-pack index", cause))?;
            files.extend_from_slice(index.index_names());
        }
        let path = self.common_dir().join("objects/info/packs");
        if path.exists() {
            let list = fs::read_to_string(&path).at(FileAction::Read, &path)?;
            files
                .extend(list.lines().filter_map(|line| line.strip_prefix("P ")).map(PathBuf::from));
        }
        let names = files.iter().filter_map(|file| file.file_stem());
        Ok(names.map(|name| name.to_string_lossy().into_owned()).collect())
    }

    /// Writes one pack with the objects of `packs`, and removes those once it is safely on disk.
    fn merge_packs(&self, packs: &[Pack]) -> Result<()> {
        let mut ids = String::new();
        for pack in packs {
            let index = index::File::at(self.pack_file(&pack.name, "idx"), self.gix.object_hash())
                .map_err(|cause| failed("read a pack's index", cause))?;
            ids.extend(index.iter().map(|entry| format!("{}\n", entry.oid)));
        }
        let mut git = self.git();
        command::configure(&mut git, &["core.fsync=pack,pack-metadata", "pack.packSizeLimit=0"]);
        // Without a search for deltas, the objects are only copied.
        git.args(["pack-objects", "--quiet", "--window=0", "--delta-base-offset"]);
        // A git that is killed leaves its half-written pack in its object folder, so it gets its own.
        let scratch = self.scratch_among_objects()?;
        let incoming = scratch.path().join("pack");
        fs::create_dir(&incoming).at(FileAction::Create, &incoming)?;
        self.set_alternate(&mut git, &self.common_dir().join("objects"));
        git.env("GIT_OBJECT_DIRECTORY", scratch.path()).arg(incoming.join("pack"));
        let hash = command::run(&mut git, ids.as_bytes(), "merge packs")?;
        self.adopt_objects(scratch.path())?;
        let merged = format!("pack-{}", text::lossy(&hash).trim());

        platform::sync_dir(&self.pack_dir());
        self.mark_as_own(&merged)?;
        // If one pack had all the objects, git may have written that very pack again.
        for pack in packs.iter().filter(|pack| pack.name != merged) {
            // A pack is in use while it has its index, so that goes first.
            for extension in ["idx", "pack", "rev"] {
                remove_if_there(&self.pack_file(&pack.name, extension))?;
            }
            remove_if_there(&self.marks_dir().join(&pack.name))?;
        }
        Ok(())
    }
}

/// The smallest packs. A larger one joins them only once they come to half its size, so an object is
/// seldom copied.
fn choose_to_merge(mut packs: Vec<Pack>) -> Vec<Pack> {
    packs.sort_by_key(|pack| pack.size);
    let excess = packs.len().saturating_sub(MOST_PACKS);
    let mut chosen = Vec::new();
    let mut total = 0;
    for pack in packs {
        if chosen.len() > excess + ROOM_AFTER_MERGE && pack.size > 2 * total {
            break;
        }
        total += pack.size;
        chosen.push(pack);
    }
    chosen
}

/// A folder that cannot be listed counts as empty, and then nothing is merged.
fn names_in(dir: &Path) -> Vec<String> {
    let Ok(entries) = fs::read_dir(dir) else { return Vec::new() };
    entries.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
}

fn remove_if_there(path: &Path) -> Result<()> {
    platform::remove_if_there(path).at(FileAction::Remove, path)
}
