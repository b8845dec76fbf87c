//! Blockers, in words.

use crate::{
    error::Error,
    model::{Assessment, Blocker, Review, SubmissionId, standing_vetoes},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReasonKind {
    NoApproval,
    Veto,
    ContentChanged,
    ContentUnknown,
    UnreadableRecord,
}

/// Why a change is not approved, and what would help.
#[derive(Clone, Debug)]
pub struct Reason {
    pub kind: ReasonKind,
    /// A sentence, without its full stop.
    pub message: String,
    pub hint: String,
}

impl Reason {
    pub(super) fn new(
        kind: ReasonKind,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Self {
        Self { kind, message: message.into(), hint: hint.into() }
    }

    /// The content, or its relation to a verdict, is unknown because of `cause`.
    pub(super) fn unknown(message: &str, cause: Option<&Error>) -> Self {
        match cause {
            Some(cause) => {
                let message = format!("{message}: {}", cause.message);
                Self::new(ReasonKind::ContentUnknown, message, &cause.hint)
            }
            None => Self::new(ReasonKind::ContentUnknown, message, "Have it reviewed again."),
        }
    }
}

/// One reason for each blocker. `doubt` is why some content could not be read or compared.
pub(super) fn explain(
    review: &Review,
    assessment: &Assessment,
    doubt: Option<&Error>,
) -> Vec<Reason> {
    let id = review.id;
    let explain = |blocker: &Blocker| match blocker {
        Blocker::NoApproval => Reason::new(
            ReasonKind::NoApproval,
            format!("Nobody has approved this change in review {id}"),
            "A reviewer has to approve it. If the review is shared, `suikou pull` fetches their verdict.",
        ),
        Blocker::Veto(veto) => explain_veto(review, *veto),
        Blocker::ContentChanged => Reason::new(
            ReasonKind::ContentChanged,
            format!("The change is not the one that was approved in review {id}"),
            "Any edit ends an approval. Undo it, or have the change reviewed again.",
        ),
        Blocker::ContentUnknown if assessment.approvals.is_empty() => Reason::unknown(
            &format!("There is no telling whether review {id} approves this change"),
            doubt,
        ),
        Blocker::ContentUnknown => {
            Reason::unknown(&format!("A veto in review {id} might be about this change"), doubt)
        }
        Blocker::UnreadableRecord(path) => Reason::new(
            ReasonKind::UnreadableRecord,
            format!("Review {id} has an unreadable record, {path}, which might be a veto"),
            "A person can dismiss it in the viewer.",
        ),
    };
    assessment.blockers.iter().map(explain).collect()
}

fn explain_veto(review: &Review, id: SubmissionId) -> Reason {
    let veto = review.submission(id).expect("an assessment names only submissions of its review");
    let name = &veto.stamp.author.name;
    let who = format!("{name} requested changes in round {} of review {}", veto.round, review.id);
    if standing_vetoes(review).iter().any(|standing| standing.id == id) {
        let hint = "Only their approval, or a dismissal by a person, lifts it.";
        return Reason::new(ReasonKind::Veto, format!("{who}, and that veto stands"), hint);
    }
    Reason::new(
        ReasonKind::Veto,
        format!("{who}, and this is the change that they vetoed"),
        "It stays blocked until they approve this very change, or a person dismisses the veto.",
    )
}
