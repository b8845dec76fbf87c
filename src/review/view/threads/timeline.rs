//! What has happened in a review, in order.

use std::cmp::Reverse;

use crate::{
    model::{Author, Dismissed, Facts, MessageId, Signable, Stamp, SubmissionId, Verdict},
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
        has_edits: bool,
        round: u32,
        /// How many comments and replies it published.
        messages: usize,
        summary: Option<MessageId>,
        proof: Proof,
    },
    Dismissal {
        /// Whose veto it lifts. `None` for an unreadable record.
        of: Option<&'a Author>,
        reason: Option<&'a str>,
        proof: Proof,
        /// Whether the policy ignores it, because an author made it.
        is_by_an_author: bool,
    },
}

/// Whether a record is known to be by the person that it names.
#[derive(Clone, Copy)]
pub enum Proof {
    /// No policy asks for signatures.
    NotAsked,
    Verified,
    Unverified,
}

impl Proof {
    fn of(record: Signable, facts: &Facts) -> Self {
        if !facts.needs_signatures() {
            Self::NotAsked
        } else if facts.is_verified(record) {
            Self::Verified
        } else {
            Self::Unverified
        }
    }
}

/// The review's events, oldest first. Of several snapshots in a row, only the last is kept.
pub fn timeline<'a>(open: &'a OpenReview, facts: &Facts) -> Vec<Event<'a>> {
    let review = open.review();
    let mut events = Vec::new();
    for snapshot in review.snapshots_of_work() {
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
    // To the reviewer, an approval with edits and the request that came with it were one verdict.
    for submission in
        review.submissions.iter().filter(|it| review.approval_given_with(it).is_none())
    {
        let kind = EventKind::Submission {
            verdict: submission.verdict,
            has_edits: submission.edits.is_some(),
            round: submission.round,
            messages: submission.published.len(),
            summary: submission.summary,
            proof: Proof::of(Signable::Submission(submission.id), facts),
        };
        events.push(Event { stamp: &submission.stamp, kind });
    }
    for dismissal in &review.dismissals {
        let author_of = |id: &SubmissionId| {
            let inherited = review.inherited_vetoes.iter().find(|veto| veto.id == *id);
            let own = review.submission(*id).map(|veto| &veto.stamp.author);
            own.or(inherited.map(|veto| &veto.author))
        };
        let of = match &dismissal.subject {
            Dismissed::Vetoes(ids) => ids.iter().find_map(author_of),
            Dismissed::Record { .. } => None,
        };
        let record = Signable::Change(dismissal.id);
        let kind = EventKind::Dismissal {
            of,
            reason: dismissal.reason.as_deref(),
            proof: Proof::of(record, facts),
            is_by_an_author: facts.is_by_an_author(record, &dismissal.stamp.author),
        };
        events.push(Event { stamp: &dismissal.stamp, kind });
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
