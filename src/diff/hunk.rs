//! What goes into the diff library, and what comes out.

use std::{hash::Hash, ops::Range};

use imara_diff::{Diff, InternedInput};

/// One edit: a range of old lines, and the range of new lines that replaced it. Both count from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

impl Hunk {
    /// The lines of both sides together.
    pub(super) fn line_count(&self) -> usize {
        self.old.len() + self.new.len()
    }
}

/// The old line that is the same as the line `new`, given all the hunks in order. `None` if a hunk
/// adds that line.
pub fn old_line(hunks: &[Hunk], new: usize) -> Option<usize> {
    let before = &hunks[..hunks.partition_point(|hunk| hunk.new.start <= new)];
    match before.last() {
        Some(hunk) => Some(hunk.old.end + new.checked_sub(hunk.new.end)?),
        None => Some(new),
    }
}

/// Gives equal items equal numbers, which is the form that the diff works on.
pub(super) fn intern<T: Hash + Eq + Default>(
    old: impl Iterator<Item = T>,
    new: impl Iterator<Item = T>,
) -> InternedInput<T> {
    let mut input = InternedInput::default();
    input.update_before(old);
    input.update_after(new);
    input
}

/// The hunks of a finished diff.
pub(super) fn hunks_of(diff: &Diff) -> Vec<Hunk> {
    let widen = |range: Range<u32>| range.start as usize..range.end as usize;
    diff.hunks().map(|hunk| Hunk { old: widen(hunk.before), new: widen(hunk.after) }).collect()
}
