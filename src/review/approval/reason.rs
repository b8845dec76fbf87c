//! Blockers, in words.

use super::{
    reason_kind::{Reason, ReasonKind},
    requirement::describe,
};
use crate::{
    error::Error,
    model::{Assessment, Blocker, Review, SubmissionId},
};

/// One reason for each blocker. `doubt` is why some content could not be read or compared.
pub fn explain(review: &Review, assessment: &Assessment, doubt: Option<&Error>) -> Vec<Reason> {
    let id = review.id;
    let explain = |blocker: &Blocker| match blocker {
        Blocker::NoApproval => Reason::new(
            ReasonKind::NoApproval,
            format!("Nobody has approved this change in review {id}"),
            "A reviewer has to approve it. If the review is shared, `suikou pull` fetches their verdict.",
        ),
        Blocker::Veto(veto) => explain_veto(review, assessment, *veto),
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
        Blocker::Unmet(requirement) => describe(requirement, assessment, id),
    };
    assessment.blockers.iter().map(explain).collect()
}

fn explain_veto(review: &Review, assessment: &Assessment, id: SubmissionId) -> Reason {
    let veto = review.submission(id).expect("an assessment names only submissions of its review");
    let name = &veto.stamp.author.name;
    let who = format!("{name} requested changes in round {} of review {}", veto.round, review.id);
    if assessment.standing_vetoes.contains(&id) {
        let hint = "Only their approval, or a dismissal by a person, lifts it.";
        return Reason::new(ReasonKind::Veto, format!("{who}, and that veto stands"), hint);
    }
    Reason::new(
        ReasonKind::Veto,
        format!("{who}, and this is the change that they vetoed"),
        "It stays blocked until they approve this very change, or a person dismisses the veto.",
    )
}
