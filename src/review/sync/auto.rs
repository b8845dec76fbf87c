//! The transfers that shared reviews make by themselves. They never prompt, and end if they stall.
//!
//! Each transfer says whether anything was exchanged.

use std::{
    collections::BTreeSet,
    sync::mpsc::{self, Receiver},
    thread,
};

use super::{
    mirror::Wanted,
    publish_check::Consent,
    request::{Incoming, Outgoing, SyncRequest},
    run::run,
};
use crate::{
    error::Result, git::Attendance, local::Outcome, model::ReviewId, review::workspace::Workspace,
};

/// Exchanges one review with each of its remotes.
pub fn sync_review(workspace: &Workspace, id: ReviewId) -> Result<bool> {
    with_each(&remotes_of(workspace, id), |remote| send_to(workspace, &[id].into(), remote))
}

/// Takes every review from the remotes that this one is shared with.
pub fn pull_from_remotes_of(workspace: &Workspace, id: ReviewId) -> Result<bool> {
    with_each(&remotes_of(workspace, id), |remote| pull_from(workspace, remote))
}

/// Takes every review from one remote.
pub fn pull_from(workspace: &Workspace, remote: &str) -> Result<bool> {
    exchange(workspace, remote, Incoming::All, Outgoing::Nothing)
}

/// Takes some reviews from one remote.
pub(super) fn pull(workspace: &Workspace, remote: &str, wanted: Wanted) -> Result<bool> {
    exchange(workspace, remote, Incoming::Only(wanted), Outgoing::Nothing)
}

/// Pushes reviews to one remote, whether or not they are shared with that one.
pub fn send_to(workspace: &Workspace, reviews: &BTreeSet<ReviewId>, remote: &str) -> Result<bool> {
    let named = reviews.iter().map(|id| (*id).into()).collect();
    exchange(workspace, remote, Incoming::ForPush, Outgoing::Named(named))
}

/// Sums up a transfer for its schedule, and warns if it failed.
pub(super) fn outcome(workspace: &Workspace, exchanged: Result<bool>) -> Outcome {
    match workspace.env().or_warn(exchanged) {
        Some(true) => Outcome::News,
        Some(false) => Outcome::NoNews,
        None => Outcome::Failed,
    }
}

/// Runs `work` on another thread. Nothing is sent on the channel, which closes once `work` ends.
///
/// A workspace cannot be passed between threads, so the repository is opened anew. That also takes
/// in any change to its remotes.
pub fn spawn(
    workspace: &Workspace,
    work: impl FnOnce(&Workspace) + Send + 'static,
) -> Receiver<()> {
    let (running, finished) = mpsc::channel();
    let env = workspace.env().clone();
    let root = workspace.root().to_owned();
    thread::spawn(move || {
        if let Some(workspace) = env.or_warn(Workspace::open(&env, &root)) {
            work(&workspace);
        }
        drop(running);
    });
    finished
}

pub(super) fn remotes_of(workspace: &Workspace, id: ReviewId) -> Vec<String> {
    workspace.sharing().remotes_of(id).map(|(name, _)| name.clone()).collect()
}

fn exchange(
    workspace: &Workspace,
    remote: &str,
    incoming: Incoming,
    outgoing: Outgoing,
) -> Result<bool> {
    let request = SyncRequest {
        remote: Some(remote.to_owned()),
        incoming,
        outgoing,
        consent: Consent::default(),
        as_branches: false,
    };
    let stall_limit = workspace.env().config.sync.stall_limit();
    let report = run(workspace, &request, &Attendance::Automatic { stall_limit })?;
    match report.failure() {
        Some(error) => Err(error),
        None => Ok(!report.pulled.is_empty() || !report.pushed.is_empty()),
    }
}

/// One remote's failure does not keep the others from syncing. The first is returned at the end.
fn with_each(remotes: &[String], sync: impl Fn(&str) -> Result<bool>) -> Result<bool> {
    let outcomes: Vec<_> = remotes.iter().map(|remote| sync(remote)).collect();
    let mut news = false;
    for outcome in outcomes {
        news |= outcome?;
    }
    Ok(news)
}
