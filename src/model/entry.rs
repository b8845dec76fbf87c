//! The entries of git trees.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Oid;

/// What kind of thing a git tree holds under a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    File,
    Executable,
    Symlink,
    Submodule,
    Folder,
}

/// What a git tree holds under one name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Entry {
    pub mode: Mode,
    pub id: Oid,
}

impl Entry {
    /// A file that is not executable.
    pub fn file(id: Oid) -> Self {
        Self { mode: Mode::File, id }
    }

    /// A folder, by the id of its tree.
    pub fn folder(id: Oid) -> Self {
        Self { mode: Mode::Folder, id }
    }

    /// Whether `id` names a tree.
    pub fn is_folder(&self) -> bool {
        self.mode == Mode::Folder
    }

    /// Whether this is a file with content, and not a link, a submodule or a folder.
    pub fn is_regular(&self) -> bool {
        matches!(self.mode, Mode::File | Mode::Executable)
    }
}
