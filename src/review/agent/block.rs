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
    model::Verdict,
    review::{open_review::OpenReview, pull_request::PullRequestSync, sync::WaiterSync},
};

/// How often the refs are read even though they are watched. On a network file system, a watch may
/// report nothing.
const SLOW_POLL: Duration = Duration::from_secs(5);
/// For when there is no watch at all, or the caller may cancel.
const QUICK_POLL: Duration = Duration::from_millis(250);

/// How soon, at the earliest, an approval is compared with the work again.
const SECOND_LOOK: Duration = Duration::from_secs(2);
/// That reads the worktree, so the waiter then rests for this many times as long as it took.
const IDLE_PER_LOOK: u32 = 100;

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

/// Calls `check` now, and whenever the review changes, until it finds something or time is up.
///
/// An approval can come to hold with no change to the review: by a rebase, an edit that is undone, a
/// new policy, or a veto that is lifted elsewhere. So once there is one, `check` is also called now
/// and then.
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
    let _exchanging = PullRequestSync::for_waiter(&workspace, open.id());
    open.reload()?;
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
    let mut next_look = Instant::now() + SECOND_LOOK;
    loop {
        let has_moved = open.reload()?;
        let has_approval = open.review().has_verdict(Verdict::Approve);
        let began = Instant::now();
        if has_moved || (has_approval && began >= next_look) {
            if let Some(found) = check(open)? {
                return Ok(Some(found));
            }
            next_look = Instant::now() + SECOND_LOOK.max(began.elapsed() * IDLE_PER_LOOK);
        }
        let until_next_look = next_look.saturating_duration_since(Instant::now());
        let pause = if has_approval { pause.min(until_next_look) } else { pause };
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
