//! Keeping the commit status of the pull request's head in step with the gate.

use super::find::Found;
use crate::{
    error::{ErrorCode, Result},
    local::KnownStatus,
    model::{
        Approval, ReviewId, Verdict,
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
        GateReport::Refused { blockers, .. } => CommitStatus::of_refusal(&blockers),
    })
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
