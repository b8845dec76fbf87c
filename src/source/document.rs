//! One document that is no file of the project, such as a plan that an agent's host keeps.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::Path,
};

use super::reader::{Capture, Document, Reader};
use crate::{
    error::{At, Error, ErrorCode, FileAction, Result},
    git::Repo,
    model::{Changeset, Entry, FileChange, RepoPath},
};

/// The reader's document as a change that adds the file `name`, under the reserved folder.
pub(super) fn capture_document(reader: &Reader, name: &str) -> Result<Capture> {
    let path = RepoPath::of_document(name);
    let mut change = Changeset::default();
    let bytes = match (&reader.document, reader.last) {
        (Some(Document::Given(bytes)), _) => bytes.clone(),
        (Some(Document::File(file)), _) => {
            if has_filter(reader, file)? {
                change.unfiltered.insert(path.clone());
            }
            read_file(file, reader.file_bytes)?
        }
        (None, Some(last)) => return Ok(Capture { change: last.clone(), tree: None }),
        (None, None) => {
            return Err(ErrorCode::FileNotFound.error(
                "This checkout does not have the review's document",
                "Give it with --document.",
            ));
        }
    };
    if bytes.len() as u64 > reader.file_bytes {
        return Err(Error::too_large(
            "The document's size in bytes",
            reader.file_bytes,
            "file_bytes",
        ));
    }
    // A file's name must be one that git takes, or `git fsck` would fail on the review.
    if name.contains('/') || !Repo::is_valid_path(&path) {
        let message = format!("A document cannot be called {name:?}");
        return Err(ErrorCode::InvalidPayload.error(message, "Rename it."));
    }
    let entry = Entry::file(reader.repo.stage_blob(bytes)?);
    change.untracked.insert(path.clone());
    change.files.push(FileChange::new(path, None, Some(entry)));
    change.project_commit = reader.repo.read_ref("HEAD")?;
    Ok(Capture { change, tree: None })
}

/// Reads up to one byte past `limit`.
fn read_file(path: &Path, limit: u64) -> Result<Vec<u8>> {
    // Opening a pipe could wait for ever.
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_file() => {}
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
            return Err(Error::io(FileAction::Read, path, &cause));
        }
        _ => {
            return Err(ErrorCode::FileNotFound.error(
                format!("No file {}", path.display()),
                "Give --document an ordinary file, or - for the standard input.",
            ));
        }
    }
    let mut bytes = Vec::new();
    let file = File::open(path).at(FileAction::Read, path)?;
    file.take(limit.saturating_add(1)).read_to_end(&mut bytes).at(FileAction::Read, path)?;
    Ok(bytes)
}

/// Whether `file` is inside the checkout, and git would run a filter on it, such as git-crypt's.
fn has_filter(reader: &Reader, file: &Path) -> Result<bool> {
    // If the file is not there, reading it says so.
    let Ok(real) = fs::canonicalize(file) else { return Ok(false) };
    let Ok(inside) = real.strip_prefix(reader.repo.root()) else { return Ok(false) };
    let path = RepoPath::from_bytes(inside.as_os_str().as_encoded_bytes());
    if !Repo::is_valid_path(&path) {
        return Ok(false);
    }
    Ok(!reader.repo.with_filter_but_lfs([&path].into_iter())?.is_empty())
}
