//! Paths as git spells them, where the file system takes several spellings for one name.
//!
//! On macOS, `readme.md` opens `README.md`, and `é` may be one letter or two. git notes that in
//! `core.ignoreCase` and `core.precomposeUnicode`. A path in another spelling than git's would match
//! nothing in the index, nor in another clone.

use std::{
    borrow::Cow,
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use crate::{git::Repo, model::RepoPath, platform, text};

/// Turns paths as a user typed them into git's spelling. It lists each folder only once.
pub struct Speller<'a> {
    root: &'a Path,
    ignores_case: bool,
    precomposes: bool,
    folders: HashMap<PathBuf, Listing>,
}

/// The names in one folder, by their lower case.
type Listing = HashMap<String, Vec<Vec<u8>>>;

impl<'a> Speller<'a> {
    pub fn new(repo: &'a Repo) -> Self {
        Self {
            root: repo.root(),
            ignores_case: repo.config_flag("core.ignoreCase") == Some(true),
            precomposes: repo.config_flag("core.precomposeUnicode") == Some(true),
            folders: HashMap::new(),
        }
    }

    /// `path` as git would list it. A name that is not on disk stays as it is.
    pub fn spell(&mut self, path: &RepoPath) -> RepoPath {
        let mut folder = self.root.to_owned();
        let mut names = Vec::new();
        for typed in path.components() {
            let mut name = self.precomposed(typed);
            if self.ignores_case {
                name = self.name_in_any_case(&folder, name);
            }
            folder.push(platform::path_from_bytes(&name));
            names.push(name);
        }
        RepoPath::from_bytes(names.join(&b'/'))
    }

    fn precomposed(&self, name: &[u8]) -> Vec<u8> {
        match str::from_utf8(name) {
            Ok(text) if self.precomposes => {
                gix::utils::str::precompose(Cow::Borrowed(text)).as_bytes().to_vec()
            }
            _ => name.to_vec(),
        }
    }

    /// `name`, unless `folder` lacks it and has an entry that differs from it only in case.
    fn name_in_any_case(&mut self, folder: &Path, name: Vec<u8>) -> Vec<u8> {
        if !self.folders.contains_key(folder) {
            self.folders.insert(folder.to_owned(), self.list(folder));
        }
        match self.folders[folder].get(&lower_case(&name)) {
            Some(real_names) if !real_names.contains(&name) => real_names[0].clone(),
            _ => name,
        }
    }

    fn list(&self, folder: &Path) -> Listing {
        let mut listing = Listing::new();
        // A folder that cannot be listed counts as empty. Reading a file in it later reports the
        // cause.
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let name = self.precomposed(entry.file_name().as_encoded_bytes());
            listing.entry(lower_case(&name)).or_default().push(name);
        }
        listing
    }
}

fn lower_case(name: &[u8]) -> String {
    text::lossy(name).to_lowercase()
}
