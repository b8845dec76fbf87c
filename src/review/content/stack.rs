//! Stacks: reviews whose base is another review's branch.

use std::{collections::HashMap, sync::Arc};

use crate::{
    cache::Version,
    error::Result,
    model::{BranchReview, Changeset, Oid, Review, Revision, Source, branch_name},
    review::workspace::Workspace,
    source,
    store::REVIEWS,
};

/// The reviews that one review stands on.
pub struct Stack {
    /// From the root up. There is at least one.
    pub below: Vec<BranchReview>,
    /// Whether the branch right below has moved on, so that this one has to be rebased onto it.
    pub needs_restack: bool,
}

/// `None` unless the review's base is another review's branch. `change` is its content.
pub fn stack(workspace: &Workspace, review: &Review, change: &Changeset) -> Result<Option<Stack>> {
    let mut below = reviews_below(workspace, &review.source)?;
    let Some(lower) = below.first() else { return Ok(None) };
    let Some(base) = review.source.base() else { return Ok(None) };
    // Any other clone may have the branch as it was long ago, or not at all.
    let lower_tip = if workspace.is_home(review) {
        source::tip_of(workspace.repo(), base)?
    } else {
        let lower = &workspace.store().load(lower.id)?.review;
        lower.latest_snapshot().and_then(|snapshot| lower.series(snapshot).head_commit)
    };
    let needs_restack = lower_tip.is_some() && lower_tip != change.base_commit;
    below.reverse();
    Ok(Some(Stack { below, needs_restack }))
}

/// The tip of the branch at the root of a review's stack, or else of the default branch. The
/// remote's is preferred, since anyone can commit to their own copy.
pub fn root_tip(workspace: &Workspace, source: &Source) -> Result<Option<Oid>> {
    let below = reviews_below(workspace, source)?;
    let root = match below.last() {
        Some(lowest) => Some(&lowest.base),
        None => source.base(),
    };
    if let Some(root) = root
        && let Some(tip) = source::published_tip(workspace.repo(), root)?
    {
        return Ok(Some(tip));
    }
    source::published_default_tip(workspace.repo())
}

/// The branch that `branch` tracks, if that is another review's.
pub fn tracked_base(workspace: &Workspace, branch: Option<&str>) -> Result<Option<Revision>> {
    let Some(branch) = branch else { return Ok(None) };
    let Some(name) = source::upstream_of(workspace.repo(), branch)? else { return Ok(None) };
    if branch_name(&name) == branch_name(branch) {
        return Ok(None);
    }
    let base = Revision::Branch { name };
    Ok(if review_of(workspace, &base)?.is_some() { Some(base) } else { None })
}

/// Nearest first.
fn reviews_below(workspace: &Workspace, source: &Source) -> Result<Vec<BranchReview>> {
    let mut below: Vec<BranchReview> = Vec::new();
    let mut base = source.base().cloned();
    while let Some(revision) = base
        && let Some(lower) = review_of(workspace, &revision)?
    {
        // Two branches may each have been reviewed against the other.
        let is_own = source.branch().map(branch_name) == Some(&lower.branch);
        if is_own || below.iter().any(|known| known.id == lower.id) {
            break;
        }
        base = Some(lower.base.clone());
        below.push(lower);
    }
    Ok(below)
}

/// The newest review of the branch `base`. The default branch is a root, even if it has reviews.
fn review_of(workspace: &Workspace, base: &Revision) -> Result<Option<BranchReview>> {
    let Some(name) = base.branch().map(branch_name) else { return Ok(None) };
    if source::is_default_branch(workspace.repo(), name)? {
        return Ok(None);
    }
    Ok(reviews_by_branch(workspace)?.get(name).cloned())
}

fn reviews_by_branch(workspace: &Workspace) -> Result<Arc<HashMap<String, BranchReview>>> {
    let repo = workspace.repo();
    let version = Version::of_files(&repo.ref_files(&[REVIEWS.to_owned()]));
    workspace.env().remembered.branch_reviews.get_or_read(repo.common_dir(), version, || {
        let mut reviews = HashMap::new();
        for listed in workspace.list()? {
            let source = &listed.summary.source;
            let Some(branch) = source.branch() else { continue };
            let Some(base) = source.base() else { continue };
            let branch = branch_name(branch).to_owned();
            let name = listed.summary.name.clone();
            let review = BranchReview { id: listed.id, name, branch, base: base.clone() };
            reviews.entry(review.branch.clone()).or_insert(review);
        }
        Ok(Arc::new(reviews))
    })
}
