//! The JSON that GitHub and Gitea have in common.

use chrono::{DateTime, Utc};
use serde::Deserialize;

use super::site::is_plain_name;
use crate::model::{
    ForgeComment, ForgeItem, ForgeItemKind, ForgeUser, Oid, PullRequest, PullRequestState, Verdict,
};

#[derive(Clone, Deserialize)]
pub(super) struct User {
    pub login: String,
    /// Gitea's own accounts, such as that of its Actions, have negative ids.
    #[serde(default)]
    id: i64,
    /// Only GitHub has this.
    #[serde(rename = "type")]
    kind: Option<String>,
}

/// A user that is missing has been deleted.
pub(super) fn user(user: Option<User>) -> ForgeUser {
    let Some(User { login, id, kind }) = user else {
        return ForgeUser { login: "ghost".to_owned(), is_bot: true };
    };
    let is_bot = id < 0 || kind.is_some_and(|kind| kind != "User") || !is_plain_name(&login);
    ForgeUser { login, is_bot }
}

#[derive(Deserialize)]
pub(super) struct Pull {
    id: u64,
    number: u64,
    title: String,
    user: Option<User>,
    state: String,
    merged_at: Option<DateTime<Utc>>,
    head: Branch,
    base: Branch,
    /// Only Gitea has this. Its `base.sha` follows the branch even after the merge.
    merge_base: Option<String>,
    updated_at: DateTime<Utc>,
}

#[derive(Deserialize)]
struct Branch {
    #[serde(rename = "ref")]
    name: String,
    /// Gitea leaves it empty for a branch that is gone.
    sha: String,
    repo: Option<Repository>,
}

#[derive(Deserialize)]
struct Repository {
    full_name: String,
}

impl Pull {
    /// `None` if the forge no longer knows its commits.
    pub fn read(self) -> Option<PullRequest> {
        let state = match (self.state.as_str(), &self.merged_at) {
            ("open", _) => PullRequestState::Open,
            (_, None) => PullRequestState::Closed,
            (_, Some(_)) => PullRequestState::Merged,
        };
        let merge_base = match state {
            PullRequestState::Open => None,
            _ => self.merge_base.and_then(|it| it.parse::<Oid>().ok()),
        };
        Some(PullRequest {
            id: self.id,
            number: self.number,
            title: self.title,
            author: user(self.user),
            state,
            head: self.head.sha.parse().ok()?,
            head_branch: self.head.name,
            head_repository: self.head.repo.map(|repository| repository.full_name),
            base_branch: self.base.name,
            base: merge_base.or(self.base.sha.parse().ok())?,
            updated: self.updated_at,
        })
    }
}

/// What every kind of comment has.
#[derive(Deserialize)]
pub(super) struct Comment {
    pub id: u64,
    user: Option<User>,
    pub body: Option<String>,
    html_url: String,
    /// A review has only `submitted_at`, and a pending one on GitHub not even that.
    created_at: Option<DateTime<Utc>>,
    submitted_at: Option<DateTime<Utc>>,
    updated_at: Option<DateTime<Utc>>,
    /// On Gitea, who wrote a comment that `user` only migrated from another forge.
    original_author: Option<String>,
}

impl Comment {
    pub fn login(&self) -> String {
        user(self.user.clone()).login
    }

    /// The comment, with no verdict and no place.
    pub fn read(self, kind: ForgeItemKind) -> ForgeComment {
        let created = self.created_at.or(self.submitted_at).unwrap_or_default();
        let is_migrated = self.original_author.is_some_and(|name| !name.is_empty());
        ForgeComment {
            item: ForgeItem { kind, id: self.id },
            user: user(self.user.filter(|_| !is_migrated)),
            body: self.body.unwrap_or_default(),
            url: self.html_url,
            created,
            updated: self.updated_at.unwrap_or(created),
            verdict: Verdict::Comment,
            thread: None,
            place: None,
            resolved_by: None,
        }
    }
}

#[derive(Deserialize)]
pub(super) struct Permission {
    permission: String,
}

impl Permission {
    pub fn can_write(&self) -> bool {
        matches!(self.permission.as_str(), "write" | "admin" | "owner")
    }
}
