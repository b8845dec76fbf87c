//! Setting aside what blocks an approval: a veto, or a record that cannot be read.

use super::signing::Signing;
use crate::{
    error::{ErrorCode, Result},
    model::{Assessment, Body, Change, Damaged, DismissalNote, Review, Role, Signable, Verdict},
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
        // It is dismissed already, as when two people do so at the same moment. That is no error.
        if assessment.dismissed.iter().any(|dismissed| dismissed.to_string() == id) {
            return Ok(());
        }
        let note = DismissalNote { review: Some(review.id), reason: reason.clone() };
        let (change, subject) = dismissal_of(review, &assessment, id, note)?;

        let reviewer = Reviewer::of(open);
        if assessment.facts.is_author(&reviewer.author) {
            return Err(ErrorCode::Forbidden.error(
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
    let own = review.submissions.iter().filter(|vote| vote.verdict == Verdict::RequestChanges);
    let inherited = review.inherited_vetoes.iter().map(|veto| (veto.id, &veto.author));
    let vetoes = Vec::from_iter(inherited.chain(own.map(|veto| (veto.id, &veto.stamp.author))));
    if let Some(index) = vetoes.iter().position(|(veto, _)| veto.to_string() == id) {
        // The page shows one veto for each reviewer, so also dismiss their earlier ones that still
        // block.
        let (veto, author) = vetoes[index];
        let earlier = vetoes[..index].iter().filter(|(_, other)| other.is(author));
        let mut submissions = Vec::from_iter(earlier.map(|(id, _)| *id));
        submissions.retain(|id| assessment.dismissible_vetoes().any(|veto| veto.id == *id));
        submissions.push(veto);
        let subject = format!("Dismiss the veto of {}", author.name);
        return Ok((Change::Dismiss { submissions, note }, subject));
    }
    if let Some(damaged) = assessment.damaged.iter().find(|damaged| is_named(damaged, id)) {
        let Damaged { path, object, .. } = damaged.clone();
        let subject = format!("Dismiss the unreadable {path}");
        return Ok((Change::DismissRecord { path, object, note }, subject));
    }
    Err(ErrorCode::NotFound.error(
        "That is neither a standing veto nor an unreadable record",
        "Reload the page to see which there are.",
    ))
}

fn is_named(damaged: &Damaged, id: &str) -> bool {
    damaged.path.to_string() == id || damaged.path.file_name().trim_end_matches(".json") == id
}
