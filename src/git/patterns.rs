//! Matching paths against patterns, by the rules of `.gitignore`.

use gix::{
    glob::pattern::Case,
    ignore::{Search, search::Ignore},
};

use crate::model::RepoPath;

/// Patterns that are relative to the project's root.
pub struct PathPatterns(Search);

impl PathPatterns {
    pub fn new(patterns: &[String]) -> Self {
        Self(Search::from_overrides(patterns, Ignore::default()))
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
