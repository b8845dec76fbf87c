//! Which lines differ between two texts. A change between LF and CRLF is never a difference.

use std::borrow::Cow;

use imara_diff::{Algorithm, Diff, IndentHeuristic, IndentLevel, InternedInput, Token};

use super::{
    Text,
    hunk::{Hunk, hunks_of, intern},
    pieces::{diff_in_pieces, equal_at_end},
};

/// Texts are compared in pieces if they have more lines than this, together, from their first
/// difference to their last.
const MOST_LINES_AT_ONCE: usize = 4000;
/// How many equal lines are compared beyond those differences, so that a hunk has room to slide.
const MARGIN: usize = 100;

/// Whether lines that differ only in whitespace count as different.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Whitespace {
    #[default]
    Compare,
    Ignore,
}

/// The parts of a line that are compared.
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

/// Diffs lines, and slides each hunk to where its indentation says that it belongs, as git does.
pub(super) fn diff_lines<T>(input: &InternedInput<T>, bytes_of: impl Fn(&T) -> &[u8]) -> Vec<Hunk> {
    const TAB_WIDTH: u8 = 8;
    let indent_of = |token| {
        let line = bytes_of(&input.interner[token]);
        IndentLevel::for_ascii_line(line.iter().copied(), TAB_WIDTH)
    };
    let region = edited_region(&input.before, &input.after);
    if region.line_count() > MOST_LINES_AT_ONCE {
        return diff_in_pieces(&input.before, &input.after, region, &indent_of);
    }
    let mut diff = Diff::compute(Algorithm::Histogram, input);
    diff.postprocess_with_heuristic(input, IndentHeuristic::new(indent_of));
    hunks_of(&diff)
}

/// The lines from the first difference to the last, with the margin.
fn edited_region(old: &[Token], new: &[Token]) -> Hunk {
    let equal_above = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let equal_below = equal_at_end(&old[equal_above..], &new[equal_above..]);

    let start = equal_above.saturating_sub(MARGIN);
    let left_below = equal_below.saturating_sub(MARGIN);
    Hunk { old: start..old.len() - left_below, new: start..new.len() - left_below }
}

/// The edits between two lists of anything that is compared as text, such as words.
pub fn edits(old: &[&str], new: &[&str]) -> Vec<Hunk> {
    let input =
        intern(old.iter().map(|item| item.as_bytes()), new.iter().map(|item| item.as_bytes()));
    diff_lines(&input, |item| item)
}

/// The edits between two lists of hashes, such as those of tokens, in time that follows their length.
pub fn differences(old: &[u64], new: &[u64]) -> Vec<Hunk> {
    let input = intern(old.iter().copied(), new.iter().copied());
    let region = edited_region(&input.before, &input.after);
    if region.line_count() > MOST_LINES_AT_ONCE {
        let no_indentation = |_| IndentLevel::for_ascii_line([b'x'], 1);
        return diff_in_pieces(&input.before, &input.after, region, &no_indentation);
    }
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_no_heuristic(&input);
    hunks_of(&diff)
}
