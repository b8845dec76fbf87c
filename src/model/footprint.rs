//! The paths that a review changes. They let the gate rule out most reviews without reading them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{FileChange, Oid, RepoPath, ReviewId};

/// A review, known only by its commit and its footprint.
#[derive(Clone, Debug)]
pub struct IndexedReview {
    pub id: ReviewId,
    pub tip: Oid,
    /// `None` if the review is damaged. It could then be about any path.
    pub footprint: Option<Footprint>,
}

/// Every path that any snapshot of one review changes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Footprint {
    /// The files that are there before and after. Upstream may have renamed one since.
    pub edited: BTreeSet<RepoPath>,
    /// The files that are added or deleted, and both names of those that are renamed.
    pub others: BTreeSet<RepoPath>,
}

impl Footprint {
    pub fn add(&mut self, file: FileChange) {
        if file.old.is_some() && file.new.is_some() && file.old_path.is_none() {
            self.edited.insert(file.path);
        } else {
            self.others.extend(file.old_path);
            self.others.insert(file.path);
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.edited.union(&self.others)
    }

    pub fn contains(&self, path: &RepoPath) -> bool {
        self.edited.contains(path) || self.others.contains(path)
    }
}
