//! The routes of the inbox and the history, and of the form that starts a review.

use serde::{Deserialize, Serialize};

use super::{
    app::App,
    http::{Request, Response},
    params,
};
use crate::{
    error::{Error, ErrorCode, Result},
    model::{IdQuery, ReviewId, Role},
    output::Created,
    review::{
        lifecycle,
        view::{self, Freshness, Inbox},
    },
    viewer::{fingerprint::fingerprint, html, page_state::BoardUpdate},
};

/// How many rows the history has at first.
const FIRST_LANDED: usize = 50;

/// The body of `POST /reviews`.
#[derive(Deserialize)]
struct CreateRequest {
    project: String,
    #[serde(flatten)]
    review: lifecycle::StartRequest,
}

/// The answer to `POST /reviews` when the work has a review already.
#[derive(Serialize)]
struct NotCreated {
    review_id: ReviewId,
    /// That review's name.
    existing: String,
}

/// The page that lists every project's reviews.
pub fn inbox(app: &App, request: &Request) -> Response {
    app.readers.note_look_at_inbox();
    let inbox = Inbox::read(&app.env, None, Freshness::Now).with_lines();
    let current = app.env.dirs.current_project();
    Response::html(200, html::inbox::page(&inbox, current, params::settings(request)))
}

/// What the inbox polls for. With `returned`, the reader has just come back to it.
pub fn update(app: &App, request: &Request) -> Response {
    let mut freshness = Freshness::Recently;
    if request.param("returned").is_some() {
        app.readers.note_look_at_inbox();
        freshness = Freshness::Now;
    }
    let inbox = Inbox::read(&app.env, None, freshness).with_lines();
    let list = html::inbox::list(&inbox).into_string();
    let projects = html::new_review::project_options(&inbox, app.env.dirs.current_project());
    let projects = projects.into_string();
    let version = fingerprint((&list, &projects));
    if request.param("version") == Some(&version) {
        return Response::unchanged();
    }
    Response::json(&BoardUpdate { version, title: html::inbox::title(&inbox), list, projects })
}

/// The page of the reviews that have left the inbox.
pub fn history(app: &App, request: &Request) -> Result<Response> {
    let query = request.param("q").unwrap_or_default();
    let limit = params::parsed(request, "limit").unwrap_or(FIRST_LANDED);
    let rows = view::history(Inbox::read(&app.env, None, Freshness::Recently), query, limit)?;
    Ok(Response::html(200, html::inbox::history(&rows, query, limit, params::settings(request))))
}

/// Starts a review from the form.
pub fn create(app: &App, request: &Request) -> Result<Response> {
    let create: CreateRequest = params::body(request)?;
    let workspace = lifecycle::open_project(&app.env, Some(&IdQuery::new(&create.project)))?;
    let has_base = create.review.base.is_some();
    let for_form = |error| with_remedy_for_form(error, has_base);
    // If the work has a review already, offer that one. Applying the form to it would rename it and
    // move its base, which would end its approval.
    if let Some(open) = lifecycle::existing_review(&workspace, &create.review).map_err(for_form)? {
        let existing = open.review().name.clone();
        return Ok(Response::json(&NotCreated { review_id: open.id(), existing }));
    }
    let open = lifecycle::start(&workspace, create.review, Role::Human).map_err(for_form)?;
    Ok(Response::json(&Created { review_id: open.id() }))
}

/// Rewrites the hint of `error` for the form. The usual hints name command-line flags.
fn with_remedy_for_form(error: Error, has_base: bool) -> Error {
    let hint = match error.code {
        ErrorCode::NoChanges => {
            "Give an earlier Base, such as HEAD~1, or choose another thing to review."
        }
        ErrorCode::NoFiles => "Name some files or folders, one a line.",
        ErrorCode::FileNotFound => "Give paths from the project's top folder, one a line.",
        // If a base was typed, the usual hint suggests a spelling or a git command, which suits the
        // form too.
        ErrorCode::BaseRefNotFound if !has_base => "Give a branch or a commit as the Base.",
        _ => return error,
    };
    Error { hint: hint.to_owned(), ..error }
}
