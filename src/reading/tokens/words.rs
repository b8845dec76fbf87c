//! Splitting text that has no grammar: a comment, a string, or a line of a plain file.

use std::{iter, ops::Range};

use super::token::{Class, Context};

/// Booleans, negations, and the operators and control flow that are spelt as words.
#[rustfmt::skip]
const LOGIC_WORDS: &[&str] = &[
    "and", "as", "assert", "await", "break", "case", "catch", "continue", "defer", "del", "elif",
    "else", "elsif", "eq", "except", "fallthrough", "false", "finally", "for", "ge", "go", "goto",
    "gt", "if", "in", "infinity", "instanceof", "is", "le", "loop", "lt", "nan", "ne", "no", "not",
    "off", "on", "or", "raise", "return", "sizeof", "throw", "true", "try", "typeof", "unless",
    "unsafe", "until", "while", "xor", "yes", "yield",
];
const LONGEST_LOGIC_WORD: usize = 11;

/// The same for SQL, make and Ruby. In the languages that are parsed, these are ordinary names.
#[rustfmt::skip]
const UNPARSED_LOGIC_WORDS: &[&str] = &[
    "all", "any", "asc", "between", "commit", "desc", "distinct", "exists", "having", "ifdef",
    "ifeq", "ifndef", "ifneq", "ilike", "inner", "intersect", "join", "left", "like", "next",
    "outer", "redo", "rescue", "right", "rollback", "union", "where",
];

/// The parts of a name that make it a negation, a comparison or the lack of a value.
#[rustfmt::skip]
const SENSES: &[&str] = &[
    "eq", "false", "ge", "gt", "le", "lt", "ne", "neq", "nil", "no", "non", "none", "not", "null",
    "some", "true", "undefined",
];

/// Whether a word is a number, or one of [`LOGIC_WORDS`] in either case.
pub fn is_logic(word: &str) -> bool {
    word.starts_with(char::is_numeric) || find_in(LOGIC_WORDS, word).is_some()
}

/// Those of [`SENSES`] that a name has, such as `none` in `is_none` and `true` in `assertTrue`.
pub fn senses_of(name: &str) -> Vec<&'static str> {
    if name == "_" {
        return vec!["_"];
    }
    let is_one_part = |a: &u8, b: &u8| !(a.is_ascii_lowercase() && b.is_ascii_uppercase());
    let parts = name.split('_').flat_map(|part| part.as_bytes().chunk_by(is_one_part));
    parts.filter_map(|part| find_in(SENSES, part)).collect()
}

/// `word` in either case, in a sorted list.
fn find_in(words: &[&'static str], word: impl AsRef<[u8]>) -> Option<&'static str> {
    let word = Some(word.as_ref()).filter(|word| word.len() <= LONGEST_LOGIC_WORD)?;
    let lower_case = || word.iter().map(u8::to_ascii_lowercase);
    let index = words.binary_search_by(|known| known.bytes().cmp(lower_case())).ok()?;
    Some(words[index])
}

pub fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// Splits a line into words, runs of spaces and single signs. No byte is left out.
pub fn split(line: &str, context: Context) -> impl Iterator<Item = (Range<usize>, Class)> {
    let is_space = |letter| letter == ' ' || letter == '\t';
    let mut start = 0;
    iter::from_fn(move || {
        let (before, rest) = line.split_at(start);
        let first = rest.chars().next()?;
        let (length, class) = if is_in_word(first) {
            let word = &rest[..rest.find(|letter| !is_in_word(letter)).unwrap_or(rest.len())];
            let is_logic = is_logic(word)
                || ends_with_lone_dash(before)
                || context != Context::Comment && find_in(UNPARSED_LOGIC_WORDS, word).is_some();
            (word.len(), if is_logic { Class::Logic } else { Class::Name })
        } else if is_space(first) {
            (rest.find(|letter| !is_space(letter)).unwrap_or(rest.len()), Class::Space)
        } else {
            let joins_words =
                before.ends_with(is_in_word) && rest[first.len_utf8()..].starts_with(is_in_word);
            (first.len_utf8(), class_of_sign(first, joins_words, context))
        };
        start += length;
        Some((start - length..start, class))
    })
}

/// The word after such a dash may be one of a shell's operators, as in `[ -z "$a" -o -f b ]`.
fn ends_with_lone_dash(text: &str) -> bool {
    let before = text.strip_suffix('-');
    before.is_some_and(|before| !before.ends_with(|letter| letter == '-' || is_in_word(letter)))
}

fn class_of_sign(sign: char, joins_words: bool, context: Context) -> Class {
    match sign {
        '(' | '[' | '{' => Class::Open,
        ')' | ']' | '}' => Class::Close,
        ',' => Class::Comma,
        '.' | ':' | '\'' | '"' | '`' | '@' => Class::Punctuation,
        // These are parts of a name or a path, as in `docs/first-review`.
        '-' | '/' if joins_words => Class::Punctuation,
        '/' if context == Context::String => Class::Punctuation,
        _ => Class::Logic,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_word_of_logic_is_found_in_either_case() {
        for word in LOGIC_WORDS {
            assert!(is_logic(word) && is_logic(&word.to_uppercase()), "{word}");
        }
        assert!(!is_logic("notice"));
        assert!(UNPARSED_LOGIC_WORDS.is_sorted() && SENSES.is_sorted());
    }
}
