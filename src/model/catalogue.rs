//! Where each of a repository's reviews stands, in a few words for each.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{Assessment, Blocker, CheckoutId, Oid, ReviewId, Verdict};

/// A repository's reviews, as of one commit of its default branch.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Catalogue {
    pub default_tip: Option<Oid>,
    /// Stands for the default branch's policy. `None` if it has none.
    pub policy: Option<Oid>,
    pub reviews: BTreeMap<ReviewId, Catalogued>,
    /// The commits of the reviews that are deleted or purged.
    pub deleted: BTreeMap<ReviewId, Oid>,
}

/// One review, as it is in the commit `tip`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Catalogued {
    pub tip: Oid,
    pub home: CheckoutId,
    pub updated: DateTime<Utc>,
    /// As far as it can be told without reading the work as it is now.
    pub state: State,
    pub stage: Stage,
}

/// How far a review has come on its way into the default branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stage {
    /// Nobody has approved any snapshot.
    NeverApproved,
    /// It has an approval, but not of its latest snapshot, or it is of files and not of a change.
    CannotLand,
    /// Its latest snapshot is approved, and the default branch does not have that change.
    Approved,
    /// Its latest snapshot is approved, and this commit of the default branch took the change.
    Landed(Oid),
    /// It has an approval. To say more takes this commit, which this clone lacks.
    BaseMissing(Oid),
    /// A part of it cannot be read.
    Unreadable,
}

/// What a list says of a review.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum State {
    NeedsReview,
    ChangesRequested,
    Commented,
    Approved,
    /// It has an approval, and whether that still holds was not established.
    WasApproved,
    Landed,
}

impl State {
    /// `unreviewed` says that there is content, or an answer, that no submission has seen.
    pub fn of(assessment: &Assessment, unreviewed: bool) -> Self {
        if assessment.is_approved() {
            return Self::Approved;
        }
        if unreviewed {
            return Self::NeedsReview;
        }
        if assessment.vetoes().next().is_some() {
            return Self::ChangesRequested;
        }
        // What a policy lacks follows from these, if there are any.
        let mut blockers = assessment.blockers.clone();
        blockers.retain(|blocker| !matches!(blocker, Blocker::Unmet(_)));
        match blockers.as_slice() {
            [Blocker::ContentUnknown] => Self::WasApproved,
            [Blocker::NoApproval] if assessment.verdict == Some(Verdict::Comment) => {
                Self::Commented
            }
            _ => Self::NeedsReview,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::NeedsReview => "Needs review",
            Self::ChangesRequested => "Changes requested",
            Self::Commented => "Commented",
            Self::Approved => "Approved",
            Self::WasApproved => "Approved earlier",
            Self::Landed => "Landed",
        }
    }
}
