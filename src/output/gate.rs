//! What `gate` prints.

use schemars::JsonSchema;
use serde::Serialize;

use super::blocker::{Blocker, blockers};
use crate::{
    model::{self, Approval, RepoPath, ReviewId, ReviewerState},
    review::approval::{self, GateReport},
};

/// Either decision. Over MCP, a refusal is an answer and not a failure.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum GateAnswer {
    Passed(GatePassed),
    Refused(GateRefused),
}

impl From<&GateReport> for GateAnswer {
    fn from(report: &GateReport) -> Self {
        match report {
            GateReport::Passed { approvals, uncovered } => {
                Self::Passed(GatePassed::new(approvals, uncovered.clone()))
            }
            GateReport::Refused { blockers, nearest, .. } => {
                Self::Refused(GateRefused::new(blockers, nearest.as_ref()))
            }
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct GatePassed {
    approved: bool,
    /// The last of `review_ids`.
    review_id: ReviewId,
    /// The review that approves the change, or one for each of its parts, oldest first.
    review_ids: Vec<ReviewId>,
    /// Everyone whose approval counts in one of those reviews.
    approvers: Vec<Approver>,
    /// Work on disk that the approval does not cover.
    uncovered: Vec<RepoPath>,
    /// Always empty.
    blockers: Vec<Blocker>,
}

#[derive(PartialEq, Serialize, JsonSchema)]
pub(super) struct Approver {
    pub name: String,
    pub email: String,
    /// Whether the policy asks for signatures, and theirs is good.
    pub verified: bool,
}

impl From<&ReviewerState> for Approver {
    fn from(reviewer: &ReviewerState) -> Self {
        let author = reviewer.author.clone();
        Self { name: author.name, email: author.email, verified: reviewer.is_verified }
    }
}

impl Approver {
    /// Converts `reviewers`, listing each person once even if they approved in several reviews.
    pub fn all<'a>(reviewers: impl Iterator<Item = &'a ReviewerState>) -> Vec<Self> {
        let mut approvers = Vec::new();
        for approver in reviewers.map(Self::from) {
            if !approvers.contains(&approver) {
                approvers.push(approver);
            }
        }
        approvers
    }
}

impl GatePassed {
    fn new(approvals: &[Approval], uncovered: Vec<RepoPath>) -> Self {
        let review_ids: Vec<_> = approvals.iter().map(|approval| approval.review_id).collect();
        let review_id = *review_ids.last().expect("the gate passes nothing without an approval");
        let approvers = Approver::all(approvals.iter().flat_map(|it| &it.approvers));
        Self { approved: true, review_id, review_ids, approvers, uncovered, blockers: Vec::new() }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct GateRefused {
    approved: bool,
    review_id: (),
    /// Always empty.
    review_ids: Vec<ReviewId>,
    /// Always empty.
    approvers: Vec<Approver>,
    /// Always empty.
    uncovered: Vec<RepoPath>,
    /// Why the change may not pass. There is at least one.
    blockers: Vec<Blocker>,
    /// The approved review that is most like this change. Null if none has a file in common with it.
    nearest: Option<Nearest>,
}

#[derive(Serialize, JsonSchema)]
struct Nearest {
    review_id: ReviewId,
    /// The paths at which this change differs from the approved one.
    files: Vec<RepoPath>,
}

impl GateRefused {
    fn new(reasons: &[model::Blocker], nearest: Option<&approval::Nearest>) -> Self {
        Self {
            approved: false,
            review_id: (),
            review_ids: Vec::new(),
            approvers: Vec::new(),
            uncovered: Vec::new(),
            blockers: blockers(reasons),
            nearest: nearest.map(|nearest| Nearest {
                review_id: nearest.review_id,
                files: nearest.files.clone(),
            }),
        }
    }
}
