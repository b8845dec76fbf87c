//! One sync with one remote, from taking the lock to updating the notes.

use std::{collections::BTreeSet, fs::File, time::Duration};

use super::{
    exchange::Exchange,
    remote::choose_remote,
    request::{Incoming, Outgoing, Progress, SyncReport, SyncRequest},
};
use crate::{
    error::{Atom, Result},
    git::Attendance,
    model::{RepoPath, ReviewId},
    review::{approval, workspace::Workspace},
    store::{self, review_not_found},
};

/// How long an automatic transfer waits for the one before it.
const LONGEST_TURN_WAIT: Duration = Duration::from_secs(10);

/// Runs a sync that someone asked for. It has no time limit.
pub fn sync(
    workspace: &Workspace,
    request: &SyncRequest,
    progress: Progress,
) -> Result<SyncReport> {
    let attendance = match progress {
        Progress::Shown => Attendance::Terminal,
        Progress::Hidden => Attendance::Quiet,
    };
    let mut report = run(workspace, request, attendance)?;
    report.private = private_reviews(workspace)?;
    if request.incoming == Incoming::All {
        workspace.register();
    }
    Ok(report)
}

/// Pushes one review, which makes it shared.
pub fn share(
    workspace: &Workspace,
    id: ReviewId,
    remote: Option<String>,
    as_branches: bool,
) -> Result<SyncReport> {
    let outgoing = Outgoing::Named(vec![id.into()]);
    let request = SyncRequest { remote, incoming: Incoming::ForPush, outgoing, as_branches };
    let report = sync(workspace, &request, Progress::Hidden)?;
    match report.failure() {
        Some(error) => Err(error),
        None => Ok(report),
    }
}

pub(super) fn run(
    workspace: &Workspace,
    request: &SyncRequest,
    attendance: Attendance,
) -> Result<SyncReport> {
    let repo = workspace.repo();
    let remote = choose_remote(workspace, request.remote.as_deref())?;
    let named = named_reviews(workspace, &request.outgoing)?;
    let _lock = take_turn(workspace, attendance)?;

    let mut sharing = workspace.sharing();
    let mut exchange = Exchange {
        workspace,
        remote_name: &remote,
        remote: sharing.remote(&remote),
        request,
        attendance,
        named,
        report: SyncReport::default(),
    };
    // What was exchanged before a failure stands, so it is recorded either way.
    let outcome = exchange.run();
    let report = exchange.report;
    sharing.forget_remotes_but(&repo.remotes());
    sharing.save(repo)?;
    approval::update_notes(workspace, &Vec::from_iter(report.pulled.iter().copied()));
    if !report.untracked.is_empty() {
        let paths: Vec<_> = report.untracked.iter().map(RepoPath::to_string).collect();
        let paths = paths.join(", ");
        workspace
            .env()
            .warn(&format!("The push to {remote} published these untracked files: {paths}"));
    }
    outcome?;
    Ok(report)
}

/// Takes the sync lock. Two fetches into the same mirror would trip over each other's ref locks.
fn take_turn(workspace: &Workspace, attendance: Attendance) -> Result<File> {
    let repo = workspace.repo();
    if attendance != Attendance::Background {
        return repo.lock_file("sync.lock");
    }
    repo.lock_file_within("sync.lock", LONGEST_TURN_WAIT)?.ok_or_else(|| {
        let hint = "Nothing is lost. The next sync sends it.";
        Atom::SyncFailed.error("An earlier transfer has not ended", hint)
    })
}

fn named_reviews(workspace: &Workspace, outgoing: &Outgoing) -> Result<BTreeSet<ReviewId>> {
    let mut named = BTreeSet::new();
    if let Outgoing::Named(queries) = outgoing {
        for query in queries {
            let id = query.only(workspace.reviews_matching(query)?)?;
            named.insert(id.ok_or_else(|| review_not_found(query))?);
        }
    }
    Ok(named)
}

fn private_reviews(workspace: &Workspace) -> Result<BTreeSet<ReviewId>> {
    let sharing = workspace.sharing();
    let mut private = BTreeSet::new();
    for (id, tip) in workspace.store().tips(store::REVIEWS)? {
        if sharing.is_shared(id) {
            continue;
        }
        // One that cannot be read is listed too, since it may well be a review.
        if !matches!(store::is_tombstone(workspace.repo(), tip), Ok(true)) {
            private.insert(id);
        }
    }
    Ok(private)
}
