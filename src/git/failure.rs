//! Turning the failures of gix and git into errors.

use std::{fmt::Display, io};

use crate::{
    error::{Error, ErrorCode},
    model::shorten,
    text,
};

/// The repository could not be read as expected. `action` completes "Cannot …".
pub(super) fn failed(action: impl Display, cause: impl Display) -> Error {
    let message = format!("Cannot {action}: {cause}");
    ErrorCode::GitFailed.error(message, "Run `git fsck` to check the repository.")
}

/// The `git` program itself could not be run.
pub(super) fn not_started(cause: io::Error) -> Error {
    let message = format!("Cannot run git: {cause}");
    ErrorCode::GitFailed.error(message, "Install git 2.38 or later, and put it on PATH.")
}

/// A fetch or a push failed as a whole. `action` completes "Cannot … <remote>".
pub(super) fn transfer_failed(action: &str, remote: &str, stderr: &[u8]) -> Error {
    let message = format!("Cannot {action} {remote}: {}", summarise_stderr(stderr));
    let hint = format!(
        "Nothing is lost. Once `git fetch {remote}` works without a prompt, run `suikou sync`."
    );
    ErrorCode::SyncFailed.error(message, hint)
}

/// Why git failed, as far as that changes what happens next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cause {
    DiskFull,
    ReadOnly,
    /// Another process holds a lock, so trying again may work.
    Locked,
    Other,
}

/// git exits with the same status for all of these, so they are told apart by its message. That is
/// in English, since git runs under `LC_ALL=C`.
const CAUSES: [(&str, Cause); 6] = [
    ("No space left", Cause::DiskFull),
    ("Read-only file system", Cause::ReadOnly),
    ("insufficient permission", Cause::ReadOnly),
    ("cannot lock references", Cause::Locked),
    ("data is locked", Cause::Locked),
    ("File exists", Cause::Locked),
];

/// A run of git that failed.
pub(super) struct GitFailure {
    pub cause: Cause,
    summary: String,
}

impl GitFailure {
    /// Works out the cause from what git wrote.
    pub fn from_stderr(stderr: &[u8]) -> Self {
        let summary = summarise_stderr(stderr);
        let cause = match CAUSES.iter().find(|(words, _)| summary.contains(words)) {
            Some((_, cause)) => *cause,
            None => Cause::Other,
        };
        Self { cause, summary }
    }

    /// The error to report. `action` completes "Cannot …".
    pub fn into_error(self, action: &str) -> Error {
        let message = format!("Cannot {action}: {}", self.summary);
        match self.cause {
            Cause::DiskFull => Error::disk_full(message),
            Cause::ReadOnly => Error::read_only(message),
            Cause::Locked | Cause::Other => {
                ErrorCode::GitFailed.error(message, "Fix what git reports, then try again.")
            }
        }
    }
}

/// The start of what git wrote to stderr, on one line and without its advice.
pub(super) fn summarise_stderr(stderr: &[u8]) -> String {
    let stderr = text::lossy(stderr);
    let lines: Vec<&str> = stderr
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with("hint:"))
        .take(4)
        .collect();
    shorten(&lines.join(" "), 600)
}
