//! Reading refs, correctly even while `git pack-refs` runs.
//!
//! Packing writes `packed-refs` first and removes the loose files after. So a reader that looks at
//! the loose file first, and only then opens `packed-refs` afresh, cannot miss a ref. gix's own
//! reader caches `packed-refs`, and sees nothing at all in a reftable repository.

use std::{collections::BTreeMap, fs, io, path::Path};

use gix::refs::packed;

use super::{
    Repo, command,
    convert::{from_gix, parse_oid},
    failure::failed,
};
use crate::{
    error::{At, Error, Result},
    model::Oid,
};

fn is_absent(cause: &io::Error) -> bool {
    use io::ErrorKind::{InvalidFilename, IsADirectory, NotADirectory, NotFound};
    matches!(cause.kind(), NotFound | NotADirectory | IsADirectory | InvalidFilename)
}

impl Repo {
    /// Where the ref of this full name points, through symbolic refs.
    pub fn read_ref(&self, name: &str) -> Result<Option<Oid>> {
        if name != "HEAD"
            && !(name.starts_with("refs/") && gix::validate::reference::name(name.into()).is_ok())
        {
            return Ok(None);
        }
        if self.reftable {
            return match name {
                "HEAD" => self.resolve(name),
                _ => Ok(self.ask_git_for_refs(name)?.remove(name)),
            };
        }
        let mut name = name.to_owned();
        for _ in 0..5 {
            let Some(content) = self.loose(&name)? else {
                return Ok(self.packed(&name)?.remove(&name));
            };
            match content.strip_prefix("ref: refs/") {
                Some(target) => name = format!("refs/{}", target.trim()),
                None => {
                    return parse_oid(content.as_bytes())
                        .map(Some)
                        .ok_or_else(|| self.broken(&name));
                }
            }
        }
        Err(self.broken(&name))
    }

    fn broken(&self, name: &str) -> Error {
        let path = self.common_dir().join(name);
        let hint =
            format!("Put its commit's id back into {}, or remove that file.", path.display());
        Error { hint, ..failed(format_args!("read {name}"), "it holds no object id") }
    }

    /// The full name that a symbolic ref, such as `HEAD`, stands for.
    pub fn symbolic_ref(&self, name: &str) -> Result<Option<String>> {
        if self.reftable {
            let output =
                command::attempt(self.git().args(["symbolic-ref", "-q", "--", name]), &[])?;
            return Ok(output
                .status
                .success()
                .then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned()));
        }
        Ok(self
            .loose(name)?
            .and_then(|content| Some(content.strip_prefix("ref: ")?.trim().to_owned())))
    }

    /// The refs under `prefix`, which ends in `/`, by the rest of their names.
    pub fn list_refs(&self, prefix: &str) -> Result<BTreeMap<String, Oid>> {
        let all = if self.reftable {
            self.ask_git_for_refs(prefix)?
        } else {
            let mut loose = BTreeMap::new();
            for name in self.loose_names(prefix)? {
                loose.extend(
                    self.loose(&name)?
                        .and_then(|hex| parse_oid(hex.as_bytes()))
                        .map(|id| (name, id)),
                );
            }
            let mut all = self.packed(prefix)?;
            all.append(&mut loose);
            all
        };
        Ok(all.into_iter().map(|(name, id)| (name[prefix.len()..].to_owned(), id)).collect())
    }

    /// The same names, without opening a file for each. One may appear twice.
    pub fn ref_names(&self, prefix: &str) -> Result<Vec<String>> {
        if self.reftable {
            return Ok(self.list_refs(prefix)?.into_keys().collect());
        }
        let loose = self.loose_names(prefix)?;
        let all = loose.into_iter().chain(self.packed(prefix)?.into_keys());
        Ok(all.map(|name| name[prefix.len()..].to_owned()).collect())
    }

    /// The folders in which a change to any ref shows, each with whether to watch below it.
    pub fn ref_folders(&self) -> Vec<(std::path::PathBuf, bool)> {
        let store = if self.reftable { "reftable" } else { "refs" };
        vec![(self.common_dir().join(store), true), (self.common_dir().to_owned(), false)]
    }

    fn loose(&self, name: &str) -> Result<Option<String>> {
        let path = if name == "HEAD" { self.git_dir() } else { self.common_dir() }.join(name);
        match fs::read(&path) {
            Ok(bytes) => Ok(Some(String::from_utf8_lossy(&bytes).into_owned())),
            Err(cause) if is_absent(&cause) => Ok(None),
            Err(cause) => Err(Error::io("read", &path, &cause)),
        }
    }

    fn loose_names(&self, prefix: &str) -> Result<Vec<String>> {
        let (mut names, mut folders) = (Vec::new(), vec![prefix.to_owned()]);
        while let Some(folder) = folders.pop() {
            let path = self.common_dir().join(&folder);
            let entries = match fs::read_dir(&path) {
                Err(cause) if is_absent(&cause) => continue,
                entries => entries.at("read", &path)?,
            };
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

    fn packed(&self, prefix: &str) -> Result<BTreeMap<String, Oid>> {
        let path = self.common_dir().join("packed-refs");
        if !Path::exists(&path) {
            return Ok(BTreeMap::new());
        }
        let unreadable = |cause| failed("read packed-refs", cause);
        let buffer =
            packed::Buffer::open(path, 32 * 1024, self.gix.object_hash()).map_err(unreadable)?;
        let refs = buffer.iter_prefixed(prefix.into()).map_err(unreadable)?;
        refs.map(|found| {
            found
                .map(|found| (found.name.to_string(), from_gix(&found.target())))
                .map_err(unreadable)
        })
        .collect()
    }

    fn ask_git_for_refs(&self, pattern: &str) -> Result<BTreeMap<String, Oid>> {
        let arguments = ["for-each-ref", "--format=%(objectname) %(refname)", "--", pattern];
        let output = command::run(self.git().args(arguments), &[], "list refs")?;
        let parse = |line: &str| {
            line.split_once(' ').and_then(|(id, name)| Some((name.to_owned(), id.parse().ok()?)))
        };
        Ok(String::from_utf8_lossy(&output)
            .lines()
            .filter_map(parse)
            .filter(|(name, _)| name.starts_with(pattern))
            .collect())
    }
}
