//! The diff of long texts, in time that follows their length.
//!
//! The library's algorithms take quadratic time on some inputs, as when every other line has
//! changed, and they cannot be stopped. So they are given only pieces of a limited size. The hunks
//! always turn one text into the other, but there may be shorter ones.

use imara_diff::{Algorithm, Diff, IndentHeuristic, IndentLevel, Token};

use super::{
    hunk::{Hunk, hunks_of, intern},
    landmarks::landmarks,
};

/// The most lines in a piece that is cut at landmarks, counting both sides.
const PIECE_LINES: usize = 500;
/// How many lines of each side are compared at once where there is no landmark to cut at.
const WINDOW_LINES: usize = 4000;

/// The edits that turn the lines `region.old` of `old` into the lines `region.new` of `new`.
pub(super) fn diff_in_pieces(
    old: &[Token],
    new: &[Token],
    region: Hunk,
    indent_of: &dyn Fn(Token) -> IndentLevel,
) -> Vec<Hunk> {
    let mut pieces = Pieces { old, new, indent_of, hunks: Vec::new() };
    for piece in cut_at_landmarks(old, new, &region) {
        if piece.line_count() <= PIECE_LINES {
            pieces.compare_whole(&piece);
        } else {
            pieces.compare_by_windows(piece);
        }
    }
    pieces.hunks
}

/// Cuts `region` as seldom as will keep the pieces small. A piece is large only if it has no landmark
/// to be cut at.
///
/// The pieces on both sides of a cut include its landmark. Otherwise a hunk beside the cut would be
/// placed as if the file ended there.
fn cut_at_landmarks(old: &[Token], new: &[Token], region: &Hunk) -> Vec<Hunk> {
    let mut ends = Vec::new();
    for (old_line, new_line) in landmarks(old, new, region) {
        ends.push((old_line + 1, new_line + 1));
    }
    ends.push((region.old.end, region.new.end));

    let mut pieces = Vec::new();
    let mut piece = Hunk { old: region.old.start..ends[0].0, new: region.new.start..ends[0].1 };
    for &(old_end, new_end) in &ends[1..] {
        let longer = Hunk { old: piece.old.start..old_end, new: piece.new.start..new_end };
        if longer.line_count() <= PIECE_LINES {
            piece = longer;
            continue;
        }
        let next = Hunk { old: piece.old.end - 1..old_end, new: piece.new.end - 1..new_end };
        pieces.push(piece);
        piece = next;
    }
    pieces.push(piece);
    pieces
}

/// How many lines at their end two texts have in common.
pub(super) fn equal_at_end(old: &[Token], new: &[Token]) -> usize {
    old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count()
}

/// Two texts, and the hunks of the pieces that have been compared so far.
struct Pieces<'a> {
    old: &'a [Token],
    new: &'a [Token],
    indent_of: &'a dyn Fn(Token) -> IndentLevel,
    hunks: Vec<Hunk>,
}

impl Pieces<'_> {
    fn compare_whole(&mut self, piece: &Hunk) {
        for hunk in self.diff(piece, Algorithm::Histogram) {
            self.push(hunk);
        }
    }

    /// Compares a region without landmarks, [`WINDOW_LINES`] of each side at a time. It uses Myers'
    /// algorithm, because the histogram algorithm relies on rare lines and there are none here.
    fn compare_by_windows(&mut self, mut rest: Hunk) {
        // If one side is much longer, its last lines would never share a window with the other's.
        if rest.old.len().max(rest.new.len()) > WINDOW_LINES {
            let equal = equal_at_end(&self.old[rest.old.clone()], &self.new[rest.new.clone()]);
            rest.old.end -= equal;
            rest.new.end -= equal;
        }
        while rest.line_count() > 0 {
            let window = Hunk {
                old: rest.old.start..rest.old.end.min(rest.old.start + WINDOW_LINES),
                new: rest.new.start..rest.new.end.min(rest.new.start + WINDOW_LINES),
            };
            rest.old.start = window.old.end;
            rest.new.start = window.new.end;
            for hunk in self.diff(&window, Algorithm::Myers) {
                // A hunk in the second half may be due only to where the window ends. So it is
                // dropped, and the next window starts there.
                let lines_above =
                    (hunk.old.start - window.old.start) + (hunk.new.start - window.new.start);
                if lines_above >= WINDOW_LINES {
                    rest.old.start = hunk.old.start;
                    rest.new.start = hunk.new.start;
                    break;
                }
                self.push(hunk);
            }
        }
    }

    /// The hunks of one piece, with the line numbers of the whole texts.
    fn diff(&self, piece: &Hunk, algorithm: Algorithm) -> Vec<Hunk> {
        // The lines get new tokens, or the library would make a table of all the texts' tokens.
        let input = intern(
            self.old[piece.old.clone()].iter().map(|token| token.0),
            self.new[piece.new.clone()].iter().map(|token| token.0),
        );
        let indent_of = |token| (self.indent_of)(Token(input.interner[token]));
        let mut diff = Diff::compute(algorithm, &input);
        diff.postprocess_with_heuristic(&input, IndentHeuristic::new(indent_of));

        let mut hunks = hunks_of(&diff);
        for hunk in &mut hunks {
            hunk.old = piece.old.start + hunk.old.start..piece.old.start + hunk.old.end;
            hunk.new = piece.new.start + hunk.new.start..piece.new.start + hunk.new.end;
        }
        hunks
    }

    /// Adds a hunk, or extends the last one if no line lies between them.
    fn push(&mut self, hunk: Hunk) {
        match self.hunks.last_mut() {
            Some(last) if last.old.end == hunk.old.start => {
                last.old.end = hunk.old.end;
                last.new.end = hunk.new.end;
            }
            _ => self.hunks.push(hunk),
        }
    }
}
