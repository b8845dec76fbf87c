//! Reading files of the checkout into staged blobs, without reading an unchanged one again.

use std::{collections::BTreeMap, fs::Metadata};

use super::{
    Repo,
    attributes::Conversion,
    conversion::ConversionRules,
    hash_cache::{Converted, Crlf, HashCache, Hashed},
    staging::FileContent,
};
use crate::{
    error::Result,
    model::{Entry, Mode, Oid, RepoPath},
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

/// Some bytes on disk, as they are.
pub struct Content {
    pub id: Oid,
    pub size: u64,
    crlf: Crlf,
    /// `None` if the cache made it needless to read them.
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
    /// Reads no file that is larger than `limit`. Passes with the same `name` share a cache, which
    /// holds the files of the last one.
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
        if let Some(known) = self.cache.get(path, stat) {
            let blob = known.converted.map_or(known.id, |converted| converted.id);
            if self.can_do_without_bytes(blob) {
                let content =
                    Content { id: known.id, size: stat.size, crlf: known.crlf, bytes: None };
                return Ok(OnDisk::Content(mode, content));
            }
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
            self.cache.insert(path, Hashed { stat, id, crlf, converted: None });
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
        let content = FileContent::InCheckout(path.clone());
        self.repo.staged.borrow_mut().refer_to_file(id, size, content);
        Ok(())
    }

    /// Stages the blobs that `git add` would make of these files, which have all been read. Each
    /// comes with its entry in the index. One that has vanished since is not in the result.
    pub fn stage_converted(
        &mut self,
        files: &[(&RepoPath, Option<Entry>)],
    ) -> Result<BTreeMap<RepoPath, Oid>> {
        let mut ids = BTreeMap::new();
        let rules = self.repo.conversion_rules(files)?;
        let mut unknown = Vec::new();
        for &(path, in_index) in files {
            let known = self.cache.entry(path).and_then(|hashed| hashed.converted);
            match (known, rules.get(path)) {
                (Some(known), Some(rules))
                    if known.rules == rules.hash && self.can_do_without_bytes(known.id) =>
                {
                    let content = FileContent::ToConvert(path.clone(), in_index);
                    self.repo.staged.borrow_mut().refer_to_file(known.id, known.size, content);
                    ids.insert(path.clone(), known.id);
                }
                _ => unknown.push((path, in_index)),
            }
        }

        let converted = self.repo.stage_converted(&unknown)?;
        // If the rules changed while git ran, there is no telling which of them it went by.
        let rules_after = self.repo.conversion_rules(&unknown)?;
        for (path, id) in converted {
            let steady = rules.get(&path).filter(|rules| rules_after.get(&path) == Some(rules));
            self.remember_converted(&path, id, steady);
            ids.insert(path, id);
        }
        Ok(ids)
    }

    fn remember_converted(&mut self, path: &RepoPath, id: Oid, rules: Option<&ConversionRules>) {
        let Some(hashed) = self.cache.entry(path) else { return };
        hashed.converted = None;
        let Some(rules) = rules else { return };
        // If a filter fails, git takes the bytes as they are. Next time it may work, and encrypt them.
        if rules.runs_program && id == hashed.id {
            return;
        }
        if let Some(size) = self.repo.size(id) {
            hashed.converted = Some(Converted { rules: rules.hash, id, size });
        }
    }

    /// Keeps what was learnt for the next pass.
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
