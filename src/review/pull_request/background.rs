//! Exchanging by itself: while an agent waits or a page is open, and after an agent's command.
//!
//! As with remotes, no process leads. The link's own file says when an exchange is due, and whichever
//! process finds that makes it for all.

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

use super::exchange::{has_changed, is_due, sync_if_due};
use crate::{
    error::Result,
    local::{LinkFiles, WaiterLock},
    model::{PullRequestState, ReviewId},
    review::{
        approval,
        env::{Env, Process},
        open_review::OpenReview,
        sync::{self, Readers, SyncReport},
        workspace::Workspace,
    },
};

const TICK: Duration = Duration::from_secs(1);
/// How long a waiter holds off reading, so that it does not miss what the pull request has already.
const FIRST_EXCHANGE_WAIT: Duration = Duration::from_secs(5);
/// How long a command waits for the forge. Past that, a later exchange posts what it wrote.
const COMMAND_WAIT: Duration = Duration::from_secs(20);
/// How late this process takes its turn after a failure. It may lack a network or a token that
/// another has, which then gets there first.
const LATE_AFTER_FAILURE: Duration = Duration::from_secs(3);

static HAS_FAILED: AtomicBool = AtomicBool::new(false);

/// Keeps exchanging on another thread, until it is dropped.
pub struct PullRequestSync {
    _stop: mpsc::Sender<()>,
}

impl PullRequestSync {
    /// Looks after the review that an agent waits on, also if it is linked only later.
    pub(in crate::review) fn for_waiter(workspace: &Workspace, id: ReviewId) -> Self {
        let is_linked = workspace.link_files(id).read().is_some();
        if is_linked && workspace.env().config.sync.auto {
            // Whether or not the forge has answered by then, the wait goes on.
            let _ = start(workspace, id, Duration::ZERO).recv_timeout(FIRST_EXCHANGE_WAIT);
        }
        let root = workspace.root().to_owned();
        Self::run(workspace.env(), move |_| vec![root.clone()], move |_| vec![id])
    }

    /// Looks after the reviews that are open in a page, and those that an agent waits on, since
    /// that may have no network or no token. While any page is open, the viewer pulls colleagues'
    /// verdicts on all reviews, so it then keeps every status too.
    pub fn for_viewer(env: &Env, readers: Arc<Readers>) -> Self {
        let roots = |env: &Env| env.projects().iter().map(|it| it.root().to_owned()).collect();
        Self::run(env, roots, move |workspace| {
            let mut reviews = readers.open_reviews();
            reviews.extend(WaiterLock::reviews_to_poll(&workspace.env().dirs, workspace.repo()));
            if readers.is_anyone_reading() {
                reviews.extend(reviews_with_a_status(workspace));
            }
            reviews
        })
    }

    /// At each tick, starts the exchanges that are due for the `reviews` of each of `roots`.
    fn run(
        env: &Env,
        roots: impl Fn(&Env) -> Vec<PathBuf> + Send + 'static,
        reviews: impl Fn(&Workspace) -> Vec<ReviewId> + Send + 'static,
    ) -> Self {
        let (stop, stopped) = mpsc::channel();
        let env = env.clone();
        let work = move || {
            // An exchange opens its repository anew. These only tell whether one is due.
            let mut workspaces = HashMap::new();
            while env.config.sync.auto
                && stopped.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout)
            {
                for root in roots(&env) {
                    let opened =
                        workspaces.remove(&root).or_else(|| Workspace::open(&env, &root).ok());
                    // A checkout that is gone has nothing to exchange.
                    let Some(workspace) = opened else { continue };
                    let linked = LinkFiles::reviews(workspace.repo());
                    if !linked.is_empty() {
                        let wanted = reviews(&workspace);
                        for id in linked.into_iter().filter(|id| wanted.contains(id)) {
                            start_if_due(&workspace, id);
                        }
                    }
                    workspaces.insert(root, workspace);
                }
            }
        };
        thread::spawn(work);
        Self { _stop: stop }
    }
}

/// Posts what the review has for its pull request, if it has one, such as a reply or a new status.
/// A command calls this because it may exit before any background exchange is made.
pub fn catch_up(open: &OpenReview) {
    let workspace = open.workspace();
    let env = workspace.env();
    let Some(link) = workspace.link_files(open.id()).read() else { return };
    if env.config.sync.auto && link.posts && env.or_warn(has_changed(open, &link)) == Some(true) {
        let finished = start(workspace, open.id(), COMMAND_WAIT);
        if finished.recv_timeout(COMMAND_WAIT) == Err(RecvTimeoutError::Timeout) {
            env.warn("The forge has not answered yet. `suikou pr sync` sends what is left.");
        }
    }
}

/// Does [`catch_up`] for each linked review that a push or a pull has moved.
pub fn catch_up_after_sync(workspace: &Workspace, report: &SyncReport) {
    for id in LinkFiles::reviews(workspace.repo()) {
        // A review that was deleted, or cannot be read, has nothing to post.
        if (report.pushed.contains(&id) || report.pulled.contains(&id))
            && let Ok(open) = OpenReview::open(workspace, id)
        {
            catch_up(&open);
        }
    }
}

/// The reviews for which this clone keeps the status of a pull request that is still open.
fn reviews_with_a_status(workspace: &Workspace) -> Vec<ReviewId> {
    // The inbox reports reviews that cannot be listed.
    let Ok(catalogue) = approval::catalogue(workspace) else { return Vec::new() };
    let has_status = |id: &ReviewId| {
        let link = workspace.link_files(*id).read();
        link.is_some_and(|link| link.posts && link.progress.state == PullRequestState::Open)
    };
    let linked = LinkFiles::reviews(workspace.repo()).into_iter();
    linked.filter(|id| catalogue.under_way.contains(id)).filter(has_status).collect()
}

fn start_if_due(workspace: &Workspace, id: ReviewId) {
    let Some(link) = workspace.link_files(id).read() else { return };
    // The page or the wait reports a review that is deleted or cannot be read.
    let Ok(open) = OpenReview::open(workspace, id) else { return };
    let late = if HAS_FAILED.load(Ordering::Relaxed) { LATE_AFTER_FAILURE } else { Duration::ZERO };
    if workspace.env().or_warn(is_due(&open, &link, late)) == Some(true) {
        start(workspace, id, Duration::ZERO);
    }
}

/// Makes an exchange on a thread of its own, so that a forge that hangs holds up nothing else. The
/// channel closes when it ends.
fn start(workspace: &Workspace, id: ReviewId, patience: Duration) -> Receiver<()> {
    sync::spawn(workspace, move |workspace| {
        let outcome = exchange_unasked(workspace, id, patience);
        HAS_FAILED.store(outcome.is_err(), Ordering::Relaxed);
        workspace.env().or_warn(outcome);
    })
}

fn exchange_unasked(workspace: &Workspace, id: ReviewId, patience: Duration) -> Result<()> {
    // In a process of this kind, git never prompts, and a write leaves its push to the next sync.
    let workspace = workspace.for_process(Process::AboutToSync);
    sync_if_due(&mut OpenReview::open(&workspace, id)?, patience)
}
