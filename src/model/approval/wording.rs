//! Blockers and requirements, in words. Every output, page and note says the same.
//!
//! A message is a sentence without its full stop, with names of files and commands between backticks.
//! A hint says what would help.

use schemars::JsonSchema;
use serde::Serialize;

use super::blocker::{
    Blocker, Cause, CheckResult, Doubt, NotCountedReason, Requirement, Unverified, Veto,
};
use crate::{
    error::ErrorCode,
    model::{Author, PolicyProblem, ReviewId, SIGNERS_FILE, Signature, Step, count, shorten},
};

/// Later versions may add kinds. Every kind blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BlockerKind {
    NoApproval,
    Veto,
    EditsPending,
    ContentChanged,
    ContentUnknown,
    UnreadableRecord,
    Approvals,
    Rule,
    Check,
    OpenThread,
    Unsigned,
    Policy,
}

impl Blocker {
    pub fn kind(&self) -> BlockerKind {
        match &self.cause {
            Cause::NoApproval => BlockerKind::NoApproval,
            Cause::Unseen(_) if self.review.is_none() => BlockerKind::NoApproval,
            Cause::UnreadableChange(error) if error.code == ErrorCode::NoChanges => {
                BlockerKind::NoApproval
            }
            Cause::Veto(Veto { awaits_edits: true, .. }) => BlockerKind::EditsPending,
            Cause::Veto(_) => BlockerKind::Veto,
            Cause::ContentChanged | Cause::Unseen(_) | Cause::LandedWithOtherWork(_) => {
                BlockerKind::ContentChanged
            }
            Cause::ContentUnknown(..)
            | Cause::UnreadableChange(_)
            | Cause::Unmet(Requirement::ValidPolicy(PolicyProblem::ShallowClone)) => {
                BlockerKind::ContentUnknown
            }
            Cause::UnreadableRecord(_) | Cause::UnreadableReview(_) => {
                BlockerKind::UnreadableRecord
            }
            Cause::Unmet(Requirement::Approvals { .. }) => BlockerKind::Approvals,
            Cause::Unmet(Requirement::Rule { .. }) => BlockerKind::Rule,
            Cause::Unmet(Requirement::Check { .. }) => BlockerKind::Check,
            Cause::Unmet(Requirement::Resolved { .. }) => BlockerKind::OpenThread,
            Cause::Unmet(Requirement::Signatures { .. }) => BlockerKind::Unsigned,
            Cause::Unmet(Requirement::ValidPolicy(_)) => BlockerKind::Policy,
        }
    }

    pub fn message(&self) -> String {
        let message = self.message_of_cause();
        let message = message.trim_end_matches('.');
        match self.part {
            None => message.to_owned(),
            Some(Step::Uncommitted) => format!("In the uncommitted part: {message}"),
            Some(Step::Commit(end)) => {
                format!("In the part that ends at {}: {message}", end.short())
            }
        }
    }

    fn message_of_cause(&self) -> String {
        const UNSEEN: &str = "No review has seen exactly this change";
        let review = self.review.map_or("a review".to_owned(), |id| format!("review {id}"));
        match &self.cause {
            Cause::NoApproval => format!("Nobody has approved this change in {review}"),
            Cause::Veto(veto) => veto_message(veto),
            Cause::ContentChanged => {
                format!("The change is not the one that was approved in {review}")
            }
            Cause::ContentUnknown(doubt, error) => {
                let message = match doubt {
                    Doubt::Approval => {
                        format!("There is no telling whether {review} approves this change")
                    }
                    Doubt::Veto => format!("What blocks {review} might be about this change"),
                };
                error.as_ref().map_or(message.clone(), |error| format!("{message}: {error}"))
            }
            Cause::UnreadableRecord(path) => {
                format!("{path} in {review} is unreadable, and might hold a veto or a failure")
            }
            Cause::UnreadableReview(error) => {
                format!("{error}. It may have seen this change, and might hold a veto")
            }
            Cause::Unmet(requirement) => requirement.message(),
            Cause::Unseen(_) if self.review.is_none() => UNSEEN.to_owned(),
            Cause::Unseen(files) => {
                let files = match files.as_slice() {
                    [] => "its base".to_owned(),
                    [only] => only.to_string(),
                    [first, others @ ..] => format!("{first} and {} more", others.len()),
                };
                format!("{UNSEEN}. It differs in {files} from the one approved in {review}")
            }
            Cause::LandedWithOtherWork(commit) => format!(
                "The change landed in {} together with work that no approval covers",
                commit.short()
            ),
            Cause::UnreadableChange(error) => error.message.clone(),
        }
    }

    pub fn hint(&self) -> String {
        if let Some(url) = &self.deleted_review_url {
            return format!("That review is deleted. A person can dismiss it at {url}.");
        }
        let hint = match &self.cause {
            Cause::NoApproval => {
                "A reviewer has to approve it. If the review is shared, `suikou pull` fetches their \
                 verdict."
            }
            Cause::Veto(Veto { awaits_edits: true, review, .. }) => {
                return format!(
                    "`suikou review apply {}` makes them, or make exactly those by hand. Then run \
                     the checks, commit or stage them if the review needs that, and wait. Any other \
                     edit needs another round, even one that another reviewer approved with.",
                    review.short()
                );
            }
            Cause::Veto(Veto { is_standing: true, .. }) => {
                "Only their approval, or a dismissal by a person, lifts it."
            }
            Cause::Veto(_) => {
                "It stays blocked until they approve this very change, or a person dismisses the veto."
            }
            Cause::ContentChanged => {
                "Any edit ends an approval. Undo it, or have the change reviewed again."
            }
            Cause::ContentUnknown(_, None) => "Have it reviewed again.",
            Cause::ContentUnknown(_, Some(error))
            | Cause::UnreadableReview(error)
            | Cause::UnreadableChange(error) => &error.hint,
            Cause::UnreadableRecord(_) => "A person can dismiss it in the viewer.",
            Cause::Unmet(requirement) => return requirement.hint(self.review),
            Cause::Unseen(_) => {
                "Put it up for review; any edit ends an approval. If its review is shared, run \
                 `suikou pull` first."
            }
            Cause::LandedWithOtherWork(_) => "`suikou diff <commit>~1 <commit>` reviews all of it.",
        };
        hint.to_owned()
    }
}

fn veto_message(veto: &Veto) -> String {
    let Veto { author, round, review, .. } = veto;
    if veto.awaits_edits {
        let name = &author.name;
        return format!("{name} approved review {review} with edits, which are yet to be made");
    }
    let who = format!("{} requested changes in round {round} of review {review}", author.name);
    if veto.is_standing {
        format!("{who}, and that veto stands")
    } else {
        format!("{who}, and this is the change that they vetoed")
    }
}

impl Requirement {
    /// Describes the requirement and its present state, whether or not it is met.
    pub fn message(&self) -> String {
        match self {
            Self::Approvals { needed, approvers, not_counted, excludes_authors } => {
                let mut message = format!("The policy asks for {}", count(*needed, "approval"));
                if *excludes_authors {
                    message.push_str(" from outside the change's authors");
                }
                message
                    + &approvals_so_far(approvers, if self.is_met() { &[] } else { not_counted })
            }
            Self::Rule { rule, approver } => {
                let paths = format!("`{}`", rule.paths.join("`, `"));
                let people = rule.reviewers.join(" or ");
                match approver {
                    Some(approver) => format!("{} has approved for {paths}", approver.name),
                    None => format!("A change to {paths} needs the approval of {people}"),
                }
            }
            Self::Check { name, command, result } => {
                let state = match result {
                    CheckResult::Passed => "has passed".to_owned(),
                    CheckResult::Failed => "has failed".to_owned(),
                    CheckResult::NotRun => "has not been run".to_owned(),
                    CheckResult::NotCurrent => {
                        "was run on another version of the change".to_owned()
                    }
                    CheckResult::OtherCommand(ran) => {
                        format!("ran `{}`, and has to run `{command}`", shorten(ran, 200))
                    }
                };
                format!("The check `{name}` {state}")
            }
            Self::Resolved { open: 0 } => "No open thread requires a fix".to_owned(),
            Self::Resolved { open: 1 } => "1 open thread requires a fix".to_owned(),
            Self::Resolved { open } => format!("{open} open threads require a fix"),
            Self::Signatures { unverified } if unverified.is_empty() => {
                "Only signed approvals are counted".to_owned()
            }
            Self::Signatures { unverified } => {
                Vec::from_iter(unverified.iter().map(unverified_record)).join(". ")
            }
            Self::ValidPolicy(PolicyProblem::Unreadable(cause)) => {
                format!("The policy cannot be read: {cause}")
            }
            Self::ValidPolicy(PolicyProblem::LeftBroken(cause)) => {
                format!("This change would break the policy: {cause}")
            }
            Self::ValidPolicy(PolicyProblem::ShallowClone) => {
                "This clone is shallow, so it cannot tell whether the change has landed once \
                 already, as the policy asks"
                    .to_owned()
            }
        }
    }

    /// What the user can do to meet the requirement in `review`.
    pub fn hint(&self, review: Option<ReviewId>) -> String {
        let hint = match self {
            Self::Approvals { not_counted, .. }
                if not_counted.iter().any(|(_, why)| *why == NotCountedReason::Spent) =>
            {
                "To land it again, put it up in a new review."
            }
            Self::Approvals { .. } => "Ask another person to review it.",
            Self::Rule { .. } => "Ask them to review it.",
            Self::Check { .. } => {
                let review = review.map_or("<review>".to_owned(), |id| id.short());
                return format!("`suikou check {review}` runs the policy's checks.");
            }
            Self::Resolved { .. } => "A person resolves a thread in the viewer, once it is fixed.",
            Self::Signatures { unverified } => {
                let mut hint =
                    format!("It has to be given again, with a key that {SIGNERS_FILE} lists.");
                if unverified.iter().any(|record| record.signature == Signature::Untouched) {
                    hint.push_str(" A security key must not be made with `-O no-touch-required`.");
                }
                return hint;
            }
            Self::ValidPolicy(PolicyProblem::Unreadable(_)) => {
                "Nothing is approved until it is mended. Whoever runs the gate has to let the \
                 correction past it."
            }
            Self::ValidPolicy(PolicyProblem::LeftBroken(_)) => "Correct that in the change.",
            Self::ValidPolicy(PolicyProblem::ShallowClone) => {
                "Run `git fetch --unshallow`, or pass --fetch to the gate."
            }
        };
        hint.to_owned()
    }
}

fn approvals_so_far(approvers: &[Author], not_counted: &[(Author, NotCountedReason)]) -> String {
    let names = Vec::from_iter(approvers.iter().map(|author| author.name.as_str()));
    let mut text = match names.len() {
        0 => ", and none is given yet".to_owned(),
        given => format!(", and has {given} ({})", names.join(", ")),
    };
    // The requirement for signatures names the approvals that are not verified.
    for (author, why) in not_counted.iter().filter(|(_, why)| *why != NotCountedReason::Unverified)
    {
        text += &format!(". That of {} does not count, because {}", author.name, why.cause());
    }
    text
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

impl NotCountedReason {
    /// Completes "It does not count, because …".
    pub fn cause(self) -> &'static str {
        match self {
            Self::Author => "it is by an author of the change",
            Self::Unverified => "it is not verified",
            Self::SameKey => "its key has approved under another name",
            Self::Spent => "the change has landed once already",
        }
    }
}
