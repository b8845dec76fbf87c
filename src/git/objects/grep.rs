//! Listing and searching the files of a commit.

use std::{
    io::{BufRead, BufReader, Read, Seek},
    ops::ControlFlow,
    process::Stdio,
};

use crate::{
    error::Result,
    git::{
        Repo, command,
        failure::{GitFailure, failed, not_started},
    },
    model::{Oid, RepoPath},
    text,
};

/// Text to search for. It is taken literally, and not as a pattern. If it has several lines, any of
/// them will do.
#[derive(Clone, Copy)]
pub struct Needle<'a> {
    pub text: &'a str,
    pub ignores_case: bool,
    pub is_whole_word: bool,
}

impl Repo {
    /// The path of every file in a commit.
    pub fn paths_in(&self, commit: Oid) -> Result<Vec<RepoPath>> {
        let mut git = self.git();
        git.args(["ls-tree", "-r", "-z", "--name-only", "--full-tree", &commit.to_string()]);
        let output = command::run(&mut git, &[], "list files")?;
        Ok(command::fields(&output).map(RepoPath::from_bytes).collect())
    }

    /// Searches a commit's text files. Calls `found` with the path, number and text of each
    /// matching line, until it returns `Break`.
    pub fn grep(
        &self,
        commit: Oid,
        needle: Needle,
        mut found: impl FnMut(RepoPath, usize, &str) -> ControlFlow<()>,
    ) -> Result<()> {
        let mut git = self.git();
        // A partial clone would download the whole project, one file at a time.
        git.env("GIT_NO_LAZY_FETCH", "1").env("LC_ALL", "C");
        git.args(["grep", "-z", "-n", "-I", "--no-color", "--no-column", "--full-name"]);
        git.args(["--no-textconv", "--no-recurse-submodules"]);
        if needle.ignores_case {
            git.arg("-i");
        }
        if needle.is_whole_word {
            git.arg("-w");
        }
        // git tries several fixed texts one by one, which for sixty takes ten times as long.
        if needle.ignores_case && !needle.text.is_ascii() || needle.text.contains('\n') {
            git.args(["-E", "-e", &as_pattern(needle)]);
        } else {
            git.args(["-F", "-e", needle.text]);
        }
        git.args([&commit.to_string(), "--"]);
        // A pipe that nobody reads would fill up, and stop git.
        let mut complaints = tempfile::tempfile().map_err(not_started)?;
        git.stderr(complaints.try_clone().map_err(not_started)?);
        let mut child =
            git.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().map_err(not_started)?;
        let mut output = BufReader::new(child.stdout.take().expect("it was asked for"));

        let prefix = format!("{commit}:");
        let mut field = |end: u8| -> Result<Vec<u8>> {
            let mut bytes = Vec::new();
            output.read_until(end, &mut bytes).map_err(|cause| failed("search", cause))?;
            bytes.pop();
            Ok(bytes)
        };
        while let Some(path) = field(0)?.strip_prefix(prefix.as_bytes()) {
            let number =
                text::lossy(&field(0)?).parse().map_err(|cause| failed("search", cause))?;
            let line = field(b'\n')?;
            let line = text::lossy(&line);
            if found(RepoPath::from_bytes(path), number, line.trim_end_matches('\r')).is_break() {
                // This fails only if git has ended already.
                let _ = child.kill();
                child.wait().map_err(not_started)?;
                return Ok(());
            }
        }
        // With 1, there was no match.
        if matches!(child.wait().map_err(not_started)?.code(), Some(0 | 1)) {
            return Ok(());
        }
        let mut stderr = Vec::new();
        complaints.rewind().map_err(not_started)?;
        complaints.read_to_end(&mut stderr).map_err(not_started)?;
        Err(GitFailure::from_stderr(&stderr).into_error("search the project"))
    }
}

/// A regular expression for `needle`. If that ignores case, it is in lower case, and `é` becomes
/// `(é|É)`: `git grep -i` does that only for ASCII, unless the machine has a UTF-8 locale.
fn as_pattern(needle: Needle) -> String {
    let mut pattern = String::new();
    for letter in needle.text.chars() {
        if letter == '\n' {
            pattern.push('|');
        } else if needle.ignores_case && !letter.is_ascii() {
            pattern += &format!("({letter}|{})", letter.to_uppercase());
        } else if r"\.+*?()|[]{}^$".contains(letter) {
            pattern.extend(['\\', letter]);
        } else {
            pattern.push(letter);
        }
    }
    pattern
}
