//! Whether one review approves a change, and if not, what blocks it.

use uuid::Uuid;

use super::{
    blocker::{Blocker, Cause, Doubt, NotCountedReason, Requirement, Veto},
    checks::check_states,
    outcome::{Assessment, Match, ReviewerState, Stance},
    requirements::requirements,
    votes::{Submissions, Votes},
};
use crate::model::{
    CritiqueType, Facts, Review, Signable, SnapshotId, SubmissionId, Verdict, reviewers,
};

/// Decides whether `review` approves a change. `matches` compares a snapshot with that change.
///
/// - A reviewer approves the change when their latest submission on it approves it, and they have
///   not requested changes since. Of concurrent submissions, the stricter counts.
/// - A veto blocks every change until its author approves one. The very change that it was about
///   stays blocked until they approve that. A dismissal lifts it altogether.
/// - A veto that the review took over from an earlier one blocks until it is lifted in either.
/// - The change is approved when someone approves it, no veto or unreadable record blocks it, and
///   it meets the policy in `facts`, if there is one.
pub fn assess(
    review: &Review,
    facts: &Facts,
    mut matches: impl FnMut(SnapshotId) -> Match,
) -> Assessment {
    let votes = Votes::new(review, facts, &mut matches);
    let (own_vetoes, possible_vetoes) = votes.vetoes();
    let (reviewers, approvals) = tally(&votes, &own_vetoes);
    let (mut vetoes, lifted_vetoes) = votes.inherited_vetoes();
    vetoes.extend(own_vetoes);

    let mut required = Vec::from_iter(facts.problem.clone().map(Requirement::ValidPolicy));
    if let Some(policy) = &facts.policy {
        required.extend(requirements(policy, &votes, &reviewers, &vetoes, &mut matches));
    }

    let mut causes: Vec<_> = vetoes.iter().cloned().map(Cause::Veto).collect();
    for damaged in votes.counted.damaged.iter().filter(|it| it.blocks(facts.policy.as_ref())) {
        causes.push(Cause::UnreadableRecord(damaged.path.clone()));
    }
    let nobody_approves = why_nobody_approves(&reviewers, &approvals);
    // Where making some edits is what it takes, "nobody has approved" would only mislead.
    if !vetoes.iter().any(|veto| veto.awaits_edits) {
        causes.extend(nobody_approves.clone());
    }
    if !possible_vetoes.is_empty() && !matches!(nobody_approves, Some(Cause::ContentUnknown(..))) {
        causes.push(Cause::ContentUnknown(Doubt::Veto, None));
    }
    for requirement in required.iter().filter(|requirement| !requirement.is_met()) {
        // "Nobody approves" and "the policy asks for 1 approval" say the same, so list only the
        // first.
        let is_said = nobody_approves.is_some()
            && matches!(requirement, Requirement::Approvals { needed: 1, .. });
        if !is_said {
            causes.push(Cause::Unmet(requirement.clone()));
        }
    }

    let latest = votes.counted.submissions.last();
    let mut approved_round = None;
    let mut approval_mark = None;
    let verdict = if causes.is_empty() {
        approved_round = approvals.iter().map(|approval| approval.round).max();
        approval_mark = Some(mark_of(review, facts, &approvals, matches));
        Some(Verdict::Approve)
    } else if latest.is_some_and(|latest| latest.verdict == Verdict::Comment) {
        Some(Verdict::Comment)
    } else if latest.is_some() && !vetoes.is_empty() {
        Some(Verdict::RequestChanges)
    } else {
        None
    };
    Assessment {
        review: review.id,
        reviewers,
        blockers: causes.into_iter().map(|cause| Blocker::new(Some(review.id), cause)).collect(),
        requirements: required,
        approvals: ids(&approvals),
        possible_vetoes,
        lifted_vetoes,
        dismissed: votes.counted.dismissals.keys().copied().collect(),
        damaged: votes.counted.damaged.iter().copied().cloned().collect(),
        verdict,
        stale: latest.is_some_and(|latest| votes.is_stale(latest)),
        approved_round,
        approval_mark,
        facts: facts.clone(),
    }
}

/// Each reviewer's stance, and the approvals that count.
fn tally<'a>(votes: &Votes<'a>, vetoes: &[Veto]) -> (Vec<ReviewerState>, Submissions<'a>) {
    let facts = votes.facts;
    let mut states = Vec::new();
    let mut approvals = Vec::new();
    // The owners of the keys that signed the approvals so far. A key that is listed for two emails
    // must not count as two approvers.
    let mut key_owners: Vec<&String> = Vec::new();
    for author in reviewers(votes.review) {
        let veto = vetoes.iter().rfind(|veto| veto.author.is(author));
        let veto = veto.and_then(|veto| votes.review.submission(veto.id));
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
        // Anyone can write a record with this email and another name. So show the name from the
        // submission that decides the stance.
        let author = basis.map_or(author, |submission| &submission.stamp.author);
        states.push(ReviewerState { author: author.clone(), stance, is_verified });
    }
    (states, approvals)
}

/// The blocker for a change that nobody approves. Returns `None` if somebody does approve, even if
/// the policy does not count that approval.
fn why_nobody_approves(reviewers: &[ReviewerState], approvals: &Submissions) -> Option<Cause> {
    let anyone = |test: fn(&Stance) -> bool| reviewers.iter().any(|it| test(&it.stance));
    if !approvals.is_empty() || anyone(|stance| matches!(stance, Stance::ApprovalNotCounted(_))) {
        None
    } else if anyone(|stance| *stance == Stance::ApprovedUnknownContent) {
        Some(Cause::ContentUnknown(Doubt::Approval, None))
    } else if anyone(|stance| *stance == Stance::ApprovedOtherContent) {
        Some(Cause::ContentChanged)
    } else {
        Some(Cause::NoApproval)
    }
}

/// Computes [`Assessment::approval_mark`], by hashing the ids of the records that the approval
/// rests on. The latest snapshot of other content since the approvals is included, so that making
/// an edit and undoing it gives a new mark.
fn mark_of(
    review: &Review,
    facts: &Facts,
    approvals: &Submissions,
    mut matches: impl FnMut(SnapshotId) -> Match,
) -> Uuid {
    let mut ids: Vec<Uuid> = approvals.iter().map(|approval| approval.id.0).collect();
    if let Some(policy) = &facts.policy {
        let runs = check_states(review, &mut matches).into_iter().map(|state| state.record);
        ids.extend(runs.filter(|run| policy.checks.contains_key(&run.name)).map(|run| run.id.0));
        for thread in &review.threads {
            if policy.resolved && thread.critique_type == CritiqueType::FixRequired {
                ids.extend(thread.messages_from_people().map(|message| message.id.0));
                ids.extend(thread.reopenings.iter().map(|reopening| reopening.id.0));
            }
        }
    }
    let snapshots = review.snapshots.iter().rev().map(|snapshot| snapshot.record.id);
    let mut since_approved =
        snapshots.take_while(|id| approvals.iter().all(|it| it.snapshot != *id));
    ids.extend(since_approved.find(|id| matches(*id) != Match::Same).map(|id| id.0));

    let bytes: Vec<u8> = ids.iter().flat_map(|id| id.into_bytes()).collect();
    Uuid::new_v5(&review.id.0, &bytes)
}

fn ids(submissions: &Submissions) -> Vec<SubmissionId> {
    submissions.iter().map(|submission| submission.id).collect()
}
