//! Git LFS: reading what a pointer stands for, and uploading it.

use std::fs;

use super::transfer::{Attendance, Transfer};
use crate::{
    error::Result,
    git::{Repo, command, failure::transfer_failed},
    model::Oid,
};

impl Repo {
    /// The content that `pointer` stands for, if it is one of Git LFS, and this clone has that.
    pub fn lfs_content(&self, pointer: &[u8], most_bytes: u64) -> Option<Vec<u8>> {
        let Ok(pointer) = str::from_utf8(pointer) else { return None };
        let rest = pointer.strip_prefix("version https://git-lfs.github.com/spec/v1\n")?;
        let id = rest.lines().find_map(|line| line.strip_prefix("oid sha256:"))?;
        if id.len() != 64 || !id.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            return None;
        }
        let storage =
            self.common_dir().join(self.config("lfs.storage").unwrap_or("lfs".to_owned()));
        let file = storage.join("objects").join(&id[..2]).join(&id[2..4]).join(id);
        // Without it the pointer is shown, as git would show it.
        match fs::metadata(&file) {
            Ok(metadata) if metadata.len() <= most_bytes => fs::read(file).ok(),
            _ => None,
        }
    }

    /// Uploads the Git LFS objects that `commit` points to. The pre-push hook would do that, but
    /// [`Repo::push`] skips it.
    pub fn push_lfs_objects(
        &self,
        remote: &str,
        commit: Oid,
        attendance: &Attendance,
    ) -> Result<()> {
        // Without git-lfs, nothing here has been stored in LFS.
        if self.config("filter.lfs.clean").or_else(|| self.config("filter.lfs.process")).is_none() {
            return Ok(());
        }
        let mut git = self.git();
        // A review changes no branch, so others' locks do not apply. And this clone need not have
        // the objects of the files' old versions.
        command::configure(&mut git, &["lfs.locksverify=false", "lfs.allowincompletepush=true"]);
        // Once a server has asked for a password, git-lfs would write this into the user's config.
        command::configure(&mut git, &["lfs.access=basic"]);
        git.args(["lfs", "push", "--", remote, &commit.to_string()]);
        git.env("GIT_LFS_FORCE_PROGRESS", "1");
        let output = Transfer::new(self, attendance)?.run(&mut git)?;
        if !output.status.success() {
            return Err(transfer_failed("upload LFS files to", remote, &output.stderr));
        }
        Ok(())
    }
}
