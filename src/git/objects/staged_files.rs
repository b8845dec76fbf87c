//! Getting the bytes of a staged file, one file at a time.

use super::staging::FileContent;
use crate::{
    error::{At, ErrorCode, FileAction, Result},
    git::Repo,
    model::Oid,
};

impl Repo {
    /// Stages the blob `id` with a copy of its bytes.
    pub(in crate::git) fn stage_copy(&self, id: Oid, bytes: Vec<u8>) -> Result<()> {
        let dir = self.common_dir().join("objects");
        self.staged.borrow_mut().copy_file(id, bytes, &dir).at(FileAction::WriteIn, &dir)
    }

    /// The bytes of the blob `id`, if a copy of them is staged.
    pub(in crate::git) fn staged_copy(&self, id: Oid) -> Result<Option<Vec<u8>>> {
        let staged = self.staged.borrow();
        let Some(file) = staged.files().get(&id) else { return Ok(None) };
        match &file.content {
            FileContent::InMemory(bytes) => Ok(Some(bytes.clone())),
            FileContent::Overflowed(offset) => {
                let bytes = staged.read_overflow(*offset, file.size);
                Ok(Some(bytes.at(FileAction::Read, &self.common_dir().join("objects"))?))
            }
            FileContent::InCheckout(_) => Ok(None),
        }
    }

    /// Reads the blob `id` from the checkout, if it was staged without its bytes. Fails if the file
    /// has changed since.
    pub(in crate::git) fn blob_from_checkout(&self, id: Oid) -> Result<Option<Vec<u8>>> {
        let staged = self.staged.borrow();
        let Some(file) = staged.files().get(&id) else { return Ok(None) };
        let FileContent::InCheckout(path) = &file.content else { return Ok(None) };
        match self.read_file(path, file.size)? {
            Some(bytes) if self.hash_blob(&bytes)? == id => Ok(Some(bytes)),
            _ => {
                let message = format!("{path} changed while it was being read");
                Err(ErrorCode::IoError.error(message, "Try again."))
            }
        }
    }
}
