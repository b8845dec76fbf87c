//! What the remotes lack, and sending it until they have it.
//!
//! There is no queue that could be lost. A shared review is unsent while its tip differs from the
//! mirror of its remote.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    sync::mpsc::{self, Receiver},
    thread,
    time::{Duration, Instant},
};

use super::{
    auto::{remotes_of, send_to},
    mirror::{self, ROUTES, Wanted},
};
use crate::{
    cache::Version,
    error::Result,
    local::{Sharing, mirror_prefix},
    model::ReviewId,
    review::{
        env::{Env, Process},
        send_schedule::Attempt,
        workspace::Workspace,
    },
    store::{REVIEWS, Urgency},
};

/// How long a person's action waits for its push. Past that, the push goes on without it.
const VIEWER_PUSH_WAIT: Duration = Duration::from_secs(2);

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

/// Pushes a review that was just written to, in the way that suits this process.
pub fn send_after_write(workspace: &Workspace, id: ReviewId, urgency: Urgency) {
    if !syncs_by_itself(workspace, id) {
        return;
    }
    let env = workspace.env();
    let stays_running = matches!(env.process, Process::Viewer | Process::McpServer);
    if stays_running
        && urgency == Urgency::CanWait
        && env.send_schedule.put_off(workspace.root(), Instant::now())
    {
        return;
    }
    match env.process {
        Process::Command | Process::McpServer => send_now(workspace, id),
        Process::AboutToSync => {}
        Process::Viewer => {
            let done = send_in_background(workspace, batches_of(workspace, id));
            // Either way the write has succeeded, and the page shows whether it was sent.
            let _ = done.recv_timeout(VIEWER_PUSH_WAIT);
        }
    }
}

/// Pushes a review if it syncs by itself, and then whatever else is unsent. It waits for both.
pub fn send_now(workspace: &Workspace, id: ReviewId) {
    if !syncs_by_itself(workspace, id) {
        return;
    }
    let mut reached = BTreeSet::new();
    for (remote, reviews) in batches_of(workspace, id) {
        workspace.env().send_schedule.begin(workspace.root(), &reviews, Instant::now());
        if let Attempt::Sent = send(workspace, &remote, &reviews) {
            reached.insert(remote);
        }
    }
    if reached.is_empty() {
        return;
    }
    // A remote that has just failed, or that this review has no business with, could hang the caller.
    let mut others = waiting_batches(workspace);
    others.retain(|remote, _| reached.contains(remote));
    wait_for(&send_in_background(workspace, others));
}

/// If it is time, starts to send whatever is unsent. A process that stays running calls this often.
pub fn retry_unsent(workspace: &Workspace) {
    let env = workspace.env();
    if env.config.sync.auto && env.send_schedule.take_look(workspace.root(), Instant::now()) {
        send_in_background(workspace, waiting_batches(workspace));
    }
}

/// The same, in each checkout that this process has sent from.
pub fn retry_everywhere(env: &Env) {
    if !env.config.sync.auto {
        return;
    }
    let mut roots = env.send_schedule.roots();
    roots.retain(|root| env.send_schedule.take_look(root, Instant::now()));
    for workspace in open_all(env, &roots) {
        send_in_background(&workspace, waiting_batches(&workspace));
    }
}

/// Sends what this process has put off, and waits for that. It is about to exit.
pub fn flush(env: &Env) {
    if !env.config.sync.auto {
        return;
    }
    for workspace in open_all(env, &env.send_schedule.roots()) {
        let mut batches = waiting_batches(&workspace);
        // A remote that is known to fail would only delay the exit.
        let sharing = workspace.sharing();
        batches.retain(|remote, reviews| {
            let failures = &sharing.remote(remote).failures;
            reviews.iter().any(|id| !failures.contains_key(id))
        });
        wait_for(&send_in_background(&workspace, batches));
    }
}

pub(super) fn syncs_by_itself(workspace: &Workspace, id: ReviewId) -> bool {
    workspace.env().config.sync.auto && workspace.sharing().is_shared(id)
}

fn open_all(env: &Env, roots: &[PathBuf]) -> Vec<Workspace> {
    // A checkout that has been removed has nothing left to send.
    roots.iter().filter_map(|root| Workspace::open(env, root).ok()).collect()
}

/// One review, for each remote that it is shared with.
fn batches_of(workspace: &Workspace, id: ReviewId) -> Batches {
    remotes_of(workspace, id).into_iter().map(|name| (name, [id].into())).collect()
}

/// What is unsent, and is not being sent by this process now.
fn waiting_batches(workspace: &Workspace) -> Batches {
    let env = workspace.env();
    let sending = env.send_schedule.sending(workspace.root());
    let mut batches = env.or_warn(unsent_by_remote(workspace)).unwrap_or_default();
    batches.retain(|_, reviews| {
        reviews.retain(|id| !sending.contains(id));
        !reviews.is_empty()
    });
    batches
}

/// Sends each batch on a thread of its own, so that a remote that hangs holds up no other. The
/// result is closed once all have ended.
fn send_in_background(workspace: &Workspace, batches: Batches) -> Receiver<()> {
    let (running, done) = mpsc::channel();
    for (remote, reviews) in batches {
        let env = workspace.env().clone();
        let root = workspace.root().to_owned();
        let running = running.clone();
        env.send_schedule.begin(&root, &reviews, Instant::now());
        thread::spawn(move || {
            // A workspace cannot be passed to another thread.
            match env.or_warn(Workspace::open(&env, &root)) {
                Some(workspace) => {
                    send(&workspace, &remote, &reviews);
                }
                None => env.send_schedule.end(&root, &reviews, Attempt::Failed, Instant::now()),
            }
            drop(running);
        });
    }
    done
}

fn wait_for(done: &Receiver<()>) {
    // Nothing is ever sent on this channel. The error is the sign that it has been closed.
    let _ = done.recv();
}

/// Makes a transfer that the schedule knows has begun.
fn send(workspace: &Workspace, remote: &str, reviews: &BTreeSet<ReviewId>) -> Attempt {
    let env = workspace.env();
    let attempt = match env.or_warn(send_to(workspace, reviews, remote)) {
        Some(_) => Attempt::Sent,
        None => Attempt::Failed,
    };
    env.send_schedule.end(workspace.root(), reviews, attempt, Instant::now());
    attempt
}
