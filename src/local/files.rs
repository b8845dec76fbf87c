//! Small JSON files that are replaced whole, so that a crash leaves the old one or the new one.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use serde::{Serialize, de::DeserializeOwned};
use uuid::Uuid;

use crate::{
    error::{At, FileAction, Result},
    git::Repo,
    platform,
};

/// Writes a file in the user's own directories, which only that user can read.
pub fn write_private(path: &Path, bytes: &[u8]) -> Result<()> {
    let folder = folder_of(path);
    platform::create_private_dir(folder).at(FileAction::Create, folder)?;
    replace(path, bytes, 0o600).at(FileAction::Write, path)
}

/// Writes a file in the git directory, with the access that the repository is set to give.
pub fn write_in_repo(repo: &Repo, path: &Path, bytes: &[u8]) -> Result<()> {
    let folder = folder_of(path);
    let is_new = repo.create_dir(folder).at(FileAction::Create, folder)?;
    if is_new {
        // A power cut could otherwise lose the folder, and the file with it.
        platform::sync_dir(folder_of(folder));
    }
    replace(path, bytes, 0o666).at(FileAction::Write, path)?;
    repo.share(path).at(FileAction::Write, path)
}

fn replace(path: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
    let folder = folder_of(path);
    let mut file = platform::temporary_file(folder, mode)?;
    file.write_all(bytes)?;
    platform::sync_file(file.as_file())?;
    file.persist(path)?;
    platform::sync_dir(folder);
    Ok(())
}

/// The folder that holds `path`.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// A hash of a path, to name a file after it without giving the path away.
pub fn id_of_path(path: &Path) -> Uuid {
    Uuid::new_v5(&Uuid::NAMESPACE_URL, path.as_os_str().as_encoded_bytes())
}

/// The content of a JSON file that holds `value`.
pub fn to_json(value: &impl Serialize) -> Vec<u8> {
    let mut json = serde_json::to_vec_pretty(value).expect("local state has only string keys");
    json.push(b'\n');
    json
}

/// What a JSON file holds. `None` if it is missing, unreadable or damaged.
///
/// That is no error, or one bad file of private state would stop every command.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let bytes = fs::read(path).ok()?;
    serde_json::from_slice(&bytes).ok()
}

/// What the JSON files in `dir` hold, and the paths of those that are damaged.
pub fn read_all_json<T: DeserializeOwned>(dir: &Path) -> (Vec<T>, Vec<PathBuf>) {
    let mut values = Vec::new();
    let mut damaged = Vec::new();
    for path in list(dir) {
        if path.extension().is_none_or(|extension| extension != "json") {
            continue;
        }
        match read_json(&path) {
            Some(value) => values.push(value),
            None if path.exists() => damaged.push(path),
            // Another process has removed it since the listing.
            None => {}
        }
    }
    (values, damaged)
}

/// The paths in `dir`, as far as it can be listed.
pub fn list(dir: &Path) -> Vec<PathBuf> {
    // These folders are made by the first write, so a missing one is empty. One that cannot be read
    // counts as empty too, and the next write to it reports the cause.
    let Ok(entries) = fs::read_dir(dir) else { return Vec::new() };
    entries.flatten().map(|entry| entry.path()).collect()
}

/// Removes a file, unless it is gone already.
pub fn remove(path: &Path) -> Result<()> {
    platform::remove_if_there(path).at(FileAction::Remove, path)
}

/// Removes a file that belonged to a deleted review, if it can.
pub fn remove_leftover(path: &Path) {
    // The review is gone either way, and a file that stays behind does no harm.
    let _ = fs::remove_file(path);
}
