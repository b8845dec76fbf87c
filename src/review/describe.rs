//! Listing reviews, and showing one with its files.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Serialize;
use uuid::Uuid;

use super::{CurrentContent, Env, Handle, ThreadLocator};
use crate::{
    error::Result,
    git::Repo,
    model::{FileChange, FileStatus, Kind, Oid, Rename, RepoPath, ReviewId, Verdict},
    store::{self, Summary},
};

/// A review as its tip's trailers describe it.
pub struct Listed {
    pub id: ReviewId,
    pub summary: Summary,
}

#[derive(Serialize, JsonSchema)]
pub struct ReviewList {
    /// Newest first.
    pub reviews: Vec<ReviewRow>,
}

#[derive(Serialize, JsonSchema)]
pub struct ReviewRow {
    pub id: ReviewId,
    pub name: String,
    pub kind: Kind,
    pub selections: Vec<RepoPath>,
    pub round: u32,
    /// The latest submission's verdict. `export` says whether an approval still holds.
    pub last_verdict: Option<Verdict>,
    pub submission_version: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct Shown {
    pub id: ReviewId,
    pub name: String,
    pub kind: Kind,
    pub selections: Vec<RepoPath>,
    pub round: u32,
    pub base_commit: Option<Oid>,
    pub head_commit: Option<Oid>,
    #[serde(flatten)]
    pub files: Files,
}

#[derive(Serialize, JsonSchema)]
pub struct Files {
    /// Sorted by path.
    pub files: Vec<FileRow>,
    /// Work that an approval would not cover.
    pub uncovered: Vec<RepoPath>,
}

#[derive(Serialize, JsonSchema)]
pub struct FileRow {
    pub path: RepoPath,
    /// Null until the file has a published comment, or the review a submission.
    pub artifact_id: Option<Uuid>,
    /// Null in a file selection.
    pub status: Option<FileStatus>,
    pub old_path: Option<RepoPath>,
    /// Over `limits.file_bytes`, so listed but not stored.
    pub too_large: bool,
}

impl Env {
    /// The repository's reviews, newest first. One that cannot be read is left out, with a warning.
    pub fn list(&self, repo: &Repo) -> Result<Vec<Listed>> {
        let row =
            |(id, tip)| Some(Listed { id, summary: self.or_warn(Summary::read(repo, id, tip))?? });
        Ok(store::tips(repo, store::REVIEWS)?.into_iter().rev().filter_map(row).collect())
    }

    pub fn list_reviews(&self, repo: &Repo) -> Result<ReviewList> {
        let row = |Listed { id, summary }| ReviewRow {
            id,
            name: summary.name,
            kind: summary.source.kind(),
            selections: summary.source.selections().to_vec(),
            round: summary.round,
            last_verdict: summary.verdict,
            submission_version: summary.submissions,
        };
        Ok(ReviewList { reviews: self.list(repo)?.into_iter().map(row).collect() })
    }
}

impl Handle<'_> {
    pub fn show(&self) -> Result<Shown> {
        let (review, present) = (self.review(), self.present_or_warn()?);
        let locator = ThreadLocator::for_present(self, &present);
        let commented: HashSet<RepoPath> =
            review.threads.iter().filter_map(|thread| locator.path(thread)).collect();
        let row = |file: &FileChange| FileRow {
            path: file.path.clone(),
            artifact_id: (!review.submissions.is_empty() || commented.contains(&file.path))
                .then(|| self.artifact_id(&present, &file.path)),
            status: (review.source.kind() != Kind::FileSelection).then(|| file.status()),
            old_path: file.old_path.clone(),
            too_large: file.oversized,
        };
        if let Some(file) = present.change.files.iter().find(|file| file.oversized) {
            self.env.warn(&format!("{} is too large to read. Raise `file_bytes` under [limits] in suikou's config.toml to review it.", file.path));
        }
        Ok(Shown {
            id: review.id,
            name: review.name.clone(),
            kind: review.source.kind(),
            selections: review.source.selections().to_vec(),
            round: review.round(),
            base_commit: present.change.base_commit,
            head_commit: present.change.head_commit,
            files: Files {
                files: present.change.files.iter().map(row).collect(),
                uncovered: present.change.uncovered(),
            },
        })
    }

    /// A file keeps its id through renames, since that comes from the first path that it had.
    pub(super) fn artifact_id(&self, present: &CurrentContent, path: &RepoPath) -> Uuid {
        let earlier = self.review().snapshots.iter().rev().map(|snapshot| &snapshot.record.moves);
        let mut first = path;
        for moves in std::iter::once(&present.moves).chain(earlier) {
            let before = Rename::backward(moves, first);
            // A new file at the path that another moved away from must not take over its id.
            if before == first
                && let Some(left) = moves.iter().find(|step| step.from == *first)
            {
                return self.id().artifact(&first.join(&[b"\0", left.to.as_bytes()].concat()));
            }
            first = before;
        }
        self.id().artifact(first)
    }
}
