//! Deleting a review must never open the gate.

use super::{
    candidates::AllReviews,
    division::{Ruling, rule_on},
    opinion::Opinion,
    panel::Panel,
};
use crate::{
    error::{Atom, Result},
    model::{Review, Verdict},
    review::{content, workspace::Workspace},
    source::ProjectPolicy,
};

/// Fails if deleting `review` would take away all that keeps some change from passing the gate.
pub fn keep_gate_shut(workspace: &Workspace, review: &Review) -> Result<()> {
    // Most reviews have never blocked anything, and need no look at the others.
    if !review.has_verdict(Verdict::RequestChanges) && review.damaged.is_empty() {
        return Ok(());
    }
    let reviews = AllReviews::read(workspace)?;
    for snapshot in &review.snapshots {
        let change = workspace.store().changeset(snapshot)?;
        // A policy that cannot be read may be mended in any way, so the most lenient is assumed.
        let policy = content::policy_of(workspace, review, &change).unwrap_or_default();
        let mut own = reviews.that_may_hold(&change)?;
        own.retain(|candidate| candidate.id == review.id);
        let mut opinions = own.iter().map(|own| own.opinion(workspace, &change, &policy));
        if !opinions.any(|opinion| matches!(opinion, Opinion::Objects(_))) {
            continue;
        }
        // What another review still lacks of the policy may come later, when the veto is gone.
        let policy = ProjectPolicy::default();
        let others =
            Panel { workspace, reviews: &reviews, policy: &policy, without: Some(review.id) };
        if let Ruling::Approved(approvals) = rule_on(&others, &change)? {
            return Err(Atom::Vetoed.error(
                format!(
                    "A veto stands in this review, and review {} approves the same change",
                    approvals[0].review_id
                ),
                "A person has to dismiss the veto first, so that deleting never opens the gate.",
            ));
        }
    }
    Ok(())
}
