//! A line that a search has found.

use crate::model::{RepoPath, Side};

/// The first match in one line.
pub struct SearchMatch {
    pub path: RepoPath,
    pub side: Side,
    /// Counted from 1.
    pub line: usize,
    /// The byte of the line at which the match starts.
    pub(super) column: usize,
    /// The text that leads up to the match.
    pub before: String,
    pub matched: String,
    /// The text that follows the match.
    pub after: String,
}
