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

use crate::{
    error::Result,
    git::Repo,
    local::{WaiterLock, Waiting},
    review::{content, open_review::OpenReview, sync::WaiterSync},
};

/// How often the refs are read even though they are watched. On a network file system, a watch may
/// report nothing.
const SLOW_POLL: Duration = Duration::from_secs(5);
/// For when there is no watch at all, or the caller may cancel.
const QUICK_POLL: Duration = Duration::from_millis(250);

/// How long to wait. By default, for ever.
#[derive(Clone, Debug, Default)]
pub struct WaitLimit {
    pub timeout: Option<Duration>,
    /// Setting this ends the wait as a timeout does.
    pub cancelled: Option<Arc<AtomicBool>>,
}

impl WaitLimit {
    /// How much longer a wait that began at `started` may last.
    fn time_left(&self, started: Instant) -> Duration {
        if self.cancelled.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            return Duration::ZERO;
        }
        match self.timeout {
            Some(timeout) => timeout.saturating_sub(started.elapsed()),
            None => Duration::MAX,
        }
    }
}

/// Calls `check` now, and whenever the review or its policy changes, until it finds something or time is up.
pub(super) fn block<T>(
    open: &mut OpenReview,
    limit: &WaitLimit,
    waiting: Waiting,
    mut check: impl FnMut(&OpenReview) -> Result<Option<T>>,
) -> Result<Option<T>> {
    let started = Instant::now();
    let workspace = open.workspace().clone();
    // Being unable to poll matters only if there is nothing to deliver already.
    let syncing = WaiterSync::start(&workspace, open.id());
    open.reload()?;
    let mut policy = content::policy_version(&workspace, open.review());
    if let Some(found) = check(open)? {
        return Ok(Some(found));
    }
    let _syncing = syncing?;
    if limit.time_left(started).is_zero() {
        return Ok(None);
    }

    let (wake, woken) = mpsc::sync_channel(1);
    // The system's limit on watches may be used up. Polling quickly then does the same job.
    let watcher = watch_refs(workspace.repo(), wake.clone());
    let pause = if watcher.is_ok() && limit.cancelled.is_none() { SLOW_POLL } else { QUICK_POLL };
    // The page says "the agent is waiting" only of the author, so a second agent does not announce.
    let _lock = match workspace.env().agent_name() {
        None => {
            let dirs = &workspace.env().dirs;
            WaiterLock::note_start(
                dirs,
                workspace.repo(),
                open.id(),
                open.review().submissions.len(),
            );
            Some(WaiterLock::announce(dirs, workspace.repo(), open.id(), waiting))
        }
        Some(_) => None,
    };
    loop {
        let has_moved = open.reload()?;
        let policy_before = policy;
        policy = content::policy_version(&workspace, open.review());
        if (has_moved || policy != policy_before)
            && let Some(found) = check(open)?
        {
            return Ok(Some(found));
        }
        let time_left = limit.time_left(started);
        if time_left.is_zero() {
            return Ok(None);
        }
        // Whether a ref moved or the pause ran out, it is time to look again.
        let _ = woken.recv_timeout(time_left.min(pause));
    }
}

fn watch_refs(repo: &Repo, wake: mpsc::SyncSender<()>) -> notify::Result<RecommendedWatcher> {
    // By default reads are reported too, and a waiter would wake itself.
    let config = notify::Config::default().with_event_kinds(EventKindMask::CORE);
    // Events are not filtered by name, since often only a new folder is reported.
    let on_event = move |_| {
        // If the channel is full, the waiter is about to wake anyway.
        let _ = wake.try_send(());
    };
    let mut watcher = RecommendedWatcher::new(on_event, config)?;
    for (folder, recursive) in repo.ref_folders() {
        let mode = if recursive { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
        watcher.watch(&folder, mode)?;
    }
    Ok(watcher)
}
