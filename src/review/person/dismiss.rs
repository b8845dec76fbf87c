//! Setting aside what blocks an approval: a veto, or a record that cannot be read.

use super::signing::Signing;
use crate::{
    error::{Atom, Result},
    model::{
        Assessment, Body, Change, Damaged, DismissalNote, Review, Role, Signable, SubmissionId,
        SubmissionRecord, Verdict,
    },
    review::{approval, open_review::OpenReview, view::Reviewer},
};

/// Dismisses the veto with this id, or the unreadable record with this id or path.
pub fn dismiss(open: &mut OpenReview, id: &str, reason: Option<&str>) -> Result<()> {
    let limit = open.workspace().env().config.limits.comment_bytes;
    let reason = match reason {
        Some(text) if !text.trim().is_empty() => Some(Body::new(text, limit)?.as_str().to_owned()),
        _ => None,
    };
    open.write(Role::Human, |open, transaction| {
        let review = open.review();
        let assessment = approval::assess_now(open.workspace(), review)?;
        // Two people may dismiss one veto at the same moment.
        if assessment.dismissed.iter().any(|dismissed| dismissed.to_string() == id) {
            return Ok(());
        }
        let note = DismissalNote { review: Some(review.id), reason: reason.clone() };
        let (change, subject) = dismissal_of(review, &assessment, id, note)?;

        let reviewer = Reviewer::of(open);
        if assessment.facts.is_author(&reviewer.author) {
            return Err(Atom::Forbidden.error(
                "The policy does not let an author of the change dismiss what blocks it",
                "Ask another reviewer to dismiss it.",
            ));
        }
        transaction.describe(subject);
        let record = transaction.add_dismissal(reviewer.round(open), change)?;
        Signing::under(&assessment).apply(transaction, Signable::Change(record))
    })
}

/// The change that dismisses `id`, and the subject of its commit.
fn dismissal_of(
    review: &Review,
    assessment: &Assessment,
    id: &str,
    note: DismissalNote,
) -> Result<(Change, String)> {
    if let Some(veto) = review.submissions.iter().find(|vote| vote.id.to_string() == id)
        && veto.verdict == Verdict::RequestChanges
    {
        let submissions = vetoes_up_to(review, assessment, veto);
        let subject = format!("Dismiss the veto of {}", veto.stamp.author.name);
        return Ok((Change::Dismiss { submissions, note }, subject));
    }
    if let Some(damaged) = assessment.damaged.iter().find(|damaged| is_named(damaged, id)) {
        let Damaged { path, object, .. } = damaged.clone();
        let subject = format!("Dismiss the unreadable {path}");
        return Ok((Change::DismissRecord { path, object, note }, subject));
    }
    Err(Atom::NotFound.error(
        "That is neither a standing veto nor an unreadable record",
        "Reload the page to see which there are.",
    ))
}

/// `veto`, with its author's earlier vetoes that block the current content too. The page shows
/// them as one.
fn vetoes_up_to(
    review: &Review,
    assessment: &Assessment,
    veto: &SubmissionRecord,
) -> Vec<SubmissionId> {
    let blocking: Vec<_> = assessment.dismissible_vetoes().collect();
    let earlier = review.submissions_by(&veto.stamp.author).take_while(|vote| vote.id != veto.id);
    let mut vetoes: Vec<_> =
        earlier.map(|vote| vote.id).filter(|id| blocking.contains(id)).collect();
    vetoes.push(veto.id);
    vetoes
}

fn is_named(damaged: &Damaged, id: &str) -> bool {
    damaged.path.to_string() == id || damaged.path.file_name().trim_end_matches(".json") == id
}
