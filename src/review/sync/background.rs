//! The one loop that syncs in the background, for the viewer, a waiting agent and the MCP server.
//!
//! At each tick it looks at every remote in use, and starts the transfers that the repository's
//! [`ScheduleFile`]s say are due. What a poll merges moves a review's ref, which wakes its waiters
//! like any other write.

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{
        Arc,
        mpsc::{self, Receiver, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use super::{
    auto::{outcome, pull_from, spawn},
    outbox::{self, unsent_to},
    polls::{Readers, awaited, pause_between_listings, pull_awaited, pull_under_way},
};
use crate::{
    local::{Job, Outcome, PUSH_SPACING, ScheduleFile, Turn},
    model::ReviewId,
    review::{env::Env, workspace::Workspace},
};

const TICK: Duration = Duration::from_millis(500);
/// Opening a repository is most of the work of a tick. But its folder may come to hold another
/// repository, so each is opened anew this often.
const REOPEN_AFTER: Duration = Duration::from_secs(10);
/// The viewer asks for more reviews than a waiter does, so it polls this often whoever else has.
const VIEWER_LONGEST_PAUSE: Duration = Duration::from_secs(15);
/// How late a waiter takes its turn while a viewer runs, so that the viewer's poll serves both.
const LATE_FOR_VIEWER: Duration = Duration::from_secs(1);
/// How late a process takes its turn after a failure. It may lack a network or credentials that
/// another has, which then gets there first.
const LATE_AFTER_FAILURE: Duration = Duration::from_secs(2);

/// Whom the loop works for. It sends what is unsent for all of them.
pub enum Client {
    /// Looks after every project. It polls while someone cares: a reader, a command that notifies
    /// the reviewer, or a waiting agent, which may be unable to fetch for itself.
    Viewer(Arc<Readers>),
    /// Looks after the checkout at this root, and polls the remotes that the review is shared with.
    Waiter(PathBuf, ReviewId),
    /// Looks after the checkout that it was started in, if any, and those that its calls write to.
    /// It never polls, since a call that waits is a [`Client::Waiter`].
    McpServer(Option<PathBuf>),
}

/// What this process has itself done with one remote of one repository.
#[derive(Default)]
struct History {
    has_failed: bool,
    /// When it last found nothing to send.
    all_sent_at: Option<Instant>,
    /// When the viewer's last poll began and ended. `None` if nobody has cared since.
    viewer_poll: Option<(Instant, Instant)>,
    /// When the viewer's last listing of all reviews began, of those that succeeded.
    listed_at: Option<Instant>,
}

/// One remote, as one tick sees it.
struct Remote<'a> {
    workspace: &'a Workspace,
    name: &'a str,
    history: &'a Arc<Mutex<History>>,
}

/// Keeps the loop running on another thread, until it is dropped.
pub struct BackgroundSync {
    _stop: mpsc::Sender<()>,
}

impl BackgroundSync {
    /// Starts the loop, unless automatic syncing is off.
    pub fn start(env: &Env, client: Client) -> Self {
        let (stop, stopped) = mpsc::channel();
        if env.config.sync.auto {
            let env = env.clone();
            thread::spawn(move || run(&env, &client, &stopped));
        }
        Self { _stop: stop }
    }
}

fn run(env: &Env, client: &Client, stopped: &Receiver<()>) {
    let mut histories = HashMap::new();
    let mut workspaces = HashMap::new();
    let mut opened_at = Instant::now();
    while stopped.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
        if opened_at.elapsed() >= REOPEN_AFTER {
            workspaces.clear();
            opened_at = Instant::now();
        }
        for root in client.roots(env) {
            // A checkout that is gone has nothing to sync, and the inbox says that it is missing.
            let opened =
                workspaces.entry(root).or_insert_with_key(|root| Workspace::open(env, root));
            let Ok(workspace) = &*opened else { continue };
            for (name, _) in workspace.sharing().remotes() {
                let key = (workspace.repo().common_dir().to_owned(), name.clone());
                let remote = Remote { workspace, name, history: histories.entry(key).or_default() };
                remote.send_if_due();
                match client {
                    Client::Viewer(readers) => remote.poll_for_viewer(readers),
                    Client::Waiter(_, id) => remote.poll_for_waiter(*id),
                    Client::McpServer(_) => {}
                }
            }
        }
    }
}

impl Client {
    fn roots(&self, env: &Env) -> Vec<PathBuf> {
        match self {
            Self::Viewer(_) => env.projects().iter().map(|it| it.root().to_owned()).collect(),
            Self::Waiter(root, _) => vec![root.clone()],
            Self::McpServer(root) => root.iter().cloned().chain(outbox::written_roots()).collect(),
        }
    }
}

impl Remote<'_> {
    fn send_if_due(&self) {
        // Looking more often would race with the commands that are about to push for themselves.
        if self.history.lock().all_sent_at.is_some_and(|time| time.elapsed() < PUSH_SPACING) {
            return;
        }
        if unsent_to(self.workspace, self.name).is_empty() {
            self.history.lock().all_sent_at = Some(Instant::now());
            return;
        }
        self.start_if_due(Job::Send, Duration::ZERO, false, outbox::send_unsent);
    }

    fn poll_for_waiter(&self, id: ReviewId) {
        if self.workspace.sharing().remote(self.name).reviews.contains_key(&id) {
            let has_viewer = self.workspace.env().dirs.is_serving();
            let late = if has_viewer { LATE_FOR_VIEWER } else { Duration::ZERO };
            self.start_if_due(Job::Poll, late, false, move |workspace, remote| {
                pull_awaited(workspace, remote, id)
            });
        }
    }

    fn poll_for_viewer(&self, readers: &Arc<Readers>) {
        let notifies = !self.workspace.env().config.notify.command.is_empty();
        if !readers.is_anyone_reading() && !notifies && awaited(self.workspace).is_empty() {
            self.history.lock().viewer_poll = None;
            return;
        }
        let looked_at = readers.last_look_at_inbox();
        let History { viewer_poll, listed_at, .. } = *self.history.lock();
        let cannot_wait = viewer_poll.is_none_or(|(began, ended)| {
            looked_at > Some(began) || ended.elapsed() >= VIEWER_LONGEST_PAUSE
        });
        let pause = pause_between_listings(self.workspace, self.name);
        let lists_all = looked_at > listed_at || listed_at.is_none_or(|it| it.elapsed() >= pause);

        let readers = readers.clone();
        let history = self.history.clone();
        self.start_if_due(Job::Poll, Duration::ZERO, cannot_wait, move |workspace, remote| {
            let began = Instant::now();
            if viewer_poll.is_none() {
                // A reader who comes back should not have to sit out a long pause.
                ScheduleFile::open(workspace.repo(), Job::Poll, remote).restart();
            }
            let pulled = if lists_all {
                pull_from(workspace, remote)
            } else {
                pull_under_way(workspace, remote, &readers.open_reviews())
            };
            let mut history = history.lock();
            history.viewer_poll = Some((began, Instant::now()));
            if lists_all && pulled.is_ok() {
                history.listed_at = Some(began);
            }
            outcome(workspace, pulled)
        });
    }

    /// Starts `transfer` if none is running, and either the pause has been over for `late` or this
    /// process `cannot_wait`. It gets a thread, so that a remote that hangs holds up no other.
    fn start_if_due(
        &self,
        job: Job,
        mut late: Duration,
        cannot_wait: bool,
        transfer: impl FnOnce(&Workspace, &str) -> Outcome + Send + 'static,
    ) {
        if self.history.lock().has_failed {
            late += LATE_AFTER_FAILURE;
        }
        let file = ScheduleFile::open(self.workspace.repo(), job, self.name);
        let Some(schedule) = file.read() else { return };
        let turn = match schedule.idle_for() {
            Some(idle) if idle.saturating_sub(late) >= schedule.pause => Turn::Regular,
            Some(_) if cannot_wait => Turn::Extra,
            _ => return,
        };
        if file.claim(&schedule) {
            let name = self.name.to_owned();
            let history = self.history.clone();
            spawn(self.workspace, move |workspace| {
                let outcome = file.run(turn, || transfer(workspace, &name));
                history.lock().has_failed = outcome == Outcome::Failed;
            });
        }
    }
}
