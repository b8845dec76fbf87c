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
}

fn sharing_file(repo: &Repo) -> PathBuf {
    repo.common_dir().join("suikou/sharing.json")
}

impl Sharing {
    /// Reads what is shared. Without a sound file nothing is, so nothing is published by mistake.
    pub fn load(repo: &Repo) -> Self {
        files::read_json(&sharing_file(repo)).unwrap_or_default()
    }

    /// Writes the file, if anything has changed. The caller must hold the sync lock.
    pub fn save(&self, repo: &Repo) -> Result<()> {
        if *self == Self::load(repo) {
            return Ok(());
        }
        files::write_in_repo(repo, &sharing_file(repo), &files::to_json(self))
    }

    /// The entry for a remote, which is added if there is none.
    pub fn remote(&mut self, name: &str) -> &mut Remote {
        self.remotes.entry(name.to_owned()).or_default()
    }

    /// Forgets that a review was on a remote that was renamed or removed, once it is on another.
    pub fn forget_remotes_but(&mut self, existing: &[String]) {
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
