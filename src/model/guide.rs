//! A guide: the order in which an agent suggests that a change be read.

use std::{collections::HashMap, iter};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::RepoPath;

/// Sections that order a review's files. It never hides one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Guide {
    /// In the order to read them. With none, the review has no guide.
    pub sections: Vec<GuideSection>,
}

/// Some files that belong together.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct GuideSection {
    pub title: String,
    /// What to know about these files, in Markdown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub body: Option<String>,
    /// Files and folders, relative to the root, in the order to read them.
    pub files: Vec<RepoPath>,
}

/// Where a guide puts a file: in which section, and under which of that section's paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct GuidePlace {
    pub section: usize,
    pub item: usize,
}

/// Finds the places of many files in one guide.
pub struct GuideIndex(HashMap<RepoPath, GuidePlace>);

impl Guide {
    /// The same guide, with each path replaced by what `follow` makes of it.
    pub fn with_paths(&self, follow: impl Fn(&RepoPath) -> RepoPath) -> Self {
        let mut guide = self.clone();
        for path in guide.sections.iter_mut().flat_map(|section| &mut section.files) {
            *path = follow(path);
        }
        guide
    }

    pub fn index(&self) -> GuideIndex {
        let mut places = HashMap::new();
        for (section, named) in self.sections.iter().enumerate() {
            for (item, path) in named.files.iter().enumerate() {
                places.entry(path.clone()).or_insert(GuidePlace { section, item });
            }
        }
        GuideIndex(places)
    }
}

impl GuideIndex {
    /// The place where the guide first names `file`, or else the nearest folder that holds it.
    pub fn place_of(&self, file: &RepoPath) -> Option<GuidePlace> {
        let mut upwards = iter::once(file.clone()).chain(file.ancestors());
        upwards.find_map(|path| self.0.get(&path).copied())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_goes_where_it_is_first_named_or_else_with_its_nearest_folder() {
        let section = |files: &[&str]| GuideSection {
            title: String::new(),
            body: None,
            files: files.iter().map(|path| (*path).into()).collect(),
        };
        let sections =
            vec![section(&["src"]), section(&["src/a", "src/b.rs"]), section(&["src/b.rs"])];
        let index = Guide { sections }.index();
        let place = |path: &str| index.place_of(&path.into()).map(|at| (at.section, at.item));
        assert_eq!(place("src/c.rs"), Some((0, 0)));
        assert_eq!(place("src/a/c.rs"), Some((1, 0)));
        assert_eq!(place("src/b.rs"), Some((1, 1)));
        assert_eq!(place("src.rs"), None);
    }
}
