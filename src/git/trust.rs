//! Finding a repository, and refusing one that git would refuse.
//!
//! A repository's configuration names commands to run, so using another user's repository could run
//! their code. git checks ownership only when it searches for a repository, and suikou always
//! passes `--git-dir`, which skips the search. So unless the user owns the repository, git is run
//! once without that option, to see whether it refuses.

use std::{env, fs, path::Path, process::Command};

use gix::{ThreadSafeRepository, open::Options, sec::Trust};

use super::failure::not_started;
use crate::{
    error::{Error, ErrorCode, Result},
    platform, text,
};

/// A repository that has been read, but in which nothing may be run until it is checked.
pub(super) struct UncheckedRepo {
    gix: gix::Repository,
    /// Full if the user owns the checkout, the git directory and any `.git` file between them.
    ownership: Trust,
}

impl UncheckedRepo {
    /// Searches upwards from `dir`.
    pub fn from_folder(dir: &Path) -> gix::Result<Self> {
        let mut ownership = Trust::Reduced;
        let found = ThreadSafeRepository::discover_opts(dir, Default::default(), |_, trust| {
            ownership = trust;
            full_trust()
        })?;
        Ok(Self { gix: found.into(), ownership })
    }

    /// Like [`Self::from_folder`], but obeys variables such as `GIT_DIR`.
    pub fn from_environment(dir: &Path) -> gix::Result<Self> {
        let mut ownership = Trust::Reduced;
        let found = ThreadSafeRepository::discover_with_environment_overrides_opts(
            dir,
            Default::default(),
            |_, trust| {
                ownership = trust;
                full_trust()
            },
        )?;
        Ok(Self { gix: found.into(), ownership })
    }

    /// The repository, if git would work in it when started in `dir`.
    pub fn checked(self, dir: &Path) -> Result<gix::Repository> {
        if !self.is_named_by_git_dir() && self.might_be_refused() {
            self.ask_git(dir)?;
        }
        Ok(self.gix)
    }

    /// The repository, whoever owns it.
    pub fn unchecked(self) -> gix::Repository {
        self.gix
    }

    /// git trusts the repository that `GIT_DIR` names. That is how hooks work on a shared server.
    fn is_named_by_git_dir(&self) -> bool {
        env::var_os("GIT_DIR").is_some_and(|named| self.is_at(Path::new(&named)))
    }

    fn is_at(&self, git_dir: &Path) -> bool {
        match (fs::canonicalize(git_dir), fs::canonicalize(self.gix.git_dir())) {
            (Ok(theirs), Ok(ours)) => theirs == ours,
            _ => false,
        }
    }

    fn might_be_refused(&self) -> bool {
        // gix lets any user stand in for the one who ran `sudo`. git lets only root.
        let is_other_sudo_user = env::var_os("SUDO_UID").is_some() && platform::user_id() != 0;
        let git_assumes_other_owner = env::var_os("GIT_TEST_ASSUME_DIFFERENT_OWNER").is_some();
        self.ownership != Trust::Full
            || is_other_sudo_user
            || git_assumes_other_owner
            || self.might_be_refused_as_bare()
    }

    /// `safe.bareRepository` guards against a git directory that came as files of a cloned project.
    fn might_be_refused_as_bare(&self) -> bool {
        // A folder named `.git` cannot have come with a clone, since git never checks one out.
        if self.gix.git_dir().ends_with(".git") {
            return false;
        }
        // Every value counts, since the repository's own must not override the user's.
        let values = self.gix.config_snapshot().strings("safe.bareRepository");
        values.unwrap_or_default().iter().any(|value| *value == "explicit")
    }

    fn ask_git(&self, dir: &Path) -> Result<()> {
        let mut git = Command::new("git");
        platform::clear_git_location(&mut git);
        git.current_dir(dir);
        git.args(["rev-parse", "--absolute-git-dir"]);
        git.env("LC_ALL", "C");
        let output = git.output().map_err(not_started)?;
        if !output.status.success() {
            return Err(refusal(&text::lossy(&output.stderr)));
        }
        let line = output.stdout.strip_suffix(b"\n").unwrap_or(&output.stdout);
        if !self.is_at(platform::path_from_bytes(line)) {
            let ours = self.gix.git_dir().display();
            return Err(refusal(&format!("it does not take {ours} for a repository")));
        }
        Ok(())
    }
}

/// Options that open a repository with full trust. With less, gix would hide its remotes even where
/// `safe.directory` allows it.
fn full_trust() -> Options {
    Options::default_for_level(Trust::Full).with_enforced_trust(Trust::Full)
}

/// The error for a repository that git refuses. `words` is git's stderr: a reason, and then advice.
fn refusal(words: &str) -> Error {
    let mut lines = words.lines().map(str::trim).filter(|line| !line.is_empty());
    let reason = lines.next().unwrap_or_default().trim_start_matches("fatal: ");
    let mut advice = lines.collect::<Vec<_>>().join(" ");
    if advice.is_empty() {
        advice = "Make `git status` work there. `git help config` explains the `safe.*` settings."
            .to_owned();
    }
    ErrorCode::UnsafeRepository.error(format!("git refuses this repository: {reason}"), advice)
}
