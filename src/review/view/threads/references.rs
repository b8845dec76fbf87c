//! References such as `src/lib.rs:12` in what people and agents write.

use std::{
    collections::HashMap,
    ops::{Range, RangeInclusive},
};

use crate::{
    model::{RepoPath, parse_lines},
    review::view::{project::paths::file_named, review_view::ReviewView},
};

/// How many different names in one text are looked up.
const MOST_NAMES: usize = 50;

/// The files that one text refers to, by the names that it gives them.
#[derive(Default)]
pub struct References(HashMap<String, Option<RepoPath>>);

/// A reference to some lines of a file that the project has.
pub struct Reference<'a> {
    /// Where it stands in the text.
    pub bytes: Range<usize>,
    pub path: &'a RepoPath,
    pub lines: RangeInclusive<u32>,
}

/// What looks like a reference, whether or not there is such a file.
#[derive(Debug, PartialEq, Eq)]
struct Mention<'a> {
    bytes: Range<usize>,
    name: &'a str,
    lines: RangeInclusive<u32>,
}

impl References {
    /// Looks up the files that `text` refers to.
    pub fn of(view: &ReviewView, text: &str) -> Self {
        let mut files = HashMap::new();
        for mention in mentions(text) {
            if files.len() < MOST_NAMES && !files.contains_key(mention.name) {
                // If the project cannot be read, the reference stays plain text.
                let file = file_named(view, mention.name).unwrap_or_default();
                files.insert(mention.name.to_owned(), file);
            }
        }
        Self(files)
    }

    /// The references in a part of that text, in order.
    pub fn find(&self, part: &str) -> Vec<Reference<'_>> {
        let mut found = Vec::new();
        for Mention { bytes, name, lines } in mentions(part) {
            if let Some(Some(path)) = self.0.get(name) {
                found.push(Reference { bytes, path, lines });
            }
        }
        found
    }
}

fn mentions(text: &str) -> Vec<Mention<'_>> {
    let is_in_path = |letter: char| letter.is_alphanumeric() || "/._-+@".contains(letter);
    let mut found = Vec::new();
    let mut done = 0;
    for (colon, _) in text.match_indices(':') {
        let start = done + text[done..colon].trim_end_matches(is_in_path).len();
        let name = &text[start..colon];
        let after = &text[colon + 1..];
        let rest =
            after.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == '-');
        let numbers = after[..after.len() - rest.len()].trim_end_matches('-');
        done = colon + 1 + numbers.len();
        if name.contains(char::is_alphabetic)
            && !rest.starts_with(char::is_alphabetic)
            && let Ok(lines) = parse_lines(numbers)
        {
            found.push(Mention { bytes: start..done, name, lines });
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mention_is_a_name_a_colon_and_a_line_or_a_range() {
        let text =
            "See (src/a_b.rs:12), `é.py:3-5`, c.rs:7:14 and d.rs:9-. At 10:30, e.rs: 4, f:1st.";
        let found = mentions(text);
        let spelt: Vec<_> = found.iter().map(|mention| &text[mention.bytes.clone()]).collect();
        assert_eq!(spelt, ["src/a_b.rs:12", "é.py:3-5", "c.rs:7", "d.rs:9"]);
        assert_eq!((found[1].name, found[1].lines.clone()), ("é.py", 3..=5));
    }
}
