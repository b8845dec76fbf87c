//! Shared reviews sync by themselves. This never prompts, and a failure is only a warning.

use std::{
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use super::{Env, Handle, Outgoing, SyncRequest, Synced, sync::mirror};
use crate::{
    error::{Atom, Result},
    git::{Attendance, Repo},
    local::{Sharing, WaiterLock},
    model::ReviewId,
};

/// How long a waiter holds off reading, so that it does not answer from a copy that is behind.
const FIRST_SYNC: Duration = Duration::from_secs(5);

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

    /// The pause after a poll that brought something, or did not.
    pub fn after(&mut self, news: bool) -> Duration {
        self.pause = if news { Self::SHORTEST } else { self.pause.mul_f32(1.25).min(self.longest) };
        self.pause
    }
}

#[derive(Clone, Debug, Default, Hash)]
pub struct ShareStatus {
    /// Empty for a private review.
    pub remotes: Vec<String>,
    /// Whether this clone has records that a remote lacks.
    pub unsent: bool,
    pub failure: Option<String>,
}

/// Stops the polling when it is dropped.
pub(super) struct Poller {
    _stop: Option<mpsc::Sender<()>>,
}

impl Env {
    /// Exchanges one review with each of its remotes, and says whether anything came.
    pub fn sync_review(&self, repo: &Repo, id: ReviewId) -> Result<bool> {
        let remotes = Sharing::load(repo).remotes_of(id).map(|(name, _)| name.clone()).collect();
        self.sync_with(repo, remotes, false, &Outgoing::Named(vec![id.into()]))
    }

    /// Exchanges everything that is shared, and takes new reviews from those remotes.
    pub fn sync_shared(&self, repo: &Repo) -> Result<bool> {
        let remotes = Sharing::load(repo).remotes().map(|(name, _)| name.clone()).collect();
        self.sync_with(repo, remotes, true, &Outgoing::Shared)
    }

    pub(super) fn sync_with(
        &self,
        repo: &Repo,
        remotes: Vec<String>,
        pull: bool,
        push: &Outgoing,
    ) -> Result<bool> {
        let sync = |remote| {
            let request = SyncRequest {
                remote: Some(remote),
                pull,
                push: push.clone(),
                as_branches: false,
                attendance: Attendance::Background,
            };
            let synced = self.sync(repo, &request)?;
            synced.failure().map_or(Ok(!synced.pulled.is_empty() || !synced.pushed.is_empty()), Err)
        };
        // Collected first, so that one remote's failure does not keep the others from syncing.
        let outcomes: Vec<Result<bool>> = remotes.into_iter().map(sync).collect();
        outcomes.into_iter().try_fold(false, |news, outcome| Ok(outcome? || news))
    }

    /// `None` if nothing is shared. Otherwise, whether an agent is waiting on a shared review.
    pub fn awaits_remote(&self, repo: &Repo) -> Option<bool> {
        let sharing = Sharing::load(repo);
        sharing.remotes().next()?;
        Some(WaiterLock::reviews(&self.dirs, repo).into_iter().any(|id| sharing.is_shared(id)))
    }
}

impl Handle<'_> {
    pub fn is_shared(&self) -> bool {
        Sharing::load(&self.repo).is_shared(self.id())
    }

    /// Pushes the review, which makes it shared.
    pub fn share(&self, remote: Option<String>, as_branches: bool) -> Result<Synced> {
        let push = Outgoing::Named(vec![self.id().into()]);
        let synced = self.env.sync(
            &self.repo,
            &SyncRequest { remote, pull: false, push, as_branches, attendance: Attendance::Quiet },
        )?;
        synced.failure().map_or(Ok(synced), Err)
    }

    pub fn share_status(&self) -> ShareStatus {
        let (sharing, mut status) = (Sharing::load(&self.repo), ShareStatus::default());
        for (name, remote) in sharing.remotes_of(self.id()) {
            let mirrored = |route| {
                self.repo.read_ref(&format!("{}{}", mirror(name, route), self.id())).ok().flatten()
            };
            status.unsent |=
                remote.reviews[&self.id()].iter().any(|route| mirrored(*route) != Some(self.tip()));
            status.failure = status.failure.or_else(|| remote.failures.get(&self.id()).cloned());
            status.remotes.push(name.clone());
        }
        status
    }

    /// Pushes what was just written, if the review is shared.
    pub fn send_if_shared(&self) {
        if self.env.config.sync.auto {
            self.env.or_warn(self.env.sync_review(&self.repo, self.id()));
        }
    }

    /// Pushes, then keeps polling on another thread. What it merges moves the ref, and so wakes
    /// the waiter like any other write.
    pub(super) fn poll_remotes(&self) -> Result<Poller> {
        if !self.env.config.sync.auto || !self.is_shared() {
            return Ok(Poller { _stop: None });
        }
        if let Err(error) = self.repo.lock_for_writing() {
            return match self.env.dirs.is_serving() {
                true => Ok(Poller { _stop: None }),
                false => Err(Atom::SyncFailed.error(
                    format!("This review is shared, and its verdict cannot be fetched. {}", error.message),
                    "Have a person run `suikou start`, which pulls for you, or have the agent's host run `suikou mcp`.",
                )),
            };
        }
        let (env, root, id) = (self.env.clone(), self.repo.root().to_owned(), self.id());
        let ((stop, stopped), (first_done, first)) = (mpsc::channel(), mpsc::channel::<()>());
        thread::spawn(move || {
            let (mut backoff, mut first_done) =
                (Backoff::up_to(Duration::from_secs(30)), Some(first_done));
            loop {
                let news =
                    env.or_warn(Repo::open(&root).and_then(|repo| env.sync_review(&repo, id)));
                drop(first_done.take());
                if stopped.recv_timeout(backoff.after(news == Some(true)))
                    != Err(RecvTimeoutError::Timeout)
                {
                    break;
                }
            }
        });
        if first.recv_timeout(FIRST_SYNC) == Err(RecvTimeoutError::Timeout) {
            self.env.warn("The remote has not answered yet, so this review may be behind.");
        }
        Ok(Poller { _stop: Some(stop) })
    }
}
