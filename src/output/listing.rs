//! Lists of projects and reviews, and one review with its files.

use schemars::JsonSchema;
use serde::Serialize;
use uuid::Uuid;

use super::{
    blocker::{Blocker, blockers},
    check::{Check, checks},
};
use crate::{
    error::Result,
    local::Project,
    model::{
        CommitSummary, FileStatus, Guide, Kind, LandingState, Oid, RepoPath, Review, ReviewId,
        Verdict,
    },
    review::{
        Listed, OpenReview, approval,
        lifecycle::ProjectState,
        view::{self, FileOverview, Overview},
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
pub struct ReviewRow {
    id: ReviewId,
    name: String,
    kind: Kind,
    selections: Vec<RepoPath>,
    round: u32,
    /// The latest submission's verdict. `export` says whether an approval still holds.
    last_verdict: Option<Verdict>,
    submission_version: usize,
}

impl From<Listed> for ReviewRow {
    fn from(Listed { id, summary }: Listed) -> Self {
        Self {
            id,
            name: summary.name,
            kind: summary.source.kind(),
            selections: summary.source.selections().to_vec(),
            round: summary.round,
            last_verdict: summary.verdict,
            submission_version: summary.submissions,
        }
    }
}

impl From<Vec<Listed>> for ReviewList {
    fn from(reviews: Vec<Listed>) -> Self {
        Self { reviews: reviews.into_iter().map(ReviewRow::from).collect() }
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
    /// How that landing stands, as `suikou audit` says it. Null if it has not landed.
    landed_as: Option<LandingState>,
    /// The agent's account of its work, in Markdown.
    description: Option<String>,
    guide: Option<Guide>,
    /// The latest run of each check, by name.
    checks: Vec<Check>,
    /// Oldest first. At most the last 250.
    commits: Vec<CommitRow>,
    /// Whether the change holds work that is in no commit.
    uncommitted: bool,
    /// The reviews whose branches this one is stacked on, from the root up.
    stack: Vec<StackRow>,
    /// Whether the branch right below has moved on or was squashed, so that this one has to be rebased.
    needs_restack: bool,
    /// The earlier reviews of the same work whose vetoes this one took over.
    follows: Vec<ReviewId>,
    #[serde(flatten)]
    files: Files,
}

#[derive(Serialize, JsonSchema)]
struct StackRow {
    review_id: ReviewId,
    name: String,
    branch: String,
    /// Why that review is not approved. Until it has landed, this holds back the reviews above it.
    blockers: Vec<Blocker>,
    landed: Option<Oid>,
}

#[derive(Serialize, JsonSchema)]
struct CommitRow {
    id: Oid,
    subject: String,
    /// The whole message.
    message: String,
    /// The author's name.
    author: String,
}

impl From<CommitSummary> for CommitRow {
    fn from(commit: CommitSummary) -> Self {
        let subject = commit.subject().to_owned();
        Self { id: commit.id, subject, message: commit.message, author: commit.author }
    }
}

impl Shown {
    /// A review as it is now.
    pub fn read(open: &OpenReview) -> Result<Self> {
        let review = open.review();
        let overview = &view::overview(open)?;
        let judgement = approval::judge(review, &overview.content);
        let series = overview.series(review)?;
        let stack = approval::stack(review, &overview.content)?;
        let needs_restack = stack.as_ref().is_some_and(|stack| stack.restack.is_some());
        let mut stack_rows = Vec::new();
        for lower in stack.into_iter().flat_map(|stack| stack.below) {
            stack_rows.push(StackRow {
                review_id: lower.review.id,
                name: lower.review.name,
                branch: lower.review.branch,
                blockers: blockers(&lower.blockers),
                landed: lower.landed,
            });
        }
        Ok(Self {
            id: review.id,
            name: review.name.clone(),
            kind: review.source.kind(),
            selections: review.source.selections().to_vec(),
            round: review.round(),
            base_commit: overview.content.change.base_commit,
            head_commit: overview.content.change.head_commit,
            approved: judgement.assessment.is_approved(),
            blockers: blockers(&judgement.assessment.blockers),
            landed: judgement.landed.map(|landed| landed.commit),
            landed_as: judgement.landed.map(|landed| landed.state),
            description: review.description.as_ref().map(|description| description.body.clone()),
            guide: overview.guide(review),
            checks: checks(&judgement.checks),
            commits: series.commits.into_iter().map(CommitRow::from).collect(),
            uncommitted: series.uncommitted,
            stack: stack_rows,
            needs_restack,
            follows: review.follows.iter().copied().collect(),
            files: Files::of(review, overview),
        })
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
                Kind::FileSelection | Kind::Document => None,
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
