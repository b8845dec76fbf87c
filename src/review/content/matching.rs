//! Comparing a review's snapshots with one change, which is all that an assessment needs to know.

use std::collections::HashMap;

use super::facts::{facts, policy_of};
use crate::{
    error::{Error, Result},
    model::{Assessment, Changeset, Facts, Match, Oid, PolicyProblem, Review, SnapshotId, assess},
    review::workspace::Workspace,
    source::{ProjectPolicy, same_change},
};

/// Compares snapshots with one change. It compares each once, and keeps the first failure.
pub struct Matcher<'a> {
    workspace: &'a Workspace,
    review: &'a Review,
    change: &'a Changeset,
    known: HashMap<SnapshotId, Match>,
    /// Why some snapshot could not be compared.
    pub failure: Option<Error>,
}

impl<'a> Matcher<'a> {
    pub fn new(workspace: &'a Workspace, review: &'a Review, change: &'a Changeset) -> Self {
        Self { workspace, review, change, known: HashMap::new(), failure: None }
    }

    /// Takes every snapshot to compare like this. The change then only says which policy applies.
    pub fn assuming(mut self, answer: Match) -> Self {
        self.known = self.review.snapshots.iter().map(|it| (it.record.id, answer)).collect();
        self
    }

    /// What the review says of the change, under the review's own policy.
    pub fn assess(&mut self) -> Assessment {
        let policy = policy_of(self.workspace, self.review, self.change);
        let facts = policy.and_then(|policy| self.facts(&policy, None));
        self.assess_with(facts)
    }

    /// The same, under the policy at the tip of a gate's base.
    pub fn assess_under(&mut self, policy: &ProjectPolicy) -> Assessment {
        let facts = self.facts(policy, policy.commit);
        self.assess_with(facts)
    }

    fn facts(&mut self, policy: &ProjectPolicy, base_tip: Option<Oid>) -> Result<Facts> {
        let Self { workspace, review, change, .. } = *self;
        facts(workspace, review, change, policy, base_tip, |snapshot| self.compare(snapshot))
    }

    fn assess_with(&mut self, facts: Result<Facts>) -> Assessment {
        let facts = facts.unwrap_or_else(|error| Facts {
            problem: Some(PolicyProblem::Unreadable(error.message)),
            ..Facts::default()
        });
        assess(self.review, &facts, |snapshot| self.compare(snapshot))
    }

    pub fn compare(&mut self, id: SnapshotId) -> Match {
        if let Some(known) = self.known.get(&id) {
            return *known;
        }
        // With nothing to review, there is nothing to approve.
        if self.change.covered().next().is_none() {
            return Match::Different;
        }
        let Some(snapshot) = self.review.snapshot(id) else { return Match::Unknown };
        let seen = self.workspace.store().changeset(snapshot);
        let found = match seen.and_then(|seen| self.compare_with(&seen)) {
            Ok(found) => found,
            Err(error) => {
                self.failure.get_or_insert(error);
                Match::Unknown
            }
        };
        self.known.insert(id, found);
        found
    }

    fn compare_with(&self, seen: &Changeset) -> Result<Match> {
        if !same_change(self.workspace.repo(), seen, self.change)? {
            return Ok(Match::Different);
        }
        let has_unseen_file = !self.change.unseen_files_since(seen).is_empty();
        Ok(if has_unseen_file { Match::SameWithUnseenFile } else { Match::Same })
    }
}
