//! The content of the files in a snapshot.

use std::sync::Arc;

use crate::{
    diff::{Hunk, Text, Whitespace},
    error::Result,
    model::{Entry, FileChange, Mode, Side, image_type},
    review::{view::review_view::ReviewView, workspace::Workspace},
    text::Decoding,
};

/// What one side of a file holds. `None` if that side is absent, or was too large to store.
pub fn stored_entry(file: &FileChange, side: Side) -> Option<Entry> {
    if file.oversized { None } else { file.side(side) }
}

/// The bytes of one side of a file. A side that is absent or oversized is empty.
pub fn side_bytes(workspace: &Workspace, file: &FileChange, side: Side) -> Result<Vec<u8>> {
    match stored_entry(file, side) {
        Some(entry) => workspace.repo().blob(entry.id),
        None => Ok(Vec::new()),
    }
}

/// The same as text. `None` for a binary file or a submodule.
pub fn side_text(view: &ReviewView, file: &FileChange, side: Side) -> Result<Option<Arc<Text>>> {
    decode_side(view.workspace(), file, side, view.locator.decoding(&file.path))
}

/// Like [`side_text`], for a thread that has no view.
pub fn decode_side(
    workspace: &Workspace,
    file: &FileChange,
    side: Side,
    decoding: Decoding,
) -> Result<Option<Arc<Text>>> {
    match stored_entry(file, side) {
        Some(entry) => workspace.store().text(entry, decoding),
        None => Ok(Some(Arc::default())),
    }
}

/// The lines that differ between a file's two sides. An oversized file has none.
pub fn file_hunks(
    view: &ReviewView,
    file: &FileChange,
    whitespace: Whitespace,
) -> Result<Arc<Vec<Hunk>>> {
    if file.oversized {
        return Ok(Arc::default());
    }
    let decoding = view.locator.decoding(&file.path);
    view.workspace().store().hunks(file.old, file.new, decoding, whitespace)
}

/// The bytes of one side of a file, or of the picture that it points to in Git LFS.
pub fn image_bytes(workspace: &Workspace, file: &FileChange, side: Side) -> Result<Vec<u8>> {
    let bytes = side_bytes(workspace, file, side)?;
    Ok(lfs_image(workspace, &bytes).unwrap_or(bytes))
}

/// The picture that `pointer` stands for, if it is one of Git LFS, and this clone has that.
pub(in crate::review::view) fn lfs_image(workspace: &Workspace, pointer: &[u8]) -> Option<Vec<u8>> {
    let content =
        workspace.repo().lfs_content(pointer, workspace.env().config.limits.file_bytes)?;
    image_type(&content).map(|_| content)
}

/// One side of a file as an editor would find it on disk. A submodule is a line with its commit.
pub fn file_bytes(workspace: &Workspace, file: &FileChange, side: Side) -> Result<Vec<u8>> {
    match stored_entry(file, side) {
        Some(Entry { mode: Mode::Submodule, id }) => {
            Ok(format!("Subproject commit {id}\n").into_bytes())
        }
        _ => image_bytes(workspace, file, side),
    }
}
