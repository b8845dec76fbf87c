//! Writing and removing files of the work, all or none.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use crate::{
    error::{At, FileAction, Result},
    platform,
};

/// What is to become of one file.
pub(super) struct FileWrite {
    pub path: PathBuf,
    /// `None` to remove it.
    pub content: Option<FileContent>,
}

pub(super) struct FileContent {
    pub bytes: Vec<u8>,
    pub is_executable: bool,
}

/// Prepares each file beside its place, and only then puts them all there. So a full disk or a
/// folder that may not be written leaves every file as it was.
pub(super) fn write_files(writes: &[FileWrite]) -> Result<()> {
    let mut prepared = Vec::new();
    for FileWrite { path, content } in writes {
        let folder = path.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder).at(FileAction::Create, folder)?;
        let is_executable = content.as_ref().is_some_and(|content| content.is_executable);
        let mode = if is_executable { 0o777 } else { 0o666 };
        // For a removal, this shows that the folder may be written.
        let mut file = platform::temporary_file(folder, mode).at(FileAction::WriteIn, folder)?;
        if let Some(content) = content {
            // A file that is not there yet gets the permissions that git would give it.
            if let Ok(present) = fs::symlink_metadata(path)
                && platform::is_executable(&present) == is_executable
            {
                file.as_file()
                    .set_permissions(present.permissions())
                    .at(FileAction::Write, path)?;
            }
            file.write_all(&content.bytes).at(FileAction::Write, path)?;
            platform::sync_file(file.as_file()).at(FileAction::Write, path)?;
        }
        prepared.push(file);
    }
    for (FileWrite { path, content }, file) in writes.iter().zip(prepared) {
        match content {
            Some(_) => {
                _ = file.persist(path).map_err(|cause| cause.error).at(FileAction::Write, path)?
            }
            None => platform::remove_if_there(path).at(FileAction::Remove, path)?,
        }
    }
    Ok(())
}
