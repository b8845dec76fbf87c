//! Ids. Each kind has its own type, and all are UUIDs.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{RepoPath, shorten};
use crate::error::{Error, ErrorCode};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {$(
        $(#[$doc])*
        #[derive(
            Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
        )]
        #[serde(transparent)]
        pub struct $name(pub Uuid);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl FromStr for $name {
            type Err = uuid::Error;
            fn from_str(text: &str) -> Result<Self, Self::Err> {
                text.parse().map(Self)
            }
        }
    )*};
}

ids! {
    // These have no doc comments, which would be copied into every schema that holds an id.
    ProjectId,
    ReviewId,
    RoundId,
    SnapshotId,
    SubmissionId,
    ChangeId,
    CheckId,
    ImportId,
    /// A comment or a reply. A thread has the id of its comment.
    MessageId,
    /// A checkout, named so as to tell nothing about the machine.
    CheckoutId,
}

/// Where a message's id holds the last 32 bits of its review's id. The bytes after it stay random,
/// because they choose the record's folder and serve as the short id.
const REVIEW_TAG: std::ops::Range<usize> = 9..13;

impl ReviewId {
    /// The last eight digits, which stand for the id in text for people.
    pub fn short(self) -> String {
        hex::encode(self.tag())
    }

    /// The id of a file in this review's JSON. It comes from the file's first path, so it survives
    /// a rename.
    pub fn artifact(self, first_path: &RepoPath) -> Uuid {
        Uuid::new_v5(&self.0, first_path.as_bytes())
    }

    /// The last 32 bits of the id.
    fn tag(&self) -> &[u8] {
        &self.0.as_bytes()[12..]
    }
}

impl SnapshotId {
    /// The snapshot id in a comment on lines that exist only in an intermediate commit. No snapshot
    /// has those lines or this id, so every release shows the comment as outdated, with its quote.
    pub const NONE: Self = Self(Uuid::nil());
}

impl MessageId {
    /// Makes a message id from the UUID `fresh` by embedding the tag of `review`, so that the
    /// review can be found from the message id without searching them all.
    pub fn within(review: ReviewId, fresh: Uuid) -> Self {
        let mut bytes = fresh.into_bytes();
        bytes[REVIEW_TAG].copy_from_slice(review.tag());
        Self(Uuid::from_bytes(bytes))
    }

    /// Whether the id has the tag of `review`. That is no proof, since two reviews can share a tag.
    pub fn may_belong_to(self, review: ReviewId) -> bool {
        &self.0.as_bytes()[REVIEW_TAG] == review.tag()
    }
}

/// An id as a user typed it: whole, or an ending of six or more characters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IdQuery(String);

impl IdQuery {
    const SHORTEST: usize = 6;

    /// Takes what was typed, in either case and with any spaces around it.
    pub fn new(text: &str) -> Self {
        Self(text.trim().to_ascii_lowercase())
    }

    /// The id, if all of it was typed.
    pub fn whole(&self) -> Option<Uuid> {
        self.0.parse().ok()
    }

    /// The last two characters, which name a record's folder. `None` if the text is too short to be
    /// an id, or is not ASCII.
    pub fn last_pair(&self) -> Option<&str> {
        if self.0.len() < Self::SHORTEST || !self.0.is_ascii() {
            return None;
        }
        Some(&self.0[self.0.len() - 2..])
    }

    /// The single id in `matches`, or `None` if it is empty. Several different ids are an error.
    pub fn only<T: Ord + fmt::Display>(&self, mut matches: Vec<T>) -> Result<Option<T>, Error> {
        matches.sort();
        matches.dedup();
        if matches.len() > 1 {
            let ids: Vec<_> = matches.iter().take(5).map(T::to_string).collect();
            let message = format!("{self} could be {}", ids.join(" or "));
            return Err(ErrorCode::AmbiguousId.error(message, "Give more of the id."));
        }
        Ok(matches.pop())
    }

    /// Whether `id` ends in what was typed.
    pub fn matches(&self, id: Uuid) -> bool {
        if self.0.len() < Self::SHORTEST {
            return false;
        }
        let mut buffer = Uuid::encode_buffer();
        id.hyphenated().encode_lower(&mut buffer).ends_with(&self.0)
    }
}

impl From<&str> for IdQuery {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl From<ReviewId> for IdQuery {
    fn from(id: ReviewId) -> Self {
        Self(id.to_string())
    }
}

impl fmt::Display for IdQuery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", shorten(&self.0, 60))
    }
}
