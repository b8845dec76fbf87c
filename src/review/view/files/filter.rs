//! The filter on files' paths, for what the server lists. The page's `filter.js` has the same rule.

use regex::{Regex, RegexBuilder};

use crate::model::RepoPath;

const UNVIEWED: &str = "is:unviewed";

/// Words that a file must all match. A word is a part of its path, a glob, or `is:unviewed`, and
/// with `!` before it, the opposite.
pub struct Filter(Vec<(Test, bool)>);

enum Test {
    Path(Regex),
    IsUnviewed,
}

impl Filter {
    pub fn new(text: &str) -> Self {
        let mut tests = Vec::new();
        for word in text.split_whitespace() {
            let is_wanted = !word.starts_with('!');
            let word = word.strip_prefix('!').unwrap_or(word);
            if word == UNVIEWED {
                tests.push((Test::IsUnviewed, is_wanted));
            } else if !word.is_empty() {
                // Only a word that is far too long fails to compile, and that matches no path.
                let pattern = RegexBuilder::new(&pattern_of(word)).case_insensitive(true).build();
                tests.push((Test::Path(pattern.unwrap_or_else(|_| nothing())), is_wanted));
            }
        }
        Self(tests)
    }

    /// `paths` are a file's path, and any that it had before.
    pub fn matches(&self, paths: &[&RepoPath], is_unviewed: bool) -> bool {
        self.0.iter().all(|(test, is_wanted)| {
            let passes = match test {
                Test::Path(pattern) => paths.iter().any(|path| pattern.is_match(&path.to_string())),
                Test::IsUnviewed => is_unviewed,
            };
            passes == *is_wanted
        })
    }
}

fn nothing() -> Regex {
    Regex::new(r"[^\s\S]").expect("the pattern is valid")
}

/// A glob matches whole names, in any folder, and all that is inside a folder that it matches.
fn pattern_of(word: &str) -> String {
    let literal = regex::escape(word);
    if !word.contains(['*', '?']) {
        return literal;
    }
    let glob = literal.replace(r"\*\*/", "(.*/)?").replace(r"\*\*", ".*");
    format!("(^|/){}($|/)", glob.replace(r"\*", "[^/]*").replace(r"\?", "[^/]"))
}

#[test]
fn words_are_parts_of_a_path_or_globs_and_may_be_negated() {
    let matches = |filter: &str| Filter::new(filter).matches(&[&"src/io/Read.rs".into()], true);
    for filter in [
        "",
        "read IO",
        "*.rs",
        "src/**/*.rs",
        "src/*",
        "re?d.*",
        "!*.md !tests",
        "is:unviewed",
        "!",
    ] {
        assert!(matches(filter), "{filter}");
    }
    for filter in ["read md", "*.r", "src/*.rs", "!io", "!is:unviewed", "r.ad"] {
        assert!(!matches(filter), "{filter}");
    }
}
