//! The tools that an author uses in every round: put work up, wait for the reviewer, and reply.

use std::{
    path::PathBuf,
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    pictures::{self, GivenPicture},
    repository,
    transport::Receipt,
};
use crate::{
    error::{ErrorCode, Result},
    local::Waiting,
    model::{Body, IdQuery, Kind, RepoPath, ReviewId, Role, RoundScope},
    output::{Critique, Replied, Synced, Waited},
    review::{
        Env, OpenReview, Process,
        agent::{self, Detail, FeedbackOptions, WaitLimit, WaitOptions},
        lifecycle::{self, GivenDocument, StartRequest},
        pull_request,
        sync::{self, Consent, ShareRequest},
    },
};

/// Under the minute after which hosts give up on a call.
const DEFAULT_WAIT_SECONDS: f64 = 50.0;

#[derive(Deserialize, JsonSchema)]
pub struct Start {
    /// `worktree`: the branch's commits and all uncommitted work. `git_diff`: commits only.
    /// `file_selection`: whole files, such as a plan. `document`: a text that is not in the
    /// repository. By default it follows from `files`, `head` and `document`.
    kind: Option<Kind>,
    /// The root of the repository. By default, the one that the server was started in.
    repository: Option<PathBuf>,
    name: Option<String>,
    /// What you changed and why, in Markdown.
    description: Option<String>,
    /// What the work is measured from. By default, the default branch.
    base: Option<String>,
    /// For `git_diff`, the branch or commit to review. By default, HEAD.
    head: Option<String>,
    /// For `file_selection`, files and folders relative to the root.
    files: Option<Vec<RepoPath>>,
    /// For `document`, its whole text in Markdown. It is no path.
    document: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Update {
    review_id: String,
    /// Another name.
    name: Option<String>,
    /// Another base.
    base: Option<String>,
    /// Another head, for `git_diff`.
    head: Option<String>,
    /// Other files, for `file_selection`.
    files: Option<Vec<RepoPath>>,
    /// The whole text of a new version, for `document`.
    document: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Wait {
    review_id: String,
    /// How long to wait. By default, 50.
    #[serde(alias = "timeout")]
    timeout_seconds: Option<f64>,
    /// Your name, if you are not the work's author. You then take nothing that is meant for them.
    #[serde(rename = "as")]
    agent: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Export {
    review_id: String,
    /// By default true: only the threads that you owe. False adds the rest, and the files' content.
    brief: Option<bool>,
    /// A round such as "2", a range such as "1-3", or "all". By default, the latest.
    rounds: Option<String>,
    /// Your name, if you are not the work's author.
    #[serde(rename = "as")]
    agent: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Reply {
    comment_id: String,
    /// What you did, or your answer, in Markdown.
    body: String,
    /// Pictures to show under it, such as the result of a fix.
    attachments: Option<Vec<GivenPicture>>,
    /// Your name, if you are not the work's author. Your reply then answers nothing for them.
    #[serde(rename = "as")]
    agent: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Share {
    review_id: String,
    /// By default, the branch's remote, or `origin`.
    remote: Option<String>,
    /// For hosts that accept only branches.
    as_branches: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
pub struct Started {
    review_id: ReviewId,
    /// Give this to the person.
    url: String,
    round: u32,
    /// If false, ask the person to run `suikou`.
    viewer_running: bool,
}

fn started(open: &OpenReview) -> Started {
    let env = open.workspace().env();
    Started {
        review_id: open.id(),
        url: env.review_url(open.id()),
        round: open.review().round(),
        viewer_running: env.dirs.is_serving(),
    }
}

pub fn start(env: &Env, input: Start) -> Result<Started> {
    let workspace = repository::open(env, input.repository.as_deref())?;
    let kind = kind_of(&input)?;
    let Start { name, description, base, head, files, document, .. } = input;
    let limit = env.config.limits.comment_bytes;
    let description = description.map(|text| Body::new(&text, limit)).transpose()?;
    // The server runs outside the host's sandbox, so it takes the text and never a path.
    if let Some(text) = document {
        let text = GivenDocument::Text(text.into_bytes());
        let open =
            lifecycle::create_document(&workspace, text, name.as_deref(), description.as_ref())?;
        return Ok(started(&open));
    }
    let request = StartRequest { kind, name, base, head, files };
    let mut open = lifecycle::start(&workspace, request, Role::Agent)?;
    if description.is_some() {
        agent::describe(&mut open, description.as_ref(), None)?;
    }
    Ok(started(&open))
}

/// The kind of review that is asked for. An argument that it would ignore is refused.
fn kind_of(input: &Start) -> Result<Kind> {
    let kind = match input.kind {
        Some(kind) => kind,
        None if input.document.is_some() => Kind::Document,
        None if input.files.is_some() => Kind::FileSelection,
        None if input.head.is_some() => Kind::GitDiff,
        None => Kind::Worktree,
    };
    let misfit = if input.files.is_some() && kind != Kind::FileSelection {
        "files"
    } else if input.head.is_some() && kind != Kind::GitDiff {
        "head"
    } else if input.base.is_some() && !kind.is_a_change() {
        "base"
    } else if input.document.is_some() && kind != Kind::Document {
        "document"
    } else {
        return Ok(kind);
    };
    let message = format!("{misfit}: a review of the kind {} has none", json!(kind));
    Err(ErrorCode::InvalidPayload.error(message, "Leave it out, or give another `kind`."))
}

pub fn update(env: &Env, input: Update) -> Result<Started> {
    let mut open = lifecycle::open(env, &IdQuery::new(&input.review_id))?;
    if let Some(text) = input.document {
        lifecycle::update_document(&mut open, GivenDocument::Text(text.into_bytes()))?;
    }
    lifecycle::update(&mut open, input.base.as_deref(), input.head.as_deref())?;
    if let Some(files) = input.files {
        lifecycle::set_files(&mut open, &files)?;
    }
    if let Some(name) = input.name {
        lifecycle::rename(&mut open, &name, Role::Agent)?;
    }
    Ok(started(&open))
}

pub fn wait(
    env: &Env,
    input: &Wait,
    cancelled: Arc<AtomicBool>,
    receipt: &mut Option<Receipt>,
) -> Result<Waited> {
    let seconds = input.timeout_seconds.unwrap_or(DEFAULT_WAIT_SECONDS);
    let Ok(timeout) = Duration::try_from_secs_f64(seconds) else {
        let message = "timeout_seconds is not a length of time";
        return Err(ErrorCode::InvalidPayload.error(message, "Give 0 or more seconds."));
    };
    let options = WaitOptions {
        feedback: FeedbackOptions { rounds: RoundScope::Latest, detail: Detail::Brief },
        waiting: Waiting::ForAnything,
        wakes_for_corrections: true,
        after: None,
        limit: WaitLimit { timeout: Some(timeout), cancelled: Some(cancelled) },
    };
    let env = env.as_agent(input.agent.as_deref())?.for_process(Process::AboutToSync);
    let mut open = lifecycle::open(&env, &IdQuery::new(&input.review_id))?;
    let delivery = agent::wait(&mut open, &options)?;
    *receipt = Some(confirm_later(&open, delivery.receipt));
    Ok(delivery.output.into())
}

/// What confirms a delivery once its answer is written.
fn confirm_later(open: &OpenReview, receipt: agent::Receipt) -> Receipt {
    // The answer is written on another thread, to which an open review cannot be sent.
    let env = open.workspace().env().clone();
    let id = open.id();
    Box::new(move || {
        // If the review has been deleted meanwhile, there is nothing left to mark.
        if let Ok(open) = lifecycle::open(&env, &id.into()) {
            agent::confirm(&open, &receipt);
        }
    })
}

pub fn export(env: &Env, input: &Export, receipt: &mut Option<Receipt>) -> Result<Critique> {
    let rounds = match input.rounds.as_deref() {
        None => RoundScope::Latest,
        Some("all") => RoundScope::All,
        Some(text) => text.parse().map_err(|hint: &str| {
            ErrorCode::InvalidPayload.error(format!("rounds: {hint}"), "Or give \"all\".")
        })?,
    };
    let detail = if input.brief == Some(false) { Detail::Full } else { Detail::Brief };
    let env = env.as_agent(input.agent.as_deref())?;
    let open = lifecycle::open(&env, &IdQuery::new(&input.review_id))?;
    let delivery = agent::export(&open, FeedbackOptions { rounds, detail })?;
    *receipt = Some(confirm_later(&open, delivery.receipt));
    Ok(delivery.output.into())
}

pub fn reply(env: &Env, input: Reply) -> Result<Replied> {
    let env = &env.as_agent(input.agent.as_deref())?;
    let (mut open, comment) = lifecycle::open_comment(env, &IdQuery::new(&input.comment_id))?;
    let body = pictures::body_with(env, &input.body, input.attachments)?;
    Ok(agent::reply(&mut open, comment, &body)?.into())
}

pub fn share(env: &Env, input: Share, cancelled: Arc<AtomicBool>) -> Result<Synced> {
    let open = lifecycle::open(env, &IdQuery::new(&input.review_id))?;
    let as_branches = input.as_branches.unwrap_or_default();
    // Only a person may publish an untracked file, or a check's stored output.
    let consent = Consent::default();
    let request = ShareRequest { remote: input.remote, consent, as_branches, cancelled };
    let report = sync::share(open.workspace(), open.id(), request)?;
    pull_request::catch_up_after_sync(open.workspace(), &report);
    Ok(report.into())
}
