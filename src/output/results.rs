//! The short results of commands that do something.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    error::{ErrorCode, Result},
    model::{MessageId, ProjectId, RepoPath, ReviewId, SnapshotId},
    review::{OpenReview, agent, content, sync::SyncReport},
};

/// The result of a command that has none.
#[derive(Serialize, JsonSchema)]
pub struct Done {}

#[derive(Serialize, JsonSchema)]
pub struct ProjectCreated {
    pub project_id: ProjectId,
}

#[derive(Serialize, JsonSchema)]
pub struct Created {
    pub review_id: ReviewId,
}

#[derive(Serialize, JsonSchema)]
pub struct Updated {
    /// The latest snapshot.
    snapshot: SnapshotId,
    round: u32,
}

impl Updated {
    pub fn of(open: &OpenReview) -> Result<Self> {
        Ok(Self { snapshot: open.snapshot(None)?.record.id, round: open.review().round() })
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Replied {
    reply_id: MessageId,
    /// Why the review cannot show the fix, and what to do about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    warning: Option<String>,
}

impl From<agent::Replied> for Replied {
    fn from(replied: agent::Replied) -> Self {
        Self { reply_id: replied.id, warning: replied.warning }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Applied {
    /// The threads whose suggestions the files now have.
    comment_ids: Vec<MessageId>,
    /// The files that were written or removed. None are if they had the edits already.
    files: Vec<RepoPath>,
}

impl From<agent::Applied> for Applied {
    fn from(agent::Applied { threads, files }: agent::Applied) -> Self {
        Self { comment_ids: threads, files }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Patch {
    /// What `git apply` takes.
    patch: String,
    /// With `--since`, the files whose rebase conflicted, so that upstream's edits show in them.
    conflicted: Vec<RepoPath>,
    /// The files that are too large to be in the patch.
    omitted: Vec<RepoPath>,
}

impl Patch {
    pub fn of(patch: content::Patch) -> Result<Self> {
        Ok(Self { patch: patch.text()?, conflicted: patch.conflicted, omitted: patch.omitted })
    }

    /// One page, counted from 1. It ends where a line does, unless one line fills it.
    pub fn page(self, page: usize) -> Result<PatchPage> {
        let mut pages = Vec::new();
        let mut rest = self.patch.as_str();
        while rest.len() > PAGE_BYTES {
            let most = &rest[..rest.floor_char_boundary(PAGE_BYTES)];
            let (text, after) = rest.split_at(most.rfind('\n').map_or(most.len(), |end| end + 1));
            pages.push(text);
            rest = after;
        }
        pages.push(rest);
        let Some(text) = page.checked_sub(1).and_then(|index| pages.get(index)) else {
            let hint = format!("Give a `page` from 1 to {}.", pages.len());
            return Err(
                ErrorCode::InvalidRange.error(format!("The patch has no page {page}"), hint)
            );
        };
        let patch = (*text).to_owned();
        Ok(PatchPage { page, pages: pages.len(), part: Self { patch, ..self } })
    }
}

/// Hosts cut a result at about 10,000 tokens, and code in JSON can take one for every two bytes.
const PAGE_BYTES: usize = 16_000;

/// A part of a patch. The texts of all the pages, joined, are the whole patch.
#[derive(Serialize, JsonSchema)]
pub struct PatchPage {
    page: usize,
    /// How many there are.
    pages: usize,
    #[serde(flatten)]
    part: Patch,
}

#[derive(Serialize, JsonSchema)]
pub struct Notes {
    /// How many commits have a note.
    pub commits: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct Synced {
    pushed: BTreeSet<ReviewId>,
    pulled: BTreeSet<ReviewId>,
    /// The reviews that have not been shared.
    private: BTreeSet<ReviewId>,
    /// The untracked files that this push published for the first time.
    untracked: BTreeSet<RepoPath>,
}

impl From<SyncReport> for Synced {
    fn from(report: SyncReport) -> Self {
        let SyncReport { pushed, pulled, private, untracked, .. } = report;
        Self { pushed, pulled, private, untracked }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Annotated {
    /// The finding's thread. For a report, the first of `comment_ids`, or null.
    comment_id: Option<MessageId>,
    /// The thread of each finding, whether it is new or was there already.
    comment_ids: Vec<MessageId>,
    /// How many findings are new.
    added: usize,
    /// How many of a report's results are suppressed, are not on changed lines, or match no file.
    skipped: usize,
}

impl From<agent::Annotated> for Annotated {
    fn from(agent::Annotated { threads, added, skipped }: agent::Annotated) -> Self {
        Self { comment_id: threads.first().copied(), comment_ids: threads, added, skipped }
    }
}
