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
    /// Stands for the default branch's policy. `None` if it has none.
    pub policy: Option<Oid>,
    pub reviews: BTreeMap<ReviewId, Catalogued>,
    /// The commits of the reviews that are deleted or purged.
    pub deleted: BTreeMap<ReviewId, Oid>,
    /// The reviews that have not landed, so that listing them passes over none that have.
    #[serde(skip)]
    pub under_way: Vec<ReviewId>,
}

/// One review, as it is in the commit `tip`.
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
    /// This commit of the default branch took that change, at this time in seconds.
    Landed { commit: Oid, time: i64 },
    /// It is of files or of a document.
    CannotLand,
    /// To be sure whether it has landed takes this commit, which this clone lacks.
    BaseMissing(Oid),
    /// A part of it cannot be read.
    Unreadable,
}

impl Catalogued {
    /// When it landed, in seconds.
    pub fn landed_at(&self) -> Option<i64> {
        match self.stage {
            Stage::Landed { time, .. } => Some(time),
            _ => None,
        }
    }
}
