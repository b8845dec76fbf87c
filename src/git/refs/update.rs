//! Moving refs without losing an update.
//!
//! gix's transaction reads `packed-refs` before it locks, so it loses acknowledged updates while
//! `git pack-refs` runs. It also takes `packed-refs.lock`, which after a kill breaks the user's
//! `git gc`. Here an OS lock orders suikou's writers, and the ref's own lock file keeps git out
//! while the ref is read, compared and replaced.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, Write},
    path::Path,
    time::{Duration, Instant, SystemTime},
};

use gix::lock::acquire::Fail;
use parking_lot::RwLock;

use super::read::is_full_ref_name;
use crate::{
    error::{At, Error, FileAction, Result},
    git::{
        Repo, command,
        failure::{Cause, GitFailure},
        repo::RefStorage,
    },
    model::Oid,
    platform,
};

/// git holds a ref's lock for milliseconds, so one this old has lost its owner.
const ABANDONED_AFTER: Duration = Duration::from_secs(10);
/// The shorter age at which a lock is removed if a suikou process is known to have died while
/// updating that ref.
const ORPHANED_AFTER: Duration = Duration::from_millis(200);

/// How often a ref's lock is tried for before giving up.
const MAX_LOCK_ATTEMPTS: usize = 1000;

/// With more loose refs than this, git is asked to pack them.
const MOST_LOOSE: usize = 256;

/// Each ref update holds this for reading, so that [`finish_ref_updates`] can wait for all of them.
static UPDATING: RwLock<()> = RwLock::new(());

/// Waits for this process's ref updates and bars new ones, so that exiting leaves no lock file.
pub fn finish_ref_updates() {
    std::mem::forget(UPDATING.write());
}

/// The right to write reviews in one repository. The system releases it if the process dies.
///
/// During an update the file names the ref, so the next writer knows what a dead one left locked.
/// That note only saves waiting for [`ABANDONED_AFTER`], so failing to write or read it is no error.
pub struct WriteLock(File);

impl WriteLock {
    fn write_note(&self, ref_name: &str) {
        let mut file = &self.0;
        if file.rewind().is_ok() {
            // Without the note, recovery only takes longer.
            let _ = file.write_all(format!("{ref_name}\n").as_bytes());
        }
    }

    fn clear_note(&self) {
        self.write_note("");
    }

    /// The ref that the last holder was updating when it died, if it did.
    fn interrupted_ref(&self) -> Option<String> {
        let mut note = String::new();
        // Without the note, recovery only takes longer.
        (&self.0).take(1024).read_to_string(&mut note).ok()?;
        let name = note.lines().next()?;
        // A damaged note must not lead to removing some other file.
        if !is_full_ref_name(name) {
            return None;
        }
        Some(name.to_owned())
    }
}

/// Whether new refs are synced to disk one by one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Syncing {
    Each,
    /// They are written as `git fetch` writes refs. Only for refs that a remote has too.
    AsGitDoes,
}

impl Syncing {
    /// A sync takes milliseconds, so that of thousands of refs would take minutes.
    fn for_refs(count: usize) -> Self {
        if count < 32 { Self::Each } else { Self::AsGitDoes }
    }
}

/// A loose ref that git cannot change until this is dropped or committed.
struct LockedRef {
    file: gix::lock::File,
    /// Whether the ref's folder had to be created.
    folder_is_new: bool,
}

impl Repo {
    /// Waits for the other writers, and clears up after one that died.
    pub fn lock_for_writing(&self) -> Result<WriteLock> {
        let lock = WriteLock(self.lock_file("write.lock")?);
        if let Some(name) = lock.interrupted_ref() {
            let lock_path = self.common_dir().join(format!("{name}.lock"));
            wait_or_break_lock(&lock_path, ORPHANED_AFTER)?;
            lock.clear_note();
        }
        Ok(lock)
    }

    /// Moves `name` to `new`, durably, if it is still at `expected`. Says whether it was.
    pub fn update_ref(
        &self,
        lock: &WriteLock,
        name: &str,
        expected: Option<Oid>,
        new: Oid,
    ) -> Result<bool> {
        let _updating = UPDATING.read();
        if self.ref_storage == RefStorage::Reftable {
            return self.update_through_git(name, expected, &format!("update {name} {new}"));
        }
        lock.write_note(name);
        let updated = self.update_loose(name, expected, new);
        lock.clear_note();
        updated
    }

    /// Removes `name` if it is still at `expected`. Only git can also take it out of `packed-refs`.
    pub fn delete_ref(&self, _: &WriteLock, name: &str, expected: Oid) -> Result<bool> {
        self.update_through_git(name, Some(expected), &format!("delete {name}"))
    }

    /// Sets refs that only mirror a remote, or with `None` removes them. The next fetch would
    /// repair a lost update, so their old values are not checked.
    pub fn mirror_refs(&self, refs: &[(String, Option<Oid>)]) -> Result<()> {
        if refs.is_empty() {
            return Ok(());
        }
        let mut instructions = String::new();
        for (name, id) in refs {
            wait_or_break_lock(&self.common_dir().join(format!("{name}.lock")), ABANDONED_AFTER)?;
            match id {
                Some(id) => instructions.push_str(&format!("update {name} {id}\n")),
                None => instructions.push_str(&format!("delete {name}\n")),
            }
        }
        self.run_update_ref(&instructions, Syncing::for_refs(refs.len()))
    }

    /// Creates all of these refs, or none if one exists already. Says whether it did.
    pub fn create_refs(&self, _: &WriteLock, refs: &[(String, Oid)]) -> Result<bool> {
        let lines = refs.iter().map(|(name, id)| format!("create {name} {id}\n"));
        let instructions: String = lines.collect();
        let Err(error) = self.run_update_ref(&instructions, Syncing::for_refs(refs.len())) else {
            return Ok(true);
        };
        for (name, _) in refs {
            let is_locked = self.common_dir().join(format!("{name}.lock")).exists();
            if is_locked || self.read_ref(name)?.is_some() {
                return Ok(false);
            }
        }
        Err(error)
    }

    /// Has git pack the refs under `prefixes`, and no others, if many of them are loose.
    ///
    /// Each loose ref is a file that every fetch and push has to open, the user's own too. git packs
    /// them only in `git gc`, which no number of refs sets off.
    pub fn pack_refs_if_many(&self, prefixes: &[&str]) -> Result<()> {
        let mut loose = 0;
        for prefix in prefixes {
            loose += self.loose_names(prefix)?.len();
        }
        if loose <= MOST_LOOSE {
            return Ok(());
        }
        let mut git = self.git();
        command::disable_hooks(&mut git);
        command::configure(&mut git, &["core.fsync=reference"]);
        git.arg("pack-refs").args(prefixes.iter().map(|prefix| format!("--include={prefix}*")));
        // If Ctrl-C killed it along with this process, its lock file would block the user's git.
        platform::own_group(&mut git);
        // It fails before git 2.42, and while another git is packing. The refs work as they are.
        command::run_unchecked(&mut git, &[])?;
        Ok(())
    }

    /// Removes the locks that a killed fetch has left on the refs directly under `prefix`.
    pub(in crate::git) fn clear_abandoned_locks(&self, prefix: &str) -> Result<()> {
        // Without the folder there is no lock in it.
        let Ok(entries) = fs::read_dir(self.common_dir().join(prefix)) else { return Ok(()) };
        for entry in entries.flatten() {
            let path = entry.path();
            if path.extension().is_some_and(|extension| extension == "lock") {
                wait_or_break_lock(&path, ABANDONED_AFTER)?;
            }
        }
        Ok(())
    }

    fn update_loose(&self, name: &str, expected: Option<Oid>, new: Oid) -> Result<bool> {
        let path = self.common_dir().join(name);
        let LockedRef { mut file, folder_is_new } = self.lock_ref(&path)?;
        if self.read_ref(name)? != expected {
            return Ok(false);
        }
        let written = file.with_mut(|file| {
            file.write_all(format!("{new}\n").as_bytes())?;
            platform::sync_file(file)
        });
        written.at(FileAction::Write, &path)?;
        file.commit().map_err(|failure| Error::io(FileAction::Write, &path, &failure.error))?;

        // A new folder is itself lost in a power cut unless those above it are synced too.
        for folder in path.ancestors().skip(1).take_while(|folder| *folder != self.common_dir()) {
            platform::sync_dir(folder);
            if !folder_is_new {
                break;
            }
        }
        Ok(true)
    }

    fn lock_ref(&self, path: &Path) -> Result<LockedRef> {
        let lock_path = path.with_added_extension("lock");
        let folder = path.parent().unwrap_or(path);
        let mut folder_is_new = false;
        let mut last_failure = io::Error::other("its lock is never free");
        // `git pack-refs` removes the folder whenever it is empty, so any step may find it gone.
        for _ in 0..MAX_LOCK_ATTEMPTS {
            match self.create_dir(folder) {
                Ok(created) => folder_is_new |= created,
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => continue,
                Err(cause) => return Err(Error::io(FileAction::Create, folder, &cause)),
            }
            last_failure = match self.try_lock_ref(path) {
                Ok(file) => return Ok(LockedRef { file, folder_is_new }),
                Err(cause) => cause,
            };
            match last_failure.kind() {
                io::ErrorKind::AlreadyExists => wait_or_break_lock(&lock_path, ABANDONED_AFTER)?,
                io::ErrorKind::NotFound => {}
                _ => break,
            }
        }
        Err(Error::io(FileAction::Write, &lock_path, &last_failure))
    }

    fn try_lock_ref(&self, path: &Path) -> io::Result<gix::lock::File> {
        let permissions = self.shared_permissions();
        let locked =
            gix::lock::File::acquire_to_update_resource(path, Fail::Immediately, None, permissions);
        locked.map_err(|failure| match failure.downcast_any_ref::<io::Error>() {
            Some(cause) => cause.kind().into(),
            // gix's only failure of its own is that the lock is taken.
            None => io::ErrorKind::AlreadyExists.into(),
        })
    }

    /// Runs one `instruction` of `git update-ref --stdin` if `name` is still at `expected`. Says
    /// whether it was.
    fn update_through_git(
        &self,
        name: &str,
        expected: Option<Oid>,
        instruction: &str,
    ) -> Result<bool> {
        // To git, all zeros means that the ref must not exist.
        let old = expected.unwrap_or_else(|| self.unknown_id());
        match self.run_update_ref(&format!("{instruction} {old}\n"), Syncing::Each) {
            Ok(()) => Ok(true),
            // Someone else has moved the ref. The caller tries again from its new value.
            Err(_) if self.read_ref(name)? != expected => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// Runs `git update-ref --stdin`, again and again while another process holds a lock.
    fn run_update_ref(&self, instructions: &str, syncing: Syncing) -> Result<()> {
        let settings = ["core.logAllRefUpdates=false", "core.packedRefsTimeout=5000"];
        let mut git = self.git();
        command::disable_hooks(&mut git);
        command::configure(&mut git, &settings);
        if syncing == Syncing::Each {
            command::configure(&mut git, &["core.fsync=reference"]);
        }
        git.args(["update-ref", "--stdin"]);
        // If Ctrl-C killed it along with this process, its lock file would block the user's git.
        platform::own_group(&mut git);

        let started = Instant::now();
        loop {
            let output = command::run_unchecked(&mut git, instructions.as_bytes())?;
            if output.status.success() {
                return Ok(());
            }
            let failure = GitFailure::from_stderr(&output.stderr);
            if failure.cause != Cause::Locked || started.elapsed() >= ABANDONED_AFTER {
                return Err(failure.into_error("update a ref"));
            }
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

/// Waits for a lock file to go, and removes it once it is older than `max_age`.
fn wait_or_break_lock(lock_path: &Path, max_age: Duration) -> Result<()> {
    let started = Instant::now();
    let Some(locked_at) = modified_time(lock_path) else { return Ok(()) };
    // A file with another time is a new lock, whose holder is alive.
    while modified_time(lock_path) == Some(locked_at) {
        // A time in the future gives no age, and then the length of this wait decides.
        let age = locked_at.elapsed().unwrap_or(Duration::ZERO);
        if age.max(started.elapsed()) >= max_age {
            return platform::remove_if_there(lock_path).at(FileAction::Remove, lock_path);
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    Ok(())
}

/// `None` if the file is gone. Any other failure comes up again when the lock is taken.
fn modified_time(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|metadata| metadata.modified()).ok()
}
