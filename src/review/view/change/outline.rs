//! What takes a diff of every file to know: their sizes, and the code that has only moved.
//!
//! A page asks for this after its first lines are drawn.

use crate::{
    diff::{ChangedLines, MovedRun, Whitespace},
    error::Result,
    model::{FileChange, RepoPath, Side},
    review::view::{
        files::{
            content::{file_hunks, side_text},
            list::{Inclusion, list_files},
        },
        review_view::ReviewView,
    },
};

/// Once this many bytes have been read, the remaining files are left out.
const MOST_BYTES: usize = 256 << 20;
/// In a change of more lines than this, moved code is not looked for.
const MOST_LINES: usize = 1_000_000;

/// The shape of the change that a view shows.
#[derive(Default)]
pub struct Outline {
    /// A run's `file` is an index into this.
    pub files: Vec<FileSize>,
    /// Removed lines that were added elsewhere.
    pub moved_away: Vec<MovedRun>,
    /// Added lines that were removed elsewhere.
    pub moved_here: Vec<MovedRun>,
    /// Whether some files are left out, because they are past a limit or cannot be read.
    pub is_partial: bool,
}

/// How many lines of one file have changed.
pub struct FileSize {
    pub path: RepoPath,
    pub added: usize,
    pub removed: usize,
}

#[derive(Default)]
struct Sides {
    removed: ChangedLines,
    added: ChangedLines,
    bytes_read: usize,
}

/// Diffs every file of the view.
pub fn outline(view: &ReviewView) -> Result<Outline> {
    let mut outline = Outline::default();
    let mut sides = Sides::default();
    for file in list_files(view)? {
        if !matches!(file.inclusion, Inclusion::Changed | Inclusion::Conflicted) {
            continue;
        }
        if sides.bytes_read > MOST_BYTES {
            outline.is_partial = true;
            break;
        }
        match measure(view, &file.change, outline.files.len(), &mut sides) {
            Ok(size) => outline.files.push(size),
            // The file's own section reports the error.
            Err(_) => outline.is_partial = true,
        }
    }
    if sides.removed.count() + sides.added.count() <= MOST_LINES {
        outline.moved_away = sides.removed.moved_runs(&sides.added);
        outline.moved_here = sides.added.moved_runs(&sides.removed);
    }
    Ok(outline)
}

/// Counts a file's changed lines, and adds them to `sides` as those of the file numbered `index`.
fn measure(
    view: &ReviewView,
    file: &FileChange,
    index: usize,
    sides: &mut Sides,
) -> Result<FileSize> {
    // A binary side has no lines.
    let old = side_text(view, file, Side::Old)?.unwrap_or_default();
    let new = side_text(view, file, Side::New)?.unwrap_or_default();
    let hunks = file_hunks(view, file, Whitespace::Compare)?;
    sides.bytes_read += old.as_str().len() + new.as_str().len();
    let mut size = FileSize { path: file.path.clone(), added: 0, removed: 0 };
    for hunk in hunks.iter() {
        size.added += hunk.new.len();
        size.removed += hunk.old.len();
        if sides.removed.count() + sides.added.count() <= MOST_LINES {
            sides.removed.push(index, &old, hunk.old.clone());
            sides.added.push(index, &new, hunk.new.clone());
        }
    }
    Ok(size)
}
