//! Whether an agent is waiting on a review. A waiting process holds a lock on a file, which the
//! system releases however that process ends.

use std::{
    collections::BTreeSet,
    fs::{self, File, TryLockError},
    io::{self, Write},
    path::Path,
    time::SystemTime,
};

use parking_lot::Mutex;

use super::{Dirs, files, state_folder::StateFolder};
use crate::{git::Repo, model::ReviewId};

/// Held while a lock is probed. Two probes at once would each take the other for a waiter.
static PROBING: Mutex<()> = Mutex::new(());

const POLL_REQUESTS: &str = "poll-requests";

/// What an agent is waiting for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Waiting {
    /// For a verdict alone.
    ForVerdict,
    /// For a verdict or a question.
    ForAnything,
}

/// Shows that an agent is waiting, until it is dropped.
pub struct WaiterLock {
    _lock: Option<File>,
}

impl WaiterLock {
    /// Shows that this process is waiting on `review`.
    ///
    /// This never fails. The lock only informs the reviewer, and the wait works without it.
    pub fn announce(dirs: &Dirs, repo: &Repo, review: ReviewId, waiting: Waiting) -> Self {
        Self::hold(dirs, repo, &lock_name(review, waiting))
    }

    /// Asks whichever process polls a remote to include `review`. Unlike [`Self::announce`], this
    /// is for any agent and not only the author, and reviewers are not shown it.
    pub fn request_polls(dirs: &Dirs, repo: &Repo, review: ReviewId) -> Self {
        Self::hold(dirs, repo, &format!("{POLL_REQUESTS}/{review}"))
    }

    fn hold(dirs: &Dirs, repo: &Repo, name: &str) -> Self {
        let folders = dirs.state_folders(repo.common_dir());
        let file = folders.iter().find_map(|folder| folder.open(repo, name).ok());
        match file {
            Some(file) if file.lock_shared().is_ok() => Self { _lock: Some(file) },
            _ => Self { _lock: None },
        }
    }

    /// Records when the agent began to wait, as the time of a file that holds the number of
    /// `submissions` so far. An agent waits in many short calls, so the file is rewritten only once
    /// that number has changed.
    pub fn note_start(dirs: &Dirs, repo: &Repo, review: ReviewId, submissions: usize) {
        let name = start_name(review);
        let mark = submissions.to_string();
        for folder in dirs.state_folders(repo.common_dir()) {
            if fs::read_to_string(folder.path(&name)).is_ok_and(|noted| noted == mark) {
                return;
            }
            // The time only orders the inbox, so the wait goes on even if no folder takes it.
            if overwrite(&folder, repo, &name, &mark).is_ok() {
                return;
            }
        }
    }

    /// When the wait on `review` began, if [`Self::note_start`] could record it.
    pub fn since(dirs: &Dirs, repo: &Repo, review: ReviewId) -> Option<SystemTime> {
        let folders = dirs.state_folders(repo.common_dir());
        // Most folders have no such file.
        let times =
            folders.iter().map(|folder| fs::metadata(folder.path(&start_name(review)))?.modified());
        times.flatten().max()
    }

    /// The reviews whose author is waiting.
    pub fn reviews(dirs: &Dirs, repo: &Repo) -> BTreeSet<ReviewId> {
        locked_reviews(dirs, repo, "waiters")
    }

    /// The reviews that a running waiter has passed to [`Self::request_polls`].
    pub fn reviews_to_poll(dirs: &Dirs, repo: &Repo) -> BTreeSet<ReviewId> {
        locked_reviews(dirs, repo, POLL_REQUESTS)
    }

    /// What an agent is waiting for in `review`, if one is.
    pub fn of(dirs: &Dirs, repo: &Repo, review: ReviewId) -> Option<Waiting> {
        let folders = dirs.state_folders(repo.common_dir());
        for waiting in [Waiting::ForAnything, Waiting::ForVerdict] {
            let name = lock_name(review, waiting);
            if folders.iter().any(|folder| is_locked(&folder.path(&name))) {
                return Some(waiting);
            }
        }
        None
    }
}

fn locked_reviews(dirs: &Dirs, repo: &Repo, subfolder: &str) -> BTreeSet<ReviewId> {
    let folders = dirs.state_folders(repo.common_dir());
    let lock_files = folders.iter().flat_map(|folder| files::list(&folder.path(subfolder)));
    // The files stay after their waiters have gone.
    lock_files.filter(|path| is_locked(path)).filter_map(|path| review_of(&path)).collect()
}

fn overwrite(folder: &StateFolder, repo: &Repo, name: &str, content: &str) -> io::Result<()> {
    let mut file = folder.open(repo, name)?;
    file.set_len(0)?;
    file.write_all(content.as_bytes())
}

fn lock_name(review: ReviewId, waiting: Waiting) -> String {
    match waiting {
        Waiting::ForVerdict => format!("waiters/{review}"),
        Waiting::ForAnything => format!("waiters/{review}.questions"),
    }
}

fn start_name(review: ReviewId) -> String {
    format!("waiters/{review}.since")
}

/// The review that a lock file is named after. `None` for any other file.
fn review_of(lock_file: &Path) -> Option<ReviewId> {
    let stem = lock_file.file_stem()?.to_str()?;
    stem.parse().ok()
}

fn is_locked(path: &Path) -> bool {
    let _probing = PROBING.lock();
    // On NFS, an exclusive lock needs a file that is open for writing. A sandbox may not allow that.
    let file = File::options().append(true).open(path).or_else(|_| File::open(path));
    // There is no such file until an agent has waited.
    let Ok(file) = file else { return false };
    match file.try_lock() {
        // Closing the file would not be enough: a child that is being spawned holds a copy of it,
        // and the next probe would take that for a waiter.
        Ok(()) => file.unlock().is_err(),
        Err(TryLockError::WouldBlock) => true,
        // No waiter can hold a lock where the file system has none.
        Err(TryLockError::Error(_)) => false,
    }
}
