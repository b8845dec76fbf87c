//! Fetching the project's own commits, for a checkout that has too few of them.

use std::{collections::BTreeSet, process::Command};

use super::transfer::{Attendance, Transfer};
use crate::{
    error::Result,
    git::{
        Repo, command, failure::transfer_failed, gix_types::parse_oids,
        refs::read::is_full_ref_name,
    },
    model::Oid,
    text,
};

/// How far back a fetch goes in a shallow clone. Any other clone gets all of the history anyway.
#[derive(Clone, Copy)]
pub enum Depth {
    /// This many commits further than the clone has.
    Deeper(u32),
    Whole,
}

/// Something of a remote's to fetch, with its history.
#[derive(Clone)]
pub enum FetchTarget {
    /// The branch of this plain name. It arrives in its remote-tracking ref.
    Branch(String),
    /// The ref of this full name. It arrives in no ref.
    Ref(String),
    Commit(Oid),
}

impl Repo {
    /// The plain name of the remote's default branch, if it has one.
    pub fn remote_head(&self, remote: &str, attendance: &Attendance) -> Result<Option<String>> {
        let listing = self.list_remote(remote, "HEAD", attendance)?;
        let mut targets = listing.lines().filter_map(|line| line.strip_suffix("\tHEAD"));
        let name = targets.find_map(|target| target.strip_prefix("ref: refs/heads/"));
        Ok(name.map(str::to_owned))
    }

    /// Whether the remote has a branch of this plain name.
    pub fn remote_has_branch(
        &self,
        remote: &str,
        name: &str,
        attendance: &Attendance,
    ) -> Result<bool> {
        let full_name = format!("refs/heads/{name}");
        if !is_full_ref_name(&full_name) {
            return Ok(false);
        }
        let listing = self.list_remote(remote, &full_name, attendance)?;
        Ok(listing.lines().any(|line| line.split('\t').nth(1) == Some(&full_name)))
    }

    fn list_remote(&self, remote: &str, pattern: &str, attendance: &Attendance) -> Result<String> {
        let mut git = self.git();
        git.args(["ls-remote", "--symref", "--", remote, pattern]);
        Ok(text::lossy(&self.run_transfer(&mut git, remote, attendance)?).into_owned())
    }

    /// Fetches `wanted`. It never makes a history shorter, and moves no local branch or tag.
    pub fn fetch_history(
        &self,
        remote: &str,
        wanted: &[FetchTarget],
        depth: Depth,
        attendance: &Attendance,
    ) -> Result<()> {
        let mut git = self.git();
        git.args(["fetch", "--progress", "--no-tags", "--no-prune", "--refmap="]);
        git.args(["--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules"]);
        if self.is_shallow() {
            git.arg(match depth {
                Depth::Deeper(commits) => format!("--deepen={commits}"),
                Depth::Whole => "--unshallow".to_owned(),
            });
        }
        git.args(["--", remote]);
        git.args(wanted.iter().map(|wanted| match wanted {
            FetchTarget::Branch(name) => format!("+refs/heads/{name}:refs/remotes/{remote}/{name}"),
            FetchTarget::Ref(name) => name.clone(),
            FetchTarget::Commit(id) => id.to_string(),
        }));
        self.run_transfer(&mut git, remote, attendance)?;
        Ok(())
    }

    fn run_transfer(
        &self,
        git: &mut Command,
        remote: &str,
        attendance: &Attendance,
    ) -> Result<Vec<u8>> {
        let output = Transfer::new(self, attendance)?.run(git)?;
        if !output.status.success() {
            return Err(transfer_failed("fetch from", remote, &output.stderr));
        }
        Ok(output.stdout)
    }

    /// Where the history of `tip` ends here: at its first commit, or where it was cut short.
    pub fn history_ends(&self, tip: Oid) -> Result<BTreeSet<Oid>> {
        self.parentless(&tip.to_string())
    }

    /// Whether a shallow clone has enough history to trust the merge base of two commits: no commit
    /// that only one of them leads to has its parents cut off.
    pub fn histories_meet(&self, one: Oid, other: Oid) -> Result<bool> {
        Ok(self.parentless(&format!("{one}...{other}"))?.is_empty())
    }

    fn parentless(&self, range: &str) -> Result<BTreeSet<Oid>> {
        let mut git = self.git();
        git.args(["rev-list", "--max-parents=0", range, "--"]);
        let output = command::run(&mut git, &[], "read the history")?;
        Ok(parse_oids(&output).collect())
    }
}
