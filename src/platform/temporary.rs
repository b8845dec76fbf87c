//! Temporary files and folders that do not pile up, even if suikou is killed.
//!
//! The process that uses one holds a lock on it, which the system releases when that process ends.
//! The first time that a process makes a temporary in some folder, it removes those there that
//! nobody has locked.

use std::{
    collections::BTreeSet,
    env,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use parking_lot::Mutex;
use tempfile::{Builder, NamedTempFile, TempDir};

use super::{file_number, is_own, permissions};

/// git's own temporary folders in `objects/` start with `tmp_objdir-`, so `git gc` knows ours too.
const FOLDER_PREFIX: &str = "tmp_objdir-suikou-";
const FILE_PREFIX: &str = ".tmp-suikou-";

/// The file that is locked in place of its folder, since NFS shares no lock on a folder.
const LOCK_FILE: &str = "lock";

/// The folders that this process has cleared of abandoned temporaries.
static CLEARED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// A folder that only this user can read. It is removed when it is dropped.
pub struct TemporaryFolder {
    // Fields are dropped in order, so the lock is held until the folder is gone.
    folder: TempDir,
    _lock: File,
}

impl TemporaryFolder {
    /// Makes one in the system's temporary folder.
    pub fn create() -> io::Result<Self> {
        Self::create_in(&env::temp_dir())
    }

    /// Makes one in `parent`.
    pub fn create_in(parent: &Path) -> io::Result<Self> {
        clear_once(parent);
        loop {
            let mut builder = Builder::new();
            let folder =
                builder.prefix(FOLDER_PREFIX).permissions(permissions(0o700)).tempdir_in(parent)?;
            let lock_path = folder.path().join(LOCK_FILE);
            match open_lock(&lock_path) {
                Ok(lock) if claim(&lock, &lock_path)? => return Ok(Self { folder, _lock: lock }),
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(cause),
                // Another process found it before it was locked, and has removed it.
                _ => {}
            }
        }
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// A new file in `folder`, to be renamed once it is complete. `mode` is subject to the umask.
pub fn temporary_file(folder: &Path, mode: u32) -> io::Result<NamedTempFile> {
    clear_once(folder);
    loop {
        let file = Builder::new()
            .prefix(FILE_PREFIX)
            .permissions(permissions(mode))
            .tempfile_in(folder)?;
        if claim(file.as_file(), file.path())? {
            return Ok(file);
        }
    }
}

/// Locks a new file, and says whether it is still at `path`. Until it is locked, another process
/// can take it to be abandoned.
fn claim(file: &File, path: &Path) -> io::Result<bool> {
    // On a file system without locks, no other process can lock it either, so none removes it.
    let _ = file.lock();
    match fs::metadata(path) {
        Ok(found) => Ok(file_number(&found) == file_number(&file.metadata()?)),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(false),
        Err(cause) => Err(cause),
    }
}

/// On NFS, a file has to be open for writing to be locked.
fn open_lock(path: &Path) -> io::Result<File> {
    File::options().write(true).create(true).truncate(false).open(path)
}

fn clear_once(parent: &Path) {
    let is_first_time = CLEARED.lock().insert(parent.to_owned());
    if is_first_time {
        clear(parent);
    }
}

fn clear(parent: &Path) {
    // If the folder cannot be used, making the new temporary fails next, and reports that.
    let Ok(entries) = fs::read_dir(parent) else { return };
    for entry in entries.flatten() {
        // What cannot be removed only takes some room, and the next run tries again.
        let _ = remove_if_abandoned(&entry);
    }
}

fn remove_if_abandoned(entry: &fs::DirEntry) -> io::Result<()> {
    let name = entry.file_name();
    let starts_with = |prefix: &str| name.as_encoded_bytes().starts_with(prefix.as_bytes());
    let path = entry.path();
    let kind = entry.file_type()?;
    if starts_with(FILE_PREFIX) && kind.is_file() && is_own(&path) {
        let lock = File::options().write(true).open(&path)?;
        lock.try_lock()?;
        fs::remove_file(&path)?;
    } else if starts_with(FOLDER_PREFIX) && kind.is_dir() && is_own(&path) {
        // An empty folder may be about to get its lock file. Removing it only while it is empty
        // cannot take anything from its maker, who then starts again.
        if fs::remove_dir(&path).is_err() {
            let lock = open_lock(&path.join(LOCK_FILE))?;
            lock.try_lock()?;
            fs::remove_dir_all(&path)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::{
        sync::atomic::{AtomicBool, Ordering},
        thread,
    };

    use super::*;

    #[test]
    fn only_what_is_suikous_and_abandoned_is_removed() {
        let parent = tempfile::tempdir().unwrap();
        let parent = parent.path();
        let live_folder = TemporaryFolder::create_in(parent).unwrap();
        let live_file = temporary_file(parent, 0o600).unwrap();
        let abandoned_file = temporary_file(parent, 0o600).unwrap().into_temp_path();
        let abandoned_folder = TemporaryFolder::create_in(parent).unwrap().folder;
        let others = parent.join("tmp_objdir-incoming-123456");
        let link = parent.join(format!("{FOLDER_PREFIX}link"));
        fs::create_dir(&others).unwrap();
        std::os::unix::fs::symlink(&others, &link).unwrap();

        // A child that another test is just starting holds copies of the locks for a moment.
        for path in [&*abandoned_file, &abandoned_folder.path().join(LOCK_FILE)] {
            let lock = open_lock(path).unwrap();
            lock.lock().unwrap();
            lock.unlock().unwrap();
        }
        clear(parent);
        let left: BTreeSet<_> =
            fs::read_dir(parent).unwrap().map(|it| it.unwrap().path()).collect();
        let kept = [live_folder.path(), live_file.path(), &others, &link];
        assert_eq!(left, kept.map(Path::to_owned).into());
        assert_eq!(fs::read_dir(others).unwrap().count(), 0);
    }

    #[test]
    fn a_temporary_is_safe_from_the_moment_that_it_is_handed_out() {
        let parent = tempfile::tempdir().unwrap();
        let parent = parent.path();
        let is_done = AtomicBool::new(false);
        let use_both = || -> io::Result<()> {
            let folder = TemporaryFolder::create_in(parent)?;
            fs::write(folder.path().join("work"), "")?;
            let file = temporary_file(parent, 0o600)?;
            fs::rename(folder.path().join("work"), parent.join("done"))?;
            file.persist(parent.join("done"))?;
            Ok(())
        };
        let result = thread::scope(|scope| {
            scope.spawn(|| {
                while !is_done.load(Ordering::Relaxed) {
                    clear(parent);
                }
            });
            let result = (0..1000).try_for_each(|_| use_both());
            is_done.store(true, Ordering::Relaxed);
            result
        });
        result.unwrap();
    }
}
