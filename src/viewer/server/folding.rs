//! The routes by which a page goes by what is to read, and the view that its other requests share.

use std::{thread, time::Duration};

use serde_json::json;

use super::{
    http::{Request, Response},
    params,
};
use crate::{
    error::{Error, ErrorCode, Result},
    review::{
        Env, OpenReview,
        view::{self, ReviewView},
    },
    viewer::html::{self, repeats::MORE_REPEATS},
};

/// How long a page waits to learn what is to read. After that it shows the plain diff.
pub const PATIENCE: Duration = Duration::from_millis(200);
/// How often the viewer looks for snapshots that have arrived.
const PAUSE: Duration = Duration::from_secs(2);
/// How many places of a repeat one request gets.
const MOST_PLACES: usize = 500;

/// Works out what is to read in each snapshot that arrives, for as long as the viewer runs.
pub fn read_ahead(env: &Env) {
    loop {
        thread::sleep(PAUSE);
        view::read_ahead(env);
    }
}

/// The view that a page asks about. A page that was drawn folded says so with `fold`, and all its
/// parts are then folded too, however long that takes. Those of a plain page never are. The
/// same goes for `flags`.
pub fn page_view<'a>(open: &'a OpenReview, request: &Request) -> Result<ReviewView<'a>> {
    let mut view = ReviewView::new(open, params::view_spec(request))?;
    if request.param("flags").is_some() {
        view::add_flags(&mut view)?;
    }
    if request.param("fold").is_some()
        && let Some(reading) = view::folds(&view)?
    {
        view::fold(&mut view, reading)?;
    }
    Ok(view)
}

/// What a page lacks that was drawn before its folds and flags were worked out.
pub fn late_reading(open: &OpenReview, request: &Request) -> Result<Response> {
    let mut view = ReviewView::new(open, params::view_spec(request))?;
    view::add_flags(&mut view)?;
    let headline = view::folds(&view)?.as_deref().map(html::repeats::headline);
    Ok(Response::json(&json!({ "headline": headline, "flags": view.flags().left() })))
}

/// The next repeats, from the index `from` on.
pub fn repeats(open: &OpenReview, request: &Request) -> Result<Response> {
    let view = page_view(open, request)?;
    let reading = view.folds().ok_or_else(no_such_repeat)?;
    let from: usize = params::parsed(request, "from").unwrap_or(0);
    let repeats = view::repeats(&view, reading, from..from.saturating_add(MORE_REPEATS))?;
    Ok(Response::html(200, html::repeats::list(reading, &repeats, view.resolved())))
}

/// The places of the repeat `id`, from the index `from` on. With `list=uses`, the lines that still
/// have its old name.
pub fn places(open: &OpenReview, request: &Request) -> Result<Response> {
    let view = page_view(open, request)?;
    let reading = view.folds().ok_or_else(no_such_repeat)?;
    let found =
        reading.repeats.iter().find(|it| request.param("id") == Some(it.repeat.id.as_str()));
    let found = found.ok_or_else(no_such_repeat)?;
    if request.param("list") == Some("uses") {
        return Ok(Response::html(200, html::repeats::places(&view::uses(found), 0, 0)));
    }
    let all = &found.repeat.places;
    let start = all.len().min(params::parsed(request, "from").unwrap_or(0));
    let end = all.len().min(start + MOST_PLACES);
    let snippets = view::places(&view, reading, &all[start..end])?;
    Ok(Response::html(200, html::repeats::places(&snippets, end, all.len() - end)))
}

fn no_such_repeat() -> Error {
    ErrorCode::NotFound.error("This change has no such repeat", "Reload the page.")
}
