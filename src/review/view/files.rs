//! The content of the files in a snapshot.

use std::sync::Arc;

use crate::{
    diff::{Hunk, Text, Whitespace},
    error::Result,
    git::Repo,
    model::{Entry, FileChange, RepoPath},
    review::workspace::Workspace,
};

pub fn file_bytes(workspace: &Workspace, entry: Entry) -> Result<Vec<u8>> {
    workspace.repo().blob(entry.id)
}

/// The text of a file or a link. `None` for a binary file or a submodule.
pub fn file_text(workspace: &Workspace, entry: Entry) -> Result<Option<Arc<Text>>> {
    workspace.store().text(entry)
}

/// The lines that differ between a file's two sides. An oversized file has none.
pub fn file_hunks(
    workspace: &Workspace,
    file: &FileChange,
    whitespace: Whitespace,
) -> Result<Arc<Vec<Hunk>>> {
    if file.oversized {
        return Ok(Arc::default());
    }
    workspace.store().hunks(file.old, file.new, whitespace)
}

/// Whether `.gitattributes` marks a file as `linguist-generated`.
pub fn is_generated(workspace: &Workspace, path: &RepoPath) -> bool {
    if !Repo::is_valid_path(path) {
        return false;
    }
    // If the attributes cannot be read, the file is shown, which hides nothing from the reviewer.
    workspace.repo().generated(std::iter::once(path)).is_ok_and(|paths| !paths.is_empty())
}
