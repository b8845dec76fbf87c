//! The routes that speak JSON: the reviewer's API, and the page's own ways to write.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::json;

use super::http::{Request, Response};
use crate::{
    error::Result,
    model::{
        Body, IdQuery, Kind, RepoPath, ReviewId, Role, SnapshotId, SubmissionId, Verdict,
        parse_json,
    },
    review::{
        Created, Handle, ThreadLocator, Waiting,
        person::{Action, Reviewer},
    },
    viewer::{App, render::markdown},
};

/// The answer to `GET /api/reviews/<id>`.
#[derive(Serialize, JsonSchema)]
pub struct ReviewState {
    id: ReviewId,
    name: String,
    kind: Kind,
    /// The latest snapshot.
    snapshot: SnapshotId,
    round: u32,
    submission_version: usize,
    verdict: Option<Verdict>,
    approved: bool,
    stale: bool,
    /// Whether an agent is blocked on this review, in this repository.
    agent_waiting: bool,
    agent_takes_questions: bool,
    shared: bool,
    /// How many drafts this reviewer has.
    drafts: usize,
    files: Vec<FileState>,
    /// The submissions whose veto stands. `dismiss` takes these.
    vetoes: Vec<SubmissionId>,
    /// The records that cannot be read. `dismiss` takes these too.
    unreadable: Vec<RepoPath>,
}

#[derive(Serialize, JsonSchema)]
struct FileState {
    path: RepoPath,
    viewed: bool,
}

fn body<T: DeserializeOwned>(request: &Request) -> Result<T> {
    parse_json(&request.body, "request", &mut drop)
}

pub fn review(handle: &Handle) -> Result<Response> {
    let (review, snapshot, waiting) = (handle.review(), handle.snapshot(None)?, handle.waiting());
    let (locator, standing) =
        (ThreadLocator::for_snapshot(handle, snapshot)?, handle.standing(&handle.present()?));
    let viewed = Reviewer::viewed(handle, &locator);
    Ok(Response::json(&ReviewState {
        id: review.id,
        name: review.name.clone(),
        kind: review.source.kind(),
        snapshot: snapshot.record.id,
        round: review.round(),
        submission_version: review.submissions.len(),
        verdict: standing.verdict,
        approved: standing.approved,
        stale: standing.stale,
        agent_waiting: waiting.is_some(),
        agent_takes_questions: waiting == Some(Waiting::ForAnything),
        shared: handle.is_shared(),
        drafts: Reviewer::of(handle).drafts.len(),
        files: locator
            .change()
            .files
            .iter()
            .map(|file| FileState { path: file.path.clone(), viewed: viewed.contains(&file.path) })
            .collect(),
        vetoes: review.vetoes().iter().map(|veto| veto.id).collect(),
        unreadable: review.damaged.iter().map(|damaged| damaged.path.clone()).collect(),
    }))
}

pub fn act(app: &App, id: &str, request: &Request) -> Result<Response> {
    let mut handle = app.open(id)?;
    let (action, before): (Action, _) = (body(request)?, handle.tip());
    let outcome = action.perform(&mut handle)?;
    if handle.tip() != before {
        app.syncer.send(&handle);
    }
    Ok(Response::json(&outcome))
}

pub fn create(app: &App, request: &Request) -> Result<Response> {
    #[derive(Deserialize)]
    struct Form {
        project: String,
        #[serde(flatten)]
        review: crate::review::Request,
    }
    let form: Form = body(request)?;
    let handle = app.env.start(
        app.env.project_repo(Some(&IdQuery::new(&form.project)))?,
        form.review,
        Role::Human,
    )?;
    Ok(Response::json(&Created { review_id: handle.id() }))
}

pub fn manage(app: &App, id: &str, request: &Request) -> Result<Response> {
    #[derive(Deserialize)]
    #[serde(tag = "action", rename_all = "snake_case")]
    enum Management {
        Rename {
            name: String,
        },
        Delete,
        Share {
            remote: Option<String>,
            #[serde(default)]
            as_branches: bool,
        },
        Sync,
    }
    let env = &app.env;
    match body(request)? {
        Management::Rename { name } => {
            let mut handle = app.open(id)?;
            handle.rename(&name, Role::Human)?;
            app.syncer.send(&handle);
        }
        Management::Delete => env.delete(&IdQuery::new(id), false, Role::Human)?,
        Management::Share { remote, as_branches } => {
            drop(app.open(id)?.share(remote, as_branches)?)
        }
        Management::Sync => {
            let handle = app.open(id)?;
            env.sync_review(&handle.repo, handle.id())?;
        }
    }
    Ok(Response::json(&json!({})))
}

pub fn preview(app: &App, request: &Request) -> Result<Response> {
    #[derive(Deserialize)]
    struct Preview {
        body: String,
        quote: Option<String>,
    }
    let preview: Preview = body(request)?;
    let text = Body::new(&preview.body, app.env.config.limits.comment_bytes)?;
    Ok(Response::json(
        &json!({ "html": markdown::message(text.as_str(), preview.quote.as_deref()).into_string() }),
    ))
}
