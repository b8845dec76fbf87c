//! Where two long texts can be cut so that the pieces still correspond.
//!
//! A *landmark* is a line that each side has exactly once, as in git's patience diff.

use std::{iter, ops::Range};

use imara_diff::Token;

use super::hunk::Hunk;

/// How often one side has a line.
#[derive(Clone, Copy)]
enum Seen {
    Never,
    OnceAt(usize),
    Often,
}

/// The landmarks in `region`, as pairs of an old and a new line index. Where some have changed
/// places, the largest set that is in the same order on both sides is returned.
pub(super) fn landmarks(old: &[Token], new: &[Token], region: &Hunk) -> Vec<(usize, usize)> {
    let Some(last_token) = old.iter().chain(new).map(|token| token.0 as usize).max() else {
        return Vec::new();
    };
    let in_old = tally(old, region.old.clone(), last_token);
    let in_new = tally(new, region.new.clone(), last_token);
    let mut pairs = Vec::new();
    for token in &old[region.old.clone()] {
        if let Seen::OnceAt(old_line) = in_old[token.0 as usize]
            && let Seen::OnceAt(new_line) = in_new[token.0 as usize]
        {
            pairs.push((old_line, new_line));
        }
    }
    longest_ascent(&pairs)
}

/// For each token up to `last_token`, how often these lines of `text` have it.
fn tally(text: &[Token], lines: Range<usize>, last_token: usize) -> Vec<Seen> {
    let mut tally = vec![Seen::Never; last_token + 1];
    for line in lines {
        let seen = &mut tally[text[line].0 as usize];
        *seen = match seen {
            Seen::Never => Seen::OnceAt(line),
            Seen::OnceAt(_) | Seen::Often => Seen::Often,
        };
    }
    tally
}

/// The longest subsequence of `pairs` in which the new lines ascend, found by patience sorting.
fn longest_ascent(pairs: &[(usize, usize)]) -> Vec<(usize, usize)> {
    // For each length of ascent, the pair that ends one earliest in the new text.
    let mut ends: Vec<usize> = Vec::new();
    // For each pair, the one before it in the longest ascent that it ends.
    let mut previous = Vec::new();
    for (index, (_, new_line)) in pairs.iter().enumerate() {
        let length = ends.partition_point(|end| pairs[*end].1 < *new_line);
        previous.push(ends[..length].last().copied());
        match ends.get_mut(length) {
            Some(end) => *end = index,
            None => ends.push(index),
        }
    }
    let backwards = iter::successors(ends.last().copied(), |index| previous[*index]);
    let mut ascent: Vec<_> = backwards.map(|index| pairs[index]).collect();
    ascent.reverse();
    ascent
}
