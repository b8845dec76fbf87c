//! Running `git`, in a way that neither the environment nor the user's settings can redirect.

use std::{
    io::Write,
    path::Path,
    process::{Command, Output, Stdio},
};

use super::{
    Repo,
    failure::{GitFailure, not_started},
    prompts::Askpass,
};
use crate::{error::Result, platform, text};

/// Variables that would change how git reads paths, or how it prints a diff.
const BEHAVIOUR_VARIABLES: [&str; 4] =
    ["GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_DIFF_OPTS"];

impl Repo {
    /// A `git` for this repository, whose paths are literal and which takes no optional lock.
    pub(super) fn git(&self) -> Command {
        let mut git = Command::new("git");
        platform::clear_git_location(&mut git);
        for variable in BEHAVIOUR_VARIABLES {
            git.env_remove(variable);
        }
        git.current_dir(self.root());
        git.arg("--git-dir").arg(self.git_dir());
        if !self.is_bare() {
            git.arg("--work-tree").arg(self.root());
        }
        if let Some(quarantine) = &self.quarantine {
            self.set_alternate(&mut git, &quarantine.dir);
        }
        // In a partial clone, any command may fetch a missing object, and so ask for a password.
        if self.is_partial() {
            self.forbid_prompts(&mut git, Askpass::Forbidden);
        }
        git.args(["--literal-pathspecs", "--no-optional-locks", "--no-replace-objects"]);
        git
    }

    /// Lets `git` read the objects in `dir`, besides its own and those in quarantine.
    pub(super) fn set_alternate(&self, git: &mut Command, dir: &Path) {
        let mut dirs = Vec::new();
        if let Some(quarantine) = &self.quarantine {
            dirs.push(quote_path(&quarantine.dir));
        }
        dirs.push(quote_path(dir));
        git.env("GIT_ALTERNATE_OBJECT_DIRECTORIES", dirs.join(":"));
    }
}

/// A path in git's quoting, with every byte escaped. A colon would otherwise split it in two.
fn quote_path(path: &Path) -> String {
    let bytes = path.as_os_str().as_encoded_bytes();
    let escaped: String = bytes.iter().map(|byte| format!("\\{byte:03o}")).collect();
    format!("\"{escaped}\"")
}

/// Overrides the user's configuration with `key=value` settings. Call it before adding the command.
pub(super) fn configure(git: &mut Command, settings: &[&str]) {
    for setting in settings {
        git.args(["-c", setting]);
    }
}

/// Keeps `git` from running the user's hooks. Call it before adding the command.
pub(super) fn disable_hooks(git: &mut Command) {
    configure(git, &[&format!("core.hooksPath={}", platform::NULL_DEVICE)]);
}

/// Runs `git` on `input` and returns what it printed. `action` completes "Cannot …".
pub(super) fn run(git: &mut Command, input: &[u8], action: &str) -> Result<Vec<u8>> {
    let output = run_unchecked(git, input)?;
    if !output.status.success() {
        return Err(GitFailure::from_stderr(&output.stderr).into_error(action));
    }
    Ok(output.stdout)
}

/// Runs a `git` that looks something up, and returns the line that it prints. `None` if it exits
/// with an error, which is how `rev-parse` and `symbolic-ref` say "not found".
pub(super) fn query(git: &mut Command) -> Result<Option<String>> {
    let output = run_unchecked(git, &[])?;
    if !output.status.success() {
        return Ok(None);
    }
    Ok(Some(text::lossy(&output.stdout).trim().to_owned()))
}

/// Runs `git` on `input`, and leaves its exit status to the caller.
pub(super) fn run_unchecked(git: &mut Command, input: &[u8]) -> Result<Output> {
    let stdin = if input.is_empty() { Stdio::null() } else { Stdio::piped() };
    git.env("LC_ALL", "C");
    git.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = git.spawn().map_err(not_started)?;
    std::thread::scope(|scope| {
        if let Some(mut stdin) = child.stdin.take() {
            // Without a thread, git and this process could each wait for the other to empty a pipe.
            // The write fails only if git stops reading, and then its exit status says why.
            scope.spawn(move || stdin.write_all(input));
        }
        child.wait_with_output().map_err(not_started)
    })
}

/// The fields of `-z` output.
pub(super) fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|field| !field.is_empty())
}
