//! What the policy asks of a review, and how much of that it has.

use crate::{
    model::{Assessment, Blocker, Review},
    review::approval,
};

/// One line of the checklist.
pub struct ChecklistItem {
    pub is_met: bool,
    /// Sentences, with names of files and commands between backticks.
    pub text: String,
    /// What would help, if it is not met.
    pub hint: String,
}

/// Every requirement, and whatever else blocks. Empty without a policy.
pub fn checklist(review: &Review, assessment: &Assessment) -> Vec<ChecklistItem> {
    let mut items = Vec::new();
    if assessment.requirements.is_empty() {
        return items;
    }
    let reasons = approval::explain(review, assessment, None);
    for (blocker, reason) in assessment.blockers.iter().zip(reasons) {
        // The line on approvals says what the others would.
        if matches!(blocker, Blocker::Veto(_) | Blocker::UnreadableRecord(_))
            || *blocker == Blocker::ContentUnknown && !assessment.approvals.is_empty()
        {
            let text = reason.message.replace(&format!("review {}", review.id), "this review");
            items.push(ChecklistItem { is_met: false, text, hint: reason.hint });
        }
    }
    for requirement in &assessment.requirements {
        let reason = approval::describe(requirement, assessment, review.id);
        let is_met = requirement.is_met();
        items.push(ChecklistItem { is_met, text: reason.message, hint: reason.hint });
    }
    items
}
