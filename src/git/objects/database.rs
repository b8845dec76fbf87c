//! Reading objects, and staging new ones in memory.
//!
//! Nothing here writes to the repository, so a failed operation leaves no trace and a comparison
//! works in a read-only one.

use std::{fs::File, io::Read};

use gix::{
    objs::{Find, FindHeader, Kind, WriteTo},
    zlib::{Inflate, Status},
};

use super::{freshen::loose_path, staging::Object};
use crate::{
    error::Result,
    git::{
        Repo, Tree, command,
        failure::failed,
        gix_types::{from_gix, to_gix},
    },
    model::{Entry, Oid, Stamp},
    text,
};

/// How many seconds a commit's committer date lies before its true time: nearly 32 years.
///
/// `git fetch` tells the remote what it has, newest commit first, and gives up after 256 that the
/// remote lacks. Recent review commits would use those up, and the user's own fetch would download
/// the whole project again. The offset is fixed so that review commits keep their order.
const COMMITTER_DATE_OFFSET: i64 = 1_000_000_000;

/// What suikou needs of a commit.
pub struct Commit {
    pub tree: Oid,
    pub parents: Vec<Oid>,
    /// The author's name.
    pub author: String,
    pub author_email: String,
    /// The author's time in seconds, which a rebase keeps.
    pub written: i64,
    /// The committer's time in seconds.
    pub committed: i64,
    pub message: String,
}

impl Repo {
    /// The data of an object, which must exist and be of this `kind`.
    pub(in crate::git) fn object(&self, id: Oid, kind: Kind) -> Result<Vec<u8>> {
        let mut found = self.find(id)?;
        if found.is_none() && self.fetch_promised(id) {
            found = self.find(id)?;
        }
        let Some(object) = found else {
            return Err(failed(format_args!("read {kind} {id}"), "it is missing"));
        };
        if object.kind != kind {
            let cause = format!("it is a {}", object.kind);
            return Err(failed(format_args!("read {kind} {id}"), cause));
        }
        Ok(object.data)
    }

    fn find(&self, id: Oid) -> Result<Option<Object>> {
        if let Some(object) = self.staged.borrow().objects.get(&id) {
            return Ok(Some(object.clone()));
        }
        if let Some(data) = self.staged_copy(id)? {
            return Ok(Some(Object { kind: Kind::Blob, data }));
        }
        if self.expects_loose_objects
            && let Some(object) = self.small_loose(id)
        {
            return Ok(Some(object));
        }
        for database in self.databases(id) {
            let mut data = Vec::new();
            let found = database.try_find(&to_gix(id), &mut data);
            let found = found.map_err(|cause| failed(format_args!("read {id}"), cause))?;
            if let Some(object) = found {
                let kind = object.kind;
                let length = object.data.len();
                // gix also uses the buffer as room to work in, past the end of the object.
                data.truncate(length);
                return Ok(Some(Object { kind, data }));
            }
        }
        // Reading the checkout comes last, since it fails if the file has changed.
        Ok(self.blob_from_checkout(id)?.map(|data| Object { kind: Kind::Blob, data }))
    }

    /// Reads a small loose object without gix, which maps each one into memory. A review is hundreds
    /// of them, and mapping makes `review show` a third slower.
    ///
    /// Every failure gives `None`: gix then reads the object, or reports what is wrong with it.
    fn small_loose(&self, id: Oid) -> Option<Object> {
        let path = loose_path(&self.common_dir().join("objects"), id);
        let mut compressed = [0; 4096];
        let length = File::open(path).and_then(|mut file| file.read(&mut compressed)).ok()?;
        let mut plain = [0; 8192];
        let (status, _, length) =
            Inflate::default().once(&compressed[..length], &mut plain).ok()?;
        if status != Status::StreamEnd {
            return None;
        }
        let (kind, size, header) = gix::objs::decode::loose_header(&plain[..length]).ok()?;
        let data = plain[header..length].to_vec();
        if data.len() as u64 != size {
            return None;
        }
        Some(Object { kind, data })
    }

    /// The object databases that could hold `id`.
    fn databases(&self, id: Oid) -> Vec<&gix::odb::Handle> {
        // A record from elsewhere could hold an id of the other hash function, which gix does not
        // expect to be asked for.
        if to_gix(id).kind() != self.gix.object_hash() {
            return Vec::new();
        }
        let mut databases = vec![&*self.gix.objects];
        if let Some(quarantine) = &self.quarantine {
            databases.push(&quarantine.objects);
        }
        databases
    }

    /// The size of an object that is here, without reading it.
    pub fn size(&self, id: Oid) -> Option<u64> {
        self.staged.borrow().size(id).or_else(|| self.stored_size(id))
    }

    /// Whether this clone has the object. A shallow or partial one may not, nor one that is behind.
    pub fn has(&self, id: Oid) -> bool {
        self.size(id).is_some()
    }

    /// Whether the repository itself has the object.
    pub(in crate::git) fn is_stored(&self, id: Oid) -> bool {
        self.stored_size(id).is_some()
    }

    fn stored_size(&self, id: Oid) -> Option<u64> {
        for database in self.databases(id) {
            // A damaged object counts as absent here. Reading it later reports the cause.
            if let Ok(Some(header)) = database.try_header(&to_gix(id)) {
                return Some(header.size);
            }
        }
        None
    }

    /// Whether this is a partial clone, which fetches objects as they are needed.
    pub(in crate::git) fn is_partial(&self) -> bool {
        if self.config("extensions.partialClone").is_some() {
            return true;
        }
        let is_promisor = |remote| self.config_flag(&format!("remote.{remote}.promisor"));
        self.remotes().into_iter().any(|remote| is_promisor(remote) == Some(true))
    }

    /// Fetches an object that a partial clone lacks, and says whether it came.
    fn fetch_promised(&self, id: Oid) -> bool {
        if !self.is_partial() {
            return false;
        }
        // gix cannot fetch it, but git does when asked whether it exists.
        let mut git = self.git();
        git.args(["cat-file", "-e", &id.to_string()]);
        // Whatever the reason for a failure, the caller reports the object as missing.
        command::run(&mut git, &[], "fetch").is_ok()
    }

    /// Has a partial clone fetch these blobs, all in one request.
    pub fn fetch_blobs(&self, ids: &[Oid]) -> Result<()> {
        if ids.is_empty() || !self.is_partial() {
            return Ok(());
        }
        let files = ids.iter().map(|id| (id.to_string().into_bytes(), Entry::file(*id)));
        let wanted = self.stage_tree(files.collect())?;
        let empty = self.stage_tree(Tree::new())?;
        self.fetch_differing_files(empty, wanted)
    }

    /// Has a partial clone fetch both sides of every file that differs between two trees.
    pub(super) fn fetch_differing_files(&self, old: Oid, new: Oid) -> Result<()> {
        // Before git counts the changed lines, it fetches every missing blob at once.
        self.diff_trees(old, new, &["--shortstat"])?;
        Ok(())
    }

    /// The content of a blob.
    pub fn blob(&self, id: Oid) -> Result<Vec<u8>> {
        self.object(id, Kind::Blob)
    }

    /// Reads a commit.
    pub fn commit(&self, id: Oid) -> Result<Commit> {
        let data = self.object(id, Kind::Commit)?;
        let commit = gix::objs::CommitRef::from_bytes(&data, self.gix.object_hash())
            .map_err(|cause| failed(format_args!("read commit {id}"), cause))?;
        // git accepts commits with a malformed author, and their trees can still be reviewed.
        let author = commit.author().unwrap_or_default();
        // git records `i18n.commitEncoding` in the commit, and `git log` converts from it.
        let encoding = commit.encoding.and_then(|name| text::encoding_named(name));
        let decode = |bytes: &[u8]| {
            encoding.unwrap_or(encoding_rs::UTF_8).decode_without_bom_handling(bytes).0.into_owned()
        };
        Ok(Commit {
            tree: from_gix(&commit.tree()),
            parents: commit.parents().map(|parent| from_gix(&parent)).collect(),
            author: decode(author.name),
            author_email: decode(author.email),
            written: author.seconds(),
            committed: commit.committer().unwrap_or_default().seconds(),
            message: decode(commit.message),
        })
    }

    /// The id that a blob of these bytes would have.
    pub fn hash_blob(&self, data: &[u8]) -> Result<Oid> {
        self.hash(Kind::Blob, data)
    }

    /// The all-zero id, which stands for a file that was too large to read.
    pub fn unknown_id(&self) -> Oid {
        from_gix(&self.gix.object_hash().null())
    }

    fn hash(&self, kind: Kind, data: &[u8]) -> Result<Oid> {
        let id = gix::objs::compute_hash(self.gix.object_hash(), kind, data)
            .map_err(|cause| failed("hash an object", cause))?;
        Ok(from_gix(&id))
    }

    /// Stages a blob of these bytes.
    pub fn stage_blob(&self, data: Vec<u8>) -> Result<Oid> {
        self.stage(Kind::Blob, data)
    }

    /// Stages a commit that the author of `stamp` made at its time.
    pub fn stage_commit(
        &self,
        tree: Oid,
        parents: &[Oid],
        stamp: &Stamp,
        message: &str,
    ) -> Result<Oid> {
        let signature = |seconds| gix::actor::Signature {
            name: stamp.author.name.as_str().into(),
            email: stamp.author.email.as_str().into(),
            time: gix::date::Time::new(seconds, 0),
        };
        let written = stamp.time.timestamp();
        // `git fsck` rejects a date before 1970.
        let committed = (written - COMMITTER_DATE_OFFSET).max(0);
        self.stage_encoded(&gix::objs::Commit {
            tree: to_gix(tree),
            parents: parents.iter().copied().map(to_gix).collect(),
            author: signature(written),
            committer: signature(committed),
            encoding: None,
            // `git fsck` rejects a commit with a NUL in it.
            message: message.replace('\0', " ").into(),
            extra_headers: Vec::new(),
        })
    }

    /// Stages a tree or a commit.
    pub(in crate::git) fn stage_encoded(&self, object: &impl WriteTo) -> Result<Oid> {
        let mut data = Vec::new();
        object.write_to(&mut data).map_err(|cause| failed("encode an object", cause))?;
        self.stage(object.kind(), data)
    }

    pub(in crate::git) fn stage(&self, kind: Kind, data: Vec<u8>) -> Result<Oid> {
        let id = self.hash(kind, &data)?;
        self.staged.borrow_mut().objects.insert(id, Object { kind, data });
        Ok(id)
    }
}
