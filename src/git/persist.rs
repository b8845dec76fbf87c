//! Writing staged objects to disk, durably.
//!
//! gix never syncs. A ref that outlived its objects in a power cut would break the user's `git gc`
//! and `git fetch`, so each object is synced before it gets its name, and all before any ref.

use std::{
    collections::HashSet,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use gix::{
    objs::{Kind, TreeRefIter},
    odb::pack::data,
    zlib::{Compression, stream::deflate},
};

use tempfile::{NamedTempFile, TempDir, TempPath};

use super::{
    Repo, command,
    convert::from_gix,
    failure::failed,
    freshen::{Freshener, loose_path},
    staging::{Object, StagedObjects},
};
use crate::{
    error::{At, FileAction, Result},
    model::Oid,
    platform,
};

/// From this many objects on, one pack is quicker than syncing each of them.
const MIN_OBJECTS_FOR_PACK: usize = 32;

/// How often a new object is moved into place before a vanishing folder counts as a failure.
const MAX_RENAME_RETRIES: usize = 20;

/// Whether what is written has to survive a power cut.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Durability {
    Synced,
    Temporary,
}

impl Repo {
    /// Writes the staged objects that `root` leads to.
    pub fn persist(&self, root: Oid) -> Result<()> {
        let dir = self.common_dir().join("objects");
        let staged = self.staged.borrow();
        let mut objects = self.reachable(&staged, &[root])?;
        let mut freshener = Freshener::new(self);
        objects.retain(|(id, _)| !freshener.freshen(*id));
        if objects.len() >= MIN_OBJECTS_FOR_PACK {
            self.write_pack(&objects)
        } else {
            self.write_loose(&dir, &objects, Durability::Synced)
        }
    }

    /// Makes sure that these blobs will still be there when a tree that names them is persisted.
    ///
    /// They may belong to a commit that no ref leads to any more, which `git gc` is free to remove.
    pub fn keep_blobs(&self, ids: impl IntoIterator<Item = Oid>) -> Result<()> {
        let mut freshener = Freshener::new(self);
        for id in ids {
            let is_staged = self.staged.borrow().contains_key(&id);
            if !is_staged && !freshener.freshen(id) {
                self.stage_blob(self.blob(id)?)?;
            }
        }
        Ok(())
    }

    /// A temporary folder with the staged objects that `roots` lead to, for git to read them.
    pub(super) fn write_temporarily(&self, roots: &[Oid]) -> Result<TempDir> {
        let dir = temporary_dir()?;
        let staged = self.staged.borrow();
        let objects = self.reachable(&staged, roots)?;
        self.write_loose(dir.path(), &objects, Durability::Temporary)?;
        Ok(dir)
    }

    /// The staged objects that `roots` lead to, with the roots last.
    fn reachable<'a>(
        &self,
        staged: &'a StagedObjects,
        roots: &[Oid],
    ) -> Result<Vec<(Oid, &'a Object)>> {
        let mut pending = roots.to_vec();
        let mut seen = HashSet::new();
        let mut objects = Vec::new();
        while let Some(id) = pending.pop() {
            let Some(object) = staged.get(&id) else { continue };
            if seen.insert(id) {
                pending.extend(self.links(id, object)?);
                objects.push((id, object));
            }
        }
        // What an object refers to goes first, so an interrupted write leaves no broken link.
        objects.reverse();
        Ok(objects)
    }

    /// The ids that a staged object refers to.
    fn links(&self, id: Oid, object: &Object) -> Result<Vec<Oid>> {
        let mut links = Vec::new();
        match object.kind {
            Kind::Tree => {
                for entry in TreeRefIter::from_bytes(&object.data, self.gix.object_hash()) {
                    // Only an entry with an id of the other hash function fails to parse. What
                    // follows it cannot be read by git either, so there is nothing more to write.
                    let Ok(entry) = entry else { break };
                    links.push(from_gix(entry.oid));
                }
            }
            Kind::Commit => {
                let commit = self.commit(id)?;
                links.extend(commit.parents);
                links.push(commit.tree);
            }
            Kind::Blob | Kind::Tag => {}
        }
        Ok(links)
    }

    fn write_loose(
        &self,
        dir: &Path,
        objects: &[(Oid, &Object)],
        durability: Durability,
    ) -> Result<()> {
        // All are written before any gets its name, so a full disk leaves nothing behind.
        let mut files = Vec::new();
        for (id, object) in objects {
            let file = self.write_unnamed(dir, object, durability).at(FileAction::WriteIn, dir)?;
            files.push((file.into_temp_path(), loose_path(dir, *id)));
        }
        let mut changed_folders = HashSet::new();
        for (file, path) in files {
            self.move_into_place(file, &path, &mut changed_folders)?;
        }
        if durability == Durability::Synced {
            for folder in &changed_folders {
                platform::sync_dir(folder);
            }
        }
        Ok(())
    }

    fn write_unnamed(
        &self,
        dir: &Path,
        object: &Object,
        durability: Durability,
    ) -> io::Result<NamedTempFile> {
        // If this process is killed, `git gc` removes files with this prefix.
        let mut file = tempfile::Builder::new()
            .prefix("tmp_obj_")
            .permissions(platform::permissions(0o444))
            .tempfile_in(dir)?;
        let header = gix::objs::encode::loose_header(object.kind, object.data.len() as u64);
        file.write_all(&compress(&[&header, &object.data])?)?;
        self.share(file.path())?;
        if durability == Durability::Synced {
            file.as_file().sync_all()?;
        }
        Ok(file)
    }

    /// Renames `file` to `path`, and adds each folder that gains an entry to `changed_folders`.
    fn move_into_place(
        &self,
        mut file: TempPath,
        path: &Path,
        changed_folders: &mut HashSet<PathBuf>,
    ) -> Result<()> {
        let folder = path.parent().unwrap_or(path);
        let mut retries = 0;
        loop {
            let is_new = self.create_dir(folder).at(FileAction::Create, folder)?;
            if is_new && let Some(parent) = folder.parent() {
                changed_folders.insert(parent.to_owned());
            }
            let Err(cause) = fs::rename(&file, path) else { break };
            // `git gc` removes empty folders, so this one may have vanished since it was made.
            if cause.kind() != io::ErrorKind::NotFound || retries == MAX_RENAME_RETRIES {
                return Err(cause).at(FileAction::Write, path);
            }
            retries += 1;
        }
        file.disable_cleanup(true);
        changed_folders.insert(folder.to_owned());
        Ok(())
    }

    fn write_pack(&self, objects: &[(Oid, &Object)]) -> Result<()> {
        let pack = encode_pack(objects, self.gix.object_hash())
            .map_err(|cause| failed("pack objects", cause))?;
        let mut git = self.git();
        command::configure(&mut git, &["core.fsync=pack,pack-metadata"]);
        git.args(["index-pack", "--stdin"]);
        command::run(&mut git, &pack, "store objects")?;
        platform::sync_dir(&self.common_dir().join("objects/pack"));
        Ok(())
    }
}

/// A new folder outside the repository, which is removed when it is dropped.
pub(super) fn temporary_dir() -> Result<TempDir> {
    let created = tempfile::Builder::new().prefix("suikou-").tempdir();
    created.at(FileAction::WriteIn, &std::env::temp_dir())
}

/// A pack file of these objects, without deltas.
fn encode_pack(objects: &[(Oid, &Object)], hash: gix::hash::Kind) -> io::Result<Vec<u8>> {
    let count = u32::try_from(objects.len()).map_err(io::Error::other)?;
    let mut pack = data::header::encode(data::Version::V2, count).to_vec();
    for (_, object) in objects {
        let header = match object.kind {
            Kind::Blob => data::entry::Header::Blob,
            Kind::Tree => data::entry::Header::Tree,
            Kind::Commit => data::entry::Header::Commit,
            Kind::Tag => data::entry::Header::Tag,
        };
        header.write_to(object.data.len() as u64, &mut pack)?;
        pack.extend(compress(&[&object.data])?);
    }
    let mut hasher = gix::hash::hasher(hash);
    hasher.update(&pack);
    let checksum = hasher.try_finalize().map_err(|cause| io::Error::other(cause.to_string()))?;
    pack.extend(checksum.as_bytes());
    Ok(pack)
}

fn compress(parts: &[&[u8]]) -> io::Result<Vec<u8>> {
    let mut compressor = deflate::Write::new(Vec::new(), Compression::BEST_SPEED);
    for part in parts {
        compressor.write_all(part)?;
    }
    compressor.flush()?;
    Ok(compressor.into_inner())
}
