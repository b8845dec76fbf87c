//! What a review's records and commits say about its change, as plain data.

use std::collections::{BTreeMap, BTreeSet};

use crate::{model::RepoPath, reading::Flag};

/// All that is known about a change besides its text.
#[derive(Debug, Default)]
pub struct Evidence {
    pub flags: Vec<Flag>,
    /// `None` unless a check on this very change wrote a coverage report.
    pub coverage: Option<Coverage>,
}

/// Which of the added lines the checks ran.
#[derive(Debug, Default)]
pub struct Coverage {
    pub files: BTreeMap<RepoPath, LinesRun>,
    /// How many files have added lines, and are in no report.
    pub unknown_files: usize,
}

/// The added lines of one file that a report lists.
#[derive(Debug, Default, Hash)]
pub struct LinesRun {
    /// How many of them ran.
    pub ran: usize,
    /// The others, counted from 0.
    pub not_run: BTreeSet<usize>,
}

impl Evidence {
    /// About how many bytes it takes.
    pub(super) fn size(&self) -> usize {
        let files = self.coverage.iter().flat_map(|coverage| coverage.files.values());
        400 * self.flags.len() + files.map(|lines| 128 + 16 * lines.not_run.len()).sum::<usize>()
    }
}
