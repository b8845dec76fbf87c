//! Paths as git spells them, where the file system takes several spellings for one name.
//!
//! On macOS, `readme.md` opens `README.md`, and `é` may be one letter or two. git notes that in
//! `core.ignoreCase` and `core.precomposeUnicode`. A path in another spelling than git's would match
//! nothing in the index, nor in another clone.

use std::{borrow::Cow, fs, path::Path};

use super::Repo;
use crate::{model::RepoPath, platform, text};

impl Repo {
    /// `path` as git would list it. A name that is not on disk stays as it is.
    pub fn spell_as_git(&self, path: &RepoPath) -> RepoPath {
        let ignores_case = self.config_flag("core.ignoreCase") == Some(true);
        let mut folder = self.root().to_owned();
        let mut names = Vec::new();
        for typed in path.components() {
            let mut name = self.precomposed(typed);
            if ignores_case && let Some(real) = self.name_in_any_case(&folder, &name) {
                name = real;
            }
            folder.push(platform::path_from_bytes(&name));
            names.push(name);
        }
        RepoPath::from_bytes(names.join(&b'/'))
    }

    fn precomposed(&self, name: &[u8]) -> Vec<u8> {
        match str::from_utf8(name) {
            Ok(text) if self.config_flag("core.precomposeUnicode") == Some(true) => {
                gix::utils::str::precompose(Cow::Borrowed(text)).as_bytes().to_vec()
            }
            _ => name.to_vec(),
        }
    }

    /// The entry of `folder` that is called `name`, or else one that differs from it only in case.
    fn name_in_any_case(&self, folder: &Path, name: &[u8]) -> Option<Vec<u8>> {
        // Whoever goes on to read a path that cannot be listed is told the cause.
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let names: Vec<_> =
            entries.map(|entry| self.precomposed(entry.file_name().as_encoded_bytes())).collect();
        if names.iter().any(|real| real == name) {
            return Some(name.to_vec());
        }
        let lower = |name: &[u8]| text::lossy(name).to_lowercase();
        names.into_iter().find(|real| lower(real) == lower(name))
    }
}
