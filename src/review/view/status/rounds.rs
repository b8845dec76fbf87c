//! The rounds of a review.

use crate::{model::SnapshotId, review::view::review_view::ReviewView};

/// The rounds that a reader can switch to, or compare with.
pub struct Rounds {
    /// Those that have a snapshot, newest first.
    pub all: Vec<Round>,
    /// The number of the round that is open now.
    pub latest: u32,
    /// The number of the round that is shown.
    pub shown: u32,
    /// The number of the round that it is compared with, if it is.
    pub since: Option<u32>,
    /// The snapshot of this reviewer's last submission.
    pub last_reviewed: Option<SnapshotId>,
    /// Whether that snapshot is older than the one shown.
    pub is_last_reviewed_earlier: bool,
}

/// A round, and the snapshot that stands for it.
pub struct Round {
    pub number: u32,
    pub snapshot: SnapshotId,
    /// Whether its snapshot is older than the one shown.
    pub is_earlier: bool,
}

/// Lists the rounds.
pub fn rounds(view: &ReviewView) -> Rounds {
    let review = view.review();
    let mut all = Vec::new();
    for &number in review.rounds.iter().rev() {
        if let Some(snapshot) = review.snapshot_in_round(number) {
            let is_earlier = view.is_later_than(snapshot);
            all.push(Round { number, snapshot: snapshot.record.id, is_earlier });
        }
    }
    let record = &view.snapshot.record;
    let shown = if view.is_latest() {
        review.round()
    } else {
        // Several rounds can share a snapshot. It goes by the first of them.
        let first = all.iter().rfind(|round| round.snapshot == record.id);
        first.map_or(record.round, |round| round.number)
    };
    let last_reviewed = view.reviewer.last_reviewed(review);
    Rounds {
        all,
        latest: review.round(),
        shown,
        since: view.since.map(|since| since.record.round),
        last_reviewed: last_reviewed.map(|snapshot| snapshot.record.id),
        is_last_reviewed_earlier: last_reviewed.is_some_and(|last| view.is_later_than(last)),
    }
}
