//! Keeping a review in sync while an agent waits on it.

use std::{sync::mpsc::RecvTimeoutError, thread, time::Duration};

use chrono::Utc;

use super::{
    auto::{remotes_of, send_to, spawn},
    background::{BackgroundSync, Client},
    outbox::{syncs_by_itself, unsent_to},
    polls::{awaited, pull_awaited},
};
use crate::{
    error::{ErrorCode, Result},
    local::{Job, ScheduleFile, Turn, WaiterLock},
    model::ReviewId,
    review::workspace::Workspace,
};

/// How long a waiter holds off reading, so that it does not answer from a copy that is behind.
const FIRST_SYNC_WAIT: Duration = Duration::from_secs(5);
/// Agents that begin to wait within this time of each other share their first poll.
const FIRST_POLL_SPACING: Duration = Duration::from_secs(2);
const FIRST_POLL_CHECK: Duration = Duration::from_millis(50);

/// Has a review polled until it is dropped. A private review is polled once it becomes shared.
pub struct WaiterSync {
    _request: WaiterLock,
    _background: BackgroundSync,
}

impl WaiterSync {
    /// Returns once a shared review is up to date, or its remote has taken too long.
    pub fn start(workspace: &Workspace, id: ReviewId) -> Result<Self> {
        let env = workspace.env();
        let is_shared = syncs_by_itself(workspace, id);
        let is_alone = is_shared && awaited(workspace).is_empty();
        let request = WaiterLock::request_polls(&env.dirs, workspace.repo(), id);
        if is_shared {
            match workspace.repo().lock_for_writing().map(drop) {
                Ok(()) => sync_first(workspace, id, is_alone),
                // The viewer sees the request, and pulls for a waiter that cannot write.
                Err(_) if env.dirs.is_serving() => {}
                Err(error) => {
                    let cause = error.message;
                    return Err(ErrorCode::SyncFailed.error(
                        format!(
                            "This review is shared, and its verdict cannot be fetched. {cause}"
                        ),
                        "Have a person run `suikou start`, which pulls for you, or have the \
                         agent's host run `suikou mcp`.",
                    ));
                }
            }
        }
        let client = Client::Waiter(workspace.root().to_owned(), id);
        Ok(Self { _request: request, _background: BackgroundSync::start(env, client) })
    }
}

fn sync_first(workspace: &Workspace, id: ReviewId, is_alone: bool) {
    let finished = spawn(workspace, move |workspace| {
        for remote in remotes_of(workspace, id) {
            let polls = ScheduleFile::open(workspace.repo(), Job::Poll, &remote);
            if is_alone || unsent_to(workspace, &remote).contains(&id) {
                // This fetches the review too.
                workspace.env().or_warn(send_to(workspace, &[id].into(), &remote));
                polls.restart();
            } else {
                share_next_poll(workspace, &remote, id, &polls);
            }
        }
    });
    if finished.recv_timeout(FIRST_SYNC_WAIT) == Err(RecvTimeoutError::Timeout) {
        workspace.env().warn("The remote has not answered yet, so this review may be behind.");
    }
}

/// Waits for a poll that begins after now. It makes that poll itself, unless another process does.
fn share_next_poll(workspace: &Workspace, remote: &str, id: ReviewId, polls: &ScheduleFile) {
    let asked_at = Utc::now();
    let mut seen = polls.read();
    let success_before = seen.map(|schedule| schedule.last_success);
    while let Some(schedule) = seen {
        // The time alone would mislead after the clock has been set back.
        if Some(schedule.last_success) != success_before && schedule.last_success > asked_at {
            return;
        }
        if schedule.idle_for() >= Some(FIRST_POLL_SPACING) && polls.claim(&schedule) {
            break;
        }
        thread::sleep(FIRST_POLL_CHECK);
        seen = polls.read();
    }
    polls.run(Turn::Extra, || pull_awaited(workspace, remote, id));
}
