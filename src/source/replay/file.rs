//! Replaying the edit of one file, for comparing rounds and for viewed marks.
//!
//! This decides only what is shown. It needs no git process, so a page can afford it for each file.

use crate::{
    error::Result,
    git::Repo,
    model::{Entry, FileChange},
    source::text_merge::{TextMerge, merge_text},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Replay {
    /// The file as the edit would leave it, or `None` if it would be gone.
    Clean(Option<Entry>),
    Conflict,
}

/// What `edit` would make of the file `base`.
pub fn replay(repo: &Repo, edit: &FileChange, base: Option<Entry>) -> Result<Replay> {
    if edit.old == base || edit.new == base {
        return Ok(Replay::Clean(edit.new));
    }
    let (Some(old), Some(new), Some(base)) = (edit.old, edit.new, base) else {
        return Ok(Replay::Conflict);
    };
    let mode = if new.mode == old.mode { base.mode } else { new.mode };
    let id = if old.id == base.id || new.id == base.id {
        new.id
    } else if old.id == new.id {
        base.id
    } else if edit.oversized || ![old, new, base].iter().all(Entry::is_regular) {
        return Ok(Replay::Conflict);
    } else {
        match merge_text(&repo.blob(old.id)?, &repo.blob(base.id)?, &repo.blob(new.id)?) {
            TextMerge::Merged(merged) => repo.stage_blob(merged)?,
            // A conflict hides nothing from the reviewer, so it is the safe answer for both.
            TextMerge::Conflict | TextMerge::TooSlow => return Ok(Replay::Conflict),
        }
    };
    Ok(Replay::Clean(Some(Entry { mode, id })))
}

/// Whether `now` is the edit `seen`, and nothing else, on whatever base it has now.
pub fn same_file(repo: &Repo, seen: &FileChange, now: &FileChange) -> Result<bool> {
    let modes = |file: &FileChange| [file.old, file.new].map(|side| side.map(|entry| entry.mode));
    if seen.path != now.path || seen.old_path != now.old_path || modes(seen) != modes(now) {
        return Ok(false);
    }
    // An oversized file is never read, so it cannot be merged onto another base.
    if now.oversized && seen.old != now.old {
        return Ok(false);
    }
    Ok(replay(repo, seen, now.old)? == Replay::Clean(now.new))
}
