//! A guide: the order in which an agent suggests that a change be read.

use std::{
    collections::{HashMap, HashSet},
    iter,
    ops::RangeInclusive,
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{RepoPath, parse_lines};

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
    /// Files and folders, relative to the root, in the order to read them. Some lines of a file are
    /// named as `src/upload.rs:20-60`.
    pub files: Vec<RepoPath>,
}

/// Where a guide puts a file: in which section, and under which of that section's paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct GuidePlace {
    pub section: usize,
    pub item: usize,
}

/// Finds the places of many files in one guide.
pub struct GuideIndex {
    places: HashMap<RepoPath, GuidePlace>,
    with_lines: HashSet<RepoPath>,
}

/// The file and the lines of an entry such as `src/upload.rs:20-60`. `None` if it names no lines.
pub fn split_lines(entry: &RepoPath) -> Option<(RepoPath, RangeInclusive<u32>)> {
    let colon = entry.as_bytes().iter().rposition(|byte| *byte == b':')?;
    let (path, lines) = entry.as_bytes().split_at(colon);
    Some((RepoPath::from_bytes(path), parse_lines(str::from_utf8(&lines[1..]).ok()?).ok()?))
}

impl Guide {
    /// The same guide, with each path replaced by what `follow` makes of it.
    pub fn with_paths(&self, follow: impl Fn(&RepoPath) -> RepoPath) -> Self {
        let mut guide = self.clone();
        for path in guide.sections.iter_mut().flat_map(|section| &mut section.files) {
            *path = match split_lines(path) {
                Some((file, _)) => {
                    let lines = &path.as_bytes()[file.as_bytes().len()..];
                    RepoPath::from_bytes([follow(&file).as_bytes(), lines].concat())
                }
                None => follow(path),
            };
        }
        guide
    }

    /// Whether any section names lines.
    pub fn names_lines(&self) -> bool {
        !self.index().with_lines.is_empty()
    }

    pub fn index(&self) -> GuideIndex {
        let mut places = HashMap::new();
        let mut with_lines = HashSet::new();
        for (section, named) in self.sections.iter().enumerate() {
            for (item, path) in named.files.iter().enumerate() {
                places.entry(path.clone()).or_insert(GuidePlace { section, item });
                if let Some((file, _)) = split_lines(path) {
                    places.entry(file.clone()).or_insert(GuidePlace { section, item });
                    with_lines.insert(file);
                }
            }
        }
        GuideIndex { places, with_lines }
    }
}

impl GuideIndex {
    /// The place where the guide first names `file`, or else the nearest folder that holds it.
    pub fn place_of(&self, file: &RepoPath) -> Option<GuidePlace> {
        let mut upwards = iter::once(file.clone()).chain(file.ancestors());
        upwards.find_map(|path| self.places.get(&path).copied())
    }

    /// Whether the guide names some lines of `file`.
    pub fn names_lines_of(&self, file: &RepoPath) -> bool {
        self.with_lines.contains(file)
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
