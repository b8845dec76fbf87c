//! Merging two edits of one text, unless that would take too long.

use crate::{diff, git, text};

/// A merge's time grows with the number of hunks times the number of lines, and it cannot be
/// interrupted. So no merge is begun if that product is larger than this.
const MOST_HUNKS_TIMES_LINES: usize = 100_000_000;

/// What came of merging two edits.
pub(super) enum TextMerge {
    Merged(Vec<u8>),
    /// The edits overlap, or one of the texts is binary.
    Conflict,
    /// The merge was not tried, so its result is unknown.
    TooSlow,
}

/// Merges two edits of `old`, as git would.
pub(super) fn merge_text(old: &[u8], ours: &[u8], theirs: &[u8]) -> TextMerge {
    let old_text = text::lossy(old);
    let old_lines = Vec::from_iter(old_text.split_inclusive('\n'));
    for edited in [ours, theirs] {
        let text = text::lossy(edited);
        let lines = Vec::from_iter(text.split_inclusive('\n'));
        let hunks = diff::edits(&old_lines, &lines).len();
        if hunks * old_lines.len().max(lines.len()) > MOST_HUNKS_TIMES_LINES {
            return TextMerge::TooSlow;
        }
    }
    match git::merge_without_time_limit(old, ours, theirs) {
        Some(merged) => TextMerge::Merged(merged),
        None => TextMerge::Conflict,
    }
}
