//! Setting aside what blocks an approval: a veto, or a record that cannot be read.

use crate::{
    error::{Atom, Result},
    model::{Change, Damaged, Role, SubmissionId, SubmissionRecord, Verdict},
    review::{approval, content, open_review::OpenReview, view::Reviewer},
};

/// Dismisses the veto with this id, or the unreadable record with this id or path.
pub fn dismiss(open: &mut OpenReview, id: &str) -> Result<()> {
    open.write(Role::Human, |open, transaction| {
        let review = open.review();
        let round = Reviewer::of(open).round(open);
        if let Some(veto) = review.submissions.iter().find(|vote| vote.id.to_string() == id)
            && veto.verdict == Verdict::RequestChanges
            && !review.dismissed.contains_key(&veto.id)
        {
            let submissions = vetoes_up_to(open, veto)?;
            transaction.describe(format!("Dismiss the veto of {}", veto.stamp.author.name));
            return transaction.add_change(round, Change::Dismiss { submissions });
        }
        if let Some(damaged) = review.damaged.iter().find(|damaged| is_named(damaged, id)) {
            let change =
                Change::DismissRecord { path: damaged.path.clone(), object: damaged.object };
            transaction.describe(format!("Dismiss the unreadable {}", damaged.path));
            return transaction.add_change(round, change);
        }
        // Two people may dismiss one veto at the same moment.
        if review.dismissed.keys().any(|dismissed| dismissed.to_string() == id) {
            return Ok(());
        }
        Err(Atom::NotFound.error(
            "That is neither a standing veto nor an unreadable record",
            "Reload the page to see which there are.",
        ))
    })
}

/// `veto`, with its author's earlier vetoes that block the current content too. The page shows
/// them as one.
fn vetoes_up_to(open: &OpenReview, veto: &SubmissionRecord) -> Result<Vec<SubmissionId>> {
    let review = open.review();
    let content = content::current(open.workspace(), review)?;
    let assessment = approval::assess_current(review, &content);
    let blocking: Vec<_> = assessment.dismissible_vetoes().collect();
    let earlier = review.submissions_by(&veto.stamp.author).take_while(|vote| vote.id != veto.id);
    let mut vetoes: Vec<_> =
        earlier.map(|vote| vote.id).filter(|id| blocking.contains(id)).collect();
    vetoes.push(veto.id);
    Ok(vetoes)
}

fn is_named(damaged: &Damaged, id: &str) -> bool {
    damaged.path.to_string() == id || damaged.path.file_name().trim_end_matches(".json") == id
}
