//! Checking that a new comment is about a file, and lines, that the review has.

use std::ops::RangeInclusive;

use super::{attributes::decoding, project::unchanged_entry};
use crate::{
    error::{ErrorCode, Result},
    model::{Anchor, Changeset, FileChange, Oid, RepoPath, Side, Target},
    review::workspace::Workspace,
};

/// The file at `path`. It is an error if `change` has none.
pub fn file_in<'a>(change: &'a Changeset, path: &RepoPath) -> Result<&'a FileChange> {
    change.file(path).ok_or_else(|| {
        ErrorCode::FileNotFound.error(
            format!("{path} is not a file of this review"),
            "`suikou review files <review-id>` lists them.",
        )
    })
}

/// The target for a file, or for some of its lines. If the file is one that `change` leaves alone,
/// its blob is returned too, which the review has to keep.
pub fn target_in(
    workspace: &Workspace,
    change: &Changeset,
    path: &RepoPath,
    side: Option<Side>,
    lines: Option<RangeInclusive<u32>>,
) -> Result<(Target, Option<Oid>)> {
    let Some(entry) = unchanged_entry(workspace, change, path)? else {
        file_in(change, path)?;
        let target = match lines {
            Some(lines) => {
                let anchor = anchor(workspace, change, path, side, lines)?;
                Target::Located { path: path.clone(), anchor }
            }
            None => Target::File { path: path.clone() },
        };
        return Ok((target, None));
    };
    let files = vec![FileChange::new(path.clone(), Some(entry), Some(entry))];
    let project_commit = change.base_commit.or(change.project_commit);
    let alone = Changeset { files, project_commit, ..Changeset::default() };
    let (target, _) = target_in(workspace, &alone, path, Some(Side::New), lines)?;
    Ok((target, Some(entry.id)))
}

/// The anchor for these lines of a file. By default they are on the new side, if it has one.
pub fn anchor(
    workspace: &Workspace,
    change: &Changeset,
    path: &RepoPath,
    side: Option<Side>,
    lines: RangeInclusive<u32>,
) -> Result<Anchor> {
    let file = file_in(change, path)?;
    let side = side.unwrap_or(if file.new.is_some() { Side::New } else { Side::Old });
    let text = match file.side(side) {
        Some(entry) if !file.oversized => {
            workspace.store().text(entry, decoding(workspace, change, path))?
        }
        _ => None,
    };
    // A file that is missing, binary or oversized has no lines.
    let text = text.unwrap_or_default();
    let (start_line, end_line) = lines.into_inner();
    if let Some(quote) = text.quote(start_line, end_line) {
        return Ok(Anchor {
            start_line,
            end_line,
            quote,
            side,
            selection: None,
            selection_index: None,
        });
    }
    let length = text.len();
    let hint = if length == 0 {
        "Comment on the file as a whole.".to_owned()
    } else {
        format!("Give a rising range within 1-{length}.")
    };
    let message = if start_line > end_line {
        format!("The lines {start_line}-{end_line} end before they start")
    } else {
        format!("Lines {start_line}-{end_line} are not in {path}, which has {length}")
    };
    Err(ErrorCode::InvalidRange.error(message, hint))
}
