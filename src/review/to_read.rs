//! What is to read in a view, as plain data. `view::folds` works it out, and the viewer keeps it.

use std::collections::BTreeSet;

use crate::{
    model::{Entry, FileChange, Oid, RepoPath, SnapshotId, Step},
    reading::{FileReading, Flag, Repeat, Run},
};

/// Which changed lines of a view are to read, and why the others are not.
///
/// Lines count from 0, and columns are bytes. Every `file` in a place or a move is an index into
/// [`Self::files`], and every repeat in a run is an index into [`Self::repeats`].
#[derive(Debug, Default)]
pub struct ChangeReading {
    /// The files that have changed, by path.
    pub files: Vec<FileToRead>,
    /// The one with the most places comes first.
    pub repeats: Vec<RepeatToRead>,
    /// In a view, only those that follow from the two sides of the change. The most serious comes first.
    pub flags: Vec<Flag>,
    /// Whether the lines of some files are not counted, because the change is past a limit or they
    /// cannot be read. Those files need a look.
    pub is_partial: bool,
}

/// One changed file.
#[derive(Debug)]
pub struct FileToRead {
    pub path: RepoPath,
    /// What was compared: its old side and its new one.
    pub sides: [Option<Entry>; 2],
    /// Its changed lines, with white space compared and no `textconv` command run.
    pub lines: FileReading,
    /// Whether there is more to it than its lines: it is new, deleted, moved, binary or too large,
    /// or it changes its mode, a link or a submodule. Such a file never counts as read by itself.
    pub needs_a_look: bool,
}

/// A repeat, with what is left of its old name.
#[derive(Debug)]
pub struct RepeatToRead {
    pub repeat: Repeat,
    pub still_used: StillUsed,
}

/// The lines of the project that still have the name which a repeat replaces.
#[derive(Clone, Debug, Default)]
pub struct StillUsed {
    /// Those in the change's own files come first.
    pub places: Vec<Use>,
    /// Whether there may be others: too many to list, or in files that this clone cannot search.
    pub is_partial: bool,
}

/// A name on the new side of any file of the project.
#[derive(Clone, Debug)]
pub struct Use {
    pub path: RepoPath,
    /// Counted from 0.
    pub line: usize,
    /// The end of the text before the name, and the start of that after it.
    pub before: String,
    pub after: String,
}

/// All that a [`ChangeReading`] depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct ReadingKey {
    pub snapshot: SnapshotId,
    pub step: Option<Step>,
    pub project_commit: Option<Oid>,
    pub files: Vec<(RepoPath, Option<Entry>, Option<Entry>)>,
}

impl FileToRead {
    /// If nothing in the file is to read, the indices of the repeats that are made in it.
    pub fn explained_by(&self) -> Option<Vec<usize>> {
        if self.needs_a_look || self.lines.to_read() > 0 || self.lines.changed_lines() == 0 {
            return None;
        }
        let runs = self.lines.old.iter().chain(&self.lines.new);
        let repeats: BTreeSet<_> = runs.flat_map(|run| run.repeats.iter().copied()).collect();
        Some(repeats.into_iter().collect())
    }
}

impl ChangeReading {
    /// How many lines are added or removed.
    pub fn changed_lines(&self) -> usize {
        self.files.iter().map(|file| file.lines.changed_lines()).sum()
    }

    /// How many of those are to read.
    pub fn to_read(&self) -> usize {
        self.files.iter().map(|file| file.lines.to_read()).sum()
    }

    /// `None` unless this very change of the file was read.
    pub fn file(&self, change: &FileChange) -> Option<&FileToRead> {
        let index = self.files.binary_search_by(|file| file.path.cmp(&change.path)).ok()?;
        Some(&self.files[index]).filter(|file| file.sides == [change.old, change.new])
    }

    /// About how many bytes it takes.
    pub(super) fn size(&self) -> usize {
        const PER_ITEM: usize = size_of::<Run>() + 64;
        const PER_FLAG: usize = size_of::<Flag>() + 400;
        let runs = self.files.iter().map(|file| 2 + file.lines.old.len() + file.lines.new.len());
        let places =
            self.repeats.iter().map(|it| it.repeat.places.len() + it.still_used.places.len());
        PER_ITEM * runs.chain(places).sum::<usize>() + PER_FLAG * self.flags.len()
    }
}
