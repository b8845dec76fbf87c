//! Comparing a review's snapshots with one change, which is all that an assessment needs to know.

use std::collections::HashMap;

use crate::{
    error::Error,
    model::{Assessment, Changeset, Match, Review, SnapshotId, assess},
    review::workspace::Workspace,
    source::same_change,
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

    /// What the review says of the change.
    pub fn assess(&mut self) -> Assessment {
        assess(self.review, |snapshot| self.compare(snapshot))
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
        let found =
            match seen.and_then(|seen| same_change(self.workspace.repo(), &seen, self.change)) {
                Ok(true) => Match::Same,
                Ok(false) => Match::Different,
                Err(error) => {
                    self.failure.get_or_insert(error);
                    Match::Unknown
                }
            };
        self.known.insert(id, found);
        found
    }
}
