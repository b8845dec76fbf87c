//! Shared reviews sync by themselves. This never prompts, and a failure is only a warning.

use std::{
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use super::{
    request::{Incoming, Outgoing, SyncRequest},
    run::run,
};
use crate::{
    error::{Atom, Result},
    git::Attendance,
    local::WaiterLock,
    model::ReviewId,
    review::{env::Process, workspace::Workspace},
};

/// How long a waiter holds off reading, so that it does not answer from a copy that is behind.
const FIRST_SYNC_WAIT: Duration = Duration::from_secs(5);
/// How long a person's action waits for its push. Past that, the push goes on without it.
const VIEWER_PUSH_WAIT: Duration = Duration::from_secs(2);
const LONGEST_WAITER_PAUSE: Duration = Duration::from_secs(30);

/// The pause between polls of a remote. It grows while nothing happens.
#[derive(Clone, Copy, Debug)]
pub struct Backoff {
    pause: Duration,
    longest: Duration,
}

impl Backoff {
    const SHORTEST: Duration = Duration::from_millis(700);

    pub fn up_to(longest: Duration) -> Self {
        Self { pause: Self::SHORTEST, longest }
    }

    /// The pause after a poll that brought news, or did not.
    pub fn after(&mut self, news: bool) -> Duration {
        self.pause = if news { Self::SHORTEST } else { self.pause.mul_f32(1.25).min(self.longest) };
        self.pause
    }
}

/// Exchanges one review with each of its remotes, and says whether anything was exchanged.
pub fn sync_review(workspace: &Workspace, id: ReviewId) -> Result<bool> {
    let outgoing = Outgoing::Named(vec![id.into()]);
    sync_with_each(workspace, remotes_of(workspace, id), Incoming::ForPush, &outgoing)
}

/// Exchanges everything that is shared, and takes new reviews from those remotes.
pub fn sync_shared(workspace: &Workspace) -> Result<bool> {
    let remotes = workspace.sharing().remotes().map(|(name, _)| name.clone()).collect();
    sync_with_each(workspace, remotes, Incoming::All, &Outgoing::Shared)
}

/// Takes every review from the remotes that this one is shared with.
pub fn pull_from_remotes_of(workspace: &Workspace, id: ReviewId) -> Result<bool> {
    sync_with_each(workspace, remotes_of(workspace, id), Incoming::All, &Outgoing::Nothing)
}

/// Pushes one review to one remote, whether or not it is shared with that one.
pub fn send_to(workspace: &Workspace, id: ReviewId, remote: String) -> Result<bool> {
    sync_with_each(workspace, vec![remote], Incoming::ForPush, &Outgoing::Named(vec![id.into()]))
}

/// Whether any review of this repository is shared.
pub fn has_shared(workspace: &Workspace) -> bool {
    workspace.sharing().remotes().next().is_some()
}

/// Whether an agent in this repository is waiting on a shared review.
pub fn is_awaited(workspace: &Workspace) -> bool {
    let sharing = workspace.sharing();
    let awaited = WaiterLock::reviews(&workspace.env().dirs, workspace.repo());
    awaited.into_iter().any(|id| sharing.is_shared(id))
}

/// Pushes a review that was just written to, in the way that suits this process.
pub fn send_after_write(workspace: &Workspace, id: ReviewId) {
    match workspace.env().process {
        Process::Command => send_now(workspace, id),
        Process::Waiter => {}
        Process::Viewer => send_in_background(workspace, id),
    }
}

/// Pushes a review if it syncs by itself, and waits until that is done.
pub fn send_now(workspace: &Workspace, id: ReviewId) {
    if syncs_by_itself(workspace, id) {
        workspace.env().or_warn(sync_review(workspace, id));
    }
}

fn send_in_background(workspace: &Workspace, id: ReviewId) {
    if !syncs_by_itself(workspace, id) {
        return;
    }
    let sync = sync_for_thread(workspace, id);
    let (done, finished) = mpsc::channel::<()>();
    thread::spawn(move || {
        sync();
        drop(done);
    });
    // Either way the write has succeeded, and the page shows whether it was sent.
    let _ = finished.recv_timeout(VIEWER_PUSH_WAIT);
}

/// Polls a review's remotes on another thread, until it is dropped.
///
/// What the thread merges moves the review's ref, which wakes a waiter like any other write.
pub struct Poller {
    _stop: mpsc::Sender<()>,
}

impl Poller {
    /// Syncs once, then keeps polling. `None` if this process need not poll.
    pub fn start(workspace: &Workspace, id: ReviewId) -> Result<Option<Self>> {
        if !syncs_by_itself(workspace, id) {
            return Ok(None);
        }
        if let Err(error) = workspace.repo().lock_for_writing() {
            if workspace.env().dirs.is_serving() {
                return Ok(None);
            }
            return Err(Atom::SyncFailed.error(
                format!(
                    "This review is shared, and its verdict cannot be fetched. {}",
                    error.message
                ),
                "Have a person run `suikou start`, which pulls for you, or have the agent's host \
                 run `suikou mcp`.",
            ));
        }
        let sync = sync_for_thread(workspace, id);
        let (stop, stopped) = mpsc::channel();
        let (first_done, first_finished) = mpsc::channel::<()>();
        thread::spawn(move || {
            let mut backoff = Backoff::up_to(LONGEST_WAITER_PAUSE);
            let mut news = sync();
            drop(first_done);
            while stopped.recv_timeout(backoff.after(news)) == Err(RecvTimeoutError::Timeout) {
                news = sync();
            }
        });
        if first_finished.recv_timeout(FIRST_SYNC_WAIT) == Err(RecvTimeoutError::Timeout) {
            workspace.env().warn("The remote has not answered yet, so this review may be behind.");
        }
        Ok(Some(Self { _stop: stop }))
    }
}

/// A function that syncs one review and says whether there was news. A workspace cannot be sent
/// to another thread, so it opens one of its own.
fn sync_for_thread(workspace: &Workspace, id: ReviewId) -> impl Fn() -> bool + Send + use<> {
    let env = workspace.env().clone();
    let root = workspace.root().to_owned();
    move || {
        let news = Workspace::open(&env, &root).and_then(|workspace| sync_review(&workspace, id));
        env.or_warn(news) == Some(true)
    }
}

fn syncs_by_itself(workspace: &Workspace, id: ReviewId) -> bool {
    workspace.env().config.sync.auto && workspace.sharing().is_shared(id)
}

fn remotes_of(workspace: &Workspace, id: ReviewId) -> Vec<String> {
    workspace.sharing().remotes_of(id).map(|(name, _)| name.clone()).collect()
}

/// One remote's failure does not keep the others from syncing. The first is returned at the end.
fn sync_with_each(
    workspace: &Workspace,
    remotes: Vec<String>,
    incoming: Incoming,
    outgoing: &Outgoing,
) -> Result<bool> {
    let mut news = false;
    let mut first_failure = None;
    for remote in remotes {
        let outgoing = outgoing.clone();
        let request = SyncRequest { remote: Some(remote), incoming, outgoing, as_branches: false };
        let failure = match run(workspace, &request, Attendance::Background) {
            Ok(report) => {
                news |= !report.pulled.is_empty() || !report.pushed.is_empty();
                report.failure()
            }
            Err(error) => Some(error),
        };
        first_failure = first_failure.or(failure);
    }
    match first_failure {
        Some(error) => Err(error),
        None => Ok(news),
    }
}
