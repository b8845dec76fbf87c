//! What the remotes lack, and sending it until they have it.
//!
//! There is no queue that could be lost. A shared review is unsent while its tip differs from the
//! mirror of its remote.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use super::{
    auto::{outcome, remotes_of, send_to, spawn},
    mirror::{self, ROUTES, Wanted},
};
use crate::{
    cache::Version,
    error::Result,
    local::{Job, Outcome, PUSH_SPACING, ScheduleFile, Sharing, Turn, mirror_prefix},
    model::ReviewId,
    review::{
        env::{Env, Process},
        workspace::Workspace,
    },
    store::{REVIEWS, Urgency},
};

/// How long a person's action waits for its push. Past that, the push goes on without it.
const VIEWER_PUSH_WAIT: Duration = Duration::from_secs(2);

/// The checkouts in which this process has written to a shared review, and when it last pushed there.
static LAST_PUSH: Mutex<BTreeMap<PathBuf, Option<Instant>>> = Mutex::new(BTreeMap::new());

/// Reviews, by the remote that they are to be sent to.
type Batches = BTreeMap<String, BTreeSet<ReviewId>>;

/// The shared reviews of which some remote lacks a part. That includes deletions and purges.
pub fn unsent(workspace: &Workspace) -> Result<BTreeSet<ReviewId>> {
    Ok(unsent_by_remote(workspace)?.into_values().flatten().collect())
}

fn unsent_by_remote(workspace: &Workspace) -> Result<Batches> {
    let repo = workspace.repo();
    let mut prefixes = vec![REVIEWS.to_owned()];
    for (name, _) in workspace.sharing().remotes() {
        prefixes.extend(ROUTES.map(|route| mirror_prefix(name, route)));
    }
    let mut files = repo.ref_files(&prefixes);
    files.push(Sharing::file(repo));

    let remembered = &workspace.env().remembered.unsent;
    remembered.get_or_read(repo.common_dir(), Version::of_files(&files), || {
        let mut batches = Batches::new();
        for (name, remote) in workspace.sharing().remotes() {
            batches.insert(name.clone(), mirror::unsent(workspace, name, remote, &Wanted::All)?);
        }
        Ok(batches)
    })
}

/// The reviews of which `remote` lacks a part.
pub fn unsent_with(workspace: &Workspace, remote: &str) -> Result<BTreeSet<ReviewId>> {
    Ok(unsent_by_remote(workspace)?.remove(remote).unwrap_or_default())
}

/// [`unsent_with`], with a warning in place of a failure.
pub(super) fn unsent_to(workspace: &Workspace, remote: &str) -> BTreeSet<ReviewId> {
    workspace.env().or_warn(unsent_with(workspace, remote)).unwrap_or_default()
}

/// Pushes a review that was just written to, in the way that suits this process.
pub fn send_after_write(workspace: &Workspace, id: ReviewId, urgency: Urgency) {
    if !syncs_by_itself(workspace, id) {
        return;
    }
    let last_push = *LAST_PUSH.lock().entry(workspace.root().to_owned()).or_default();
    let has_just_pushed = last_push.is_some_and(|time| time.elapsed() < PUSH_SPACING);
    match workspace.env().process {
        Process::AboutToSync => {}
        // The background sync sends it, together with any messages that follow.
        Process::Viewer | Process::McpServer if urgency == Urgency::CanWait && has_just_pushed => {}
        Process::Command | Process::McpServer => send_now(workspace, id),
        Process::Viewer => {
            let started = Instant::now();
            let start = |remote: String| spawn(workspace, move |it| send_first(it, &remote, id));
            let pushes: Vec<_> = remotes_of(workspace, id).into_iter().map(start).collect();
            for push in pushes {
                // Either way the write has succeeded, and the page shows whether it was sent.
                let _ = push.recv_timeout(VIEWER_PUSH_WAIT.saturating_sub(started.elapsed()));
            }
        }
    }
}

/// Pushes a review if it syncs by itself, and then whatever else its remotes lack. It waits for both.
pub fn send_now(workspace: &Workspace, id: ReviewId) {
    if syncs_by_itself(workspace, id) {
        for remote in remotes_of(workspace, id) {
            send_first(workspace, &remote, id);
        }
    }
}

/// Sends what this process has put off, and waits for that. It is about to exit.
pub fn flush(env: &Env) {
    for root in written_roots() {
        // A checkout that has been removed has nothing left to send.
        let Ok(workspace) = Workspace::open(env, &root) else { continue };
        for (name, remote) in workspace.sharing().remotes() {
            // A remote that is known to fail would only delay the exit.
            if unsent_to(&workspace, name).iter().any(|id| !remote.failures.contains_key(id)) {
                send_unsent(&workspace, name);
            }
        }
    }
}

/// The checkouts in which this process has written to a shared review.
pub(super) fn written_roots() -> Vec<PathBuf> {
    LAST_PUSH.lock().keys().cloned().collect()
}

pub(super) fn syncs_by_itself(workspace: &Workspace, id: ReviewId) -> bool {
    workspace.env().config.sync.auto && workspace.sharing().is_shared(id)
}

/// Sends all that `remote` lacks.
pub(super) fn send_unsent(workspace: &Workspace, remote: &str) -> Outcome {
    let reviews = unsent_to(workspace, remote);
    if reviews.is_empty() { Outcome::NoNews } else { send(workspace, remote, &reviews) }
}

/// Sends one review at once. If that gets through, the rest of what `remote` lacks follows, unless
/// another transfer may be sending that already.
fn send_first(workspace: &Workspace, remote: &str, id: ReviewId) {
    let file = ScheduleFile::open(workspace.repo(), Job::Send, remote);
    let was_idle = file.read().is_some_and(|schedule| schedule.idle_for().is_some());
    file.run(Turn::Extra, || {
        let outcome = send(workspace, remote, &[id].into());
        if outcome != Outcome::Failed && was_idle {
            send_unsent(workspace, remote);
        }
        outcome
    });
}

fn send(workspace: &Workspace, remote: &str, reviews: &BTreeSet<ReviewId>) -> Outcome {
    LAST_PUSH.lock().insert(workspace.root().to_owned(), Some(Instant::now()));
    outcome(workspace, send_to(workspace, reviews, remote))
}
