//! How the exchange with a review's pull request stands, without asking the forge.

use std::collections::BTreeSet;

use uuid::Uuid;

use crate::{error::Result, local::Link, review::open_review::OpenReview};

#[derive(Clone, Debug, Hash)]
pub struct LinkStanding {
    pub number: u64,
    pub url: String,
    /// False if the pull request is only read.
    pub posts: bool,
    /// How many messages, edits and verdicts from this clone are still to be posted.
    pub unsent: usize,
    /// Why the last exchange failed, if it did.
    pub failure: Option<String>,
}

/// `None` if the review is not linked in this clone.
pub fn standing(open: &OpenReview) -> Result<Option<LinkStanding>> {
    let Some(link) = open.workspace().link_files(open.id()).read() else { return Ok(None) };
    let Link { number, url, posts, progress, .. } = link;
    let unsent = written_here(open)?.difference(&progress.settled).count();
    Ok(Some(LinkStanding { number, url, posts, unsent, failure: progress.failure }))
}

/// The review's records that were written in this clone since it was linked.
pub(super) fn written_here(open: &OpenReview) -> Result<BTreeSet<Uuid>> {
    // An id is noted before its record is committed, which may never happen.
    let noted = open.workspace().link_files(open.id()).written()?;
    let records = open.records();
    let ids = (records.comments.iter().map(|record| record.id.0))
        .chain(records.replies.iter().map(|record| record.id.0))
        .chain(records.submissions.iter().map(|record| record.id.0))
        .chain(records.changes.iter().map(|record| record.id.0));
    Ok(ids.filter(|id| noted.contains(id)).collect())
}

/// A text that changes when there may be something new to post, or another status. What other
/// reviews and the base do to the status is noticed at the next poll.
pub(super) fn review_state(open: &OpenReview) -> Result<String> {
    let review = open.review();
    let counts = [
        written_here(open)?.len(),
        review.submissions.len(),
        review.dismissals.len(),
        review.checks.len(),
        review.threads.iter().filter(|thread| thread.requires_fix()).count(),
        open.workspace().sharing().remotes_of(review.id).count(),
    ];
    Ok(format!("{counts:?}"))
}
