//! What `git add` makes of a file, with its line endings and filters applied.

use std::{collections::BTreeMap, fs, path::PathBuf};

use gix::objs::Find;

use super::status::parse_index;
use crate::{
    error::{At, FileAction, Result},
    git::{
        Repo, command,
        gix_types::{mode_to_gix, to_gix},
        objects::persist::temporary_dir,
    },
    model::{Entry, Oid, RepoPath},
    platform::TemporaryFolder,
};

impl Repo {
    /// Stages the blobs that `git add` would make of these files. Each path comes with its entry in
    /// the index, since git leaves the line endings alone in a file that was committed with CRLF.
    /// A file that has vanished is not in the result.
    ///
    /// The result is never cached, because a filter may read anything, such as a key.
    pub fn stage_converted(
        &self,
        files: &[(&RepoPath, Option<Entry>)],
    ) -> Result<BTreeMap<RepoPath, Oid>> {
        if files.is_empty() {
            return Ok(BTreeMap::new());
        }
        let index = TemporaryIndex::new(self)?;
        index.set_entries(files)?;
        index.add_from_disk(files)?;
        let entries = index.entries()?;

        let objects_dir = index.objects_dir();
        let objects = gix::odb::at(&objects_dir, self.gix.object_hash())
            .at(FileAction::Read, &objects_dir)?;
        let mut ids = BTreeMap::new();
        let mut buffer = Vec::new();
        for (path, entry) in entries {
            // git does not write a blob that the repository has already. One that it wrote and that
            // cannot be read is reported as missing when it is needed.
            if let Ok(Some(blob)) = objects.try_find(&to_gix(entry.id), &mut buffer) {
                self.stage_copy(entry.id, blob.data.to_vec())?;
            }
            ids.insert(path, entry.id);
        }
        Ok(ids)
    }
}

/// An index and an object folder outside the repository, in which git can add files without
/// changing anything of the user's.
struct TemporaryIndex<'a> {
    repo: &'a Repo,
    dir: TemporaryFolder,
}

impl<'a> TemporaryIndex<'a> {
    fn new(repo: &'a Repo) -> Result<Self> {
        let index = Self { repo, dir: temporary_dir()? };
        let objects_dir = index.objects_dir();
        fs::create_dir(&objects_dir).at(FileAction::Create, &objects_dir)?;
        Ok(index)
    }

    fn objects_dir(&self) -> PathBuf {
        self.dir.path().join("objects")
    }

    fn set_entries(&self, files: &[(&RepoPath, Option<Entry>)]) -> Result<()> {
        let mut input = Vec::new();
        for (path, entry) in files {
            let Some(entry) = entry else { continue };
            let mode = mode_to_gix(entry.mode).as_octal_str();
            input.extend_from_slice(format!("{mode} {}\t", entry.id).as_bytes());
            input.extend_from_slice(path.as_bytes());
            input.push(0);
        }
        self.run(&["update-index", "-z", "--index-info"], &input)?;
        Ok(())
    }

    fn add_from_disk(&self, files: &[(&RepoPath, Option<Entry>)]) -> Result<()> {
        let mut input = Vec::new();
        for (path, _) in files {
            input.extend_from_slice(path.as_bytes());
            input.push(0);
        }
        self.run(&["update-index", "-z", "--add", "--remove", "--replace", "--stdin"], &input)?;
        Ok(())
    }

    fn entries(&self) -> Result<BTreeMap<RepoPath, Entry>> {
        let output = self.run(&["ls-files", "-z", "--stage"], &[])?;
        Ok(parse_index(&output))
    }

    fn run(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let mut git = self.repo.git();
        self.repo.set_alternate(&mut git, &self.repo.common_dir().join("objects"));
        git.env("GIT_OBJECT_DIRECTORY", self.objects_dir());
        git.env("GIT_INDEX_FILE", self.dir.path().join("index"));
        // With these on, git would write into the repository, or skip or refuse some files.
        let settings = [
            "core.splitIndex=false",
            "core.sparseCheckout=false",
            "core.fsmonitor=false",
            "core.safecrlf=false",
            "core.ignoreStat=false",
        ];
        command::configure(&mut git, &settings);
        command::configure(&mut git, &["core.fsync=none"]);
        command::disable_hooks(&mut git);
        git.args(arguments);
        command::run(&mut git, input, "read the worktree")
    }
}
