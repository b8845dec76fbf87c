//! Finding the commits that followed a landing, and that no approval covers.

use super::{
    candidates::AllReviews,
    panel::{Consensus, Panel},
};
use crate::{
    error::Result,
    model::Oid,
    review::workspace::Workspace,
    source::{ProjectPolicy, between},
};

/// How many commits after a landing are checked for a review that covers them.
const MOST_COMMITS: usize = 20;

/// The commits after `from` up to `to` that the gate would not pass, oldest first.
pub fn unreviewed_commits(workspace: &Workspace, from: Oid, to: Oid) -> Result<Vec<Oid>> {
    let repo = workspace.repo();
    let later = repo.first_parents(to).take_while(|id| *id != from);
    let mut commits: Vec<Oid> = later.take(MOST_COMMITS).collect();
    commits.reverse();
    let Some(oldest) = commits.first() else { return Ok(commits) };

    let reviews = AllReviews::read(workspace)?;
    let reader = workspace.reader(None);
    let is_approved = |start: Option<Oid>, end: Oid| -> Result<bool> {
        let policy = ProjectPolicy::read(repo, start)?;
        let panel = Panel { workspace, reviews: &reviews, policy: &policy, without: None };
        let consensus = panel.consensus(&between(&reader, start, end)?.change)?;
        Ok(matches!(consensus, Consensus::Approved(_)))
    };
    // A range that cannot be read, as one of too many files, has no approval.
    let passes = |start, end| is_approved(start, end).unwrap_or(false);
    let mut unreviewed = Vec::new();
    let mut start = repo.commit(*oldest)?.parents.first().copied();
    let mut rest = commits.as_slice();
    while let Some(first) = rest.first() {
        // One approval may cover several commits in a row.
        let covered = rest.iter().position(|end| passes(start, *end));
        if covered.is_none() {
            unreviewed.push(*first);
        }
        let last = covered.unwrap_or(0);
        start = Some(rest[last]);
        rest = &rest[last + 1..];
    }
    Ok(unreviewed)
}
