//! What is at a path in the checkout. Links are never followed.

use std::{
    fs::{self, File, Metadata},
    hash::{DefaultHasher, Hash, Hasher},
    io::{self, Read},
    path::{Path, PathBuf},
};

use crate::{
    error::{Error, FileAction, Result},
    git::Repo,
    model::{Mode, Oid, RepoPath},
    platform,
};

impl Repo {
    /// Where `path` is in the checkout.
    pub fn disk_path(&self, path: &RepoPath) -> Result<PathBuf> {
        Ok(self.workdir()?.join(platform::path_from_bytes(path.as_bytes())))
    }

    /// Whether a device, a pipe or a socket stands at `path`.
    pub fn is_special_file(&self, path: &RepoPath) -> Result<bool> {
        // A path that is missing or unreadable is not a special file.
        let Ok(metadata) = fs::symlink_metadata(self.disk_path(path)?) else { return Ok(false) };
        Ok(is_special(&metadata))
    }

    /// Whether the file at `path` has a mode that lets nobody write to it.
    pub fn is_read_only(&self, path: &RepoPath) -> Result<bool> {
        // A file that has vanished since it was read counts as writable.
        let Ok(metadata) = fs::symlink_metadata(self.disk_path(path)?) else { return Ok(false) };
        Ok(metadata.permissions().readonly())
    }

    /// The file, link or folder at `path`. `None` for what git could not track, which includes a
    /// socket, a device, and anything beyond a link.
    pub fn find_on_disk(&self, path: &RepoPath) -> Result<Option<Metadata>> {
        let full_path = self.disk_path(path)?;
        // Through `..` or a linked folder, a review could publish files from outside the checkout.
        let folder_count = path.components().count() - 1;
        let mut folders = full_path.ancestors().skip(1).take(folder_count);
        if !Self::is_valid_path(path) || folders.any(Path::is_symlink) {
            return Ok(None);
        }
        let found = unless_missing(fs::symlink_metadata(&full_path), &full_path)?;
        Ok(found.filter(|metadata| !is_special(metadata)))
    }

    /// The bytes of the regular file at `path`, if there is one. Of a file that is larger than
    /// `limit`, one byte more than that is read.
    pub(in crate::git) fn read_file(&self, path: &RepoPath, limit: u64) -> Result<Option<Vec<u8>>> {
        let Some(metadata) = self.find_on_disk(path)?.filter(Metadata::is_file) else {
            return Ok(None);
        };
        let full_path = self.disk_path(path)?;
        let Some(file) = unless_missing(File::open(&full_path), &full_path)? else {
            return Ok(None);
        };
        let mut bytes = Vec::with_capacity(usize::try_from(metadata.len().min(limit)).unwrap_or(0));
        match file.take(limit.saturating_add(1)).read_to_end(&mut bytes) {
            Ok(_) => Ok(Some(bytes)),
            Err(cause) => Err(Error::io(FileAction::Read, &full_path, &cause)),
        }
    }

    /// The target of the link at `path`, if it is still there.
    pub(in crate::git) fn read_link(&self, path: &RepoPath) -> Result<Option<Vec<u8>>> {
        let full_path = self.disk_path(path)?;
        let target = unless_missing(fs::read_link(&full_path), &full_path)?;
        Ok(target.map(|target| target.into_os_string().into_encoded_bytes()))
    }

    /// The mode that git would give a regular file.
    pub(in crate::git) fn file_mode(&self, metadata: &Metadata) -> Mode {
        if platform::is_executable(metadata) && self.config_flag("core.fileMode") != Some(false) {
            Mode::Executable
        } else {
            Mode::File
        }
    }

    /// A value that changes with the size or the time of any of these files.
    pub fn disk_stamp<'a>(&self, paths: impl Iterator<Item = &'a RepoPath>) -> Result<u64> {
        let mut hasher = DefaultHasher::new();
        self.workdir()?.hash(&mut hasher);
        for path in paths {
            // A missing file is hashed as `None`, so deleting one changes the value too.
            let metadata = fs::symlink_metadata(self.disk_path(path)?).ok();
            let stamp = metadata.map(|metadata| (metadata.len(), metadata.modified().ok()));
            stamp.hash(&mut hasher);
        }
        Ok(hasher.finish())
    }

    /// The commit that a submodule has checked out.
    pub fn submodule_commit(&self, path: &RepoPath) -> Option<Oid> {
        // A submodule that was never initialised is an empty folder, and fails to open. Like one
        // that is damaged, it has nothing checked out.
        let root = self.disk_path(path).ok()?;
        let submodule = Self::open_submodule(&root).ok()?;
        submodule.read_ref("HEAD").ok()?
    }
}

fn is_special(metadata: &Metadata) -> bool {
    !metadata.is_file() && !metadata.is_dir() && !metadata.is_symlink()
}

/// What was read from `path`, or `None` if nothing is there.
fn unless_missing<T>(result: io::Result<T>, path: &Path) -> Result<Option<T>> {
    use io::ErrorKind::{InvalidFilename, NotADirectory, NotFound};
    match result {
        Ok(value) => Ok(Some(value)),
        Err(cause) if matches!(cause.kind(), NotFound | NotADirectory | InvalidFilename) => {
            Ok(None)
        }
        Err(cause) => Err(Error::io(FileAction::Read, path, &cause)),
    }
}
