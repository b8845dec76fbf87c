//! A flag as it is found, with the lines that a reader needs to judge it.

use std::ops::Range;

use super::flag::{Flag, FlagKind};
use crate::{
    model::{RepoPath, Side},
    reading::file::ChangedFile,
};

/// Code that a flag quotes is cut after this many bytes.
const LONGEST_QUOTE: usize = 200;
/// Of two long quotes that start alike, this many bytes are kept before they differ.
const LEAD: usize = 60;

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

/// Code as one short line.
pub(super) fn quote(code: &str) -> String {
    cut(&on_one_line(code), 0)
}

/// Two versions of some code as short lines, which show where they first differ.
pub(super) fn quote_both(old: &str, new: &str) -> (String, String) {
    let old = on_one_line(old);
    let new = on_one_line(new);
    let same = old.bytes().zip(new.bytes()).take_while(|(old, new)| old == new).count();
    let is_long = old.len().max(new.len()) > LONGEST_QUOTE;
    let start = if is_long { old.floor_char_boundary(same.saturating_sub(LEAD)) } else { 0 };
    (cut(&old, start), cut(&new, start))
}

fn on_one_line(code: &str) -> String {
    Vec::from_iter(code.lines().map(str::trim).filter(|line| !line.is_empty())).join(" ")
}

fn cut(line: &str, start: usize) -> String {
    let end = line.floor_char_boundary(start + LONGEST_QUOTE);
    let dots = |is_cut: bool| if is_cut { "…" } else { "" };
    [dots(start > 0), &line[start..end], dots(end < line.len())].concat()
}
