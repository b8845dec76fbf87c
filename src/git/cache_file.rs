//! Cache files, under `suikou/cache/` in the git directory.
//!
//! One that is missing, damaged or from another version counts as empty, and failing to write one
//! is no error. So they are not synced to disk either.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use serde::{Serialize, de::DeserializeOwned};

use super::Repo;
use crate::platform;

impl Repo {
    /// Reads the cache file `name`. `None` if it is missing, damaged or from another version.
    pub fn read_cache<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        let Ok(bytes) = fs::read(self.cache_folder().join(name)) else { return None };
        let end_of_line = bytes.iter().position(|byte| *byte == b'\n')?;
        let (first_line, json) = bytes.split_at(end_of_line + 1);
        if first_line != header_line(json).as_bytes() {
            return None;
        }
        serde_json::from_slice(json).ok()
    }

    /// Replaces the cache file `name`, if that can be done.
    pub fn write_cache(&self, name: &str, value: &impl Serialize) {
        // In a pre-receive hook, what was read may belong to a push that is then refused.
        if self.quarantine.is_some() {
            return;
        }
        let json = serde_json::to_vec(value).expect("caches have only string keys");
        // The repository may be read-only, or the disk full. The work is then done again next time.
        let _ = self.replace_cache_file(&self.cache_folder().join(name), &json);
    }

    fn replace_cache_file(&self, path: &Path, json: &[u8]) -> io::Result<()> {
        let folder = self.cache_folder();
        self.create_dir(&folder)?;
        let mut file = platform::temporary_file(&folder, 0o666)?;
        file.write_all(header_line(json).as_bytes())?;
        file.write_all(json)?;
        self.share(file.path())?;
        file.persist(path)?;
        Ok(())
    }

    pub(super) fn cache_folder(&self) -> PathBuf {
        self.common_dir().join("suikou/cache")
    }
}

/// The first line of a cache file: the version of suikou, and a checksum of the rest. The version
/// is there because another one may compute different values.
fn header_line(json: &[u8]) -> String {
    format!("suikou {} {:08x}\n", env!("CARGO_PKG_VERSION"), crc32fast::hash(json))
}
