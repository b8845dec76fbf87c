//! What git's attributes say about a file of a change.
//!
//! They are read from the base, so that a change cannot hide itself by editing `.gitattributes`.

use super::project::project_commit;
use crate::{
    git::{DisplayAttributes, Repo},
    model::{Changeset, RepoPath},
    review::workspace::Workspace,
    text::Decoding,
};

/// The attributes that the file at `path` has in the base of `change`.
pub fn attributes(workspace: &Workspace, change: &Changeset, path: &RepoPath) -> DisplayAttributes {
    // It goes by its old name, or a rename would be enough to fold an edit away.
    let path = change.file(path).map_or(path, |file| file.base_path());
    let is_document = path.without_document_folder() != *path;
    if is_document || !Repo::is_valid_path(path) {
        return DisplayAttributes::default();
    }
    // If they cannot be read, the file is shown as it is, which hides nothing from the reviewer.
    workspace.repo().display_attributes(project_commit(workspace, change), path).unwrap_or_default()
}

/// How every version of the file at `path` is read as text.
pub fn decoding(workspace: &Workspace, change: &Changeset, path: &RepoPath) -> Decoding {
    attributes(workspace, change, path).decoding
}
