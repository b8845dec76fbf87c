//! What the policy asks of a review, and how much of that it has.

use crate::model::{Assessment, Author, Cause, Doubt, Requirement, Stance};

/// One line of the checklist.
pub struct ChecklistItem {
    pub is_met: bool,
    /// Sentences, with names of files and commands between backticks.
    pub text: String,
    /// What would help, if it is not met.
    pub hint: String,
}

/// Every requirement, and whatever else in the review blocks, as `me` is told of it. Empty without a
/// policy.
pub fn checklist(assessment: &Assessment, me: &Author) -> Vec<ChecklistItem> {
    let mut items = Vec::new();
    if assessment.requirements.is_empty() {
        return items;
    }
    let id = assessment.review;
    for blocker in &assessment.blockers {
        // Skip this review's other blockers, such as "nobody approves". The requirements below say
        // the same.
        let is_objection = matches!(
            blocker.cause,
            Cause::Veto(_) | Cause::UnreadableRecord(_) | Cause::ContentUnknown(Doubt::Veto, _)
        );
        if is_objection || blocker.review != Some(id) {
            let text = blocker.message().replace(&format!("review {id}"), "this review");
            items.push(ChecklistItem { is_met: false, text, hint: blocker.hint() });
        }
    }
    for requirement in &assessment.requirements {
        let is_met = requirement.is_met();
        let mut item =
            ChecklistItem { is_met, text: requirement.message(), hint: requirement.hint(Some(id)) };
        if !is_met && could_be_met_by(requirement, assessment, me) {
            item.hint = "Your approval would count for this.".to_owned();
        }
        items.push(item);
    }
    items
}

fn could_be_met_by(requirement: &Requirement, assessment: &Assessment, me: &Author) -> bool {
    let own = assessment.reviewers.iter().find(|reviewer| reviewer.author.is(me));
    let has_approved = own
        .is_some_and(|own| matches!(own.stance, Stance::Approves | Stance::ApprovalNotCounted(_)));
    let facts = &assessment.facts;
    if has_approved || facts.is_author(me) || !facts.spent.is_empty() {
        return false;
    }
    match requirement {
        Requirement::Approvals { .. } => true,
        Requirement::Rule { rule, .. } => {
            rule.reviewers.iter().any(|it| it.eq_ignore_ascii_case(&me.email))
        }
        _ => false,
    }
}
