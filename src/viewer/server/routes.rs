//! Which function answers which request.

use super::{
    access::{Permission, not_signed_in},
    api,
    app::App,
    board, folding,
    http::{Request, Response, status_of},
    images, lookup, pages, reading,
};
use crate::{
    error::{Error, ErrorCode, Result},
    viewer::{
        assets,
        html::{self, layout::Root},
    },
};

/// Answers a request. A failure becomes a page for a browser, and JSON for anything else.
pub fn respond(app: &App, request: &Request) -> Response {
    let response = match route(app, request) {
        Ok(response) => response,
        Err(error) if wants_json(request) => Response::failure(&error),
        Err(error) => Response::html(
            status_of(error.code),
            html::layout::error_page(Root::of(&request.path), &error),
        ),
    };
    app.access.remove_token_cookie(request, response)
}

fn wants_json(request: &Request) -> bool {
    let is_from_script = request.header("x-suikou").is_some();
    is_from_script || request.is_post || request.path.starts_with("/api/")
}

fn route(app: &App, request: &Request) -> Result<Response> {
    let segments: Vec<_> = request.path.split('/').filter(|segment| !segment.is_empty()).collect();
    app.access.check_source(request)?;
    match (request.is_post, segments.as_slice()) {
        (false, ["assets", _, path @ ..]) if !path.is_empty() => {
            return asset(&path.join("/"));
        }
        (false, ["login"]) => return app.access.sign_in(&app.env.dirs, request),
        _ => {}
    }
    let permission = match app.access.permission(request) {
        Ok(permission) => permission,
        Err(error) => return app.access.redirect_from_localhost(request).ok_or(error),
    };
    if permission == Permission::PagesOnly && !is_page_or_picture(request, &segments) {
        // The browser has the cookie, so do not send it the signed-out page. That page would find
        // that it is signed in, and reload for ever.
        return Err(if wants_json(request) { not_signed_in() } else { not_found() });
    }
    app.readers.note_request();
    match (request.is_post, segments.as_slice()) {
        (false, []) => Ok(board::inbox(app, request)),
        (false, ["history"]) => board::history(app, request),
        (false, ["signed-in"]) => Ok(Response::json(&true)),
        (false, ["board"]) => Ok(board::update(app, request)),
        // Drop the trailing slash. The page's links are relative, and would resolve one folder too
        // deep.
        (false, ["reviews", id]) if request.path.ends_with('/') && request.wants_page() => {
            Ok(Response::redirect(&format!("../{id}")))
        }
        (false, ["reviews", id]) => match app.open(id) {
            Ok(open) => pages::review(app, &open, request),
            Err(error) => pages::deleted_review(app, id, error, request),
        },
        (false, ["reviews", id, "state"]) => pages::state(app, &app.open_again(id)?, request),
        (false, ["reviews", id, "file"]) => pages::file(app, &app.open(id)?, request),
        (false, ["reviews", id, "quote"]) => pages::quote(&app.open(id)?, request),
        (false, ["reviews", id, "image"]) => images::file(&app.open(id)?, request),
        (false, ["reviews", id, "finish"]) => pages::finish(&app.open(id)?, request),
        (false, ["reviews", id, "share"]) => pages::share(&app.open(id)?),
        (false, ["reviews", id, "search"]) => lookup::search(&app.open(id)?, request),
        (false, ["reviews", id, "name"]) => lookup::name(&app.open(id)?, request),
        (false, ["reviews", id, "paths"]) => lookup::paths(&app.open(id)?, request),
        (false, ["reviews", id, "find"]) => lookup::find(&app.open(id)?, request),
        (false, ["reviews", id, "threads"]) => lookup::threads(&app.open(id)?, request),
        (false, ["reviews", id, "outline"]) => lookup::outline(&app.open(id)?, request),
        (false, ["reviews", id, "to-read"]) => folding::late_reading(&app.open(id)?, request),
        (false, ["reviews", id, "repeats"]) => folding::repeats(&app.open(id)?, request),
        (false, ["reviews", id, "places"]) => folding::places(&app.open(id)?, request),
        (false, ["reviews", id, "check"]) => pages::check_output(&app.open(id)?, request),
        (false, ["reviews", id, "markdown"]) => pages::markdown(&app.open(id)?),
        (false, ["reviews", id, "editor"]) => pages::editor_link(app, &app.open(id)?, request),
        (false, ["diagram"]) => images::diagram(request),
        (true, ["reviews"]) => board::create(app, request),
        (true, ["reviews", id, "manage"]) => api::manage(app, id, request),
        (true, ["preview"]) => api::preview(app, None, request),
        (true, ["reviews", id, "preview"]) => api::preview(app, Some(&app.open(id)?), request),
        (false, ["api", "reviews"]) => reading::inbox(app),
        (false, ["api", "news"]) => reading::news(app, request),
        (false, ["api", "reviews", id, "files"]) => reading::files(&app.open(id)?, request),
        (false, ["api", "reviews", id, "file"]) => reading::file(&app.open(id)?, request),
        (false, ["api", "reviews", id, "threads"]) => reading::threads(&app.open(id)?, request),
        (false, ["api", "reviews", id]) => api::review(&app.open(id)?),
        (true, ["api", "reviews", id, "pictures"]) => api::add_picture(&app.open(id)?, request),
        (true, ["api", "reviews", id, "actions"]) => api::act(app, id, request),
        _ => Err(not_found()),
    }
}

/// Whether a browser loads this route from a link or an `<img>`, and so cannot send the key.
///
/// Other servers on the host are sent the cookie, and can read these routes with it. List no more
/// than a browser needs, and keep "Access" in `docs/http-api.md` in step.
fn is_page_or_picture(request: &Request, segments: &[&str]) -> bool {
    let is_listed = matches!(
        segments,
        [] | ["history" | "diagram"] | ["reviews", _] | ["reviews", _, "image" | "check"]
    );
    is_listed && !request.is_post
}

fn asset(path: &str) -> Result<Response> {
    let asset = assets::get(path).ok_or_else(not_found)?;
    let response = Response::new(200, asset.content_type, asset.bytes);
    // The address holds a fingerprint of the assets, so what it names never changes.
    Ok(response.with("Cache-Control", "max-age=31536000, immutable"))
}

fn not_found() -> Error {
    ErrorCode::NotFound.error("There is no such page", "The inbox lists the reviews.")
}
