//! Where a review's change has landed, going by the history of the branches that it is meant for.

use std::sync::Arc;

use super::stack::review_of;
use crate::{
    error::Result,
    model::{Changeset, Oid, Review, Revision, Source, Verdict},
    review::workspace::Workspace,
    source::{self, Landing},
};

/// A landing, with the branch that the change is meant for.
#[derive(Clone)]
pub struct Arrived {
    pub landing: Landing,
    pub branch: Option<Revision>,
}

/// The change of the latest snapshot, on the commits that were last recorded to hold it. A clean
/// rebase takes no new snapshot, so the snapshot's own commits may be long gone.
pub fn recorded_change(workspace: &Workspace, review: &Review) -> Result<Arc<Changeset>> {
    let change = workspace.store().latest_changeset(review)?;
    let Some(latest) = review.latest_snapshot() else { return Ok(change) };
    if review.rewrites.iter().all(|rewrite| rewrite.snapshot != latest.record.id) {
        return Ok(change);
    }
    let series = review.series(latest);
    Ok(Arc::new(Changeset {
        base_commit: series.base_commit,
        head_commit: series.head_commit,
        uncommitted: series.uncommitted,
        ..Changeset::clone(&change)
    }))
}

/// Where `change` has landed, if it has. `source` is the review's, or a newer version of that.
///
/// A change lands on its base branch. If its base is a commit, is gone, or is another review's
/// branch, it can land on the default branch. The history of the commit `searched` is skipped,
/// being known to lack the change.
pub fn find_arrival(
    workspace: &Workspace,
    review: &Review,
    source: &Source,
    change: &Changeset,
    searched: Option<Oid>,
) -> Result<Option<Arrived>> {
    let repo = workspace.repo();
    let Some(base) = source.base() else { return Ok(None) };
    let has_approval = review.has_verdict(Verdict::Approve);
    // Work that may have been in the history before its review has not landed until it is approved.
    // Stopping here also spares a long search.
    if source.may_be_of_landed_work() && !has_approval {
        return Ok(None);
    }
    let is_pinned = matches!(base, Revision::Commit { .. });
    let mut branches = if is_pinned { Vec::new() } else { vec![base.clone()] };
    if is_pinned || source::tip_of(repo, base)?.is_none() || review_of(workspace, base)?.is_some() {
        branches.extend(source::default_branch(repo)?);
    }
    if source::lands_by_being_committed(repo, source)? {
        let landing = source::find_landing(repo, source, change)?;
        return Ok(landing.map(|landing| Arrived { landing, branch: branches.into_iter().next() }));
    }

    let lacks_base = change.base_commit.is_some_and(|commit| !repo.has(commit));
    for branch in branches {
        let landing = match (lacks_base, has_approval) {
            (false, _) => source::landing_on_branch(repo, change, &branch, searched)?,
            (true, true) => landing_without_base(workspace, review, change, &branch)?,
            // A search without the base is slower and can be wrong, so do not let it mark a review
            // that still awaits approval as landed.
            (true, false) => None,
        };
        if let Some(landing) = landing {
            return Ok(Some(Arrived { landing, branch: Some(branch) }));
        }
    }
    Ok(None)
}

/// Searches `branch` for a change whose base commit this clone lacks. Only commits made since the
/// review began count. Otherwise a change that restores an old version of a file would be found to
/// have landed years ago.
fn landing_without_base(
    workspace: &Workspace,
    review: &Review,
    change: &Changeset,
    branch: &Revision,
) -> Result<Option<Landing>> {
    let repo = workspace.repo();
    let began = review.snapshots.first().map_or(0, |first| first.record.stamp.time.timestamp());
    for tip in source::tips_of(repo, branch)? {
        if repo.commit(tip)?.committed >= began
            && let Some(landing) = source::landing_without_base(repo, change, tip)?
            && repo.commit(landing.commit)?.committed >= began
        {
            return Ok(Some(landing));
        }
    }
    Ok(None)
}

/// For a stacked review whose base branch has landed, `source` with the branch that it landed on as
/// the new base. `None` unless the old base is also deleted, or the work has been rebased off it.
/// `last` is the content of the last snapshot.
pub fn source_after_landed_base(
    workspace: &Workspace,
    source: &Source,
    last: &Changeset,
) -> Result<Option<Source>> {
    let repo = workspace.repo();
    let Some(base) = source.base() else { return Ok(None) };
    let Some(Arrived { landing, branch: Some(taker) }) = arrival_of_branch(workspace, base)? else {
        return source::source_after_landed_base(repo, source, last);
    };
    let has_left_base =
        match (source::tip_of(repo, base)?, repo.read_ref(source.branch().unwrap_or("HEAD"))?) {
            (None, _) => true,
            (Some(base_tip), Some(head)) => match repo.merge_base(landing.tip, head)? {
                Some(fork) => {
                    repo.is_ancestor(landing.commit, fork)? && !repo.is_ancestor(fork, base_tip)?
                }
                None => false,
            },
            (Some(_), None) => false,
        };
    Ok(has_left_base.then(|| source.clone().with_base(taker)))
}

/// Where the work of `branch` has landed, going by its review, if it has one.
fn arrival_of_branch(workspace: &Workspace, branch: &Revision) -> Result<Option<Arrived>> {
    let Some(lower) = review_of(workspace, branch)? else { return Ok(None) };
    // A review that cannot be read says so on its own page, and must not stop those above it.
    let Ok(stored) = workspace.store().load(lower.id) else { return Ok(None) };
    let Ok(change) = recorded_change(workspace, &stored.review) else { return Ok(None) };
    find_arrival(workspace, &stored.review, &stored.review.source, &change, None)
}
