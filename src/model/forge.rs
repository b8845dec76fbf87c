//! What a forge says of a pull request, in one form for GitHub and Gitea.

use std::fmt;

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Oid, RepoPath, Side, Verdict};
use crate::error::Result;

#[derive(Clone, Debug)]
pub struct PullRequest {
    /// Unlike `number`, this is unique on the whole forge.
    pub id: u64,
    pub number: u64,
    pub title: String,
    pub author: ForgeUser,
    pub state: PullRequestState,
    pub head: Oid,
    pub head_branch: String,
    /// `owner/name`. `None` if that was a fork, and has been deleted.
    pub head_repository: Option<String>,
    pub base_branch: String,
    /// A commit of the base branch from before the pull request was merged.
    pub base: Oid,
    /// It moves with a push or a new comment, and not always with an edit or a deletion.
    pub updated: DateTime<Utc>,
}

impl PullRequest {
    pub fn is_open(&self) -> bool {
        self.state == PullRequestState::Open
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PullRequestState {
    #[default]
    Open,
    /// Closed and not merged, so it may be reopened.
    Closed,
    Merged,
}

/// Where on a pull request something was written.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum ForgeItemKind {
    /// A comment on the pull request as a whole.
    Comment,
    /// The summary of a review.
    Review,
    /// A comment on a file or its lines.
    Inline,
}

/// A forge's own id for a comment or a review.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub struct ForgeItem {
    pub kind: ForgeItemKind,
    pub id: u64,
}

impl fmt::Display for ForgeItem {
    /// Ids of messages are derived from this text, so it must never change.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.kind {
            ForgeItemKind::Comment => "comment",
            ForgeItemKind::Review => "review",
            ForgeItemKind::Inline => "inline",
        };
        write!(f, "{kind}/{}", self.id)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ForgeUser {
    pub login: String,
    /// Set for anything but a person's own account, such as an app or a deleted user.
    pub is_bot: bool,
}

impl ForgeUser {
    /// Whether an agent may be given this user's words. `can_write` tells whether the user of a
    /// name can write to the repository.
    pub fn is_trusted(&self, can_write: impl FnOnce(&str) -> Result<bool>) -> Result<bool> {
        Ok(!self.is_bot && can_write(&self.login)?)
    }
}

/// Lines on one side of a diff. Both ends count, and the first line is 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DiffLines {
    pub side: Side,
    pub start: u32,
    pub end: u32,
}

/// A place in the pull request's diff, as it was when `commit` was its head.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DiffPlace {
    pub commit: Oid,
    pub path: RepoPath,
    /// `None` for the file as a whole.
    pub lines: Option<DiffLines>,
}

/// A published comment, or the summary of a review.
#[derive(Clone, Debug)]
pub struct ForgeComment {
    pub item: ForgeItem,
    pub user: ForgeUser,
    pub body: String,
    pub url: String,
    pub created: DateTime<Utc>,
    pub updated: DateTime<Utc>,
    /// That of the review which it is a part of. `Comment` if there is none, or it was dismissed.
    pub verdict: Verdict,
    /// For an inline comment, the id of the first comment in its thread.
    pub thread: Option<u64>,
    pub place: Option<DiffPlace>,
    /// Who resolved its thread, if that is resolved.
    pub resolved_by: Option<ForgeUser>,
}

/// A review that the token's user has begun on the forge, and not yet submitted.
#[derive(Clone, Debug)]
pub struct PendingReview {
    pub id: u64,
    pub login: String,
    /// The bodies of its comments.
    pub bodies: Vec<String>,
}

/// All that has been said on a pull request.
#[derive(Clone, Debug, Default)]
pub struct Conversation {
    /// Oldest first.
    pub comments: Vec<ForgeComment>,
    pub pending: Vec<PendingReview>,
}

/// An earlier answer of a forge, which stands for as long as the forge confirms its `etag`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CachedAnswer {
    pub etag: String,
    pub body: String,
}
