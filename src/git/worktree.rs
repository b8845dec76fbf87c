//! Reading files on disk into staged blobs. Links are never followed.

use std::{
    collections::BTreeMap,
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    io::{self, Read},
    path::PathBuf,
};

use super::{Repo, command, status::parse_index, tree::kind_of};
use crate::{
    error::{At, Error, Result},
    model::{Entry, Mode, Oid, RepoPath},
    platform,
};

/// What stands at a path.
#[derive(Debug)]
pub enum OnDisk {
    /// Also a socket or a device, and anything beyond a link.
    Missing,
    Folder,
    TooLarge(Mode),
    /// A file's bytes, or a link's target.
    Content(Mode, Vec<u8>),
}

impl Repo {
    pub fn disk_path(&self, path: &RepoPath) -> Result<PathBuf> {
        Ok(self.workdir()?.join(platform::path_from_bytes(path.as_bytes())))
    }

    /// Whether git accepts this path in a tree. It refuses `..`, and `.git` in all its spellings.
    pub fn is_valid_path(path: &RepoPath) -> bool {
        let options = gix::validate::path::component::Options {
            protect_windows: false,
            protect_hfs: true,
            protect_ntfs: true,
        };
        path.components().all(|name| {
            !name.contains(&0) && gix::validate::path::component(name.into(), None, options).is_ok()
        })
    }

    /// Reads `path`, unless it is larger than `limit`.
    pub fn read_disk(&self, path: &RepoPath, limit: u64) -> Result<OnDisk> {
        let full = self.disk_path(path)?;
        let mut folders = full.ancestors().skip(1).take(path.components().count() - 1);
        if !Self::is_valid_path(path) || folders.any(|folder| folder.is_symlink()) {
            return Ok(OnDisk::Missing);
        }
        let read = || {
            let metadata = fs::symlink_metadata(&full)?;
            if metadata.is_symlink() {
                return Ok(OnDisk::Content(
                    Mode::Symlink,
                    fs::read_link(&full)?.into_os_string().into_encoded_bytes(),
                ));
            } else if !metadata.is_file() {
                return Ok(if metadata.is_dir() { OnDisk::Folder } else { OnDisk::Missing });
            }
            let executable = platform::is_executable(&metadata)
                && self.config_flag("core.fileMode") != Some(false);
            let mode = if executable { Mode::Executable } else { Mode::File };
            let mut bytes = Vec::new();
            if metadata.len() <= limit {
                bytes.reserve_exact(usize::try_from(metadata.len()).unwrap_or_default());
                fs::File::open(&full)?.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
            }
            Ok(if metadata.len().max(bytes.len() as u64) > limit {
                OnDisk::TooLarge(mode)
            } else {
                OnDisk::Content(mode, bytes)
            })
        };
        read().or_else(|cause: io::Error| match cause.kind() {
            io::ErrorKind::NotFound
            | io::ErrorKind::NotADirectory
            | io::ErrorKind::InvalidFilename => Ok(OnDisk::Missing),
            _ => Err(Error::io("read", &full, &cause)),
        })
    }

    /// A value that changes with the size or the time of any of these files.
    pub fn disk_stamp<'a>(&self, paths: impl Iterator<Item = &'a RepoPath>) -> Result<u64> {
        let mut hasher = DefaultHasher::new();
        self.workdir()?.hash(&mut hasher);
        for path in paths {
            let metadata = fs::symlink_metadata(self.disk_path(path)?).ok();
            metadata.map(|file| (file.len(), file.modified().ok())).hash(&mut hasher);
        }
        Ok(hasher.finish())
    }

    /// The commit that a submodule has checked out.
    pub fn submodule_commit(&self, path: &RepoPath) -> Option<Oid> {
        Self::open(&self.disk_path(path).ok()?).ok()?.read_ref("HEAD").ok()?
    }

    /// Stages the blobs that `git add` would make of these files, with their line endings and
    /// filters applied. Each comes with its entry in the index, which that depends on.
    pub fn stage_converted(
        &self,
        files: &[(&RepoPath, Option<Entry>)],
    ) -> Result<BTreeMap<RepoPath, Oid>> {
        if files.is_empty() {
            return Ok(BTreeMap::new());
        }
        let scratch = self.scratch()?;
        let objects = scratch.path().join("objects");
        fs::create_dir(&objects).at("create", &objects)?;
        let run = |arguments: &[&str], input: &[u8]| {
            let mut git = self.git();
            self.read_objects(&mut git, &self.common_dir().join("objects"));
            git.env("GIT_OBJECT_DIRECTORY", &objects)
                .env("GIT_INDEX_FILE", scratch.path().join("index"));
            let no_hooks = format!("core.hooksPath={}", platform::NULL_DEVICE);
            let off = [
                "core.splitIndex",
                "core.sparseCheckout",
                "core.fsmonitor",
                "core.safecrlf",
                "core.ignoreStat",
            ];
            let settings = off
                .iter()
                .map(|key| format!("{key}=false"))
                .chain([no_hooks, "core.fsync=none".to_owned()]);
            git.args(settings.flat_map(|setting| ["-c".to_owned(), setting]));
            command::run(git.args(arguments), input, "read the worktree")
        };
        let (mut known, mut paths) = (Vec::new(), Vec::new());
        for (path, entry) in files {
            let path = [path.as_bytes(), b"\0"].concat();
            if let Some(entry) = entry {
                known.extend(
                    format!("{} {}\t", kind_of(entry.mode).as_octal_str(), entry.id)
                        .bytes()
                        .chain(path.clone()),
                );
            }
            paths.extend(path);
        }
        run(&["update-index", "-z", "--index-info"], &known)?;
        run(&["update-index", "-z", "--add", "--remove", "--replace", "--stdin"], &paths)?;
        let entries = parse_index(&run(&["ls-files", "-z", "--stage"], &[])?);

        let written = gix::odb::at(&objects, self.gix.object_hash()).at("read", &objects)?;
        for entry in entries.values() {
            let mut data = Vec::new();
            if let Ok(Some(blob)) =
                gix::objs::Find::try_find(&written, &super::convert::to_gix(entry.id), &mut data)
            {
                self.stage_blob(blob.data.to_vec())?;
            }
        }
        Ok(entries.into_iter().map(|(path, entry)| (path, entry.id)).collect())
    }
}
