//! Edits that `git status` does not report, because the user has told git to overlook the file.

use gix::index::{
    self,
    entry::{Flags, Stat},
};

use crate::{
    error::Result,
    git::{
        Repo, command,
        gix_types::{from_gix, parse_oids},
    },
    model::{Oid, RepoPath},
    platform,
};

/// How many paths go on one command line.
const BATCH: usize = 500;

impl Repo {
    /// The files marked `--assume-unchanged` or `--skip-worktree` that differ from the index.
    pub fn hidden_edits(&self) -> Result<Vec<RepoPath>> {
        let mut edited = Vec::new();
        for batch in self.touched_overlooked_files()?.chunks(BATCH) {
            // git converts line endings and runs filters, so only it can say what it would store.
            let mut git = self.git_with_index();
            git.args(["hash-object", "--"]);
            git.args(batch.iter().map(|(path, _)| platform::path_from_bytes(path.as_bytes())));
            let output = command::run(&mut git, &[], "read the worktree")?;
            for ((path, indexed), on_disk) in batch.iter().zip(parse_oids(&output)) {
                if on_disk != *indexed {
                    edited.push(path.clone());
                }
            }
        }
        Ok(edited)
    }

    /// The files with either mark whose size or time differs from the index, each with its blob in
    /// the index.
    fn touched_overlooked_files(&self) -> Result<Vec<(RepoPath, Oid)>> {
        let skip_checksum = true;
        let options = index::decode::Options { thread_limit: Some(1), ..Default::default() };
        let hash = self.gix.object_hash();
        // A new repository has no index. If one is damaged, `git status` has reported that already.
        let Ok(index) = index::File::at(self.git_dir().join("index"), hash, skip_checksum, options)
        else {
            return Ok(Vec::new());
        };
        let mut overlooked = Flags::ASSUME_VALID;
        // A sparse checkout marks every absent file so, and git itself notices one that appears.
        if self.config_flag("core.sparseCheckout") != Some(true) {
            overlooked |= Flags::SKIP_WORKTREE;
        }

        let mut touched = Vec::new();
        for entry in index.entries().iter().filter(|entry| entry.flags.intersects(overlooked)) {
            let path = RepoPath::from_bytes(entry.path(&index).to_vec());
            let is_file = self.find_on_disk(&path)?.is_some_and(|found| found.is_file());
            if is_file && !self.has_stat(&path, &entry.stat)? {
                touched.push((path, from_gix(&entry.id)));
            }
        }
        Ok(touched)
    }

    fn has_stat(&self, path: &RepoPath, indexed: &Stat) -> Result<bool> {
        // Where the size or the time cannot be read, the content is compared.
        let metadata = index::fs::Metadata::from_path_no_follow(&self.disk_path(path)?).ok();
        let found = metadata.and_then(|metadata| Stat::from_fs(&metadata).ok());
        Ok(found.is_some_and(|found| found.size == indexed.size && found.mtime == indexed.mtime))
    }
}
