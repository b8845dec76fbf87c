//! Caches in memory. Keys name the content or its version, so nothing is ever invalidated.

use std::{
    collections::HashMap,
    fs::File,
    hash::{DefaultHasher, Hash, Hasher},
    io,
    path::{Path, PathBuf},
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use parking_lot::Mutex;
use quick_cache::{Weighter, unsync};

use crate::platform;

/// Roughly the bytes that a key and its bookkeeping take. This is added to the size of each value,
/// since otherwise any number of empty values would fit in the budget.
const OVERHEAD: usize = 256;

/// Values by key, within a budget of bytes. An empty cache allocates nothing.
pub struct Cache<K, V> {
    // quick_cache's concurrent cache splits the budget among shards, and would refuse any value
    // that is larger than one shard's share.
    values: Mutex<unsync::Cache<K, Weighed<V>, ByWeight>>,
}

struct Weighed<V> {
    value: V,
    weight: u64,
}

struct ByWeight;

impl<K, V> Weighter<K, Weighed<V>> for ByWeight {
    fn weight(&self, _: &K, weighed: &Weighed<V>) -> u64 {
        weighed.weight
    }
}

impl<K: Hash + Eq, V: Clone> Cache<K, V> {
    /// `budget` is in bytes. The newest value is kept even if it alone is larger.
    pub fn new(budget: usize) -> Self {
        Self { values: Mutex::new(unsync::Cache::with_weighter(budget as u64, ByWeight)) }
    }

    /// A clone of the value under `key`, unless it was evicted.
    pub fn get(&self, key: &K) -> Option<V> {
        let values = self.values.lock();
        let weighed = values.get(key)?;
        Some(weighed.value.clone())
    }

    /// Keeps `value`, which takes about `bytes` of memory, and hands it back.
    pub fn put(&self, key: K, value: V, bytes: usize) -> V {
        let mut values = self.values.lock();
        // quick_cache refuses a value that takes nearly all of its capacity, so none may weigh that
        // much. The largest file would otherwise be decoded again for each block of its rows.
        let heaviest = values.capacity() / 10 * 9;
        let weight = heaviest.min(bytes.saturating_add(OVERHEAD) as u64);
        values.insert(key, Weighed { value: value.clone(), weight });
        value
    }
}

/// Caches one value for each of a few paths, until the [`Version`] of the files there changes.
pub struct Latest<V>(Mutex<HashMap<PathBuf, (Version, V)>>);

impl<V> Default for Latest<V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<V: Clone> Latest<V> {
    /// The value for `place`, which is read again unless it was last read at this `version`.
    pub fn get_or_read<E>(
        &self,
        place: &Path,
        version: Version,
        read: impl FnOnce() -> Result<V, E>,
    ) -> Result<V, E> {
        if let Some((known, value)) = self.0.lock().get(place)
            && *known == version
            && version != Version::Unsettled
        {
            return Ok(value.clone());
        }
        let value = read()?;
        self.0.lock().insert(place.to_owned(), (version, value.clone()));
        Ok(value)
    }
}

/// A fingerprint that tells whether files or folders have changed, without reading them. Take it
/// before reading the files, so that a write during the read shows as a change next time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    /// A hash of their sizes and times.
    Settled(u64),
    /// The fingerprint cannot be trusted, so the files must be read again. One of them cannot be
    /// opened, or changed so recently that another write could still get the same modification
    /// time.
    Unsettled,
}

impl Version {
    pub fn of_files(paths: &[PathBuf]) -> Self {
        let mut hasher = DefaultHasher::new();
        for path in paths {
            match identify(path) {
                Ok((number, size, time)) if is_settled(time) => {
                    (number, size, time).hash(&mut hasher);
                }
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => 0.hash(&mut hasher),
                // Whoever goes on to read the file is told why it cannot be read.
                Ok(_) | Err(_) => return Self::Unsettled,
            }
        }
        Self::Settled(hasher.finish())
    }

    /// A version that also changes with `value`.
    pub fn and(self, value: impl Hash) -> Self {
        let Self::Settled(hash) = self else { return self };
        let mut hasher = DefaultHasher::new();
        (hash, value).hash(&mut hasher);
        Self::Settled(hasher.finish())
    }
}

/// A file's inode number, size and modification time.
fn identify(path: &Path) -> io::Result<(u64, u64, SystemTime)> {
    // NFS caches a file's metadata, and is only sure to refresh it when the file is opened.
    let metadata = File::open(path)?.metadata()?;
    Ok((platform::file_number(&metadata), metadata.len(), metadata.modified()?))
}

/// Whether the modification time `time` is old enough that a new write would get a different one. A
/// file system's clock moves in steps: of a few milliseconds, or on some, of up to two seconds.
fn is_settled(time: SystemTime) -> bool {
    let has_fraction = time.duration_since(UNIX_EPOCH).is_ok_and(|age| age.subsec_nanos() > 0);
    let step = if has_fraction { Duration::from_millis(50) } else { Duration::from_secs(3) };
    time.elapsed().is_ok_and(|age| age > step)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_read_again_once_it_changes_and_for_as_long_as_it_is_new() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let latest = Latest::default();
        let read = |value: u8| {
            let version = Version::of_files(&[file.path().to_owned()]);
            latest.get_or_read(file.path(), version, || Ok::<u8, ()>(value)).unwrap()
        };
        let hour = Duration::from_secs(3600);
        let set_time = |time| file.as_file().set_modified(time).unwrap();

        set_time(SystemTime::now() - 2 * hour);
        assert_eq!([read(1), read(2)], [1, 1]);
        set_time(SystemTime::now() - hour);
        assert_eq!([read(3), read(4)], [3, 3]);
        set_time(SystemTime::now() + hour);
        assert_eq!([read(5), read(6)], [5, 6]);
    }

    #[test]
    fn a_value_larger_than_the_budget_is_kept() {
        let cache = Cache::new(10_000);
        for key in 0..100 {
            cache.put(key, "small", 100);
            cache.get(&key);
        }
        cache.put(100, "huge", 1_000_000);
        assert_eq!(cache.get(&100), Some("huge"));
    }

    #[test]
    fn values_are_evicted_to_stay_within_the_budget() {
        let cache = Cache::new(10_000);
        for key in 0..100 {
            cache.put(key, (), 1000);
        }
        let kept = (0..100).filter(|key| cache.get(key).is_some()).count();
        assert!((1..=10).contains(&kept), "{kept} values were kept");
    }
}
