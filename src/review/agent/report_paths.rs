//! Which file of the project a report's address means.
//!
//! A linter or a coverage tool writes paths from the folder in which it ran, and seldom says which that was. It is taken
//! to be the folder from which the most of the report's paths lead to a file.

use std::{
    collections::{HashMap, HashSet},
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::{
    error::Result,
    model::{Changeset, RepoPath},
    review::{content, workspace::Workspace},
    text,
};

/// A file, as a report names it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Address {
    /// With slashes, and without `file:` or percent signs.
    pub path: String,
    /// The name of the folder that a relative path starts from, if the report has one for it.
    pub base: Option<String>,
}

impl Address {
    pub fn is_absolute(&self) -> bool {
        self.path.starts_with('/') || self.path.get(1..3) == Some(":/")
    }
}

/// The folder that relative paths start from, for each name that the report has for one.
type StartingFolders<'a> = HashMap<Option<&'a str>, String>;

/// The project's files, changed or not.
pub struct ProjectFiles<'a> {
    root: &'a Path,
    change: &'a Changeset,
    unchanged: Arc<[RepoPath]>,
    /// The indexes of `unchanged`, in the order of the paths' bytes.
    sorted: Vec<usize>,
    /// Where the tool may have run, the likeliest first. The root comes last, and is empty.
    likely: Vec<String>,
}

impl<'a> ProjectFiles<'a> {
    pub fn new(
        workspace: &'a Workspace,
        change: &'a Changeset,
        likely: &[PathBuf],
    ) -> Result<Self> {
        let root = workspace.root();
        let unchanged = content::project_paths(workspace, change)?;
        let mut sorted = Vec::from_iter(0..unchanged.len());
        sorted.sort_unstable_by_key(|index| unchanged[*index].as_bytes());
        // A folder that is gone, or is outside the checkout, is no candidate.
        let inside = |folder: &PathBuf| {
            Some(fs::canonicalize(folder).ok()?.strip_prefix(root).ok()?.to_str()?.to_owned())
        };
        let likely = likely.iter().filter_map(inside).chain([String::new()]).collect();
        Ok(Self { root, change, unchanged, sorted, likely })
    }

    /// The file at `path`, which may have `.` and `..` in it.
    fn file(&self, path: &str) -> Option<RepoPath> {
        let path = RepoPath::from_bytes(normalised(path)?);
        let bytes_at = |index: &usize| self.unchanged[*index].as_bytes();
        let is_unchanged = self.sorted.binary_search_by_key(&path.as_bytes(), bytes_at).is_ok();
        (is_unchanged || self.change.file(&path).is_some()).then_some(path)
    }

    /// The file that `address` means.
    pub fn find(&self, address: &Address, folders: &StartingFolders) -> Option<RepoPath> {
        let path = &address.path;
        if !address.is_absolute() {
            return self.file(&format!("{}/{path}", folders.get(&address.base.as_deref())?));
        }
        if let Ok(inside) = Path::new(path).strip_prefix(self.root) {
            return self.file(&inside.to_string_lossy());
        }
        // The tool ran in another checkout. The longest ending that is a file is the likeliest.
        path.match_indices('/').find_map(|(slash, _)| self.file(&path[slash + 1..]))
    }

    /// Finds where the relative ones among `addresses` start.
    pub fn starting_folders<'b>(
        &self,
        addresses: impl Iterator<Item = &'b Address>,
    ) -> StartingFolders<'b> {
        let mut by_base: HashMap<_, Vec<&str>> = HashMap::new();
        for address in addresses.filter(|address| !address.is_absolute()) {
            by_base.entry(address.base.as_deref()).or_default().push(&address.path);
        }
        by_base.into_iter().map(|(base, paths)| (base, self.starting_folder(&paths))).collect()
    }

    fn starting_folder(&self, paths: &[&str]) -> String {
        // An ignored file counts too, or it could be taken for its namesake in another folder.
        let is_file = |path: &String| self.file(path).is_some() || self.root.join(path).is_file();
        let hits = |folder: &str| {
            let joined = paths.iter().filter_map(|path| normalised(&format!("{folder}/{path}")));
            joined.filter(is_file).count()
        };
        // Of several that are as good, `max_by_key` takes the last.
        let scored = self.likely.iter().rev().map(|folder| (hits(folder), folder.clone()));
        let (most, likeliest) = scored.max_by_key(|(hits, _)| *hits).unwrap_or_default();
        if most == paths.len() {
            return likeliest;
        }
        let others = self.hits_by_folder(paths);
        let best = others.values().copied().max().unwrap_or(0);
        match &Vec::from_iter(others.into_iter().filter(|(_, hits)| *hits == best))[..] {
            // Between two folders that fit as well, a guess could put findings on the wrong file.
            [(folder, hits)] if *hits > most => folder.clone(),
            _ => likeliest,
        }
    }

    /// For each folder below the root, how many of `paths` lead from it to a file.
    fn hits_by_folder(&self, paths: &[&str]) -> HashMap<String, usize> {
        let wanted: HashSet<_> = paths.iter().filter_map(|path| normalised(path)).collect();
        let changed = self.change.files.iter().map(|file| &file.path);
        let untouched = self.unchanged.iter().filter(|path| self.change.file(path).is_none());
        let mut hits = HashMap::new();
        for path in changed.chain(untouched) {
            let path = text::lossy(path.as_bytes());
            for (slash, _) in path.match_indices('/') {
                if wanted.contains(&path[slash + 1..]) {
                    *hits.entry(path[..slash].to_owned()).or_default() += 1;
                }
            }
        }
        hits
    }
}

/// The path without `.`, `..` and extra slashes. `None` if it leads above its start.
fn normalised(path: &str) -> Option<String> {
    let mut names = Vec::new();
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." => {
                names.pop()?;
            }
            name => names.push(name),
        }
    }
    Some(names.join("/"))
}
