//! What a policy asks for, in words. The blockers and the page's checklist say the same.

use super::reason_kind::{Reason, ReasonKind};
use crate::model::{
    Assessment, CheckResult, NotCountedReason, PolicyProblem, Requirement, ReviewId, SIGNERS_FILE,
    Signature, Stance, Unverified, count, shorten,
};

/// How a requirement stands. The hint says what would help, if it is not met.
pub fn describe(requirement: &Requirement, assessment: &Assessment, review: ReviewId) -> Reason {
    match requirement {
        Requirement::Approvals { needed, given } => approvals(*needed, *given, assessment),
        Requirement::Rule { rule, approver } => {
            let paths = format!("`{}`", rule.paths.join("`, `"));
            let people = rule.reviewers.join(" or ");
            let message = match approver {
                Some(approver) => format!("{} has approved for {paths}", approver.name),
                None => format!("A change to {paths} needs the approval of {people}"),
            };
            Reason::new(ReasonKind::Rule, message, "Ask them to review it.")
        }
        Requirement::Check { name, command, result } => {
            let state = match result {
                CheckResult::Passed => "has passed".to_owned(),
                CheckResult::Failed => "has failed".to_owned(),
                CheckResult::NotRun => "has not been run".to_owned(),
                CheckResult::NotCurrent => "was run on another version of the change".to_owned(),
                CheckResult::OtherCommand(ran) => {
                    format!("ran `{}`, and has to run `{command}`", shorten(ran, 200))
                }
            };
            let hint = format!("`suikou check {}` runs the policy's checks.", review.short());
            Reason::new(ReasonKind::Check, format!("The check `{name}` {state}"), hint)
        }
        Requirement::Resolved { open } => {
            let message = match open {
                0 => "No open thread requires a fix".to_owned(),
                1 => "1 open thread requires a fix".to_owned(),
                _ => format!("{open} open threads require a fix"),
            };
            let hint = "A person resolves a thread in the viewer, once it is fixed.";
            Reason::new(ReasonKind::OpenThread, message, hint)
        }
        Requirement::Signatures { unverified } => {
            let mut sentences: Vec<_> = unverified.iter().map(unverified_record).collect();
            if sentences.is_empty() {
                sentences.push("Only signed approvals are counted".to_owned());
            }
            let mut hint =
                format!("It has to be given again, with a key that {SIGNERS_FILE} lists.");
            if unverified.iter().any(|record| record.signature == Signature::Untouched) {
                hint.push_str(" A security key must not be made with `-O no-touch-required`.");
            }
            Reason::new(ReasonKind::Unsigned, sentences.join(". "), hint)
        }
        Requirement::Sound(problem) => policy_problem(problem),
    }
}

pub(super) fn policy_problem(problem: &PolicyProblem) -> Reason {
    match problem {
        PolicyProblem::Unreadable(cause) => Reason::new(
            ReasonKind::Policy,
            format!("The policy cannot be read: {cause}"),
            "Nothing is approved until it is mended. Whoever runs the gate has to let the \
             correction past it.",
        ),
        PolicyProblem::LeftBroken(cause) => Reason::new(
            ReasonKind::Policy,
            format!("This change would break the policy: {cause}"),
            "Correct that in the change.",
        ),
    }
}

fn approvals(needed: usize, given: usize, assessment: &Assessment) -> Reason {
    let mut message = format!("The policy asks for {}", count(needed, "approval"));
    if !assessment.facts.authors.is_empty() {
        message.push_str(" from outside the change's authors");
    }
    let names: Vec<_> = assessment.approvers().map(|it| it.author.name.as_str()).collect();
    match given {
        0 => message.push_str(", and has none"),
        _ => message.push_str(&format!(", and has {given} ({})", names.join(", "))),
    }
    let mut hint = "Ask another person to review it.";
    for reviewer in &assessment.reviewers {
        if let Stance::ApprovalNotCounted(not_counted) = reviewer.stance
            && given < needed
            // The requirement for signatures names these.
            && not_counted != NotCountedReason::Unverified
        {
            let name = &reviewer.author.name;
            let cause = not_counted.cause();
            message.push_str(&format!(". That of {name} does not count, because {cause}"));
            if not_counted == NotCountedReason::Spent {
                hint = "To land it again, put it up in a new review.";
            }
        }
    }
    Reason::new(ReasonKind::Approvals, message, hint)
}

fn unverified_record(Unverified { what, author, signature }: &Unverified) -> String {
    let fault = match signature {
        Signature::Unlisted => {
            format!("is signed by a key that is not listed for {}", author.email)
        }
        Signature::Untouched => "was signed without a touch of the security key".to_owned(),
        Signature::Invalid => "has a signature that does not fit it".to_owned(),
        Signature::Missing | Signature::Good { .. } => "is not signed".to_owned(),
    };
    format!("The {what} in the name of {} {fault}", author.name)
}
