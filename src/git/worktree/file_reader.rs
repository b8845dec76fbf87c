//! Reading files of the checkout into staged blobs, without reading an unchanged one again.

use std::fs::Metadata;

use super::{
    attributes::Conversion,
    hash_cache::{CachedFile, Crlf, HashCache},
};
use crate::{
    error::Result,
    git::Repo,
    model::{Mode, Oid, RepoPath},
    platform::FileStat,
};

/// Why files are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// To compare them. That seldom needs more than their ids, so their bytes may stay on disk.
    Compare,
    /// To store them. Their bytes are copied at once, so that a later edit cannot fail the write.
    Snapshot,
}

/// What stands at a path.
pub enum OnDisk {
    /// Nothing that git could track. That includes a socket, a device, and anything beyond a link.
    Missing,
    /// A folder, which may be a submodule.
    Folder,
    /// A file that is over the limit, and so was not read.
    TooLarge(Mode),
    /// A file's bytes, or a link's target.
    Content(Mode, Content),
}

/// A file's bytes as they are on disk, before any filter or change of line endings.
pub struct Content {
    pub id: Oid,
    pub size: u64,
    crlf: Crlf,
    /// `None` if the id came from the cache, and the file was not read.
    bytes: Option<Vec<u8>>,
}

impl Content {
    /// Whether `git add` might store something other than these bytes. Only git knows what.
    pub fn may_be_converted(&self, conversion: &Conversion) -> bool {
        match self.crlf {
            Crlf::InText => true,
            Crlf::InBinary if conversion.is_text => true,
            Crlf::InBinary | Crlf::Absent => conversion.changes_more_than_line_endings,
        }
    }
}

/// One pass over some files of the checkout.
pub struct FileReader<'a> {
    repo: &'a Repo,
    limit: u64,
    purpose: Purpose,
    cache: HashCache<'a>,
}

impl<'a> FileReader<'a> {
    /// A reader that skips files larger than `limit`. Readers with the same `name` share a cache,
    /// which holds the files that the last one read.
    pub fn new(repo: &'a Repo, name: &str, limit: u64, purpose: Purpose) -> Self {
        Self { repo, limit, purpose, cache: HashCache::load(repo, name) }
    }

    /// Finds out what is at `path`. Nothing is staged.
    pub fn read(&mut self, path: &RepoPath) -> Result<OnDisk> {
        let Some(metadata) = self.repo.find_on_disk(path)? else { return Ok(OnDisk::Missing) };
        if metadata.is_dir() {
            return Ok(OnDisk::Folder);
        }
        if metadata.is_file() {
            return self.read_file(path, &metadata);
        }
        match self.repo.read_link(path)? {
            Some(target) => Ok(OnDisk::Content(Mode::Symlink, self.hash(target)?)),
            None => Ok(OnDisk::Missing),
        }
    }

    fn read_file(&mut self, path: &RepoPath, metadata: &Metadata) -> Result<OnDisk> {
        let mode = self.repo.file_mode(metadata);
        let stat = FileStat::of(metadata);
        if stat.size > self.limit {
            return Ok(OnDisk::TooLarge(mode));
        }
        if let Some(known) = self.cache.get(path, stat)
            && self.can_do_without_bytes(known.id)
        {
            let content = Content { id: known.id, size: stat.size, crlf: known.crlf, bytes: None };
            return Ok(OnDisk::Content(mode, content));
        }

        let has_settled = self.cache.has_settled(stat);
        let Some(bytes) = self.repo.read_file(path, self.limit)? else {
            return Ok(OnDisk::Missing);
        };
        // The file may have grown since its size was read.
        if bytes.len() as u64 > self.limit {
            return Ok(OnDisk::TooLarge(mode));
        }
        let content = self.hash(bytes)?;
        if has_settled && content.size == stat.size {
            let Content { id, crlf, .. } = content;
            self.cache.insert(path, CachedFile { stat, id, crlf });
        }
        Ok(OnDisk::Content(mode, content))
    }

    fn can_do_without_bytes(&self, blob: Oid) -> bool {
        self.purpose == Purpose::Compare || self.repo.is_stored(blob)
    }

    fn hash(&self, bytes: Vec<u8>) -> Result<Content> {
        let id = self.repo.hash_blob(&bytes)?;
        Ok(Content { id, size: bytes.len() as u64, crlf: find_crlf(&bytes), bytes: Some(bytes) })
    }

    /// Stages what was read at `path` as a blob, just as it is.
    pub fn stage(&self, path: &RepoPath, mode: Mode, content: Content) -> Result<()> {
        let Content { id, size, bytes, .. } = content;
        if let Some(bytes) = bytes {
            let fits = self.repo.staged.borrow().fits_in_memory(size);
            // Only a regular file can be read again later.
            if fits || mode == Mode::Symlink || !self.can_do_without_bytes(id) {
                return self.repo.stage_copy(id, bytes);
            }
        }
        self.repo.staged.borrow_mut().refer_to_file(id, size, path.clone());
        Ok(())
    }

    /// Saves the cache for the next reader.
    pub fn finish(self) {
        self.cache.save();
    }
}

fn find_crlf(bytes: &[u8]) -> Crlf {
    // Looking for one byte is much quicker, and most files have no CR at all.
    if !bytes.contains(&b'\r') || !bytes.windows(2).any(|pair| pair == b"\r\n") {
        Crlf::Absent
    } else if bytes.contains(&0) {
        Crlf::InBinary
    } else {
        Crlf::InText
    }
}
