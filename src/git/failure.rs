//! Turning the failures of gix and git into errors.

use crate::error::{Atom, Error};

/// The repository could not be read as expected. `action` completes "Cannot …".
pub(super) fn failed(action: impl std::fmt::Display, cause: impl std::fmt::Display) -> Error {
    Atom::GitFailed
        .error(format!("Cannot {action}: {cause}"), "Run `git fsck` to check the repository.")
}
