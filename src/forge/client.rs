//! One repository on a forge, and all that suikou asks of it.

use std::{
    cell::Cell,
    collections::BTreeMap,
    thread,
    time::{Duration, Instant},
};

use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde_json::json;
use ureq::http::Method;

use super::{
    dialect::Dialect,
    gitea::Gitea,
    github::GitHub,
    http::Http,
    site::{ForgeKind, Settings, Site, is_plain_name},
    token::{self, Authorization},
    wire,
};
use crate::{
    error::{Error, ErrorCode, Result},
    git::Repo,
    model::{
        CachedAnswer, Conversation, Oid, PendingReview, PullRequest,
        pull_request::{CommitStatus, Request, StatusState},
    },
};

/// The name of the commit status that carries the gate's answer.
const STATUS_NAME: &str = "suikou";

pub struct Forge {
    http: Http,
    dialect: &'static dyn Dialect,
    last_post: Cell<Option<Instant>>,
}

#[derive(Deserialize)]
struct Statuses {
    statuses: Option<Vec<Status>>,
}

#[derive(Deserialize)]
struct Status {
    context: String,
    /// Gitea calls it `status`.
    #[serde(alias = "status")]
    state: StatusState,
    description: Option<String>,
}

impl Forge {
    /// Finds a token for `site`, if there is one. This makes no request.
    pub fn new(repo: &Repo, site: Site, timeout: Duration) -> Result<Self> {
        let authorization = Authorization::find(repo, &site, &Settings::read(repo)?);
        let dialect: &dyn Dialect = match site.kind {
            ForgeKind::GitHub => &GitHub,
            ForgeKind::Gitea => &Gitea,
        };
        Ok(Self {
            http: Http::new(site, authorization, timeout),
            dialect,
            last_post: Cell::default(),
        })
    }

    pub fn site(&self) -> &Site {
        &self.http.site
    }

    pub fn require_token(&self) -> Result<()> {
        if self.http.has_token() {
            return Ok(());
        }
        let message = format!("There is no token for {}", self.site().front_page());
        Err(ErrorCode::NoToken.error(message, token::hint(self.site())))
    }

    /// Takes over what an earlier process knew: the answers that it got, and any rate limit.
    pub fn resume(
        &self,
        answers: BTreeMap<String, CachedAnswer>,
        limited_until: Option<DateTime<Utc>>,
    ) {
        self.http.cache.replace(answers);
        self.http.limited_until.set(limited_until);
    }

    /// The answers to pass to the next [`Self::resume`].
    pub fn answers(&self) -> BTreeMap<String, CachedAnswer> {
        let mut answers = self.http.cache.borrow().clone();
        // Each head has statuses of its own, which would gather without end.
        let statuses = self.http.in_repository("commits/");
        answers.retain(|address, _| !address.starts_with(&statuses));
        answers
    }

    pub fn limited_until(&self) -> Option<DateTime<Utc>> {
        self.http.limited_until.get()
    }

    /// How many requests have been made.
    pub fn requests(&self) -> u32 {
        self.http.requests.get()
    }

    pub fn pull_request(&self, number: u64) -> Result<PullRequest> {
        let address = self.http.in_repository(&format!("pulls/{number}"));
        let pull: wire::Pull = self.http.get(&address).map_err(|error| {
            let message = format!("Cannot read pull request #{number}: {}", error.message);
            Error { message, ..error }
        })?;
        pull.read().ok_or_else(|| {
            let message = format!("{} has lost its commits", self.site().page_of(number));
            ErrorCode::ForgeFailed.error(message, "Push its branch again.")
        })
    }

    /// The open pull requests from `branch` of the repository `from`, which is this one or a fork.
    pub fn open_pull_requests(&self, from: &Site, branch: &str) -> Result<Vec<PullRequest>> {
        let query = self.dialect.open_pulls_query(&from.owner, branch);
        let pulls: Vec<wire::Pull> =
            self.http.list(&self.http.in_repository(&format!("pulls?{query}")))?;
        let mut pulls: Vec<_> = pulls.into_iter().filter_map(wire::Pull::read).collect();
        pulls.retain(|pull| {
            let repository = pull.head_repository.as_deref().unwrap_or("");
            pull.head_branch == branch && repository.eq_ignore_ascii_case(&from.repository())
        });
        Ok(pulls)
    }

    pub fn conversation(&self, number: u64) -> Result<Conversation> {
        let mut conversation = self.dialect.conversation(&self.http, number)?;
        conversation.comments.sort_by_key(|comment| (comment.created, comment.item));
        // A list that shifts between two of its pages can have a comment twice.
        conversation.comments.dedup_by_key(|comment| comment.item);
        Ok(conversation)
    }

    /// The token's user. `None` for a token that may not ask, such as an app's.
    pub fn me(&self) -> Result<Option<String>> {
        let user: Option<wire::User> =
            self.http.get_if_allowed(&format!("{}/user", self.site().api()))?;
        Ok(user.map(|user| user.login))
    }

    /// Whether this user can write to the repository. False if the forge will not tell.
    pub fn can_write(&self, login: &str) -> Result<bool> {
        if login.eq_ignore_ascii_case(&self.site().owner) {
            return Ok(true);
        }
        Ok(is_plain_name(login) && self.dialect.can_write(&self.http, login)?)
    }

    pub fn post(&self, pull: &PullRequest, request: &Request) -> Result<()> {
        if let Some(last) = self.last_post.get() {
            thread::sleep(self.dialect.post_spacing().saturating_sub(last.elapsed()));
        }
        self.last_post.set(Some(Instant::now()));
        let http = &self.http;
        let number = pull.number;
        match request {
            Request::Review { body, comments } => {
                self.dialect.review(http, number, pull.head, body, comments)
            }
            Request::Inline { place, body } => self.dialect.inline(http, number, place, body),
            Request::Reply { to, body } => self.dialect.reply(http, number, to, body),
            Request::Edit { comment, body } => {
                self.dialect.change(http, number, comment, Some(body))
            }
            Request::Delete { comment } => self.dialect.change(http, number, comment, None),
            Request::Comment { body } => {
                let address = http.in_repository(&format!("issues/{number}/comments"));
                http.send(Method::POST, &address, Some(&json!({ "body": body })))
            }
        }
    }

    pub fn discard(&self, pull: &PullRequest, review: &PendingReview) -> Result<()> {
        let path = format!("pulls/{}/reviews/{}", pull.number, review.id);
        self.http.send(Method::DELETE, &self.http.in_repository(&path), None)
    }

    /// The status `suikou` that `commit` has now.
    pub fn status(&self, commit: Oid) -> Result<Option<CommitStatus>> {
        let address = self.http.in_repository(&format!("commits/{commit}/status"));
        let all = self.http.pages(&address, |page: Statuses| page.statuses.unwrap_or_default())?;
        let own = all.into_iter().find(|status| status.context == STATUS_NAME);
        Ok(own.map(|it| CommitStatus {
            state: it.state,
            description: it.description.unwrap_or_default(),
        }))
    }

    pub fn set_status(&self, commit: Oid, status: &CommitStatus) -> Result<()> {
        let CommitStatus { state, description } = status;
        let body = json!({ "context": STATUS_NAME, "state": state, "description": description });
        self.http.send(
            Method::POST,
            &self.http.in_repository(&format!("statuses/{commit}")),
            Some(&body),
        )
    }
}
