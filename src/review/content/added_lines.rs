//! The lines that a change adds to a file, and where they are in another version of that file.

use super::attributes::decoding;
use crate::{
    diff::{Whitespace, old_line},
    error::Result,
    model::{Changeset, Entry, FileChange},
    review::workspace::Workspace,
};

/// Each line that `file` adds, counted from 0, with its place in the version `other` if that has
/// it. The two differ after a rebase, which shifts a change's lines and leaves its checks current.
pub fn added_lines(
    workspace: &Workspace,
    change: &Changeset,
    file: &FileChange,
    other: Option<Entry>,
) -> Result<Vec<(usize, Option<usize>)>> {
    if file.oversized {
        return Ok(Vec::new());
    }
    let decoding = decoding(workspace, change, &file.path);
    let hunks_from = |old| workspace.store().hunks(old, file.new, decoding, Whitespace::Compare);
    let shifts = if other == file.new { Default::default() } else { hunks_from(other)? };
    let edits = hunks_from(file.old)?;
    let added = edits.iter().flat_map(|hunk| hunk.new.clone());
    Ok(added.map(|line| (line, old_line(&shifts, line))).collect())
}
