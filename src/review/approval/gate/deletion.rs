//! Deleting a review must never open the gate.

use super::{candidates::Gate, index::ReviewIndex};
use crate::{
    error::{ErrorCode, Result},
    model::{GateDecision, Review, Verdict},
    review::{
        facts::{Base, assess_alone},
        workspace::Workspace,
    },
};

/// Fails if deleting `review` would let a change pass the gate that only this review now blocks.
pub fn refuse_if_deletion_opens_gate(workspace: &Workspace, review: &Review) -> Result<()> {
    // Most reviews have never blocked anything, and need no look at the others.
    let has_veto = review.has_verdict(Verdict::RequestChanges) || !review.follows.is_empty();
    if !review.source.kind().is_a_change() || !has_veto && review.damaged.is_empty() {
        return Ok(());
    }
    let reviews = ReviewIndex::read(workspace)?;
    // Ignore the policy. Another review that does not meet it yet may do so later, when this veto
    // is gone.
    let base = Base::without_policy();
    let all = Gate { workspace, reviews: &reviews, base: &base, without: None };
    let others = Gate { without: Some(review.id), ..all };
    for snapshot in &review.snapshots {
        let change = workspace.store().changeset(snapshot)?;
        let own = assess_alone(workspace, review, &change);
        if own.objects()
            && let GateDecision::Passed(approvals) = others.decide(&change)?
            && !all.decide_with(review, own, &change)?.has_passed()
        {
            return Err(ErrorCode::Vetoed.error(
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
