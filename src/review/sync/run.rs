//! One sync, from choosing its remotes to updating the notes.

use std::collections::BTreeSet;

use super::{
    exchange::Exchange,
    remote::{pack_refs, pull_remote, push_remote},
    request::{Incoming, Outgoing, ShareRequest, SyncReport, SyncRequest},
};
use crate::{
    error::{Error, Result},
    git::Attendance,
    local::Sharing,
    model::ReviewId,
    review::{approval, workspace::Workspace},
    store::{self, review_not_found},
};

/// A sync that pulls this many reviews also brings the catalogue up to date.
const MANY_REVIEWS: usize = 100;

/// Runs a sync that someone asked for with a command. It has no time limit.
pub fn sync(workspace: &Workspace, request: &SyncRequest) -> Result<SyncReport> {
    let attendance = Attendance::Command(workspace.env().progress.clone());
    let mut report = run(workspace, request, &attendance)?;
    report.private = private_reviews(workspace)?;
    if request.incoming == Incoming::All {
        workspace.register();
    }
    if report.pulled.len() >= MANY_REVIEWS {
        // The inbox would otherwise have to read them all before it could show any.
        workspace.env().or_warn(approval::catalogue(workspace));
    }
    Ok(report)
}

/// Pushes one review, which makes it shared. It ends if it stalls or is cancelled.
pub fn share(workspace: &Workspace, id: ReviewId, request: ShareRequest) -> Result<SyncReport> {
    let ShareRequest { remote, consent, as_branches, cancelled } = request;
    let outgoing = Outgoing::Named(vec![id.into()]);
    let incoming = Incoming::ForPush;
    let request = SyncRequest { remote, incoming, outgoing, consent, as_branches };
    let stall_limit = workspace.env().config.sync.stall_limit();
    let mut report = run(workspace, &request, &Attendance::Asked { stall_limit, cancelled })?;
    if let Some(error) = report.failure() {
        return Err(error);
    }
    report.private = private_reviews(workspace)?;
    Ok(report)
}

pub(super) fn run(
    workspace: &Workspace,
    request: &SyncRequest,
    attendance: &Attendance,
) -> Result<SyncReport> {
    let named = named_reviews(workspace, &request.outgoing)?;
    let mut report = SyncReport::default();
    let is_first_push = matches!(request.outgoing, Outgoing::All)
        || named.iter().any(|id| !workspace.sharing().is_shared(*id));
    let advise = |mut error: Error| {
        // That command sends only what is shared already, so it would leave the review private.
        if is_first_push {
            error.hint = error.hint.replace("run `suikou sync`", "share the review again");
        }
        error
    };
    for remote in choose_remotes(workspace, request, &named)? {
        report.extend(run_with(workspace, &remote, request, &named, attendance).map_err(advise)?);
    }
    report.failures = report.failures.into_iter().map(|(id, error)| (id, advise(error))).collect();
    Ok(report)
}

/// A first push goes where `git push` would. After that, a review syncs where it is.
fn choose_remotes(
    workspace: &Workspace,
    request: &SyncRequest,
    named: &BTreeSet<ReviewId>,
) -> Result<Vec<String>> {
    let asked = request.remote.as_deref();
    let for_pulling = pull_remote(workspace, asked);
    let for_pushing = push_remote(workspace, asked);
    let sharing = workspace.sharing();
    match request.outgoing {
        Outgoing::All => Ok(vec![for_pushing?]),
        Outgoing::Named(_) => {
            let has_them_all = |name: &&String| {
                let shared = &sharing.remote(name).reviews;
                named.iter().all(|id| shared.contains_key(id))
            };
            // A remote that does not exist has no reviews.
            match for_pushing.iter().chain(&for_pulling).find(has_them_all) {
                Some(name) => Ok(vec![name.clone()]),
                None => Ok(vec![for_pushing?]),
            }
        }
        Outgoing::Shared | Outgoing::Nothing => {
            let mut chosen = vec![for_pulling?];
            if let Ok(name) = for_pushing
                && !chosen.contains(&name)
                && !sharing.remote(&name).reviews.is_empty()
            {
                chosen.push(name);
            }
            Ok(chosen)
        }
    }
}

fn run_with(
    workspace: &Workspace,
    remote: &str,
    request: &SyncRequest,
    named: &BTreeSet<ReviewId>,
    attendance: &Attendance,
) -> Result<SyncReport> {
    let sharing = workspace.sharing();
    let before = sharing.remote(remote);
    let mut exchange = Exchange::new(workspace, remote, before, request, named, attendance);
    // What was exchanged before a failure stands, so it is recorded either way.
    let outcome = exchange.run();
    let Exchange { report, merged, remote: after, .. } = exchange;
    let repo = workspace.repo();
    if after != *before || sharing.has_remotes_but(&repo.remotes()) {
        Sharing::record(repo, remote, before, &after)?;
    }
    workspace.env().or_warn(pack_refs(workspace));
    approval::update_notes(workspace, &Vec::from_iter(merged));
    outcome?;
    Ok(report)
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
