//! **Undo**: a comment that suggests the base's text, for some lines or for a whole file.

use std::ops::Range;

use super::target::Placed;
use crate::{
    diff::{self, Hunk, Whitespace},
    error::{Error, ErrorCode, Result},
    model::{Anchor, Changeset, CommentContext, FileChange, FileStatus, Side, Snapshot, Target},
    review::{content, open_review::OpenReview},
};

/// A longer patch is left out of the comment, which then only names the base's version.
const LONGEST_PATCH: usize = 16_000;

/// Where to put the comment that undoes what was `picked` in `snapshot`, and what it says.
pub(super) fn suggest_undoing(
    open: &OpenReview,
    snapshot: &Snapshot,
    picked: &Placed,
) -> Result<(Placed, String)> {
    let is_in_change =
        picked.snapshot == snapshot.record.id && picked.context == CommentContext::default();
    let Some(path) = picked.target.path().filter(|_| is_in_change) else {
        let hint = "Give its `path`, with lines of the whole change or with none.";
        return Err(
            ErrorCode::InvalidPayload.error("Only a file of the change can be undone", hint)
        );
    };
    let change = open.workspace().store().changeset(snapshot)?;
    let file = content::file_in(&change, path)?;
    content::require_undoable(open.review(), file)
        .map_err(|error| Error { hint: "Ask for it in a comment.".to_owned(), ..error })?;

    let id = snapshot.record.id;
    if let Some(anchor) = picked.target.anchor()
        && let Some((anchor, text)) = undo_hunks(open, &change, file, anchor)?
    {
        return Ok((Placed::ordinary(id, Target::Located { path: path.clone(), anchor }), text));
    }
    let context = CommentContext { undo: true, ..CommentContext::default() };
    let placed = Placed { snapshot: id, target: Target::File { path: path.clone() }, context };
    Ok((placed, describe_undoing(open, file)?))
}

/// The lines and the text of a suggestion that undoes the hunks at `picked`. `None` if the file has
/// no line left to put one on.
fn undo_hunks(
    open: &OpenReview,
    change: &Changeset,
    file: &FileChange,
    picked: &Anchor,
) -> Result<Option<(Anchor, String)>> {
    let workspace = open.workspace();
    let store = workspace.store();
    let decoding = content::decoding(workspace, change, &file.path);
    let text_of = |side| file.side(side).map_or(Ok(None), |entry| store.text(entry, decoding));
    let old = text_of(Side::Old)?.unwrap_or_default();
    let new = text_of(Side::New)?.unwrap_or_default();
    if new.len() == 0 {
        return Ok(None);
    }
    let hunks = store.hunks(file.old, file.new, decoding, Whitespace::Compare)?;
    let Some(undone) = span_of_hunks(&hunks, picked) else {
        return Err(ErrorCode::InvalidRange
            .error("Nothing has changed at these lines", "Choose a changed line."));
    };

    // A suggestion is plain lines. It keeps the end of the file as it is, and in a notebook it is
    // the text of a cell.
    let is_plain = |line| !old.has_invalid_byte(line) && !old.line(line).contains(['\r', '\0']);
    let alters_ending = !undone.old.is_empty()
        && old.is_unterminated(undone.old.end - 1) != new.is_unterminated(undone.new.end - 1);
    if alters_ending || !undone.old.clone().all(is_plain) || file.path.is_notebook() {
        let message = "A suggestion cannot give these lines back exactly as the base has them";
        return Err(
            ErrorCode::InvalidRange.error(message, "Undo the whole file, or write a comment.")
        );
    }
    let lines = undone.new.start as u32 + 1..=undone.new.end as u32;
    let anchor = content::anchor(workspace, change, &file.path, Some(Side::New), lines.into())?;
    let text: String = undone.old.map(|line| format!("{}\n", old.line(line))).collect();
    Ok(Some((anchor, format!("Undo this change.\n\n{}", diff::fenced("suggestion", &text)))))
}

/// The lines from the first to the last of the hunks that `picked` touches. There is at least one
/// new line. Of lines that were only added, just the picked ones are taken.
fn span_of_hunks(hunks: &[Hunk], picked: &Anchor) -> Option<Hunk> {
    let start = picked.start_line as usize - 1;
    let end = picked.end_line as usize;
    let is_picked = |lines: &Range<usize>| lines.start < end && start < lines.end;
    let is_touched =
        |hunk: &&Hunk| is_picked(if picked.side == Side::Old { &hunk.old } else { &hunk.new });
    let first = hunks.iter().find(is_touched)?;
    let last = hunks.iter().rfind(is_touched)?;
    let Hunk { old, new } =
        Hunk { old: first.old.start..last.old.end, new: first.new.start..last.new.end };
    Some(if old.is_empty() && picked.side == Side::New {
        Hunk { old, new: new.start.max(start)..new.end.min(end) }
    } else if !new.is_empty() {
        Hunk { old, new }
    } else if new.start > 0 {
        // Lines that were only removed are put back with an unchanged line beside them.
        Hunk { old: old.start - 1..old.end, new: new.start - 1..new.end }
    } else {
        Hunk { old: old.start..old.end + 1, new: 0..1 }
    })
}

/// Says how to undo `file`, exactly enough for an agent to do it by hand.
fn describe_undoing(open: &OpenReview, file: &FileChange) -> Result<String> {
    let Some(old) = file.old else { return Ok("Undo this file: delete it.".to_owned()) };
    let action = match file.status() {
        FileStatus::Renamed => format!("move it back to `{}`, exactly", file.base_path()),
        _ => "put it back exactly".to_owned(),
    };
    let text = format!("Undo this file: {action} as it is in the base.");
    let repo = open.workspace().repo();
    let tree_with = |path, entry| repo.edit_tree(None, [(path, entry)]);
    let patch =
        repo.text_patch(tree_with(&file.path, file.new)?, tree_with(file.base_path(), file.old)?)?;
    // A comment's line endings are all made LF.
    if patch.len() > LONGEST_PATCH || patch.contains('\r') || patch.contains("\nGIT binary patch") {
        return Ok(format!("{text} `git cat-file blob {}` prints that version.", old.id));
    }
    Ok(format!("{text}\n\n{}", diff::fenced("diff", &patch)))
}
