//! Checking that a new comment is about a file, and lines, that the review has.

use super::{attributes::decoding, notebook::read_notebook, project::unchanged_entry};
use crate::{
    diff::{Position, Text},
    error::{ErrorCode, Result},
    model::{Anchor, Changeset, FileChange, Oid, PickedLines, RepoPath, Side, Target},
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
    lines: Option<PickedLines>,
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

/// Where a comment on these lines of `file` stands, and what it quotes. `text` is that of `side`.
/// `None` if the file does not have the lines.
pub fn quote(
    workspace: &Workspace,
    file: &FileChange,
    side: Side,
    text: &Text,
    lines: PickedLines,
) -> Option<(Position, String)> {
    let (start, end) = lines.range.into_inner();
    let whole_lines = text.quote(start, end)?;
    let at = Position { start, end, outdated: false, cell: None };
    let entry = file.side(side).filter(|_| file.path.is_notebook());
    let Some(notebook) = entry.and_then(|entry| read_notebook(workspace, entry, text)) else {
        return Some((at, whole_lines));
    };
    let picked = lines.cell.and_then(|cell| notebook.confirm(cell, (start, end)));
    let at = picked.unwrap_or(Position { cell: notebook.place_at((start, end)), ..at });
    Some((at, notebook.quote(text, at)?))
}

/// The anchor for these lines of a file. By default they are on the new side, if it has one.
pub fn anchor(
    workspace: &Workspace,
    change: &Changeset,
    path: &RepoPath,
    side: Option<Side>,
    lines: PickedLines,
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
    let (start_line, end_line) = lines.range.clone().into_inner();
    if let Some((at, quote)) = quote(workspace, file, side, &text, lines) {
        return Ok(Anchor {
            start_line: at.start,
            end_line: at.end,
            quote,
            side,
            selection: None,
            selection_index: None,
            cell: at.cell,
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
    } else if start_line == end_line {
        format!("Line {start_line} is not in {path}, which has {length}")
    } else {
        format!("Lines {start_line}-{end_line} are not in {path}, which has {length}")
    };
    Err(ErrorCode::InvalidRange.error(message, hint))
}
