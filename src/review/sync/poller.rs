//! Polling a review's remotes while an agent waits on it.

use std::{
    path::Path,
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::Duration,
};

use super::{
    auto::sync_review,
    outbox::{retry_unsent, syncs_by_itself},
};
use crate::{
    error::{Atom, Result},
    model::ReviewId,
    review::{env::Env, workspace::Workspace},
};

/// How long a waiter holds off reading, so that it does not answer from a copy that is behind.
const FIRST_SYNC_WAIT: Duration = Duration::from_secs(5);
const LONGEST_WAITER_PAUSE: Duration = Duration::from_secs(30);
/// How often a waiter checks whether its private review has been shared.
const PRIVATE_PAUSE: Duration = Duration::from_secs(1);

/// The pause between polls of a remote. It grows while nothing happens.
#[derive(Clone, Copy, Debug)]
pub struct Backoff {
    pause: Duration,
    longest: Duration,
}

/// How a poll went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Polled {
    /// Something was exchanged.
    News,
    NoNews,
    Failed,
}

impl Backoff {
    const SHORTEST: Duration = Duration::from_millis(700);

    pub fn up_to(longest: Duration) -> Self {
        Self { pause: Self::SHORTEST, longest }
    }

    /// The pause after a poll.
    pub fn after(&mut self, polled: Polled) -> Duration {
        self.pause = match polled {
            Polled::News => Self::SHORTEST,
            Polled::NoNews => self.pause.mul_f32(1.25).min(self.longest),
            // A server may ban an address from which logins keep failing.
            Polled::Failed => (self.pause * 3).min(self.longest),
        };
        self.pause
    }
}

impl Polled {
    /// Sums up an automatic sync, and warns if it failed.
    pub fn of(env: &Env, exchanged: Result<bool>) -> Self {
        match env.or_warn(exchanged) {
            Some(true) => Self::News,
            Some(false) => Self::NoNews,
            None => Self::Failed,
        }
    }
}

/// Polls a review's remotes on another thread, until it is dropped.
///
/// What the thread merges moves the review's ref, which wakes a waiter like any other write.
pub struct Poller {
    _stop: mpsc::Sender<()>,
}

impl Poller {
    /// Syncs once if the review is shared, then keeps polling. A private review is polled as soon
    /// as it becomes shared. `None` if this process need not poll.
    pub fn start(workspace: &Workspace, id: ReviewId) -> Result<Option<Self>> {
        let env = workspace.env().clone();
        if !env.config.sync.auto {
            return Ok(None);
        }
        let is_shared = syncs_by_itself(workspace, id);
        if is_shared && let Err(error) = workspace.repo().lock_for_writing() {
            if env.dirs.is_serving() {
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

        let root = workspace.root().to_owned();
        let (stop, stopped) = mpsc::channel();
        let (first_done, first_finished) = mpsc::channel::<()>();
        thread::spawn(move || {
            let mut backoff = Backoff::up_to(LONGEST_WAITER_PAUSE);
            let pause =
                if is_shared { backoff.after(poll(&env, &root, id)) } else { PRIVATE_PAUSE };
            drop(first_done);
            keep_polling(&env, &root, id, backoff, pause, &stopped);
        });
        if is_shared
            && first_finished.recv_timeout(FIRST_SYNC_WAIT) == Err(RecvTimeoutError::Timeout)
        {
            workspace.env().warn("The remote has not answered yet, so this review may be behind.");
        }
        Ok(Some(Self { _stop: stop }))
    }
}

fn keep_polling(
    env: &Env,
    root: &Path,
    id: ReviewId,
    mut backoff: Backoff,
    mut pause: Duration,
    stopped: &Receiver<()>,
) {
    let mut opened = None;
    while stopped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
        // Most waits are over before this, so the repository is opened only now.
        if opened.is_none() {
            opened = env.or_warn(Workspace::open(env, root));
        }
        let Some(workspace) = &opened else { return };
        if !syncs_by_itself(workspace, id) {
            retry_unsent(workspace);
            continue;
        }
        let polled = poll(env, root, id);
        // If the remote has just failed, trying it again for other reviews would only add noise.
        if polled != Polled::Failed {
            retry_unsent(workspace);
        }
        pause = backoff.after(polled);
    }
}

/// The repository is opened anew each time, since its remotes may have changed.
fn poll(env: &Env, root: &Path, id: ReviewId) -> Polled {
    Polled::of(env, Workspace::open(env, root).and_then(|workspace| sync_review(&workspace, id)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_waiter_polls_at_least_every_thirty_seconds() {
        for polled in [Polled::NoNews, Polled::Failed] {
            let mut backoff = Backoff::up_to(LONGEST_WAITER_PAUSE);
            let longest = (0..100).map(|_| backoff.after(polled)).max();
            assert_eq!(longest, Some(Duration::from_secs(30)));
        }
    }
}
