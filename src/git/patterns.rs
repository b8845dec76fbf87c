//! Matching paths against patterns, by the rules of `.gitignore`.

use gix::{
    glob::pattern::Case,
    ignore::{Search, search::Ignore},
};

use crate::model::RepoPath;

/// Patterns that are relative to the project's root.
pub struct PathPatterns(Search);

impl PathPatterns {
    /// Each pattern also matches with its brackets taken literally. To git, `app/[team]/**` means
    /// `app/t/**`, `app/e/**` and so on, but web frameworks have folders named `[team]`.
    pub fn new(patterns: &[String]) -> Self {
        // A later pattern overrides an earlier one, so the two readings stay side by side.
        let readings = patterns.iter().flat_map(|it| [it.clone(), with_literal_brackets(it)]);
        Self(Search::from_overrides(readings, Ignore::default()))
    }

    /// Whether they match the file at `path`, or a folder that it is in.
    pub fn matches(&self, path: &RepoPath) -> bool {
        let mut folders = path.ancestors().filter(|folder| !folder.as_bytes().is_empty());
        self.match_itself(path, false) || folders.any(|folder| self.match_itself(&folder, true))
    }

    /// Case is ignored, since on macOS and Windows `Src/Auth` is checked out into `src/auth`.
    fn match_itself(&self, path: &RepoPath, is_folder: bool) -> bool {
        let found = self.0.pattern_matching_relative_path(
            path.as_bytes().into(),
            Some(is_folder),
            Case::Fold,
        );
        found.is_some_and(|found| !found.pattern.is_negative())
    }
}

/// Escapes each `[` that is not escaped yet.
fn with_literal_brackets(pattern: &str) -> String {
    let mut literal = String::new();
    let mut is_escaped = false;
    for letter in pattern.chars() {
        if letter == '[' && !is_escaped {
            literal.push('\\');
        }
        literal.push(letter);
        is_escaped = letter == '\\' && !is_escaped;
    }
    literal
}

#[test]
fn brackets_match_as_a_set_of_letters_and_as_they_are_spelt() {
    let matches = |patterns: &[&str], path: &str| {
        let patterns: Vec<_> = patterns.iter().map(|pattern| pattern.to_string()).collect();
        PathPatterns::new(&patterns).matches(&path.into())
    };
    assert!(matches(&["app/[team]/**"], "app/[Team]/page.js"));
    assert!(matches(&["app/[team]/**"], "app/t/page.js"));
    assert!(!matches(&["app/[team]/**"], "app/team/page.js"));
    assert!(matches(&["[[...slug]]/"], "app/[[...slug]]/page.js"));
    assert!(matches(&[r"app/\[team\]/[id].js"], "app/[team]/[id].js"));
    assert!(!matches(&["*.js", "![id].js"], "app/[id].js"));
    assert!(matches(&["![id].js", "*.js"], "app/[id].js"));
}
