//! The one error type: an error code for programs, then what happened and what to do, for people.

use std::{fmt, io, path::Path};

use serde::Serialize;

/// The result of anything in suikou that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The stable name of a failure, as it appears under `"error"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    AmbiguousId,
    BaseRefNotFound,
    BlankBody,
    BlankName,
    CheckFailed,
    ClosedPipe,
    CommandNotFound,
    CommentNotFound,
    CommitNotFound,
    ContentDiffers,
    DamagedReview,
    DiskFull,
    EditConflict,
    FileExists,
    FileNotFound,
    Forbidden,
    ForgeFailed,
    ForgeRefused,
    GitFailed,
    HeadRefNotFound,
    InvalidConfig,
    InvalidCoverage,
    InvalidEncoding,
    InvalidPayload,
    InvalidPolicy,
    InvalidRange,
    IoError,
    NewerFormat,
    NoChanges,
    NoChecks,
    NoFiles,
    NoMergeBase,
    NoToken,
    NoWorktree,
    NotADiff,
    NotADirectory,
    NotADocument,
    NotAFileSelection,
    NotAGitRepo,
    NotAPicture,
    NotARepoRoot,
    NotApproved,
    NotAuthor,
    NotFound,
    NotLinked,
    NotRunning,
    PathOutsideProject,
    ProjectNotFound,
    ReadOnly,
    RemoteNotFound,
    ReviewNotFound,
    RoundNotFound,
    ServerFailed,
    SigningFailed,
    SnapshotNotFound,
    SyncFailed,
    TooLarge,
    Unauthorized,
    UnknownForge,
    UnsafeRepository,
    Vetoed,
}

/// A failure, as the user is told of it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// What kind of failure it is, for programs.
    pub code: ErrorCode,
    /// What happened.
    pub message: String,
    /// What to do about it.
    pub hint: String,
}

impl ErrorCode {
    /// An error of this kind. `message` says what happened, and `hint` what to do.
    pub fn error(self, message: impl Into<String>, hint: impl Into<String>) -> Error {
        Error { code: self, message: message.into(), hint: hint.into() }
    }
}

/// What was being done to a file when it failed. Its text completes "Cannot …".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileAction {
    Read,
    Write,
    /// Writing a new file in a folder.
    WriteIn,
    Create,
    Remove,
    Lock,
}

impl fmt::Display for FileAction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::WriteIn => "write in",
            Self::Create => "create",
            Self::Remove => "remove",
            Self::Lock => "lock",
        })
    }
}

impl Error {
    /// A failed file operation.
    pub fn io(action: FileAction, path: &Path, cause: &io::Error) -> Error {
        use io::ErrorKind::{PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull};
        let message = format!("Cannot {action} {}: {cause}", path.display());
        match cause.kind() {
            PermissionDenied | ReadOnlyFilesystem if action != FileAction::Read => {
                Error::read_only(message)
            }
            StorageFull | QuotaExceeded => Error::disk_full(message),
            _ => ErrorCode::IoError.error(message, "Check that path, then try again."),
        }
    }

    /// A write that was not permitted.
    pub fn read_only(message: String) -> Error {
        ErrorCode::ReadOnly.error(
            message,
            "Get write access to that folder. In a sandbox that makes .git read-only, \
             have the agent's host run `suikou mcp`.",
        )
    }

    /// A write for which there was no room.
    pub fn disk_full(message: String) -> Error {
        ErrorCode::DiskFull.error(message, "Free some disk space, then try again.")
    }

    /// Input past one of the `[limits]` of the configuration.
    pub fn too_large(what: &str, limit: u64, key: &str) -> Error {
        ErrorCode::TooLarge.error(
            format!("{what} is over the limit of {limit} (limits.{key})"),
            format!("Make it smaller, or raise `{key}` under [limits] in suikou's config.toml."),
        )
    }

    /// The message and its hint as one piece of text, for a warning.
    pub fn with_hint(&self) -> String {
        format!("{}. {}", self.message.trim_end_matches('.'), self.hint)
    }
}

/// Names the file in an I/O error.
pub trait At<T> {
    /// Turns a failure into an [`Error`] that says "Cannot `action` `path`".
    fn at(self, action: FileAction, path: &Path) -> Result<T>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, action: FileAction, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::io(action, path, &cause))
    }
}
