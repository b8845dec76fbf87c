//! Reading objects, and staging new ones in memory.
//!
//! Nothing here writes to the repository, so a failed operation leaves no trace and a comparison
//! works in a read-only one.

use std::{fs::File, io::Read};

use gix::{
    objs::{Find, FindHeader, Kind, WriteTo},
    zlib::{Inflate, Status},
};

use super::{
    Repo, command,
    convert::{from_gix, to_gix},
    failure::failed,
    persist::loose_path,
    staging::Object,
};
use crate::{
    error::Result,
    model::{Oid, Stamp},
};

pub struct Commit {
    pub tree: Oid,
    pub parents: Vec<Oid>,
    pub author: String,
    /// The author's time in seconds, which a rebase keeps.
    pub written: i64,
    pub message: String,
}

impl Repo {
    pub(super) fn object(&self, id: Oid, kind: Kind) -> Result<Vec<u8>> {
        let mut found = self.find(id)?;
        if found.is_none() && self.fetch_promised(id) {
            found = self.find(id)?;
        }
        match found {
            Some(object) if object.kind == kind => Ok(object.data),
            Some(object) => Err(failed(
                format_args!("read {kind} {id}"),
                format_args!("it is a {}", object.kind),
            )),
            None => Err(failed(format_args!("read {kind} {id}"), "it is missing")),
        }
    }

    fn find(&self, id: Oid) -> Result<Option<Object>> {
        if let Some(object) = self.staged.borrow().get(&id) {
            return Ok(Some(object.clone()));
        }
        if let Some(object) = self.small_loose(id) {
            return Ok(Some(object));
        }
        for objects in self.databases(id) {
            let mut data = Vec::new();
            let found = objects
                .try_find(&to_gix(id), &mut data)
                .map_err(|cause| failed(format_args!("read {id}"), cause))?;
            if let Some((kind, length)) = found.map(|object| (object.kind, object.data.len())) {
                data.truncate(length);
                return Ok(Some(Object { kind, data }));
            }
        }
        Ok(None)
    }

    /// A review is hundreds of tiny loose objects. gix maps each into memory, which is slower than
    /// reading it. Whatever is larger, elsewhere or damaged is left to gix.
    fn small_loose(&self, id: Oid) -> Option<Object> {
        let (mut packed, mut plain) = ([0; 4096], [0; 8192]);
        let path = loose_path(&self.common_dir().join("objects"), id);
        let length = File::open(path).ok()?.read(&mut packed).ok()?;
        let (status, _, length) = Inflate::default().once(&packed[..length], &mut plain).ok()?;
        let (kind, size, header) = gix::objs::decode::loose_header(&plain[..length]).ok()?;
        let data = &plain[header..length];
        (status == Status::StreamEnd && data.len() as u64 == size)
            .then(|| Object { kind, data: data.to_vec() })
    }

    /// None for an id of the other hash function, which a record from elsewhere could hold.
    fn databases(&self, id: Oid) -> impl Iterator<Item = &gix::odb::Handle> {
        let fits = to_gix(id).kind() == self.gix.object_hash();
        std::iter::once(&*self.gix.objects)
            .chain(self.quarantine.iter().map(|(_, objects)| objects))
            .filter(move |_| fits)
    }

    /// The size of an object that is here, without reading it.
    pub fn size(&self, id: Oid) -> Option<u64> {
        if let Some(object) = self.staged.borrow().get(&id) {
            return Some(object.data.len() as u64);
        }
        self.databases(id)
            .find_map(|objects| objects.try_header(&to_gix(id)).ok()?)
            .map(|header| header.size)
    }

    pub(super) fn is_partial(&self) -> bool {
        self.config("extensions.partialClone").is_some()
            || self
                .remotes()
                .iter()
                .any(|remote| self.config_flag(&format!("remote.{remote}.promisor")) == Some(true))
    }

    /// gix cannot fetch what a partial clone lacks. Asking git for the object does.
    fn fetch_promised(&self, id: Oid) -> bool {
        self.is_partial()
            && command::run(self.git().args(["cat-file", "-e", &id.to_string()]), &[], "fetch")
                .is_ok()
    }

    /// Has a partial clone fetch these blobs, all in one request.
    pub fn fetch_blobs(&self, ids: &[Oid]) -> Result<()> {
        if ids.is_empty() || !self.is_partial() {
            return Ok(());
        }
        // Before git diffs two trees, it fetches every missing blob at once.
        let tree = self.stage_tree(
            ids.iter()
                .map(|id| (id.to_string().into_bytes(), crate::model::Entry::file(*id)))
                .collect(),
        )?;
        self.diff_trees(self.stage_tree(Default::default())?, tree, &["--shortstat"]).map(drop)
    }

    pub fn blob(&self, id: Oid) -> Result<Vec<u8>> {
        self.object(id, Kind::Blob)
    }

    pub fn commit(&self, id: Oid) -> Result<Commit> {
        let data = self.object(id, Kind::Commit)?;
        let commit = gix::objs::CommitRef::from_bytes(&data, self.gix.object_hash())
            .map_err(|cause| failed(format_args!("read commit {id}"), cause))?;
        Ok(Commit {
            tree: from_gix(&commit.tree()),
            parents: commit.parents().map(|parent| from_gix(&parent)).collect(),
            author: commit.author().map(|author| author.name.to_string()).unwrap_or_default(),
            written: commit.author().map(|author| author.seconds()).unwrap_or_default(),
            message: commit.message.to_string(),
        })
    }

    /// The id that a blob of these bytes would have.
    pub fn hash_blob(&self, data: &[u8]) -> Result<Oid> {
        self.hash(Kind::Blob, data)
    }

    /// The id that stands for content which was not read.
    pub fn unknown_id(&self) -> Oid {
        from_gix(&self.gix.object_hash().null())
    }

    fn hash(&self, kind: Kind, data: &[u8]) -> Result<Oid> {
        let id = gix::objs::compute_hash(self.gix.object_hash(), kind, data);
        id.map(|id| from_gix(&id)).map_err(|cause| failed("hash an object", cause))
    }

    pub fn stage_blob(&self, data: Vec<u8>) -> Result<Oid> {
        self.stage(Kind::Blob, data)
    }

    pub fn stage_commit(
        &self,
        tree: Oid,
        parents: &[Oid],
        stamp: &Stamp,
        message: &str,
    ) -> Result<Oid> {
        let signature = gix::actor::Signature {
            name: stamp.author.name.as_str().into(),
            email: stamp.author.email.as_str().into(),
            time: gix::date::Time::new(stamp.time.timestamp(), 0),
        };
        self.stage_encoded(&gix::objs::Commit {
            tree: to_gix(tree),
            parents: parents.iter().copied().map(to_gix).collect(),
            author: signature.clone(),
            committer: signature,
            encoding: None,
            // `git fsck` rejects a commit with a NUL in it.
            message: message.replace('\0', " ").into(),
            extra_headers: Vec::new(),
        })
    }

    pub(super) fn stage_encoded(&self, object: &impl WriteTo) -> Result<Oid> {
        let mut data = Vec::new();
        object.write_to(&mut data).map_err(|cause| failed("encode an object", cause))?;
        self.stage(object.kind(), data)
    }

    fn stage(&self, kind: Kind, data: Vec<u8>) -> Result<Oid> {
        let id = self.hash(kind, &data)?;
        self.staged.borrow_mut().insert(id, Object { kind, data });
        Ok(id)
    }
}
