//! The blob ids of files in the checkout, so that an unchanged file need not be read again.
//!
//! As in git's index, a file is known by its size, times and inode. The cache is disposable: one
//! that cannot be read is empty, and one that cannot be written is done without.

use std::{cell::OnceCell, collections::BTreeMap, fs, io, path::Path, time::Duration};

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{
    git::Repo,
    model::{Oid, RepoPath},
    platform::FileStat,
};

/// Starts the name of each cache. Other caches share the folder.
const PREFIX: &str = "files-";

/// A write sets the file's time before it copies the data, so it is given this long to finish.
const SETTLING_TIME: Duration = Duration::from_millis(100);
/// The wait for a file on another file system than the cache's, whose clock may tick only every two
/// seconds.
const SETTLING_TIME_ELSEWHERE: Duration = Duration::from_secs(3);

/// A cache that has not been written for this long probably belongs to a checkout that is gone.
const LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// The cache's entry for one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::git) struct CachedFile {
    pub stat: FileStat,
    /// The id of its bytes as they are.
    pub id: Oid,
    pub crlf: Crlf,
}

/// Whether a file has line endings that git might change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::git) enum Crlf {
    Absent,
    InText,
    /// The file has a NUL too, so git changes them only if an attribute calls it text.
    InBinary,
}

type Entries = BTreeMap<RepoPath, CachedFile>;

/// The cache of one set of files in one checkout.
pub(in crate::git) struct HashCache<'a> {
    repo: &'a Repo,
    file_name: String,
    loaded: Entries,
    /// The entries that were used or added. Only these are saved, so the cache does not grow.
    current: Entries,
    /// The stat of an empty file that is created before the first read, to learn the file system's
    /// time. On a network that need not be this machine's. `None` if the cache's folder cannot be
    /// written.
    start: OnceCell<Option<FileStat>>,
}

impl<'a> HashCache<'a> {
    /// `name` tells this set of files from others in the same checkout.
    pub fn load(repo: &'a Repo, name: &str) -> Self {
        let key = [repo.root().as_os_str().as_encoded_bytes(), b"\0", name.as_bytes()].concat();
        let key = Uuid::new_v5(&Uuid::NAMESPACE_URL, &key);
        let file_name = format!("{PREFIX}{}", key.simple());
        let loaded = repo.read_cache(&file_name).unwrap_or_default();
        Self { repo, file_name, loaded, current: Entries::new(), start: OnceCell::new() }
    }

    /// What is known of `path`, if its file still has this `stat`.
    pub fn get(&mut self, path: &RepoPath, stat: FileStat) -> Option<CachedFile> {
        let cached = *self.loaded.get(path).filter(|cached| cached.stat == stat)?;
        self.current.insert(path.clone(), cached);
        Some(cached)
    }

    /// Whether the file last changed long enough ago to be cached. If it is written twice within
    /// one tick of the clock, its `stat` stays the same, and the cache would miss the second write.
    /// Ask before reading the file.
    pub fn has_settled(&self, stat: FileStat) -> bool {
        // Without a place to write, nothing is worth keeping.
        let Some(start) = self.start.get_or_init(|| self.stat_of_new_file().ok()) else {
            return false;
        };
        has_settled(stat, *start)
    }

    fn stat_of_new_file(&self) -> io::Result<FileStat> {
        let folder = self.repo.cache_folder();
        self.repo.create_dir(&folder)?;
        Ok(FileStat::of(&tempfile::tempfile_in(folder)?.metadata()?))
    }

    /// Adds a file that had settled before it was read.
    pub fn insert(&mut self, path: &RepoPath, cached: CachedFile) {
        self.current.insert(path.clone(), cached);
    }

    /// Writes the cache, if it has new entries or is mostly outdated.
    pub fn save(&self) {
        let is_known = |(path, cached)| self.loaded.get(path) == Some(cached);
        // An outdated entry matches no file, so dropping a few is not worth a write.
        let is_mostly_outdated = self.loaded.len() > 2 * self.current.len();
        if self.current.iter().all(is_known) && !is_mostly_outdated {
            return;
        }
        self.repo.write_cache(&self.file_name, &self.current);
        if self.loaded.is_empty() {
            // An expired cache that cannot be removed only takes some room.
            let _ = remove_expired(&self.repo.cache_folder());
        }
    }
}

fn has_settled(file: FileStat, start: FileStat) -> bool {
    let wait = if file.device == start.device { SETTLING_TIME } else { SETTLING_TIME_ELSEWHERE };
    file.modified.max(file.changed) + wait.as_nanos().cast_signed() < start.modified
}

fn remove_expired(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())
            && entry.metadata()?.modified()?.elapsed().is_ok_and(|age| age > LIFETIME)
        {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stat(device: u64, modified_ms: i128, changed_ms: i128) -> FileStat {
        let modified = modified_ms * 1_000_000;
        let changed = changed_ms * 1_000_000;
        FileStat { device, inode: 1, size: 1, modified, changed }
    }

    #[test]
    fn a_file_has_settled_only_once_both_its_times_are_past() {
        let start = stat(1, 10_000, 10_000);
        assert!(has_settled(stat(1, 9000, 9000), start));
        assert!(!has_settled(stat(1, 10_000, 10_000), start));
        assert!(!has_settled(stat(1, 0, 10_000), start));
        assert!(!has_settled(stat(1, 20_000, 0), start));
    }

    #[test]
    fn another_file_system_may_round_its_times_down_by_two_seconds() {
        let start = stat(1, 10_000, 10_000);
        assert!(!has_settled(stat(2, 8000, 8000), start));
        assert!(has_settled(stat(2, 6000, 6000), start));
    }
}
