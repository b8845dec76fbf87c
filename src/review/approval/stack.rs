//! How the reviews below one in a stack stand, and whether it has to be rebased.

use super::{judgement::assess_current, landing::landed};
use crate::{
    error::Result,
    model::{Blocker, BranchReview, Oid, Review, Revision},
    review::{
        content::{self, CurrentContent},
        facts::{recorded_change, reviews_below},
        workspace::Workspace,
    },
    source::{self, SourceState},
};

/// The reviews below one review in a stack.
pub struct Stack {
    /// From the root up. There is at least one.
    pub below: Vec<LowerReview>,
    pub restack: Option<Restack>,
}

pub struct LowerReview {
    pub review: BranchReview,
    /// The commit that took its change.
    pub landed: Option<Oid>,
    /// Why it is not approved.
    pub blockers: Vec<Blocker>,
}

/// Why a branch has to be rebased.
pub enum Restack {
    /// The branch right below it has moved on.
    BaseMoved { base: String },
    /// The branch below has landed on `onto` by a squash or a rebase, and this branch still has its
    /// old commits.
    BaseLanded { base: String, onto: Revision },
}

impl Restack {
    /// What happened and what to do about it, with the names of branches between backticks.
    pub fn advice(&self) -> String {
        match self {
            Self::BaseMoved { base } => {
                format!("`{base}` has moved on. Rebase this branch onto it.")
            }
            Self::BaseLanded { base, onto } => format!(
                "`{base}` has landed. Restack this branch with `git rebase --onto {onto} {base}`."
            ),
        }
    }
}

impl Stack {
    /// The lowest review that has to be approved before the one on top can land.
    pub fn holding_back(&self) -> Option<&LowerReview> {
        self.below.iter().find(|lower| lower.landed.is_none() && !lower.blockers.is_empty())
    }

    /// A warning that the top review has to be rebased, or that it `is_approved` but is held back
    /// by a review below it.
    pub fn warning(&self, is_approved: bool) -> Option<String> {
        let mut sentences = Vec::from_iter(self.restack.iter().map(Restack::advice));
        if is_approved && let Some(lower) = self.holding_back() {
            let branch = &lower.review.branch;
            let cause = lower.blockers[0].message();
            sentences
                .push(format!("This review is held back by that of `{branch}` below it: {cause}."));
        }
        (!sentences.is_empty()).then(|| sentences.join(" "))
    }
}

/// `None` unless the review's base is another review's branch. `content` is its current content.
pub fn stack(review: &Review, content: &CurrentContent) -> Result<Option<Stack>> {
    let workspace = &content.read_in;
    let Some(base) = content.source.base() else { return Ok(None) };
    let mut below = Vec::new();
    for lower in reviews_below(workspace, base, content.source.branch())?.into_iter().rev() {
        let stored = workspace.store().load(lower.id)?;
        let current = content::current(workspace, &stored.review)?;
        let blockers = assess_current(&stored.review, &current).blockers;
        let commit = landed(&stored.review, &current).map(|landed| landed.commit);
        below.push(LowerReview { review: lower, landed: commit, blockers });
    }
    let Some(nearest) = below.last() else { return Ok(None) };
    let restack = find_restack(workspace, review, content, nearest, &below[0].review.base)?;
    Ok(Some(Stack { below, restack }))
}

fn find_restack(
    workspace: &Workspace,
    review: &Review,
    content: &CurrentContent,
    lower: &LowerReview,
    root: &Revision,
) -> Result<Option<Restack>> {
    let repo = workspace.repo();
    let is_elsewhere = matches!(content.state, SourceState::Elsewhere);
    let change =
        if is_elsewhere { recorded_change(workspace, review)? } else { content.change.clone() };
    let (Some(start), Some(base_branch)) = (change.base_commit, content.source.base()) else {
        return Ok(None);
    };
    let base = lower.review.branch.clone();
    if let Some(commit) = lower.landed {
        let is_on_it = repo.has(start) && repo.is_ancestor(start, commit)?;
        let has_landed = landed(review, content).is_some();
        return Ok(
            (!is_on_it && !has_landed).then(|| Restack::BaseLanded { base, onto: root.clone() })
        );
    }
    let has_moved = if is_elsewhere {
        // This clone's copy of the lower branch may be old or missing, so go by the lower review.
        // The two reviews can be updated in either order, so the branch has moved only if `start`
        // is a head that the lower review once had and has no longer.
        let lower = &workspace.store().load(lower.review.id)?.review;
        let latest = lower.latest_snapshot().and_then(|it| lower.series(it).head_commit);
        let snapshots = lower.snapshots.iter().map(|snapshot| snapshot.record.head_commit);
        let mut heads = snapshots.chain(lower.rewrites.iter().map(|it| it.series.head_commit));
        latest != Some(start) && heads.any(|head| head == Some(start))
    } else {
        source::tip_of(repo, base_branch)?.is_some_and(|tip| tip != start)
    };
    Ok(has_moved.then_some(Restack::BaseMoved { base }))
}
