//! The `Suikou-*` trailers in the message of each of a review's commits. They let a list show a
//! review without reading its records. Approval never depends on them.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::reviews::Store;
use crate::{
    error::Result,
    model::{CheckoutId, Oid, Review, ReviewId, Source, Verdict},
};

const PREFIX: &str = "Suikou-";
/// A longer value, such as a large selection, is left out, and a list then reads the review.
const LONGEST_VALUE: usize = 2000;

/// What a list shows of a review.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Summary {
    pub name: String,
    pub source: Source,
    pub home: CheckoutId,
    pub round: u32,
    /// The latest submission's verdict, whether or not it still holds.
    pub verdict: Option<Verdict>,
    pub submissions: usize,
    /// How many threads are open.
    pub threads: usize,
    pub deleted: bool,
    pub updated: DateTime<Utc>,
}

impl Summary {
    pub(super) fn of(review: &Review, updated: DateTime<Utc>) -> Self {
        Self {
            name: review.name.clone(),
            source: review.source.clone(),
            home: review.home,
            round: review.round(),
            verdict: review.submissions.last().map(|submission| submission.verdict),
            submissions: review.submissions.len(),
            threads: review.threads.iter().filter(|it| it.is_open() && !it.is_unaccepted()).count(),
            deleted: review.deleted,
            updated,
        }
    }

    /// The summary of the review in the commit `tip`. `None` if it was purged.
    pub fn read(store: &Store, id: ReviewId, tip: Oid) -> Result<Option<Self>> {
        // If the commit cannot be read, loading the review below says why.
        if let Ok(commit) = store.repo().commit(tip)
            && let Some(summary) = Self::parse(&commit.message)
        {
            return Ok(Some(summary));
        }
        let Some(stored) = store.load_at(id, tip)? else { return Ok(None) };
        let updated = stored.records.stamps().map(|stamp| stamp.time).max().unwrap_or_default();
        Ok(Some(Self::of(&stored.review, updated)))
    }

    /// `subject`, followed by the trailers. Each value is JSON, so no name can break out of its line.
    pub(super) fn commit_message(&self, subject: &str) -> String {
        let mut message = format!("{subject}\n\n");
        let Ok(Value::Object(fields)) = serde_json::to_value(self) else {
            unreachable!("a summary is a struct with string keys");
        };
        for (key, value) in fields {
            let line = format!("{PREFIX}{key}: {value}\n");
            if line.len() <= LONGEST_VALUE {
                message.push_str(&line);
            }
        }
        message
    }

    /// `None` if a trailer is missing or malformed. The caller then reads the records instead.
    fn parse(message: &str) -> Option<Self> {
        let (_, trailers) = message.rsplit_once("\n\n")?;
        let mut fields = Map::new();
        for line in trailers.lines() {
            if let Some(trailer) = line.strip_prefix(PREFIX)
                && let Some((key, json)) = trailer.split_once(": ")
                && let Ok(value) = serde_json::from_str(json)
            {
                fields.insert(key.to_owned(), value);
            }
        }
        serde_json::from_value(Value::Object(fields)).ok()
    }
}
