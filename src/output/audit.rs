//! What `audit` prints.

use schemars::JsonSchema;
use serde::Serialize;

use super::gate::Approver;
use crate::{
    model::{LandingState, Oid, RepoPath, ReviewId, count, list_paths, shorten},
    review::approval::AuditedCommit,
};

#[derive(Serialize, JsonSchema)]
pub struct Audit {
    /// The first parents of the range, newest first.
    commits: Vec<AuditRow>,
}

#[derive(Serialize, JsonSchema)]
struct AuditRow {
    id: Oid,
    subject: String,
    state: LandingState,
    /// The last of `review_ids`. Null if no review has seen the commit, or if it changes nothing.
    review_id: Option<ReviewId>,
    /// Several, oldest first, if the commit merges a stack.
    review_ids: Vec<ReviewId>,
    /// Everyone whose approval counts. For an edited commit, those who approved before the edit.
    approvers: Vec<Approver>,
    /// For an edited commit, the files in which it differs from what was approved.
    files: Vec<RepoPath>,
}

impl From<Vec<AuditedCommit>> for Audit {
    fn from(commits: Vec<AuditedCommit>) -> Self {
        let row = |commit: AuditedCommit| AuditRow {
            id: commit.id,
            subject: commit.subject,
            state: commit.state,
            review_id: commit.reviews.last().copied(),
            review_ids: commit.reviews,
            approvers: Approver::all(commit.approvers.iter()),
            files: commit.files,
        };
        Self { commits: commits.into_iter().map(row).collect() }
    }
}

impl Audit {
    pub fn is_all_approved(&self) -> bool {
        self.commits.iter().all(|commit| commit.state == LandingState::Approved)
    }

    /// How many commits are approved, as a sentence without its full stop.
    pub fn summary(&self) -> String {
        let all = count(self.commits.len(), "commit");
        match self.commits.iter().filter(|it| it.state != LandingState::Approved).count() {
            0 if self.commits.is_empty() => "The range has no commits".to_owned(),
            0 => format!("All approved: {all}"),
            1 => format!("1 of {all} is not approved"),
            others => format!("{others} of {all} are not approved"),
        }
    }

    /// One line for each commit, for people.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.commits.iter().map(|commit| {
            let state = commit.state.label().to_lowercase();
            let subject = shorten(&commit.subject, 50);
            let line =
                format!("{}  {state:<10}  {subject:<50}  {}", commit.id.short(), commit.details());
            line.trim_end().to_owned()
        })
    }
}

impl AuditRow {
    fn details(&self) -> String {
        let mut details =
            Vec::from_iter(self.review_ids.iter().map(|id| format!("review {}", id.short())));
        if !self.approvers.is_empty() {
            let names = Vec::from_iter(self.approvers.iter().map(|it| it.name.as_str()));
            details.push(format!("approved by {}", names.join(" and ")));
        }
        if !self.files.is_empty() {
            details.push(format!("then edited in {}", list_paths(&self.files)));
        }
        if self.state == LandingState::Approved && self.review_id.is_none() {
            details.push("changes nothing".to_owned());
        }
        details.join(", ")
    }
}
