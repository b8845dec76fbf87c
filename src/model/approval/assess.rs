//! The assessment itself.

use super::{
    outcome::{Assessment, Blocker, Match, NotCountedReason, Requirement, ReviewerState, Stance},
    requirements::{mark_of, requirements},
    votes::{Submissions, Votes},
};
use crate::model::{Facts, Review, Signable, SnapshotId, SubmissionId, Verdict, reviewers};

/// Decides whether `review` approves a change. `matches` compares a snapshot with that change.
///
/// - A reviewer approves the change when their latest submission on it approves it, and they have
///   not requested changes since. Of concurrent submissions, the stricter counts.
/// - A veto blocks every change until its author approves one. The very change that it was about
///   stays blocked until they approve that. A dismissal lifts it altogether.
/// - The change is approved when someone approves it, no veto or unreadable record blocks it, and
///   it meets the policy in `facts`, if there is one.
pub fn assess(
    review: &Review,
    facts: &Facts,
    mut matches: impl FnMut(SnapshotId) -> Match,
) -> Assessment {
    let votes = Votes::new(review, facts, &mut matches);
    let (vetoes, possible_vetoes) = votes.vetoes();
    let (reviewers, approvals) = tally(&votes, &vetoes);

    let mut required = Vec::from_iter(facts.problem.clone().map(Requirement::Sound));
    if let Some(policy) = &facts.policy {
        required.extend(requirements(policy, &votes, &reviewers, &ids(&vetoes), matches));
    }

    let mut blockers: Vec<_> = vetoes.iter().map(|veto| Blocker::Veto(veto.id)).collect();
    for damaged in votes.counted.damaged.iter().filter(|damaged| damaged.blocking) {
        blockers.push(Blocker::UnreadableRecord(damaged.path.clone()));
    }
    let nobody_approves = why_nobody_approves(&reviewers, &approvals);
    blockers.extend(nobody_approves.clone());
    if !possible_vetoes.is_empty() && !blockers.contains(&Blocker::ContentUnknown) {
        blockers.push(Blocker::ContentUnknown);
    }
    for requirement in required.iter().filter(|requirement| !requirement.is_met()) {
        // "Nobody approves" says already that a single approval is lacking.
        let is_said = nobody_approves.is_some()
            && matches!(requirement, Requirement::Approvals { needed: 1, .. });
        if !is_said {
            blockers.push(Blocker::Unmet(requirement.clone()));
        }
    }

    let latest = votes.counted.submissions.last();
    let mut approved_round = None;
    let mut policy_met = None;
    let verdict = if blockers.is_empty() {
        approved_round = approvals.iter().map(|approval| approval.round).max();
        policy_met = facts.policy.as_ref().map(|policy| mark_of(policy, review, &ids(&approvals)));
        Some(Verdict::Approve)
    } else if latest.is_some_and(|latest| latest.verdict == Verdict::Comment) {
        Some(Verdict::Comment)
    } else if !vetoes.is_empty() {
        Some(Verdict::RequestChanges)
    } else {
        None
    };
    Assessment {
        reviewers,
        blockers,
        requirements: required,
        approvals: ids(&approvals),
        standing_vetoes: ids(&votes.counted.standing_vetoes()),
        possible_vetoes: ids(&possible_vetoes),
        dismissed: votes.counted.dismissals.keys().copied().collect(),
        damaged: votes.counted.damaged.iter().copied().cloned().collect(),
        verdict,
        stale: latest.is_some_and(|latest| {
            matches!(votes.subject(latest), Match::Different | Match::SameWithUnseenFile)
        }),
        approved_round,
        policy_met,
        facts: facts.clone(),
    }
}

/// Each reviewer's stance, and the approvals that count.
fn tally<'a>(votes: &Votes<'a>, vetoes: &Submissions) -> (Vec<ReviewerState>, Submissions<'a>) {
    let facts = votes.facts;
    let mut states = Vec::new();
    let mut approvals = Vec::new();
    // Everyone for whom a key that has approved is listed.
    let mut key_owners: Vec<&String> = Vec::new();
    for author in reviewers(votes.review) {
        let veto = vetoes.iter().copied().rfind(|veto| veto.stamp.author.is(author));
        let mut own = votes.approvals_by(author, &[Match::Same]);
        let not_counted = own.iter().find_map(|approval| votes.not_counted(approval));
        own.retain(|approval| votes.not_counted(approval).is_none());
        let basis = veto.or(own.last().copied());

        let signed = own.iter().map(|approval| Signable::Submission(approval.id));
        let owners: Vec<_> = signed.flat_map(|record| facts.key_owners(record)).collect();
        let has_known_key = owners.iter().any(|owner| key_owners.contains(owner));
        key_owners.extend(owners);

        let stance = match (veto, own.is_empty(), not_counted) {
            (Some(_), ..) => Stance::RequestsChanges,
            (None, true, Some(not_counted)) => Stance::ApprovalNotCounted(not_counted),
            (None, true, None) => votes.undecided_stance(author),
            (None, false, _) if has_known_key => {
                Stance::ApprovalNotCounted(NotCountedReason::SameKey)
            }
            (None, false, _) => Stance::Approves,
        };
        if !has_known_key {
            approvals.extend(own);
        }
        let basis = basis.or(votes.review.submissions_by(author).next_back());
        let is_verified = basis.is_some_and(|it| facts.is_verified(Signable::Submission(it.id)));
        // Anyone can write a record with this email and another name, so the name is that of the one that counts.
        let author = basis.map_or(author, |submission| &submission.stamp.author);
        states.push(ReviewerState { author: author.clone(), stance, is_verified });
    }
    (states, approvals)
}

/// `None` if somebody does, even if the policy does not count them.
fn why_nobody_approves(reviewers: &[ReviewerState], approvals: &Submissions) -> Option<Blocker> {
    let anyone = |test: fn(&Stance) -> bool| reviewers.iter().any(|it| test(&it.stance));
    if !approvals.is_empty() || anyone(|stance| matches!(stance, Stance::ApprovalNotCounted(_))) {
        None
    } else if anyone(|stance| *stance == Stance::ApprovedUnknownContent) {
        Some(Blocker::ContentUnknown)
    } else if anyone(|stance| *stance == Stance::ApprovedOtherContent) {
        Some(Blocker::ContentChanged)
    } else {
        Some(Blocker::NoApproval)
    }
}

fn ids(submissions: &Submissions) -> Vec<SubmissionId> {
    submissions.iter().map(|submission| submission.id).collect()
}
