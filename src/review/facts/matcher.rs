//! Compares a review's snapshots with one change, and assesses the review with the results.

use std::collections::HashMap;

use super::{arrival::find_arrival, base::Base, gather::gather};
use crate::{
    error::{Error, Result},
    model::{Assessment, Changeset, Facts, Match, PolicyProblem, Review, SnapshotId, assess},
    review::workspace::Workspace,
    source::same_change,
};

/// What `review` says of `change`, against the review's own base. No other review is asked, so this
/// is not yet whether the change may land.
pub fn assess_alone(workspace: &Workspace, review: &Review, change: &Changeset) -> Assessment {
    let source = &review.source;
    let base = find_arrival(workspace, review, source, change, None)
        .and_then(|arrived| Base::of_review(workspace, source, change, arrived.as_ref()));
    Matcher::new(workspace, review, change).assess(&Base::or_unreadable(base))
}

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

    /// Makes every snapshot compare as `answer`, without reading it. The change is then used only
    /// for the policy.
    pub fn assuming(mut self, answer: Match) -> Self {
        self.known = self.review.snapshots.iter().map(|it| (it.record.id, answer)).collect();
        self
    }

    /// What the review says of the change, if it were to land on `base`.
    pub fn assess(&mut self, base: &Base) -> Assessment {
        let Self { workspace, review, change, .. } = *self;
        let facts = gather(workspace, review, change, base, |snapshot| self.compare(snapshot));
        let facts = facts.unwrap_or_else(|error| Facts {
            problem: Some(PolicyProblem::Unreadable(error.message)),
            ..Facts::default()
        });
        let assessment = assess(review, &facts, |snapshot| self.compare(snapshot));
        assessment.with_cause_of_doubt(self.failure.as_ref())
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
