//! Checks a review against each requirement of the policy.

use super::{
    blocker::{CheckResult, NotCountedReason, Requirement, Unverified, Veto},
    checks::{CheckState, check_states},
    outcome::{Match, ReviewerState, Stance},
    votes::Votes,
};
use crate::model::{Dismissed, Policy, Signable, SnapshotId};

/// Lists everything that `policy` requires, met or not. `vetoes` are the vetoes that block, and
/// `matches` compares a snapshot with the change.
pub(super) fn requirements(
    policy: &Policy,
    votes: &Votes,
    reviewers: &[ReviewerState],
    vetoes: &[Veto],
    matches: impl FnMut(SnapshotId) -> Match,
) -> Vec<Requirement> {
    let review = votes.review;
    let mut approvers = Vec::new();
    let mut not_counted = Vec::new();
    for ReviewerState { author, stance, .. } in reviewers {
        match stance {
            Stance::Approves => approvers.push(author.clone()),
            Stance::ApprovalNotCounted(why) => not_counted.push((author.clone(), *why)),
            _ => {}
        }
    }
    let needed = policy.approvals;
    let excludes_authors = !policy.self_approval;
    let mut all = vec![Requirement::Approvals { needed, approvers, not_counted, excludes_authors }];
    for rule in &votes.facts.rules {
        let approver = reviewers.iter().find(|reviewer| {
            // Someone with two emails is one approver, but either email may be the one in a rule.
            matches!(
                reviewer.stance,
                Stance::Approves | Stance::ApprovalNotCounted(NotCountedReason::SameKey)
            ) && rule.reviewers.iter().any(|it| it.eq_ignore_ascii_case(&reviewer.author.email))
        });
        let approver = approver.map(|reviewer| reviewer.author.clone());
        all.push(Requirement::Rule { rule: rule.clone(), approver });
    }
    if policy.signed {
        let lacks_approvals = !all.iter().all(Requirement::is_met);
        let mut unverified = unverified_approvals(votes, reviewers, lacks_approvals);
        unverified.extend(unverified_dismissals(votes, vetoes));
        all.push(Requirement::Signatures { unverified });
    }
    let states = if policy.checks.is_empty() { Vec::new() } else { check_states(review, matches) };
    for (name, command) in &policy.checks {
        let result = check_result(states.iter().find(|it| it.record.name == *name), command);
        all.push(Requirement::Check { name: name.clone(), command: command.clone(), result });
    }
    if policy.resolved {
        let approvals = Vec::from_iter(votes.approvals_of_change().iter().map(|it| it.id));
        let review = review.with_edits_of(&approvals);
        let open = review.threads.iter().filter(|thread| thread.requires_fix()).count();
        all.push(Requirement::Resolved { open });
    }
    all
}

/// The approvals without a good signature that would matter if they had one, by lifting a veto or
/// supplying a missing approval. Other unsigned approvals must not block, since anyone can write
/// one.
fn unverified_approvals(
    votes: &Votes,
    reviewers: &[ReviewerState],
    lacks_approvals: bool,
) -> Vec<Unverified> {
    let mut unverified = Vec::new();
    for reviewer in reviewers {
        let would_help = match reviewer.stance {
            Stance::RequestsChanges => true,
            Stance::ApprovalNotCounted(NotCountedReason::Unverified) => lacks_approvals,
            _ => false,
        };
        if would_help && let Some(approval) = votes.unverified_approval(&reviewer.author) {
            let signature = votes.facts.signature(Signable::Submission(approval.id)).clone();
            let author = reviewer.author.clone();
            unverified.push(Unverified { what: "approval", author, signature });
        }
    }
    unverified
}

/// The dismissals without a good signature that would lift a blocker if they had one.
fn unverified_dismissals(votes: &Votes, vetoes: &[Veto]) -> Vec<Unverified> {
    let mut unverified = Vec::new();
    for dismissal in &votes.review.dismissals {
        let would_help = match &dismissal.subject {
            Dismissed::Vetoes(ids) => vetoes.iter().any(|veto| ids.contains(&veto.id)),
            Dismissed::Record { path, .. } => {
                let mut damaged = votes.counted.damaged.iter();
                damaged.any(|damaged| {
                    damaged.path == *path && damaged.blocks(votes.facts.policy.as_ref())
                })
            }
        };
        let record = Signable::Change(dismissal.id);
        if would_help && !votes.facts.trusts(record) {
            let signature = votes.facts.signature(record).clone();
            let author = dismissal.stamp.author.clone();
            unverified.push(Unverified { what: "dismissal", author, signature });
        }
    }
    unverified
}

fn check_result(state: Option<&CheckState>, command: &str) -> CheckResult {
    match state {
        None => CheckResult::NotRun,
        Some(CheckState { record, .. }) if record.command != command => {
            CheckResult::OtherCommand(record.command.clone())
        }
        Some(CheckState { is_current: false, .. }) => CheckResult::NotCurrent,
        Some(CheckState { record, .. }) if record.passed() => CheckResult::Passed,
        Some(_) => CheckResult::Failed,
    }
}
