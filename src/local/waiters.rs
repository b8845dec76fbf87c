//! Whether an agent is waiting, told by locks. The system drops them however a waiter ends.

use std::{
    collections::BTreeSet,
    fs::{self, File, TryLockError},
    sync::{Mutex, PoisonError},
};

use super::Dirs;
use crate::{git::Repo, model::ReviewId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Waiting {
    ForVerdict,
    /// For a verdict or a question.
    ForAnything,
}

/// Shows that an agent is waiting, until it is dropped.
pub struct WaiterLock {
    _lock: Option<File>,
}

fn name(review: ReviewId, waiting: Waiting) -> String {
    match waiting {
        Waiting::ForVerdict => format!("waiters/{review}"),
        Waiting::ForAnything => format!("waiters/{review}.questions"),
    }
}

impl WaiterLock {
    pub fn announce(dirs: &Dirs, repo: &Repo, review: ReviewId, waiting: Waiting) -> Self {
        let name = name(review, waiting);
        let file =
            dirs.places(repo.common_dir()).iter().find_map(|place| place.open(repo, &name).ok());
        Self { _lock: file.filter(|file| file.lock_shared().is_ok()) }
    }

    /// The reviews that an agent is waiting on.
    pub fn reviews(dirs: &Dirs, repo: &Repo) -> BTreeSet<ReviewId> {
        let places = dirs.places(repo.common_dir());
        let files = places
            .iter()
            .filter_map(|place| fs::read_dir(place.path("waiters")).ok())
            .flatten()
            .flatten();
        let ids: BTreeSet<ReviewId> =
            files.filter_map(|file| file.path().file_stem()?.to_str()?.parse().ok()).collect();
        ids.into_iter().filter(|id| Self::of(dirs, repo, *id).is_some()).collect()
    }

    pub fn of(dirs: &Dirs, repo: &Repo, review: ReviewId) -> Option<Waiting> {
        // Two probes at once would each take the other for a waiter.
        static PROBING: Mutex<()> = Mutex::new(());
        let _probing = PROBING.lock().unwrap_or_else(PoisonError::into_inner);
        let is_held = |file: File| match file.try_lock() {
            // A process that is being spawned holds a copy of the file, so closing it is not enough.
            Ok(()) => file.unlock().is_err(),
            Err(error) => matches!(error, TryLockError::WouldBlock),
        };
        let places = dirs.places(repo.common_dir());
        [Waiting::ForAnything, Waiting::ForVerdict].into_iter().find(|waiting| {
            places
                .iter()
                .any(|place| File::open(place.path(&name(review, *waiting))).is_ok_and(is_held))
        })
    }
}
