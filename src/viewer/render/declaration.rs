//! Guessing which function or type a line is in, to name it above a hunk.

use crate::diff::Text;

/// How many lines above a hunk its declaration is looked for, and below it a line with text.
const FARTHEST: usize = 2000;
const KEYWORDS: [&str; 10] =
    ["fn", "def", "func", "function", "class", "impl", "struct", "enum", "trait", "interface"];
/// A keyword may follow modifiers, as in `pub async fn`. One that comes later is something else.
const MOST_LEADING_WORDS: usize = 5;

/// The declaration that encloses the line at `index`: the nearest one above that is indented less,
/// or failing that, as in git, the nearest line that starts with a letter.
pub fn enclosing_declaration(text: &Text, index: usize) -> Option<&str> {
    let mut below = (index..text.len()).take(FARTHEST).map(|index| text.line(index));
    let mut depth = indent(below.find(|line| !line.trim().is_empty())?);
    for above in (index.saturating_sub(FARTHEST)..index).rev() {
        let line = text.line(above);
        if !starts_with_word(line) || indent(line) >= depth {
            continue;
        }
        depth = indent(line);
        if depth == 0 || has_keyword(line) {
            return Some(line);
        }
    }
    None
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn starts_with_word(line: &str) -> bool {
    let starts_name = |letter: char| letter.is_alphabetic() || matches!(letter, '_' | '$');
    line.trim_start().starts_with(starts_name)
}

fn has_keyword(line: &str) -> bool {
    let words = line.split([' ', '(', '<', '\t']).filter(|word| !word.is_empty());
    words.take(MOST_LEADING_WORDS).any(|word| KEYWORDS.contains(&word))
}
