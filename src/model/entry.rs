//! The entries of git trees.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Oid;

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
    pub fn file(id: Oid) -> Self {
        Self { mode: Mode::File, id }
    }

    pub fn folder(id: Oid) -> Self {
        Self { mode: Mode::Folder, id }
    }

    pub fn is_folder(&self) -> bool {
        self.mode == Mode::Folder
    }

    pub fn is_regular(&self) -> bool {
        matches!(self.mode, Mode::File | Mode::Executable)
    }
}
