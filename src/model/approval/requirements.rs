//! Holding a review against each thing that its policy asks for.

use uuid::Uuid;

use super::{
    outcome::{
        CheckResult, Match, NotCountedReason, Requirement, ReviewerState, Stance, Unverified,
    },
    votes::Votes,
};
use crate::model::{CritiqueType, Dismissed, Policy, Review, Signable, SnapshotId, SubmissionId};

/// `vetoes` are those that block, and `matches` compares a snapshot with the change.
pub(super) fn requirements(
    policy: &Policy,
    votes: &Votes,
    reviewers: &[ReviewerState],
    vetoes: &[SubmissionId],
    mut matches: impl FnMut(SnapshotId) -> Match,
) -> Vec<Requirement> {
    let review = votes.review;
    let given = reviewers.iter().filter(|reviewer| reviewer.stance == Stance::Approves).count();
    let mut all = vec![Requirement::Approvals { needed: policy.approvals, given }];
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
    for (name, command) in &policy.checks {
        let result = check_result(review, name, command, &mut matches);
        all.push(Requirement::Check { name: name.clone(), command: command.clone(), result });
    }
    if policy.resolved {
        let open = review.threads.iter().filter(|thread| thread.requires_fix()).count();
        all.push(Requirement::Resolved { open });
    }
    all
}

/// Those that would lift a veto, or give an approval that is lacking. Any other must not block,
/// since anyone can write one.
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

/// Those that would set aside something that blocks.
fn unverified_dismissals(votes: &Votes, vetoes: &[SubmissionId]) -> Vec<Unverified> {
    let mut unverified = Vec::new();
    for dismissal in &votes.review.dismissals {
        let would_help = match &dismissal.subject {
            Dismissed::Vetoes(ids) => ids.iter().any(|id| vetoes.contains(id)),
            Dismissed::Record { path, .. } => {
                let mut damaged = votes.counted.damaged.iter();
                damaged.any(|damaged| damaged.blocking && damaged.path == *path)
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

fn check_result(
    review: &Review,
    name: &str,
    command: &str,
    matches: &mut impl FnMut(SnapshotId) -> Match,
) -> CheckResult {
    let Some(run) = review.checks.iter().rfind(|run| run.name == name) else {
        return CheckResult::NotRun;
    };
    if run.command != command {
        CheckResult::OtherCommand(run.command.clone())
    } else if !review.has_snapshot_of(run) || matches(run.snapshot) != Match::Same {
        CheckResult::NotCurrent
    } else if run.passed() {
        CheckResult::Passed
    } else {
        CheckResult::Failed
    }
}

/// An id that is new whenever the policy comes to be met by other records than before.
pub(super) fn mark_of(policy: &Policy, review: &Review, approvals: &[SubmissionId]) -> Uuid {
    let mut ids: Vec<Uuid> = approvals.iter().map(|approval| approval.0).collect();
    for run in review.latest_checks().filter(|run| policy.checks.contains_key(&run.name)) {
        ids.push(run.id.0);
    }
    for thread in &review.threads {
        if policy.resolved && thread.critique_type == CritiqueType::FixRequired {
            ids.extend(thread.messages_from_people().map(|message| message.id.0));
            ids.extend(thread.reopenings.iter().map(|reopening| reopening.id.0));
        }
    }
    let bytes: Vec<u8> = ids.iter().flat_map(|id| id.into_bytes()).collect();
    Uuid::new_v5(&review.id.0, &bytes)
}
