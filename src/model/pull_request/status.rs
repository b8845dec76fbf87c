//! The gate's answer, as a commit status.

use serde::{Deserialize, Serialize};

use crate::model::{
    Approval, Blocker, Cause, CheckResult, Requirement, SubmissionId, Veto, shorten,
};

/// GitHub refuses a longer description.
const LONGEST_REASON: usize = 140;
/// What stands between the name and the id in the reason for a veto that the remote lacks.
const UNPUSHED_VETO: &str = " requested changes, in a review that is not pushed: ";

/// These have the names that forges give them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StatusState {
    Success,
    Failure,
    /// Any state of a forge's that suikou does not post is read as this.
    #[serde(other)]
    Pending,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct CommitStatus {
    pub state: StatusState,
    pub description: String,
}

impl CommitStatus {
    fn new(state: StatusState, reason: &str) -> Self {
        // GitHub also refuses characters of four bytes, such as an emoji in a name.
        let reason: String = reason.chars().filter(|letter| letter.len_utf8() < 4).collect();
        Self { state, description: shorten(&reason, LONGEST_REASON) }
    }

    /// For a change that the gate passes. Unless the remote has the records that it went by, no
    /// other clone would come to the same answer, and the status stays pending.
    pub fn of_approval(approvals: &[Approval], is_on_remote: bool) -> Self {
        if !is_on_remote {
            let reason = "Approved in a review that has not been pushed: run `suikou push`";
            return Self::new(StatusState::Pending, reason);
        }
        let approvers = approvals.iter().flat_map(|approval| &approval.approvers);
        let mut names: Vec<_> = approvers.map(|it| it.author.name.as_str()).collect();
        names.sort_unstable();
        names.dedup();
        Self::new(StatusState::Success, &format!("Approved by {}", names.join(", ")))
    }

    /// For a veto that only this clone has. Other clones cannot learn of it from the remote, so the
    /// status names it, and they leave that status alone.
    pub fn of_unpushed_veto(veto: &Veto) -> Self {
        let name = shorten(&veto.author.name, 40);
        Self::new(StatusState::Failure, &format!("{name}{UNPUSHED_VETO}{}", veto.id))
    }

    /// The veto that [`Self::of_unpushed_veto`] was given, if that made this status.
    pub fn unpushed_veto(&self) -> Option<SubmissionId> {
        self.description.rsplit_once(UNPUSHED_VETO)?.1.parse().ok()
    }

    /// For a pull request that was closed. Nobody follows its verdicts, and it may be reopened.
    pub fn of_closed_pull_request() -> Self {
        Self::new(StatusState::Pending, "The pull request was closed: run `suikou pr sync`")
    }

    /// For a change that the gate refuses. A blocker's own message may name unpushed files or paths
    /// on this machine, so it is used only for what the base's policy asks.
    pub fn of_refusal(blockers: &[Blocker]) -> Self {
        if let Some(veto) = blockers.iter().find_map(Blocker::veto) {
            let reason = format!("{} requested changes", veto.author.name);
            return Self::new(StatusState::Failure, &reason);
        }
        for blocker in blockers {
            if let Cause::Unmet(Requirement::Check { name, result: CheckResult::Failed, .. }) =
                &blocker.cause
            {
                return Self::new(StatusState::Failure, &format!("The check {name} failed"));
            }
        }
        let reason = match blockers.first().map(|blocker| &blocker.cause) {
            Some(Cause::NoApproval | Cause::Unseen(_) | Cause::ContentChanged) => {
                "Nobody has approved exactly this change".to_owned()
            }
            Some(Cause::Unmet(Requirement::ValidPolicy(_))) => {
                "The policy cannot be applied".to_owned()
            }
            Some(Cause::Unmet(requirement)) => requirement.message(),
            _ => "The gate cannot tell: `suikou gate` says why".to_owned(),
        };
        Self::new(StatusState::Pending, &reason)
    }
}
