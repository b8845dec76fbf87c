//! Reading refs, correctly even while `git pack-refs` runs.
//!
//! Packing writes `packed-refs` first and removes the loose files after. So a reader that looks at
//! the loose file first, and only then at `packed-refs` as it is now, cannot miss a ref. gix's own
//! reader may use an older `packed-refs`, and sees nothing at all in a reftable repository.

use std::{collections::BTreeMap, fs, io, path::PathBuf, sync::Arc};

use gix::refs::packed;

use crate::{
    cache::Version,
    error::{Error, FileAction, Result},
    git::{
        Repo, command,
        failure::failed,
        gix_types::{from_gix, parse_oid},
        repo::RefStorage,
    },
    model::Oid,
    text,
};

/// How many symbolic refs in a row are followed, as in git. A longer chain may be a circle.
const MAX_SYMBOLIC_DEPTH: usize = 5;

/// From this size on, `packed-refs` is mapped into memory instead of read.
const MAP_PACKED_REFS_FROM: u64 = 32 * 1024;

/// Whether `name` is a valid name under `refs/`. Any other could lead out of the git directory.
pub(in crate::git) fn is_full_ref_name(name: &str) -> bool {
    name.starts_with("refs/") && gix::validate::reference::name(name.into()).is_ok()
}

/// Whether a failure to open a ref's file or folder means that there is no such ref.
fn is_absent(cause: &io::Error) -> bool {
    use io::ErrorKind::{InvalidFilename, IsADirectory, NotADirectory, NotFound};
    matches!(cause.kind(), NotFound | NotADirectory | IsADirectory | InvalidFilename)
}

impl Repo {
    /// Where the ref of this full name points, through symbolic refs.
    pub fn read_ref(&self, name: &str) -> Result<Option<Oid>> {
        if name != "HEAD" && !is_full_ref_name(name) {
            return Ok(None);
        }
        match self.ref_storage {
            RefStorage::Files => self.read_ref_from_files(name),
            RefStorage::Reftable if name == "HEAD" => self.resolve(name),
            RefStorage::Reftable => Ok(self.list_through_git(name)?.remove(name)),
        }
    }

    fn read_ref_from_files(&self, name: &str) -> Result<Option<Oid>> {
        let mut name = name.to_owned();
        for _ in 0..MAX_SYMBOLIC_DEPTH {
            let Some(content) = self.read_loose(&name)? else {
                return Ok(self.list_packed(&name)?.remove(&name));
            };
            if let Some(id) = parse_oid(content.as_bytes()) {
                return Ok(Some(id));
            }
            let Some(target) = content.strip_prefix("ref: refs/") else { break };
            name = format!("refs/{}", target.trim());
        }
        Err(self.broken_ref(&name))
    }

    fn broken_ref(&self, name: &str) -> Error {
        let path = self.common_dir().join(name);
        let hint =
            format!("Put its commit's id back into {}, or remove that file.", path.display());
        Error { hint, ..failed(format_args!("read {name}"), "it holds no object id") }
    }

    /// The full name that a symbolic ref, such as `HEAD`, stands for.
    pub fn symbolic_ref(&self, name: &str) -> Result<Option<String>> {
        if self.ref_storage == RefStorage::Reftable {
            let mut git = self.git();
            git.args(["symbolic-ref", "-q", "--", name]);
            return command::query(&mut git);
        }
        let Some(content) = self.read_loose(name)? else { return Ok(None) };
        let Some(target) = content.strip_prefix("ref: ") else { return Ok(None) };
        Ok(Some(target.trim().to_owned()))
    }

    /// The refs under `prefix`, which ends in `/`, by the rest of their names.
    pub fn list_refs(&self, prefix: &str) -> Result<BTreeMap<String, Oid>> {
        self.list_refs_starting(prefix, "")
    }

    /// Like [`Repo::list_refs`], for only the refs whose names begin with `start` after the prefix.
    pub fn list_refs_starting(&self, prefix: &str, start: &str) -> Result<BTreeMap<String, Oid>> {
        let refs = match self.ref_storage {
            RefStorage::Files => self.list_from_files(prefix, start)?,
            RefStorage::Reftable => self.list_through_git(prefix)?,
        };
        let mut by_rest = Vec::new();
        for (mut name, id) in refs {
            name.replace_range(..prefix.len(), "");
            if name.starts_with(start) {
                by_rest.push((name, id));
            }
        }
        Ok(BTreeMap::from_iter(by_rest))
    }

    fn list_from_files(&self, prefix: &str, start: &str) -> Result<BTreeMap<String, Oid>> {
        let wanted = format!("{prefix}{start}");
        let mut loose = BTreeMap::new();
        for name in self.loose_names(prefix)?.into_iter().filter(|name| name.starts_with(&wanted)) {
            // A file that has vanished is in `packed-refs` by now. One that is symbolic or damaged
            // is passed over, so that it does not hide all the others.
            if let Some(content) = self.read_loose(&name)?
                && let Some(id) = parse_oid(content.as_bytes())
            {
                loose.insert(name, id);
            }
        }
        let mut refs = self.list_packed(&wanted)?;
        // A loose ref is newer than a packed one of the same name.
        refs.append(&mut loose);
        Ok(refs)
    }

    /// The paths to poll for changes to the refs directly under these prefixes. Any such change
    /// gives one of them a new time.
    pub fn ref_files(&self, prefixes: &[String]) -> Vec<PathBuf> {
        let dir = self.common_dir();
        match self.ref_storage {
            RefStorage::Reftable => vec![dir.join("reftable/tables.list")],
            RefStorage::Files => {
                let folders = prefixes.iter().map(|prefix| dir.join(prefix));
                folders.chain([dir.join("packed-refs")]).collect()
            }
        }
    }

    /// The names that [`Repo::list_refs`] has, without opening a file for each. One may appear twice.
    pub fn ref_names(&self, prefix: &str) -> Result<Vec<String>> {
        if self.ref_storage == RefStorage::Reftable {
            return Ok(self.list_refs(prefix)?.into_keys().collect());
        }
        let mut names = self.loose_names(prefix)?;
        names.extend(self.list_packed(prefix)?.into_keys());
        Ok(names.iter().map(|name| name[prefix.len()..].to_owned()).collect())
    }

    /// The folders to watch for changes to any ref, each with whether to watch it recursively.
    pub fn ref_folders(&self) -> Vec<(PathBuf, bool)> {
        let store = match self.ref_storage {
            RefStorage::Files => "refs",
            RefStorage::Reftable => "reftable",
        };
        vec![(self.common_dir().join(store), true), (self.common_dir().to_owned(), false)]
    }

    /// The content of a ref's own file, if it has one.
    fn read_loose(&self, name: &str) -> Result<Option<String>> {
        // Each linked worktree has a HEAD of its own.
        let dir = if name == "HEAD" { self.git_dir() } else { self.common_dir() };
        let path = dir.join(name);
        match fs::read(&path) {
            Ok(bytes) => Ok(Some(text::lossy(&bytes).into_owned())),
            Err(cause) if is_absent(&cause) => Ok(None),
            Err(cause) => Err(Error::io(FileAction::Read, &path, &cause)),
        }
    }

    pub(in crate::git) fn loose_names(&self, prefix: &str) -> Result<Vec<String>> {
        let mut names = Vec::new();
        let mut folders = vec![prefix.to_owned()];
        while let Some(folder) = folders.pop() {
            let path = self.common_dir().join(&folder);
            let entries = match fs::read_dir(&path) {
                Ok(entries) => entries,
                Err(cause) if is_absent(&cause) => continue,
                Err(cause) => return Err(Error::io(FileAction::Read, &path, &cause)),
            };
            // `git pack-refs` can remove entries, and the folder, while they are being listed. Those
            // refs are then found in `packed-refs`.
            for entry in entries.flatten() {
                let name = format!("{folder}{}", entry.file_name().to_string_lossy());
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    folders.push(name + "/");
                } else if !name.ends_with(".lock") {
                    names.push(name);
                }
            }
        }
        Ok(names)
    }

    /// The refs in `packed-refs`, as it is now, whose full names start with `prefix`.
    fn list_packed(&self, prefix: &str) -> Result<BTreeMap<String, Oid>> {
        let unreadable = |cause| failed("read packed-refs", cause);
        let path = self.common_dir().join("packed-refs");
        let version = Version::of_files(std::slice::from_ref(&path));
        let buffer = self.packed_refs.get_or_read(&path, version, || {
            if !path.exists() {
                return Ok(None);
            }
            let hash = self.gix.object_hash();
            let buffer = packed::Buffer::open(path.clone(), MAP_PACKED_REFS_FROM, hash);
            buffer.map(|buffer| Some(Arc::new(buffer))).map_err(unreadable)
        })?;
        let Some(buffer) = buffer else { return Ok(BTreeMap::new()) };

        let mut refs = Vec::new();
        for found in buffer.iter_prefixed(prefix.into()).map_err(unreadable)? {
            let found = found.map_err(unreadable)?;
            let name = text::lossy(found.name.as_bstr()).into_owned();
            refs.push((name, from_gix(&found.target())));
        }
        Ok(BTreeMap::from_iter(refs))
    }

    fn list_through_git(&self, prefix: &str) -> Result<BTreeMap<String, Oid>> {
        let mut git = self.git();
        git.args(["for-each-ref", "--format=%(objectname) %(refname)", "--", prefix]);
        let output = command::run(&mut git, &[], "list refs")?;
        let mut refs = BTreeMap::new();
        for line in text::lossy(&output).lines() {
            // git takes `prefix` for a pattern, so it may list more than was asked for.
            if let Some((id, name)) = line.split_once(' ')
                && name.starts_with(prefix)
                && let Ok(id) = id.parse()
            {
                refs.insert(name.to_owned(), id);
            }
        }
        Ok(refs)
    }
}
