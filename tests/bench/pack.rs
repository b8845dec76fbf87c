//! Building git objects in memory, since the real commands would take an hour over a decade.

use std::{
    collections::{BTreeMap, HashSet},
    io::Write,
};

use gix::{
    ObjectId,
    hash::Kind::Sha1,
    objs::{Kind, Tree, WriteTo, tree},
    odb::pack::data::{self, entry::Header},
    zlib::{Compression, stream::deflate},
};

/// Blobs by path.
pub type Files = BTreeMap<String, ObjectId>;

/// A pack file, without deltas.
#[derive(Default)]
pub struct Pack {
    entries: Vec<u8>,
    ids: HashSet<ObjectId>,
}

impl Pack {
    fn add(&mut self, kind: Kind, header: Header, content: &[u8]) -> ObjectId {
        let id = gix::objs::compute_hash(Sha1, kind, content).unwrap();
        if self.ids.insert(id) {
            header.write_to(content.len() as u64, &mut self.entries).unwrap();
            let mut compressor = deflate::Write::new(&mut self.entries, Compression::BEST_SPEED);
            compressor.write_all(content).unwrap();
            compressor.flush().unwrap();
        }
        id
    }

    pub fn blob(&mut self, content: impl AsRef<[u8]>) -> ObjectId {
        self.add(Kind::Blob, Header::Blob, content.as_ref())
    }

    pub fn tree(&mut self, files: &Files) -> ObjectId {
        self.folder(files.iter().map(|(path, id)| (path.as_str(), *id)).collect())
    }

    fn folder(&mut self, files: Vec<(&str, ObjectId)>) -> ObjectId {
        let entry = |name: &str, kind: tree::EntryKind, oid| tree::Entry {
            mode: kind.into(),
            filename: name.into(),
            oid,
        };
        let mut entries = Vec::new();
        let mut folders: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        for (path, id) in files {
            match path.split_once('/') {
                Some((folder, rest)) => folders.entry(folder).or_default().push((rest, id)),
                None => entries.push(entry(path, tree::EntryKind::Blob, id)),
            }
        }
        for (name, files) in folders {
            entries.push(entry(name, tree::EntryKind::Tree, self.folder(files)));
        }
        entries.sort();
        let mut content = Vec::new();
        Tree { entries }.write_to(&mut content).unwrap();
        self.add(Kind::Tree, Header::Tree, &content)
    }

    /// `times` are the author's and the committer's, in seconds.
    pub fn commit(
        &mut self,
        files: &Files,
        parent: Option<ObjectId>,
        [written, committed]: [i64; 2],
        message: &str,
    ) -> ObjectId {
        let tree = self.tree(files);
        let parent = parent.map(|id| format!("parent {id}\n")).unwrap_or_default();
        let content = format!(
            "tree {tree}\n{parent}author Ana <ana@example.com> {written} +0000\n\
             committer Ana <ana@example.com> {committed} +0000\n\n{message}\n"
        );
        self.add(Kind::Commit, Header::Commit, content.as_bytes())
    }

    pub fn finish(self) -> Vec<u8> {
        let mut pack = data::header::encode(data::Version::V2, self.ids.len() as u32).to_vec();
        pack.extend(self.entries);
        let mut hasher = gix::hash::hasher(Sha1);
        hasher.update(&pack);
        pack.extend(hasher.try_finalize().unwrap().as_bytes());
        pack
    }
}
