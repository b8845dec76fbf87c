//! Keeping the commit status of the pull request's head in step with the gate.

use super::find::Found;
use crate::{
    error::{ErrorCode, Result},
    local::KnownStatus,
    model::{
        Approval, Blocker, ReviewId, SubmissionId, Verdict,
        pull_request::{CommitStatus, StatusState},
    },
    review::{
        approval::{self, GateReport},
        sync,
        workspace::Workspace,
    },
};

/// How often the answer may change under our hands before the next exchange has to go on.
const MOST_LOOKS: usize = 5;

/// Has the forge show the gate's answer, and returns that.
///
/// `known` is what the last call returned. While this clone's answer is still that, nothing is done.
/// So two clones that disagree do not keep overwriting each other.
pub(super) fn update_status(
    workspace: &Workspace,
    review: ReviewId,
    found: &Found,
    known: Option<&KnownStatus>,
) -> Result<KnownStatus> {
    let pull = &found.pull;
    let about_head = |status, is_posted| KnownStatus {
        head: pull.head,
        base: pull.base,
        base_branch: pull.base_branch.clone(),
        status,
        is_posted,
    };
    found.fetch_if_behind(workspace)?;
    if let Some(known) = known
        && *known == about_head(gate_answer(workspace, found)?, known.is_posted)
    {
        return Ok(known.clone());
    }

    // Another clone may post between this one's fetch and its post. Each clone pushes its records
    // before it posts, so fetching again after posting shows whatever was overwritten.
    let mut shown = found.forge.status(pull.head)?;
    for _ in 0..MOST_LOOKS {
        let caught_up = catch_up_with_remote(workspace, review, found);
        // Only a clone that has a veto can tell whether it still stands.
        if let Some(status) = &shown
            && let Some(veto) = status.unpushed_veto()
            && !has_submission(workspace, review, veto)?
        {
            return caught_up.map(|()| about_head(status.clone(), true));
        }
        let answer = gate_answer(workspace, found)?;
        let is_shown = shown.as_ref() == Some(&answer);
        // A clone that may be behind can still say no.
        if !is_shown && (caught_up.is_ok() || answer.state == StatusState::Failure) {
            match found.forge.set_status(pull.head, &answer) {
                Err(error) if error.code == ErrorCode::ForgeRefused && is_outsider(found)? => {
                    return Ok(about_head(answer, false));
                }
                posted => posted?,
            }
        }
        caught_up?;
        if is_shown {
            return Ok(about_head(answer, true));
        }
        shown = Some(answer);
    }
    let message = "The gate's answer kept changing while it was posted";
    Err(ErrorCode::ForgeFailed.error(message, "Run `suikou pr sync` again."))
}

/// Has a closed pull request show no success, which would outlive any later veto.
pub(super) fn withdraw_success(found: &Found) -> Result<()> {
    let shown = found.forge.status(found.pull.head)?;
    if shown.is_some_and(|it| it.state == StatusState::Success) && !is_outsider(found)? {
        found.forge.set_status(found.pull.head, &CommitStatus::of_closed_pull_request())?;
    }
    Ok(())
}

/// Whether the review `linked`, or any other that is under way, has the submission `id`.
fn has_submission(workspace: &Workspace, linked: ReviewId, id: SubmissionId) -> Result<bool> {
    let has_it = |review: &ReviewId| {
        // A review that cannot be read does not count, which leaves the status red.
        workspace.store().load(*review).is_ok_and(|stored| stored.review.submission(id).is_some())
    };
    Ok(has_it(&linked) || approval::catalogue(workspace)?.under_way.iter().any(has_it))
}

/// Whether the token's user cannot write to the repository, and so is not meant to set statuses.
fn is_outsider(found: &Found) -> Result<bool> {
    match found.forge.me()? {
        Some(me) => Ok(!found.forge.can_write(&me)?),
        None => Ok(false),
    }
}

fn catch_up_with_remote(workspace: &Workspace, review: ReviewId, found: &Found) -> Result<()> {
    found.fetch_base(workspace)?;
    sync::pull_from(workspace, &found.remote)?;
    if sync::unsent_with(workspace, &found.remote)?.contains(&review) {
        sync::send_to(workspace, &[review].into(), &found.remote)?;
    }
    Ok(())
}

fn gate_answer(workspace: &Workspace, found: &Found) -> Result<CommitStatus> {
    let head = found.pull.head.to_string();
    let report = approval::gate(workspace, Some(&head), Some(&found.base_ref()));
    Ok(match report.unwrap_or_else(GateReport::from) {
        GateReport::Passed { approvals, .. } => CommitStatus::of_approval(
            &approvals,
            is_on_remote(workspace, &found.remote, &approvals)?,
        ),
        GateReport::Refused { blockers, .. } => refusal(workspace, &found.remote, &blockers)?,
    })
}

fn refusal(workspace: &Workspace, remote: &str, blockers: &[Blocker]) -> Result<CommitStatus> {
    let sharing = workspace.sharing();
    let unsent = sync::unsent_with(workspace, remote)?;
    let is_unpushed = |id| !sharing.remote(remote).reviews.contains_key(id) || unsent.contains(id);
    let mut vetoes = blockers.iter().filter_map(Blocker::veto);
    Ok(match vetoes.find(|veto| is_unpushed(&veto.review) && has_review(workspace, veto.review)) {
        Some(veto) => CommitStatus::of_unpushed_veto(veto),
        None => CommitStatus::of_refusal(blockers),
    })
}

/// False for the private review of another clone, from which a shared one has taken a veto over.
fn has_review(workspace: &Workspace, id: ReviewId) -> bool {
    workspace.store().load(id).is_ok()
}

/// Whether `remote` has all the records by which the gate has passed: those of the reviews that
/// approve, and any that may have lifted a veto.
fn is_on_remote(workspace: &Workspace, remote: &str, approvals: &[Approval]) -> Result<bool> {
    let sharing = workspace.sharing();
    let shared = &sharing.remote(remote).reviews;
    if approvals.iter().any(|approval| !shared.contains_key(&approval.review_id)) {
        return Ok(false);
    }
    Ok(sync::unsent_with(workspace, remote)?.into_iter().all(|id| {
        let approves = approvals.iter().any(|approval| approval.review_id == id);
        // A review that cannot be read here, as after a purge, may have a veto there.
        let never_blocked = workspace.store().load(id).is_ok_and(|stored| {
            let review = &stored.review;
            let has_veto =
                review.has_verdict(Verdict::RequestChanges) || !review.follows.is_empty();
            !has_veto && review.damaged.is_empty()
        });
        !approves && never_blocked
    }))
}
