//! A review's pictures as files: those that a reviewer has pasted and may not have published, and
//! copies of published ones for an agent to open.

use std::{fs, path::PathBuf};

use super::{Dirs, state_folder::StateFolder};
use crate::{
    error::Result,
    git::Repo,
    model::{Picture, PictureName, ReviewId},
};

pub struct PictureFiles<'a> {
    repo: &'a Repo,
    /// An agent has to get its copies even where `.git` is read-only.
    folders: Vec<StateFolder>,
    subfolder: String,
}

impl<'a> PictureFiles<'a> {
    pub fn new(dirs: &Dirs, repo: &'a Repo, review: ReviewId) -> Self {
        let folders = dirs.state_folders(repo.common_dir());
        Self { repo, folders, subfolder: format!("pictures/{review}") }
    }

    /// The picture of this name and its file, if there is one.
    pub fn find(&self, name: &PictureName) -> Option<(Picture, PathBuf)> {
        self.folders.iter().find_map(|folder| {
            let path = folder.path(&format!("{}/{name}", self.subfolder));
            // A file that is unreadable or was altered counts as missing, and `save` writes it anew.
            Some((Picture::stored_as(name, fs::read(&path).ok()?)?, path))
        })
    }

    /// Writes `picture` in the first folder that allows it, unless it has a file. Returns that file.
    pub fn save(&self, picture: &Picture) -> Result<PathBuf> {
        if let Some((_, path)) = self.find(&picture.name) {
            return Ok(path);
        }
        let name = format!("{}/{}", self.subfolder, picture.name);
        let write = |folder: &StateFolder| {
            folder.write(self.repo, &name, &picture.bytes).map(|()| folder.path(&name))
        };
        let (in_repo, others) =
            self.folders.split_first().expect("the git directory is among them");
        // If none can be written, the failure in the repository is the one to report.
        write(in_repo).or_else(|error| others.iter().find_map(|it| write(it).ok()).ok_or(error))
    }

    /// Removes the pictures of a review that has been deleted.
    pub fn remove(&self) {
        for folder in &self.folders {
            // Most reviews have none. If some cannot be removed, they stay as private as they were.
            let _ = fs::remove_dir_all(folder.path(&self.subfolder));
        }
    }
}
