//! The folders for an agent's delivery log and locks. It must be able to write those even in a
//! sandbox where `.git` is read-only.

use std::{fs::File, io, path::PathBuf};

use super::files;
use crate::{error::Result, git::Repo, platform};

/// One of the folders in which a repository's state may be kept.
pub(super) enum StateFolder {
    /// `suikou/` in the git directory.
    InRepo(PathBuf),
    /// A folder of this user's, outside the repository.
    Private(PathBuf),
}

impl StateFolder {
    /// The path of the file `name`.
    pub fn path(&self, name: &str) -> PathBuf {
        match self {
            Self::InRepo(dir) | Self::Private(dir) => dir.join(name),
        }
    }

    /// Replaces the file `name` as a whole.
    pub fn write(&self, repo: &Repo, name: &str, bytes: &[u8]) -> Result<()> {
        match self {
            Self::InRepo(_) => files::write_in_repo(repo, &self.path(name), bytes),
            Self::Private(_) => files::write_private(&self.path(name), bytes),
        }
    }

    /// Opens the file `name` for appending, and creates it if need be.
    pub fn open(&self, repo: &Repo, name: &str) -> io::Result<File> {
        let path = self.path(name);
        let folder = files::folder_of(&path);
        let mut options = File::options();
        // On NFS, a shared lock needs a file that is open for reading.
        options.read(true).append(true).create(true);
        match self {
            Self::InRepo(_) => {
                repo.create_dir(folder)?;
                let file = options.open(&path)?;
                repo.share(&path)?;
                Ok(file)
            }
            Self::Private(_) => {
                platform::create_private_dir(folder)?;
                options.open(&path)
            }
        }
    }
}
