//! Lets gix's tree editor and tree diff read trees our way, so that they see staged and
//! quarantined trees, and those that a partial clone has yet to fetch.

use std::cell::Cell;

use gix::objs::{Data, Find, Kind, WriteTo};

use crate::{
    error::{Error, Result},
    git::{failure::failed, gix_types::from_gix},
    model::Oid,
};

/// Gives gix the trees that the function `read` returns.
pub(in crate::git) struct TreeSource<F> {
    read: F,
    /// Why `read` failed. Passed through gix, the error would lose its code and its hint.
    failure: Cell<Option<Error>>,
}

impl<F: Fn(Oid) -> Result<gix::objs::Tree>> TreeSource<F> {
    /// `read` must return sorted trees with no name twice, which gix takes for granted.
    pub fn new(read: F) -> Self {
        Self { read, failure: Cell::new(None) }
    }

    /// The error to report when gix has failed with `cause`. `action` completes "Cannot …".
    pub fn error(&self, action: &str, cause: impl std::fmt::Display) -> Error {
        self.failure.take().unwrap_or_else(|| failed(action, cause))
    }

    /// Replaces the content of `buffer` with the tree `id`, in git's encoding.
    pub fn read_into(&self, id: Oid, buffer: &mut Vec<u8>) -> Result<()> {
        let tree = (self.read)(id)?;
        buffer.clear();
        tree.write_to(buffer).map_err(|cause| failed(format_args!("read tree {id}"), cause))
    }
}

impl<F: Fn(Oid) -> Result<gix::objs::Tree>> Find for TreeSource<F> {
    fn try_find<'a>(
        &self,
        id: &gix::oid,
        buffer: &'a mut Vec<u8>,
    ) -> gix::Result<Option<Data<'a>>> {
        if let Err(error) = self.read_into(from_gix(id), buffer) {
            // gix gives up at a missing tree, and the caller then asks for the real cause.
            self.failure.set(Some(error));
            return Ok(None);
        }
        Ok(Some(Data { kind: Kind::Tree, object_hash: id.kind(), data: buffer }))
    }
}
