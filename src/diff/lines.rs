//! Which lines differ between two texts. A change between LF and CRLF is never a difference.

use std::{borrow::Cow, hash::Hash, ops::Range};

use imara_diff::{Algorithm, Diff, IndentHeuristic, IndentLevel, InternedInput};

use super::Text;

/// Lines of the old text that gave way to lines of the new one, counted from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// Whether lines that differ only in whitespace count as different.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Whitespace {
    #[default]
    Compare,
    Ignore,
}

/// What is compared of a line.
#[derive(Default, PartialEq, Eq, Hash)]
struct LineKey<'a> {
    bytes: Cow<'a, [u8]>,
    /// Adding the final newline changes the last line, as it does in git.
    unterminated: bool,
}

/// The edits that turn `old` into `new`, in order.
pub fn hunks(old: &Text, new: &Text, whitespace: Whitespace) -> Vec<Hunk> {
    let old_keys = (0..old.len()).map(|index| line_key(old, index, whitespace));
    let new_keys = (0..new.len()).map(|index| line_key(new, index, whitespace));
    let input = intern(old_keys, new_keys);
    diff_lines(&input, |key| &key.bytes)
}

fn line_key(text: &Text, index: usize, whitespace: Whitespace) -> LineKey<'_> {
    let bytes = text.line_bytes(index);
    match whitespace {
        Whitespace::Compare => {
            LineKey { bytes: bytes.into(), unterminated: text.is_unterminated(index) }
        }
        Whitespace::Ignore => {
            let visible = bytes.iter().copied().filter(|byte| !byte.is_ascii_whitespace());
            LineKey { bytes: visible.collect(), unterminated: false }
        }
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

/// Diffs lines, and slides each hunk to where its indentation says that it belongs, as git does.
pub(super) fn diff_lines<T>(input: &InternedInput<T>, bytes_of: impl Fn(&T) -> &[u8]) -> Vec<Hunk> {
    const TAB_WIDTH: u8 = 8;
    let indent_of = |token| {
        let line = bytes_of(&input.interner[token]);
        IndentLevel::for_ascii_line(line.iter().copied(), TAB_WIDTH)
    };
    let mut diff = Diff::compute(Algorithm::Histogram, input);
    diff.postprocess_with_heuristic(input, IndentHeuristic::new(indent_of));
    hunks_of(&diff)
}

/// The hunks of a finished diff.
pub(super) fn hunks_of(diff: &Diff) -> Vec<Hunk> {
    let widen = |range: Range<u32>| range.start as usize..range.end as usize;
    diff.hunks().map(|hunk| Hunk { old: widen(hunk.before), new: widen(hunk.after) }).collect()
}
