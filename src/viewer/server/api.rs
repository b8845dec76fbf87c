//! The routes that speak JSON: the reviewer's API, and the page's own ways to write.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    actions::{self, Action},
    app::App,
    http::{Request, Response},
    params,
};
use crate::{
    error::Result,
    local::Waiting,
    model::{
        Body, IdQuery, Kind, LandingState, Oid, RepoPath, ReviewId, Role, SnapshotId, SubmissionId,
        Verdict,
    },
    output::{self, Blocker, Check},
    review::{
        OpenReview,
        approval::{self, Judgement},
        content, lifecycle, person,
        sync::{self, Consent, ShareRequest},
        view::{ReviewView, ViewSpec},
    },
    viewer::render::prose::Prose,
};

/// The answer to `GET /api/reviews/<id>`.
#[derive(Serialize, JsonSchema)]
pub struct ReviewState {
    id: ReviewId,
    name: String,
    kind: Kind,
    /// The agent's account of its work, in Markdown.
    description: Option<String>,
    /// The latest snapshot.
    snapshot: SnapshotId,
    round: u32,
    submission_version: usize,
    verdict: Option<Verdict>,
    approved: bool,
    /// Why it is not approved. Empty exactly when it is.
    blockers: Vec<Blocker>,
    /// The commit of the base that took the change, or null.
    landed: Option<Oid>,
    /// How that landing stands, as `suikou audit` says it. Null if it has not landed.
    landed_as: Option<LandingState>,
    stale: bool,
    /// The latest run of each check, by name.
    checks: Vec<Check>,
    /// Whether an agent is blocked on this review, in this repository.
    agent_waiting: bool,
    agent_takes_questions: bool,
    /// Whether its agent is in a turn, at whose end a hook will give it any feedback.
    agent_working: bool,
    /// If nobody listens, the shell command that opens the agent's conversation again. Else null.
    resume_command: Option<String>,
    shared: bool,
    /// Whether a remote lacks a part of the review.
    unsent: bool,
    /// How many drafts this reviewer has.
    drafts: usize,
    files: Vec<FileState>,
    /// The files that the latest snapshot leaves out because git does not track them. Name them to
    /// the reviewer before an approval: any could be new source code.
    untracked: Vec<RepoPath>,
    /// The vetoes that are in the way. `dismiss` takes these.
    vetoes: Vec<SubmissionId>,
    /// The records that cannot be read. `dismiss` takes these too.
    unreadable: Vec<RepoPath>,
}

#[derive(Serialize, JsonSchema)]
struct FileState {
    path: RepoPath,
    viewed: bool,
}

/// The body of `POST /reviews/<id>/manage`.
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
        /// The untracked files that were ticked.
        #[serde(default)]
        include: BTreeSet<RepoPath>,
        #[serde(default)]
        share_output: bool,
    },
    /// Takes untracked files into a review that is shared already.
    Include {
        paths: BTreeSet<RepoPath>,
    },
    CancelShare,
    Sync,
}

/// The body of `POST /preview`.
#[derive(Deserialize)]
struct Preview {
    body: String,
    /// The lines that the comment is on, against which a suggestion is shown.
    quote: Option<String>,
}

/// How a review stands, for API clients.
pub fn review(open: &OpenReview) -> Result<Response> {
    let review = open.review();
    let view = ReviewView::new(open, ViewSpec::WHOLE_CHANGE)?;
    let content = content::current(open.workspace(), review)?;
    let Judgement { assessment, landed, checks } = approval::judge(review, &content);
    let waiting = open.waiting();
    let owner = open.owner().filter(|_| waiting.is_none());
    let mut files = Vec::new();
    for file in &view.change().files {
        let viewed = view.viewed().contains(&file.path);
        files.push(FileState { path: file.path.clone(), viewed });
    }
    Ok(Response::json(&ReviewState {
        id: review.id,
        name: review.name.clone(),
        kind: review.source.kind(),
        description: review.description.as_ref().map(|description| description.body.clone()),
        snapshot: view.resolved().snapshot,
        round: review.round(),
        submission_version: review.submissions.len(),
        verdict: assessment.verdict,
        approved: assessment.is_approved(),
        blockers: output::blockers(&assessment.blockers),
        landed: landed.map(|landed| landed.commit),
        landed_as: landed.map(|landed| landed.state),
        stale: assessment.stale,
        checks: output::checks(&checks),
        agent_waiting: waiting.is_some(),
        agent_takes_questions: waiting == Some(Waiting::ForAnything),
        agent_working: owner.as_ref().is_some_and(|owner| owner.is_working),
        resume_command: owner.filter(|owner| !owner.is_working).map(|owner| owner.resume_command),
        shared: open.is_shared(),
        unsent: sync::share_status(open.workspace(), open.id())?.unsent,
        drafts: view.draft_count(),
        files,
        untracked: view.change().unseen_files().into_iter().cloned().collect(),
        vetoes: assessment.dismissible_vetoes().map(|veto| veto.id).collect(),
        unreadable: assessment.damaged.iter().map(|damaged| damaged.path.clone()).collect(),
    }))
}

/// Performs one of the reviewer's actions.
pub fn act(app: &App, id: &str, request: &Request) -> Result<Response> {
    // A missing review is reported before a malformed body, so this error is kept for later.
    let action = params::body(request);
    let mut open = match (app.open(id), &action) {
        // A veto can outlive its review, and has to be dismissible even then.
        (Err(error), Ok(Action::Dismiss { .. })) => app.open_deleted(id, error)?.0,
        (open, _) => open?,
    };
    let outcome = actions::perform(&mut open, action?)?;
    Ok(Response::json(&outcome))
}

/// The answer to `POST /api/reviews/<id>/pictures`.
#[derive(Serialize, JsonSchema)]
pub struct DraftedPicture {
    /// What shows the picture in the body of a message. It is published with that message.
    markdown: String,
}

/// Keeps the request's body as a picture for a message. The parameter `name` is its caption.
pub fn add_picture(open: &OpenReview, request: &Request) -> Result<Response> {
    let label = request.param("name").unwrap_or_default();
    let markdown = person::draft_picture(open, request.body.clone(), label)?;
    Ok(Response::json(&DraftedPicture { markdown }))
}

/// Renames, deletes, shares or syncs a review.
pub fn manage(app: &App, id: &str, request: &Request) -> Result<Response> {
    match params::body(request)? {
        Management::Rename { name } => {
            let mut open = app.open(id)?;
            lifecycle::rename(&mut open, &name, Role::Human)?;
        }
        Management::Delete => {
            let (workspace, id) = lifecycle::locate_review(&app.env, &IdQuery::new(id))?;
            lifecycle::delete(&workspace, id, Role::Human)?;
        }
        Management::Share { remote, as_branches, include, share_output } => {
            let open = app.open(id)?;
            let consent =
                Consent { files: [(open.id(), include)].into(), check_output: share_output };
            app.shares.cancellable(open.id(), |cancelled| {
                let request = ShareRequest { remote, consent, as_branches, cancelled };
                sync::share(open.workspace(), open.id(), request)
            })?;
        }
        Management::Include { paths } => {
            lifecycle::include_files(&mut app.open(id)?, &paths, Role::Human)?;
        }
        Management::CancelShare => app.shares.cancel(app.open(id)?.id()),
        Management::Sync => {
            let open = app.open(id)?;
            sync::sync_review(open.workspace(), open.id())?;
        }
    }
    Ok(Response::json(&json!({})))
}

/// Renders a comment that is still being written. References to files become links only if `open`
/// is given.
pub fn preview(app: &App, open: Option<&OpenReview>, request: &Request) -> Result<Response> {
    let preview: Preview = params::body(request)?;
    let body = Body::new(&preview.body, app.env.config.limits.comment_bytes)?;
    let view = open.map(|open| ReviewView::new(open, ViewSpec::WHOLE_CHANGE)).transpose()?;
    let prose = Prose::new(view.as_ref(), &app.highlighter);
    let html = prose.render(body.as_str(), preview.quote.as_deref());
    Ok(Response::json(&json!({ "html": html.into_string() })))
}
