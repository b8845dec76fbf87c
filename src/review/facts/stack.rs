//! Stacks: reviews whose base is another review's branch.

use std::{collections::HashMap, sync::Arc};

use crate::{
    cache::Version,
    error::Result,
    model::{BranchReview, Revision, branch_name},
    review::workspace::Workspace,
    source,
    store::REVIEWS,
};

/// The upstream of `branch`, if that is another review's branch. It is then the default base, which
/// stacks the two reviews.
pub fn tracked_base(workspace: &Workspace, branch: Option<&str>) -> Result<Option<Revision>> {
    let Some(branch) = branch else { return Ok(None) };
    let Some(name) = source::upstream_of(workspace.repo(), branch)? else { return Ok(None) };
    if branch_name(&name) == branch_name(branch) {
        return Ok(None);
    }
    let base = Revision::Branch { name };
    Ok(if review_of(workspace, &base)?.is_some() { Some(base) } else { None })
}

/// The reviews in the stack below `branch`, whose base is `base`, nearest first.
pub fn reviews_below(
    workspace: &Workspace,
    base: &Revision,
    branch: Option<&str>,
) -> Result<Vec<BranchReview>> {
    let mut below: Vec<BranchReview> = Vec::new();
    let mut base = Some(base.clone());
    while let Some(revision) = base
        && let Some(lower) = review_of(workspace, &revision)?
    {
        // Stop at a cycle, since two branches may each have been reviewed against the other.
        let is_own = branch.map(branch_name) == Some(&lower.branch);
        if is_own || below.iter().any(|known| known.id == lower.id) {
            break;
        }
        base = Some(lower.base.clone());
        below.push(lower);
    }
    Ok(below)
}

/// The newest review of the branch `base`. `None` for the default branch, where every stack ends
/// even if it has reviews.
pub(super) fn review_of(workspace: &Workspace, base: &Revision) -> Result<Option<BranchReview>> {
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
