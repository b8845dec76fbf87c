//! One file, read and diffed: its texts, its hunks, and where its threads stand.

use std::sync::Arc;

use super::display;
use crate::{
    diff::{self, Hunk, Text, Whitespace},
    error::Result,
    git::DisplayAttributes,
    model::{FileChange, Side},
    review::content,
    review::view::{
        files::{
            content::{file_hunks, lfs_image, side_text},
            generated::is_lock_file,
            list::{Inclusion, ListedFile},
        },
        review_view::ReviewView,
        threads::thread_view::{ThreadInFile, threads_in_file},
    },
};

/// A file with a longer line is taken to be minified.
const LONGEST_LINE: usize = 10_000;

const USUAL_TAB_WIDTH: usize = 4;

/// Why a file starts out folded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FoldReason {
    LockFile,
    VeryLongLines,
    /// `.gitattributes` says that it is generated.
    Generated,
    /// By `.gitattributes`, `git diff` would print no lines for it.
    NoDiff,
    NothingToRead,
    Viewed,
}

/// Whether to run a file's `textconv` command, if it has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Textconv {
    Run,
    Skip,
}

/// What has become of a file's `textconv` command.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Conversion {
    /// It has none.
    None,
    /// The reader has asked for the file as it is.
    Declined,
    /// The texts are what this command printed. They are stored nowhere, so no comment can be on them.
    Applied(String),
    /// It failed for this reason, and the file is shown as it is.
    Failed(String),
}

/// How a line of text ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineEnding {
    Lf,
    Crlf,
}

/// Both sides of a file, and the difference between them.
pub struct FileDiff<'a> {
    pub file: ListedFile,
    /// Empty if that side is absent, oversized or binary, as is `new`.
    pub old: Arc<Text>,
    pub new: Arc<Text>,
    /// Whether a side is there, but is not text.
    pub is_binary: bool,
    pub hunks: Arc<Vec<Hunk>>,
    /// How `hunks` treats whitespace.
    pub whitespace: Whitespace,
    /// `None` if the file starts out unfolded.
    pub fold_reason: Option<FoldReason>,
    pub conversion: Conversion,
    /// `None` unless the project sets it.
    pub tab_width: Option<usize>,
    pub threads: Vec<ThreadInFile<'a>>,
}

impl<'a> FileDiff<'a> {
    /// Reads and diffs one file.
    pub fn new(
        view: &'a ReviewView,
        file: ListedFile,
        whitespace: Whitespace,
        textconv: Textconv,
    ) -> Result<Self> {
        let old = shown_text(view, &file.change, Side::Old)?;
        let new = shown_text(view, &file.change, Side::New)?;
        let is_binary = old.is_none() || new.is_none();
        let old = old.unwrap_or_default();
        let new = new.unwrap_or_default();
        let hunks = if is_binary {
            Arc::new(diff::hunks(&old, &new, whitespace))
        } else {
            file_hunks(view, &file.change, whitespace)?
        };
        let attributes = content::attributes(view.workspace(), view.change(), &file.change.path);
        let has_tab = old.as_str().contains('\t') || new.as_str().contains('\t');
        let mut diff = Self {
            fold_reason: fold_reason(&file, &new, &attributes),
            conversion: Conversion::None,
            tab_width: if has_tab { display::tab_width(view, &file.change.path) } else { None },
            threads: threads_in_file(view, &file.change),
            file,
            old,
            new,
            is_binary,
            hunks,
            whitespace,
        };
        let change = &diff.file.change;
        let is_convertible =
            !change.oversized && change.new.or(change.old).is_some_and(|entry| entry.is_regular());
        match attributes.textconv {
            Some(_) if textconv == Textconv::Skip => diff.conversion = Conversion::Declined,
            Some(command) if is_convertible => diff.convert(view, command),
            _ => {}
        }
        Ok(diff)
    }

    fn convert(&mut self, view: &ReviewView, command: String) {
        let convert = |side| display::converted_text(view, &self.file.change, side, &command);
        match (convert(Side::Old), convert(Side::New)) {
            (Ok(old), Ok(new)) => {
                self.hunks = Arc::new(diff::hunks(&old, &new, self.whitespace));
                self.old = old;
                self.new = new;
                self.is_binary = false;
                self.threads.iter_mut().for_each(|in_file| in_file.lines = None);
                self.conversion = Conversion::Applied(command);
            }
            (Err(reason), _) | (_, Err(reason)) => self.conversion = Conversion::Failed(reason),
        }
    }

    /// About how many columns some text of the file takes.
    pub fn width_of(&self, text: &str) -> usize {
        text.len() + (self.tab_width.unwrap_or(USUAL_TAB_WIDTH) - 1) * text.matches('\t').count()
    }

    /// Whether the texts are not the file's own.
    pub fn is_converted(&self) -> bool {
        matches!(self.conversion, Conversion::Applied(_))
    }

    /// The text of one side.
    pub fn text(&self, side: Side) -> &Arc<Text> {
        match side {
            Side::Old => &self.old,
            Side::New => &self.new,
        }
    }

    /// Whether there are two texts to set against each other.
    pub fn has_two_sides(&self) -> bool {
        self.old.len() > 0 && self.new.len() > 0 && !self.file.inclusion.is_unchanged()
    }

    /// Whether the file is on both sides, with different bytes.
    pub fn is_edited(&self) -> bool {
        match (self.file.change.old, self.file.change.new) {
            (Some(old), Some(new)) => old.id != new.id,
            _ => false,
        }
    }

    /// The ending that lines have now, if it changed in a line that is otherwise the same.
    pub fn new_line_ending(&self) -> Option<LineEnding> {
        // An empty hunk at the end makes the loop look at the lines after the last real one.
        let end = Hunk { old: self.old.len()..self.old.len(), new: self.new.len()..self.new.len() };
        let mut old_start = 0;
        let mut new_start = 0;
        for hunk in self.hunks.iter().chain([&end]) {
            for (old, new) in (old_start..hunk.old.start).zip(new_start..hunk.new.start) {
                match (self.old.ends_in_crlf(old), self.new.ends_in_crlf(new)) {
                    (false, true) => return Some(LineEnding::Crlf),
                    (true, false) => return Some(LineEnding::Lf),
                    _ => {}
                }
            }
            old_start = hunk.old.end;
            new_start = hunk.new.end;
        }
        None
    }
}

/// `None` if that side is binary, or stands for a picture in Git LFS.
fn shown_text(view: &ReviewView, file: &FileChange, side: Side) -> Result<Option<Arc<Text>>> {
    let text = side_text(view, file, side)?;
    Ok(text.filter(|text| lfs_image(view.workspace(), text.as_str().as_bytes()).is_none()))
}

fn fold_reason(
    file: &ListedFile,
    text: &Text,
    attributes: &DisplayAttributes,
) -> Option<FoldReason> {
    // An unchanged file is listed only for its threads, and folding it would hide them.
    if file.is_viewed && file.inclusion != Inclusion::Unchanged {
        return Some(FoldReason::Viewed);
    }
    if file.explained_by.is_some() {
        return Some(FoldReason::NothingToRead);
    }
    if file.active_threads > 0 || file.has_marked_line {
        return None;
    }
    let path = &file.change.path;
    if is_lock_file(path) {
        Some(FoldReason::LockFile)
    } else if attributes.has_no_diff && text.len() > 0 {
        Some(FoldReason::NoDiff)
    } else if !path.is_notebook() && text.lines().any(|line| line.len() > LONGEST_LINE) {
        Some(FoldReason::VeryLongLines)
    } else if attributes.is_generated {
        Some(FoldReason::Generated)
    } else {
        None
    }
}
