//! Which function answers which request.

use super::{
    api,
    http::{Request, Response, status_of},
    pages,
};
use crate::{
    error::{Atom, Result},
    viewer::{App, assets, html},
};

pub fn respond(app: &App, request: &Request) -> Response {
    route(app, request).unwrap_or_else(|error| {
        // Scripts mark their requests, and get JSON as API clients do.
        if request.is_post
            || request.path.starts_with("/api/")
            || request.header("x-suikou").is_some()
        {
            Response::failure(&error)
        } else {
            Response::html(status_of(error.atom), html::layout::error_page(&error))
        }
    })
}

fn route(app: &App, request: &Request) -> Result<Response> {
    let not_found =
        || Atom::NotFound.error("There is no such page", "The board lists the reviews.");
    let segments: Vec<_> = request.path.split('/').filter(|segment| !segment.is_empty()).collect();
    app.access.check_source(request)?;
    match (request.is_post, segments.as_slice()) {
        (false, ["assets", _, path @ ..]) if !path.is_empty() => {
            return assets::get(&path.join("/")).ok_or_else(not_found);
        }
        (false, ["login"]) => return app.access.sign_in(request),
        _ => app.access.check_token(request)?,
    }
    app.syncer.note_reader();
    match (request.is_post, segments.as_slice()) {
        (false, []) => Ok(pages::board(app, request)),
        (false, ["board"]) => Ok(pages::board_update(app, request)),
        (false, ["reviews", id]) => pages::review(&app.open(id)?, request),
        (false, ["reviews", id, "state"]) => pages::state(&app.open(id)?, request),
        (false, ["reviews", id, "file"]) => pages::file(&app.open(id)?, request),
        (false, ["reviews", id, "quote"]) => pages::quote(&app.open(id)?, request),
        (false, ["reviews", id, "image"]) => pages::image(&app.open(id)?, request),
        (false, ["reviews", id, "finish"]) => pages::finish(&app.open(id)?, request),
        (false, ["reviews", id, "search"]) => pages::search(&app.open(id)?, request),
        (false, ["reviews", id, "markdown"]) => pages::markdown(&app.open(id)?),
        (true, ["reviews"]) => api::create(app, request),
        (true, ["reviews", id, "manage"]) => api::manage(app, id, request),
        (true, ["preview"]) => api::preview(app, request),
        (false, ["api", "reviews", id]) => api::review(&app.open(id)?),
        (true, ["api", "reviews", id, "actions"]) => api::act(app, id, request),
        _ => Err(not_found()),
    }
}
