//! The one mechanism behind `wait` and the event loop: watch the refs, then read, then block.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
    time::{Duration, Instant},
};

use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use uuid::Uuid;

use super::Handle;
use crate::{
    error::{Atom, Result},
    git::Repo,
    local::{WaiterLock, Waiting},
    model::Role,
    source::Landing,
};

/// The backstop, for network file systems on which a watch reports nothing.
const SLOW_POLL: Duration = Duration::from_secs(5);
/// For when there is no watch at all, or a caller may cancel.
const QUICK_POLL: Duration = Duration::from_millis(250);

/// How long to wait.
#[derive(Clone, Debug, Default)]
pub struct WaitLimit {
    pub timeout: Option<Duration>,
    /// Setting this ends the wait as a timeout does.
    pub cancelled: Option<Arc<AtomicBool>>,
}

/// Something for the agent. It counts as delivered only once [`Handle::confirm`] is called.
#[must_use]
pub struct Delivery<T> {
    pub output: T,
    pub(super) ids: Vec<Uuid>,
    pub(super) declined: bool,
}

impl<T> Delivery<T> {
    pub(super) fn of_nothing(output: T) -> Self {
        Self { output, ids: Vec::new(), declined: false }
    }
}

impl Handle<'_> {
    /// To be called after the output is flushed. Until then, the next call would get it again.
    pub fn confirm<T>(&self, delivery: &Delivery<T>) {
        self.env.or_warn(self.cursor().mark(&delivery.ids, delivery.declined));
        // The poll that brought a verdict may not live to derive its notes.
        if !delivery.ids.is_empty() && self.is_shared() {
            self.env.update_notes(&self.repo, &[self.id()]);
        }
    }

    /// Takes a snapshot before a wait. Whatever goes wrong, a verdict can still be delivered.
    /// Returns where the change landed, if the work has outgrown the review.
    pub(super) fn refresh_or_warn(&mut self) -> Result<Option<Landing>> {
        match self.refresh(Role::Agent) {
            Ok(present) => Ok(present.outgrown),
            Err(error) if error.atom == Atom::ReviewNotFound => Err(error),
            Err(error) => {
                self.env.warn(&format!("No snapshot was taken. {}", error.with_hint()));
                Ok(None)
            }
        }
    }

    /// Calls `check` now, and whenever the review changes, until it finds something.
    pub(super) fn block<T>(
        &mut self,
        patience: &WaitLimit,
        waiting: Waiting,
        mut check: impl FnMut(&Self) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let started = Instant::now();
        let poller = self.poll_remotes();
        self.reload()?;
        if let Some(found) = check(self)? {
            return Ok(Some(found));
        }
        let _poller = poller?;
        let left = || patience.timeout.map(|timeout| timeout.saturating_sub(started.elapsed()));
        let is_over = || {
            left() == Some(Duration::ZERO)
                || patience.cancelled.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed))
        };
        if is_over() {
            return Ok(None);
        }

        let (wake, woken) = mpsc::sync_channel(1);
        let watcher = watch(&self.repo, wake.clone());
        let poll =
            if watcher.is_some() && patience.cancelled.is_none() { SLOW_POLL } else { QUICK_POLL };
        let _presence = WaiterLock::announce(&self.env.dirs, &self.repo, self.id(), waiting);
        loop {
            if self.reload()?
                && let Some(found) = check(self)?
            {
                return Ok(Some(found));
            }
            if is_over() {
                return Ok(None);
            }
            let _ = woken.recv_timeout(left().map_or(poll, |left| left.min(poll)));
        }
    }
}

fn watch(repo: &Repo, wake: mpsc::SyncSender<()>) -> Option<RecommendedWatcher> {
    // By default reads are reported too, and a waiter would wake itself. Events are not filtered by
    // name, since often only a new folder is reported.
    let config = notify::Config::default().with_event_kinds(EventKindMask::CORE);
    let mut watcher = RecommendedWatcher::new(move |_| _ = wake.try_send(()), config).ok()?;
    for (folder, recursive) in repo.ref_folders() {
        watcher
            .watch(
                &folder,
                if recursive { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive },
            )
            .ok()?;
    }
    Some(watcher)
}
