//! Lists of projects and reviews, and one review with its files.

use schemars::JsonSchema;
use serde::Serialize;
use uuid::Uuid;

use super::blocker::{Blocker, blockers};
use crate::{
    local::Project,
    model::{FileStatus, Kind, Oid, RepoPath, Review, ReviewId, Verdict},
    review::{
        Listed,
        approval::Judgement,
        lifecycle::ProjectState,
        view::{FileOverview, Overview},
    },
};

#[derive(Serialize, JsonSchema)]
pub struct ProjectList {
    projects: Vec<ProjectRow>,
}

#[derive(Serialize, JsonSchema)]
struct ProjectRow {
    #[serde(flatten)]
    project: Project,
    /// The repository is no longer at that path.
    missing: bool,
}

impl From<Vec<ProjectState>> for ProjectList {
    fn from(projects: Vec<ProjectState>) -> Self {
        let row = |ProjectState { project, missing }| ProjectRow { project, missing };
        Self { projects: projects.into_iter().map(row).collect() }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct ReviewList {
    /// Newest first.
    reviews: Vec<ReviewRow>,
}

#[derive(Serialize, JsonSchema)]
struct ReviewRow {
    id: ReviewId,
    name: String,
    kind: Kind,
    selections: Vec<RepoPath>,
    round: u32,
    /// The latest submission's verdict. `export` says whether an approval still holds.
    last_verdict: Option<Verdict>,
    submission_version: usize,
}

impl From<Vec<Listed>> for ReviewList {
    fn from(reviews: Vec<Listed>) -> Self {
        let row = |Listed { id, summary }| ReviewRow {
            id,
            name: summary.name,
            kind: summary.source.kind(),
            selections: summary.source.selections().to_vec(),
            round: summary.round,
            last_verdict: summary.verdict,
            submission_version: summary.submissions,
        };
        Self { reviews: reviews.into_iter().map(row).collect() }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Shown {
    id: ReviewId,
    name: String,
    kind: Kind,
    selections: Vec<RepoPath>,
    round: u32,
    base_commit: Option<Oid>,
    head_commit: Option<Oid>,
    /// Whether the content as it is now is approved.
    approved: bool,
    /// Why it is not. Empty exactly when it is approved.
    blockers: Vec<Blocker>,
    /// The commit of the base that took the change, or null. It says nothing of later work.
    landed: Option<Oid>,
    #[serde(flatten)]
    files: Files,
}

impl Shown {
    pub fn of(review: &Review, overview: &Overview, judgement: &Judgement) -> Self {
        Self {
            id: review.id,
            name: review.name.clone(),
            kind: review.source.kind(),
            selections: review.source.selections().to_vec(),
            round: review.round(),
            base_commit: overview.content.change.base_commit,
            head_commit: overview.content.change.head_commit,
            approved: judgement.assessment.is_approved(),
            blockers: blockers(&judgement.reasons),
            landed: judgement.landed,
            files: Files::of(review, overview),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Files {
    /// Sorted by path.
    files: Vec<FileRow>,
    /// Work that an approval would not cover.
    uncovered: Vec<RepoPath>,
}

#[derive(Serialize, JsonSchema)]
struct FileRow {
    path: RepoPath,
    /// Null until the file has a published comment, or the review a submission.
    artifact_id: Option<Uuid>,
    /// Null in a file selection.
    status: Option<FileStatus>,
    old_path: Option<RepoPath>,
    /// Over `limits.file_bytes`, so listed but not stored.
    too_large: bool,
}

impl Files {
    pub fn of(review: &Review, overview: &Overview) -> Self {
        let row = |FileOverview { change, artifact_id }: &FileOverview| FileRow {
            path: change.path.clone(),
            artifact_id: *artifact_id,
            status: match review.source.kind() {
                Kind::FileSelection => None,
                Kind::GitDiff | Kind::Worktree => Some(change.status()),
            },
            old_path: change.old_path.clone(),
            too_large: change.oversized,
        };
        Self {
            files: overview.files.iter().map(row).collect(),
            uncovered: overview.content.change.uncovered(),
        }
    }
}
