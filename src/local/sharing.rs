//! Which reviews are shared, with which remotes, and how the last sync went.
//!
//! Remote-tracking refs cannot say this: they vanish when a remote is wiped, which never means
//! that a review is private again.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use serde::{Deserialize, Serialize};

use super::files;
use crate::{error::Result, git::Repo, model::ReviewId};

/// Where on a remote a review lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Route {
    /// Under `refs/suikou/`.
    Reviews,
    /// As a branch, for hosts that accept no other refs.
    Branches,
}

/// Never under `refs/suikou/`, where a fetch that prunes would delete unpushed reviews.
pub const MIRRORS: &str = "refs/suikou-remotes/";

/// The prefix of the refs in which this clone keeps what it last saw on a remote.
pub fn mirror_prefix(remote: &str, route: Route) -> String {
    match route {
        Route::Reviews => format!("{MIRRORS}{remote}/reviews/"),
        Route::Branches => format!("{MIRRORS}{remote}/branches/"),
    }
}

/// What this repository shares, by remote.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sharing {
    remotes: BTreeMap<String, Remote>,
}

/// What is shared with one remote.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Remote {
    /// Whether reviews that are newly shared go there as branches.
    pub as_branches: bool,
    /// The reviews that are shared, and where on the remote each one is.
    pub reviews: BTreeMap<ReviewId, BTreeSet<Route>>,
    /// Why the last sync of a review failed, if it did.
    pub failures: BTreeMap<ReviewId, String>,
    /// Why the last sync of all reviews failed, if it failed as a whole, as when the remote was
    /// unreachable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
}

static NOTHING_SHARED: Remote = Remote {
    as_branches: false,
    reviews: BTreeMap::new(),
    failures: BTreeMap::new(),
    failure: None,
};

/// Applies to `target` the additions, edits and removals that turned `before` into `after`.
fn apply_changes<V: Clone + PartialEq>(
    target: &mut BTreeMap<ReviewId, V>,
    before: &BTreeMap<ReviewId, V>,
    after: &BTreeMap<ReviewId, V>,
) {
    target.retain(|id, _| after.contains_key(id) || !before.contains_key(id));
    for (id, value) in after {
        if before.get(id) != Some(value) {
            target.insert(*id, value.clone());
        }
    }
}

impl Sharing {
    /// The file that it is kept in.
    pub fn file(repo: &Repo) -> PathBuf {
        repo.common_dir().join("suikou/sharing.json")
    }

    /// Reads what is shared. If the file is missing or damaged, nothing counts as shared, so
    /// nothing is published by mistake.
    pub fn load(repo: &Repo) -> Self {
        files::read_json(&Self::file(repo)).unwrap_or_default()
    }

    /// Saves what one sync has changed about the remote `name`, which is the difference from
    /// `before` to `after`. Several syncs can run at once, so whatever another has saved meanwhile
    /// is kept.
    pub fn record(repo: &Repo, name: &str, before: &Remote, after: &Remote) -> Result<()> {
        let _lock = repo.lock_file("sharing.lock")?;
        let stored = Self::load(repo);
        let mut sharing = stored.clone();
        let remote = sharing.remotes.entry(name.to_owned()).or_default();
        remote.as_branches |= after.as_branches;
        apply_changes(&mut remote.reviews, &before.reviews, &after.reviews);
        apply_changes(&mut remote.failures, &before.failures, &after.failures);
        if after.failure != before.failure {
            remote.failure.clone_from(&after.failure);
        }
        sharing.forget_remotes_but(&repo.remotes());
        if sharing == stored {
            return Ok(());
        }
        files::write_in_repo(repo, &Self::file(repo), &files::to_json(&sharing))
    }

    /// What is shared with one remote, which may be nothing.
    pub fn remote(&self, name: &str) -> &Remote {
        self.remotes.get(name).unwrap_or(&NOTHING_SHARED)
    }

    /// Whether anything is shared with a remote that is not among `existing`.
    pub fn has_remotes_but(&self, existing: &[String]) -> bool {
        self.remotes().any(|(name, _)| !existing.contains(name))
    }

    /// Forgets that a review was on a remote that was renamed or removed, once it is on another.
    fn forget_remotes_but(&mut self, existing: &[String]) {
        let mut still_shared: BTreeSet<ReviewId> = BTreeSet::new();
        for (name, remote) in &self.remotes {
            if existing.contains(name) {
                still_shared.extend(remote.reviews.keys());
            }
        }
        for (name, remote) in &mut self.remotes {
            if !existing.contains(name) {
                remote.reviews.retain(|id, _| !still_shared.contains(id));
            }
        }
    }

    /// The remotes that anything is shared with.
    pub fn remotes(&self) -> impl Iterator<Item = (&String, &Remote)> {
        self.remotes.iter().filter(|(_, remote)| !remote.reviews.is_empty())
    }

    /// The remotes that `review` is shared with.
    pub fn remotes_of(&self, review: ReviewId) -> impl Iterator<Item = (&String, &Remote)> {
        self.remotes().filter(move |(_, remote)| remote.reviews.contains_key(&review))
    }

    /// Whether `review` is shared with any remote.
    pub fn is_shared(&self, review: ReviewId) -> bool {
        self.remotes_of(review).next().is_some()
    }
}
