//! The routes that speak JSON: the reviewer's API, and the page's own ways to write.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::json;

use super::{
    actions,
    http::{Request, Response},
};
use crate::{
    error::Result,
    local::Waiting,
    model::{
        Body, IdQuery, Kind, RepoPath, ReviewId, Role, SnapshotId, SubmissionId, Verdict,
        parse_json,
    },
    output::Created,
    review::{
        OpenReview, approval,
        content::{self, ThreadLocator},
        lifecycle, sync,
        view::Reviewer,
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

pub fn review(handle: &OpenReview) -> Result<Response> {
    let (review, snapshot, waiting) = (handle.review(), handle.snapshot(None)?, handle.waiting());
    let (locator, standing) = (
        ThreadLocator::for_snapshot(handle.workspace(), handle.review(), snapshot)?,
        approval::standing(
            handle.workspace(),
            handle.review(),
            &content::current(handle.workspace(), handle.review())?,
        ),
    );
    let viewed = Reviewer::viewed(handle, locator.change());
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
    let outcome = actions::perform(&mut handle, body(request)?)?;
    Ok(Response::json(&outcome))
}

pub fn create(app: &App, request: &Request) -> Result<Response> {
    #[derive(Deserialize)]
    struct Form {
        project: String,
        #[serde(flatten)]
        review: lifecycle::StartRequest,
    }
    let form: Form = body(request)?;
    let handle = lifecycle::start(
        &lifecycle::open_project(&app.env, Some(&IdQuery::new(&form.project)))?,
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
            lifecycle::rename(&mut handle, &name, Role::Human)?;
        }
        Management::Delete => {
            let (workspace, id) = lifecycle::locate_review(env, &IdQuery::new(id))?;
            lifecycle::delete(&workspace, id, Role::Human)?;
        }
        Management::Share { remote, as_branches } => {
            let open = app.open(id)?;
            sync::share(open.workspace(), open.id(), remote, as_branches)?;
        }
        Management::Sync => {
            let handle = app.open(id)?;
            sync::sync_review(handle.workspace(), handle.id())?;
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
