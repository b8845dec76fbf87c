//! The list of projects. Each has its own file, so writers need no lock and damage stays small.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::files;
use crate::{
    error::Result,
    model::{ProjectId, RepoPath},
    platform,
};

/// A registered checkout, or bare repository.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Project {
    pub id: ProjectId,
    pub name: String,
    /// Absolute, with links resolved.
    path: RepoPath,
}

impl Project {
    /// The project at `root`. Its id comes from the path, so it is the same before the project is
    /// registered, and after it was forgotten.
    pub fn at(root: &Path) -> Self {
        let name = match root.file_name() {
            Some(name) => name.to_string_lossy().into_owned(),
            None => "/".to_owned(),
        };
        Self {
            id: ProjectId(files::id_of_path(root)),
            name,
            path: RepoPath::from_bytes(root.as_os_str().as_encoded_bytes()),
        }
    }

    /// The checkout's top folder, or the repository itself if it is bare.
    pub fn root(&self) -> &Path {
        platform::path_from_bytes(self.path.as_bytes())
    }
}

fn project_file(data_dir: &Path, id: ProjectId) -> PathBuf {
    data_dir.join(format!("projects/{id}.json"))
}

/// The projects by name, and the files that could not be read.
pub(super) fn list(data_dir: &Path) -> (Vec<Project>, Vec<PathBuf>) {
    let (mut projects, damaged) = files::read_all_json::<Project>(&data_dir.join("projects"));
    projects.sort_by_cached_key(|project| (project.name.to_lowercase(), project.path.clone()));
    (projects, damaged)
}

/// `None` if the project is not registered, or its file is damaged.
pub(super) fn find(data_dir: &Path, id: ProjectId) -> Option<Project> {
    files::read_json(&project_file(data_dir, id))
}

/// Writes the project's file, unless it has a sound one.
pub(super) fn register(data_dir: &Path, project: &Project) -> Result<()> {
    if find(data_dir, project.id).is_some() {
        return Ok(());
    }
    files::write_private(&project_file(data_dir, project.id), &files::to_json(project))
}

/// Removes the project's file.
pub(super) fn forget(data_dir: &Path, id: ProjectId) -> Result<()> {
    files::remove(&project_file(data_dir, id))
}
