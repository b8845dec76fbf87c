//! Which words differ between two versions of a line.

use std::ops::Range;

use imara_diff::{Algorithm, Diff};

use super::hunk::{hunks_of, intern};

/// Longer lines get no emphasis. Comparing the words of a minified file would be slow.
const MAX_LINE_BYTES: usize = 1000;

/// From here up are the scripts that are written without spaces. Each of their letters counts as
/// a word, or a whole sentence would.
const FIRST_UNSPACED_LETTER: char = '\u{2e80}';

/// Ranges of bytes in a line.
type Spans = Vec<Range<usize>>;

/// The changed byte ranges of each line. `None` if the two have too little in common to be helpful.
pub fn changed_words(old: &str, new: &str) -> Option<(Spans, Spans)> {
    if old.len().max(new.len()) > MAX_LINE_BYTES {
        return None;
    }
    let old_words = split_words(old);
    let new_words = split_words(new);
    let input = intern(
        old_words.iter().map(|word| &old[word.clone()]),
        new_words.iter().map(|word| &new[word.clone()]),
    );
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_no_heuristic(&input);

    let mut removed = Spans::new();
    let mut added = Spans::new();
    for hunk in hunks_of(&diff) {
        add_span(&mut removed, old, &old_words[hunk.old]);
        add_span(&mut added, new, &new_words[hunk.new]);
    }

    // With less than a quarter kept, nearly everything would be emphasised.
    let removed_bytes = removed.iter().map(Range::len).sum();
    let kept_bytes = old.trim().len().saturating_sub(removed_bytes);
    let longer_line = old.trim().len().max(new.trim().len());
    if kept_bytes * 4 < longer_line {
        return None;
    }
    Some((removed, added))
}

/// Adds the span of `words`, joining it to the last one if only spaces lie between.
fn add_span(spans: &mut Spans, line: &str, words: &[Range<usize>]) {
    let Some(first) = words.first() else { return };
    let last = words.last().unwrap_or(first);
    match spans.last_mut() {
        Some(span) if line[span.end..first.start].trim().is_empty() => span.end = last.end,
        _ => spans.push(first.start..last.end),
    }
}

/// Splits a line into runs of letters and digits. Every other character stands alone.
fn split_words(line: &str) -> Spans {
    let mut words = Spans::new();
    let mut in_word = false;
    for (start, letter) in line.char_indices() {
        let end = start + letter.len_utf8();
        match words.last_mut() {
            Some(word) if in_word && is_word_letter(letter) => word.end = end,
            _ => words.push(start..end),
        }
        in_word = is_word_letter(letter);
    }
    words
}

fn is_word_letter(letter: char) -> bool {
    letter == '_' || (letter.is_alphanumeric() && letter < FIRST_UNSPACED_LETTER)
}
