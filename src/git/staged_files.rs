//! Getting the bytes of a staged file, one file at a time.

use std::collections::BTreeMap;

use super::{Repo, staging::FileContent};
use crate::{
    error::{At, Atom, Error, FileAction, Result},
    model::{Oid, RepoPath},
};

impl Repo {
    /// Stages the blob `id` with a copy of its bytes.
    pub(super) fn stage_copy(&self, id: Oid, bytes: Vec<u8>) -> Result<()> {
        let dir = self.common_dir().join("objects");
        self.staged.borrow_mut().copy_file(id, bytes, &dir).at(FileAction::WriteIn, &dir)
    }

    /// The bytes of the blob `id`, if a copy of them is staged.
    pub(super) fn staged_copy(&self, id: Oid) -> Result<Option<Vec<u8>>> {
        let staged = self.staged.borrow();
        let Some(file) = staged.files().get(&id) else { return Ok(None) };
        match &file.content {
            FileContent::InMemory(bytes) => Ok(Some(bytes.clone())),
            FileContent::Overflowed(offset) => {
                let bytes = staged.read_overflow(*offset, file.size);
                Ok(Some(bytes.at(FileAction::Read, &self.common_dir().join("objects"))?))
            }
            FileContent::InCheckout(_) | FileContent::ToConvert(..) => Ok(None),
        }
    }

    /// The bytes of the blob `id`, if it was staged without them. It is an error if its file no
    /// longer gives that very blob.
    pub(super) fn blob_from_checkout(&self, id: Oid) -> Result<Option<Vec<u8>>> {
        let (size, content) = match self.staged.borrow().files().get(&id) {
            Some(file) => (file.size, file.content.clone()),
            None => return Ok(None),
        };
        match content {
            FileContent::InCheckout(path) => match self.read_file(&path, size)? {
                Some(bytes) if self.hash_blob(&bytes)? == id => Ok(Some(bytes)),
                _ => Err(changed_meanwhile(&path)),
            },
            FileContent::ToConvert(path, _) => {
                self.convert_staged_files()?;
                match self.staged_copy(id)? {
                    Some(bytes) => Ok(Some(bytes)),
                    None => Err(changed_meanwhile(&path)),
                }
            }
            FileContent::InMemory(_) | FileContent::Overflowed(_) => Ok(None),
        }
    }

    /// Whoever needs one of these probably needs the others, and git converts them all in one run.
    fn convert_staged_files(&self) -> Result<()> {
        let mut files = BTreeMap::new();
        for (id, file) in self.staged.borrow().files() {
            if let FileContent::ToConvert(path, in_index) = &file.content
                && !self.is_stored(*id)
            {
                files.insert(path.clone(), *in_index);
            }
        }
        let files: Vec<_> = files.iter().map(|(path, in_index)| (path, *in_index)).collect();
        self.stage_converted(&files)?;
        Ok(())
    }
}

fn changed_meanwhile(path: &RepoPath) -> Error {
    Atom::IoError.error(format!("{path} changed while it was being read"), "Try again.")
}
