//! What has happened in a review, in order.

use std::cmp::Reverse;

use crate::{
    model::{Act, MessageId, Stamp, Verdict},
    review::open_review::OpenReview,
};

/// One thing that happened.
pub struct Event<'a> {
    pub stamp: &'a Stamp,
    pub kind: EventKind<'a>,
}

/// What an [`Event`] was.
pub enum EventKind<'a> {
    /// New content was put up, in this round.
    Snapshot(u32),
    /// Other commits came to hold the same content.
    Rewrite,
    Description,
    Check {
        name: &'a str,
        passed: bool,
    },
    Submission {
        verdict: Verdict,
        round: u32,
        /// How many comments and replies it published.
        messages: usize,
        summary: Option<MessageId>,
    },
    /// A veto, or an unreadable record, was dismissed.
    Dismissal,
}

/// The review's events, oldest first. Of several snapshots in a row, only the last is kept.
pub fn timeline(open: &OpenReview) -> Vec<Event<'_>> {
    let review = open.review();
    let mut events = Vec::new();
    for snapshot in &review.snapshots {
        let kind = EventKind::Snapshot(snapshot.record.round);
        events.push(Event { stamp: &snapshot.record.stamp, kind });
    }
    for rewrite in &review.rewrites {
        events.push(Event { stamp: &rewrite.stamp, kind: EventKind::Rewrite });
    }
    if let Some(description) = &review.description {
        events.push(Event { stamp: &description.stamp, kind: EventKind::Description });
    }
    for check in &review.checks {
        let kind = EventKind::Check { name: &check.name, passed: check.passed() };
        events.push(Event { stamp: &check.stamp, kind });
    }
    for submission in &review.submissions {
        let kind = EventKind::Submission {
            verdict: submission.verdict,
            round: submission.round,
            messages: submission.published.len(),
            summary: submission.summary,
        };
        events.push(Event { stamp: &submission.stamp, kind });
    }
    for Act { id, .. } in &review.dismissals {
        if let Some(record) = open.records().changes.iter().find(|record| record.id == *id) {
            events.push(Event { stamp: &record.stamp, kind: EventKind::Dismissal });
        }
    }

    events.sort_by_key(|event| Reverse(event.stamp.clock));
    events.dedup_by(|earlier, later| match (&earlier.kind, &later.kind) {
        (EventKind::Snapshot(earlier), EventKind::Snapshot(later)) => earlier == later,
        (EventKind::Rewrite, EventKind::Rewrite) => true,
        _ => false,
    });
    events.reverse();
    events
}
