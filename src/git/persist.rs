//! Writing staged objects to disk, durably.
//!
//! gix never syncs. A ref that outlived its objects in a power cut would break the user's `git gc`
//! and `git fetch`, so each object is synced before it gets its name, and all before any ref.

use std::{
    collections::HashSet,
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
    time::SystemTime,
};

use gix::{
    objs::{Kind, TreeRefIter},
    odb::pack::data,
    zlib::{Compression, stream::deflate},
};

use super::{
    Repo, command,
    convert::{from_gix, to_gix},
    failure::failed,
    staging::Object,
};
use crate::{
    error::{At, Result},
    model::Oid,
    platform,
};

/// From this many objects on, one pack is quicker than syncing each of them.
const PACK_FROM: usize = 32;

type Objects<'a> = Vec<(Oid, &'a Object)>;

impl Repo {
    /// Writes the staged objects that `root` leads to.
    pub fn persist(&self, root: Oid) -> Result<()> {
        let dir = self.common_dir().join("objects");
        self.with_staged(&[root], |mut objects| {
            objects.retain(|(id, _)| !self.freshen(&dir, *id));
            if objects.len() >= PACK_FROM {
                self.write_pack(&objects)
            } else {
                self.write_loose(&dir, &objects, true)
            }
        })
    }

    /// A temporary folder with the staged objects that `roots` lead to, for git to read them.
    pub(super) fn expose(&self, roots: &[Oid]) -> Result<tempfile::TempDir> {
        let dir = self.scratch()?;
        self.with_staged(roots, |objects| self.write_loose(dir.path(), &objects, false))?;
        Ok(dir)
    }

    pub(super) fn scratch(&self) -> Result<tempfile::TempDir> {
        tempfile::Builder::new().prefix("suikou-").tempdir().at("write in", &std::env::temp_dir())
    }

    fn with_staged(&self, roots: &[Oid], write: impl FnOnce(Objects) -> Result<()>) -> Result<()> {
        let (staged, hash) = (self.staged.borrow(), self.gix.object_hash());
        let (mut queue, mut seen, mut objects) = (roots.to_vec(), HashSet::new(), Vec::new());
        while let Some(id) = queue.pop() {
            let Some(object) = staged.get(&id).filter(|_| seen.insert(id)) else { continue };
            match object.kind {
                Kind::Tree => queue.extend(
                    TreeRefIter::from_bytes(&object.data, hash)
                        .flatten()
                        .map(|entry| from_gix(entry.oid)),
                ),
                Kind::Commit => {
                    let commit = self.commit(id)?;
                    queue.extend(commit.parents.into_iter().chain([commit.tree]));
                }
                Kind::Blob | Kind::Tag => {}
            }
            objects.push((id, object));
        }
        // What an object refers to goes first, so an interrupted write leaves no broken link.
        objects.reverse();
        write(objects)
    }

    /// Whether the object is already stored. If it is loose, this also keeps `git gc` off it.
    fn freshen(&self, dir: &Path, id: Oid) -> bool {
        match File::open(loose_path(dir, id)) {
            // After a power cut, git's own unsynced objects can be empty files.
            Ok(file) => {
                file.metadata().is_ok_and(|file| file.len() > 0)
                    && file.set_modified(SystemTime::now()).is_ok()
            }
            Err(_) => self.gix.objects.exists_without_refresh(&to_gix(id)),
        }
    }

    fn write_loose(&self, dir: &Path, objects: &Objects, durably: bool) -> Result<()> {
        let mut files = Vec::new();
        let write = |object: &Object| -> io::Result<_> {
            let mut builder = tempfile::Builder::new();
            let mut file = builder
                .prefix("tmp_obj_")
                .permissions(platform::permissions(0o444))
                .tempfile_in(dir)?;
            let header = gix::objs::encode::loose_header(object.kind, object.data.len() as u64);
            file.write_all(&compress(&[&header, &object.data])?)?;
            self.share(file.path())?;
            Ok(file)
        };
        for (id, object) in objects {
            let file = write(object).at("write in", dir)?;
            if durably {
                file.as_file().sync_all().at("write in", dir)?;
            }
            files.push((file.into_temp_path(), loose_path(dir, *id)));
        }
        let mut folders = HashSet::new();
        for (file, path) in files {
            let folder = path.parent().unwrap_or(dir).to_owned();
            // `git gc` removes empty folders, so this one may vanish before it is used.
            let mut attempts = 0;
            loop {
                if self.create_dir(&folder).at("create", &folder)? {
                    folders.insert(dir.to_owned());
                }
                match std::fs::rename(&file, &path) {
                    Err(cause) if cause.kind() == io::ErrorKind::NotFound && attempts < 20 => {
                        attempts += 1
                    }
                    renamed => break renamed.at("write", &path)?,
                }
            }
            let _ = file.keep();
            folders.insert(folder);
        }
        folders.iter().filter(|_| durably).for_each(|folder| platform::sync_dir(folder));
        Ok(())
    }

    fn write_pack(&self, objects: &Objects) -> Result<()> {
        let pack = self.pack(objects).map_err(|cause| failed("pack objects", cause))?;
        command::run(
            self.git().args(["-c", "core.fsync=pack,pack-metadata", "index-pack", "--stdin"]),
            &pack,
            "store objects",
        )?;
        platform::sync_dir(&self.common_dir().join("objects/pack"));
        Ok(())
    }

    fn pack(&self, objects: &Objects) -> io::Result<Vec<u8>> {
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
        let mut hasher = gix::hash::hasher(self.gix.object_hash());
        hasher.update(&pack);
        pack.extend(
            hasher.try_finalize().map_err(|cause| io::Error::other(cause.to_string()))?.as_bytes(),
        );
        Ok(pack)
    }
}

fn compress(parts: &[&[u8]]) -> io::Result<Vec<u8>> {
    let mut packer = deflate::Write::new(Vec::new(), Compression::BEST_SPEED);
    parts.iter().try_for_each(|part| packer.write_all(part))?;
    packer.flush()?;
    Ok(packer.into_inner())
}

pub(super) fn loose_path(dir: &Path, id: Oid) -> PathBuf {
    let hex = id.to_string();
    dir.join(&hex[..2]).join(&hex[2..])
}
