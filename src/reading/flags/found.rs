//! A flag as it is found, with the lines that a reader needs to judge it.

use std::ops::Range;

use super::flag::{Flag, FlagKind};
use crate::{
    model::{RepoPath, Side},
    reading::file::ChangedFile,
};

pub(super) struct Found {
    pub flag: Flag,
    /// They are never folded. Each has the index of its file.
    pub lines: Vec<(usize, Side, Range<usize>)>,
}

/// A flag on a file of the change. [`Flag::new`] says what `code` is.
pub(super) fn flag_on(file: &ChangedFile, kind: FlagKind, message: String, code: &str) -> Flag {
    Flag::new(kind, Some(RepoPath::from(file.new_path.as_str())), message, code)
}

impl Found {
    /// Puts a flag on one line of the file with this index.
    pub fn at(flag: Flag, file: usize, side: Side, line: usize) -> Self {
        Self { flag: flag.at(side, line), lines: vec![(file, side, line..line + 1)] }
    }
}
