//! Editing a tree of git notes in place. Only the folders that an edit touches are read.

use std::io::{self, Read};

use gix::{
    ObjectId,
    objs::{Data, Find, Kind, Write},
};

use crate::{
    error::{Error, Result},
    git::{
        Repo,
        failure::failed,
        gix_types::{from_gix, to_gix},
    },
    model::Oid,
};

/// A tree of notes, with the edits made so far. Entries that are not notes are kept as they are.
pub struct NotesEditor<'a> {
    objects: Objects<'a>,
    state: gix_note::State,
}

impl<'a> NotesEditor<'a> {
    pub fn open(repo: &'a Repo, tree: Oid) -> Result<Self> {
        let objects = Objects(repo);
        let state = gix_note::State::new(to_gix(tree), &objects).map_err(cannot_edit)?;
        Ok(Self { objects, state })
    }

    /// Whether `commit` is an id of this repository's hash function. A record from a remote could
    /// hold a SHA-256 id in a SHA-1 repository, and no note can be put on that.
    pub fn accepts(&self, commit: Oid) -> bool {
        to_gix(commit).kind() == self.objects.0.gix.object_hash()
    }

    /// The blob of the note on `commit`, if it has one.
    pub fn get(&mut self, commit: Oid) -> Result<Option<Oid>> {
        let blob = self.state.get(&to_gix(commit), &self.objects).map_err(cannot_edit)?;
        Ok(blob.map(|blob| from_gix(&blob)))
    }

    /// Makes `blob` the note on `commit`.
    pub fn set(&mut self, commit: Oid, blob: Oid) -> Result<()> {
        self.state.edit(to_gix(commit), Some(to_gix(blob)), &self.objects).map_err(cannot_edit)?;
        Ok(())
    }

    pub fn remove(&mut self, commit: Oid) -> Result<()> {
        self.state.edit(to_gix(commit), None, &self.objects).map_err(cannot_edit)?;
        Ok(())
    }

    /// Stages the edited tree, spread over folders as git would spread it.
    pub fn stage(mut self) -> Result<Oid> {
        Ok(from_gix(&self.state.write(&self.objects).map_err(cannot_edit)?))
    }
}

fn cannot_edit(cause: impl std::fmt::Display) -> Error {
    failed("edit the notes", cause)
}

/// Lets gix read staged trees, and stage those that it writes.
struct Objects<'a>(&'a Repo);

impl Find for Objects<'_> {
    fn try_find<'a>(
        &self,
        id: &gix::oid,
        buffer: &'a mut Vec<u8>,
    ) -> gix::Result<Option<Data<'a>>> {
        *buffer = self.0.object(from_gix(id), Kind::Tree).map_err(gix::Error::from_error)?;
        Ok(Some(Data { kind: Kind::Tree, object_hash: id.kind(), data: buffer }))
    }
}

impl Write for Objects<'_> {
    fn write_buf(&self, kind: Kind, data: &[u8]) -> gix::Result<ObjectId> {
        Ok(to_gix(self.0.stage(kind, data.to_vec()).map_err(gix::Error::from_error)?))
    }

    fn write_stream(&self, kind: Kind, _: u64, from: &mut dyn Read) -> gix::Result<ObjectId> {
        let mut data = Vec::new();
        io::copy(from, &mut data).map_err(gix::Error::from_error)?;
        self.write_buf(kind, &data)
    }

    fn write_buf_with_known_id(
        &self,
        kind: Kind,
        data: &[u8],
        _: ObjectId,
    ) -> gix::Result<ObjectId> {
        self.write_buf(kind, data)
    }

    fn write_stream_with_known_id(
        &self,
        kind: Kind,
        size: u64,
        from: &mut dyn Read,
        _: ObjectId,
    ) -> gix::Result<ObjectId> {
        self.write_stream(kind, size, from)
    }
}
