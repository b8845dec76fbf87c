//! Objects that have an id, and are not stored in the repository yet.
//!
//! To *stage* an object is to keep it here. That has nothing to do with git's index.

use std::{
    collections::HashMap,
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    path::Path,
};

use gix::objs::Kind;

use crate::model::{Oid, RepoPath};

/// How many bytes of files are held in memory. A snapshot may be many times larger than the memory.
const MOST_FILE_BYTES: u64 = 32 << 20;

/// A git object, decompressed and without its header.
#[derive(Clone)]
pub(in crate::git) struct Object {
    pub kind: Kind,
    pub data: Vec<u8>,
}

/// The blob of a file.
pub(in crate::git) struct StagedFile {
    pub size: u64,
    pub content: FileContent,
}

/// Where the bytes of a staged file are.
pub(in crate::git) enum FileContent {
    InMemory(Vec<u8>),
    /// In the overflow file, from this offset on.
    Overflowed(u64),
    /// Only in the checkout, where the file may change at any time.
    InCheckout(RepoPath),
}

/// The staged objects of one handle on a repository.
#[derive(Default)]
pub(in crate::git) struct Staging {
    /// Records, trees and commits, which are small.
    pub objects: HashMap<Oid, Object>,
    files: HashMap<Oid, StagedFile>,
    file_bytes_in_memory: u64,
    /// Takes the files that do not fit in memory. It has no name, so not even a kill leaves it behind.
    overflow: Option<File>,
}

impl Staging {
    /// A copy of the records, trees and commits alone.
    pub fn without_files(&self) -> Self {
        Self { objects: self.objects.clone(), ..Self::default() }
    }

    pub fn files(&self) -> &HashMap<Oid, StagedFile> {
        &self.files
    }

    /// The size of the object `id`, if it is staged.
    pub fn size(&self, id: Oid) -> Option<u64> {
        match self.objects.get(&id) {
            Some(object) => Some(object.data.len() as u64),
            None => self.files.get(&id).map(|file| file.size),
        }
    }

    pub fn fits_in_memory(&self, size: u64) -> bool {
        self.file_bytes_in_memory + size <= MOST_FILE_BYTES
    }

    /// Stages the blob `id` as the file at `path`, to be read when its bytes are needed. If a copy
    /// of them is staged already, that is kept.
    pub fn refer_to_file(&mut self, id: Oid, size: u64, path: RepoPath) {
        if !self.has_copy(id) {
            self.files.insert(id, StagedFile { size, content: FileContent::InCheckout(path) });
        }
    }

    /// Stages the blob `id` with its bytes. If they do not fit in memory, they go into `objects_dir`.
    pub fn copy_file(&mut self, id: Oid, bytes: Vec<u8>, objects_dir: &Path) -> io::Result<()> {
        if self.has_copy(id) {
            return Ok(());
        }
        let size = bytes.len() as u64;
        let content = if self.fits_in_memory(size) {
            self.file_bytes_in_memory += size;
            FileContent::InMemory(bytes)
        } else {
            FileContent::Overflowed(self.append_to_overflow(&bytes, objects_dir)?)
        };
        self.files.insert(id, StagedFile { size, content });
        Ok(())
    }

    fn has_copy(&self, id: Oid) -> bool {
        self.files.get(&id).is_some_and(|file| !matches!(file.content, FileContent::InCheckout(_)))
    }

    fn append_to_overflow(&mut self, bytes: &[u8], objects_dir: &Path) -> io::Result<u64> {
        let file = match &mut self.overflow {
            Some(file) => file,
            None => {
                // The temporary folder is often held in memory, so it is only for a read-only repository.
                let file = tempfile::tempfile_in(objects_dir).or_else(|_| tempfile::tempfile())?;
                self.overflow.insert(file)
            }
        };
        let offset = file.seek(SeekFrom::End(0))?;
        file.write_all(bytes)?;
        Ok(offset)
    }

    /// The bytes of a file that is [`FileContent::Overflowed`].
    pub fn read_overflow(&self, offset: u64, size: u64) -> io::Result<Vec<u8>> {
        let mut file = self.overflow.as_ref().expect("it is kept while any file is in it");
        let mut bytes = vec![0; usize::try_from(size).map_err(io::Error::other)?];
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    /// Frees the staged files among `ids`. Call it once they are stored.
    pub fn release_files(&mut self, ids: &[Oid]) {
        for id in ids {
            if let Some(file) = self.files.remove(id)
                && matches!(file.content, FileContent::InMemory(_))
            {
                self.file_bytes_in_memory -= file.size;
            }
        }
        if !self.files.values().any(|file| matches!(file.content, FileContent::Overflowed(_))) {
            self.overflow = None;
        }
    }
}
