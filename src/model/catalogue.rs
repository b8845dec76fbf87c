//! Which of a repository's reviews have landed.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{CheckoutId, Oid, ReviewId};

/// A repository's reviews, as of one commit of its default branch.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Catalogue {
    /// Where the default branch stands, locally and on its remotes.
    pub default_tips: Vec<Oid>,
    /// The version of the default branch's policy, to notice when it changes. `None` if there is
    /// none.
    pub policy: Option<Oid>,
    pub reviews: BTreeMap<ReviewId, Catalogued>,
    /// The tip of each review that is deleted or purged.
    pub deleted: BTreeMap<ReviewId, Oid>,
    /// The reviews that have not landed, so that they can be listed without scanning all of
    /// `reviews`.
    #[serde(skip)]
    pub under_way: Vec<ReviewId>,
}

/// The catalogue's entry for one review. It is valid while the review's ref is at `tip`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Catalogued {
    pub tip: Oid,
    pub home: CheckoutId,
    pub updated: DateTime<Utc>,
    pub stage: Stage,
}

/// How far a review has come on its way into the default branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stage {
    /// The default branch does not have the change of its latest snapshot.
    Unlanded,
    /// The change landed in this commit of the default branch, at this Unix time.
    Landed { commit: Oid, time: i64 },
    /// The review is of chosen files or of a document, so it has no change to land.
    CannotLand,
    /// This clone lacks this base commit, without which it cannot be sure whether the change
    /// landed.
    BaseMissing(Oid),
    /// A part of it cannot be read.
    Unreadable,
}

impl Catalogued {
    /// When the review landed, as a Unix time.
    pub fn landed_at(&self) -> Option<i64> {
        match self.stage {
            Stage::Landed { time, .. } => Some(time),
            _ => None,
        }
    }
}
