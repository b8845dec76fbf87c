//! The routes by which a page finds its way: searches, paths, the list of threads, and the outline.

use super::{
    http::{Request, Response},
    params,
};
use crate::{
    diff::MovedRun,
    error::Result,
    model::Side,
    review::{
        OpenReview,
        view::{self, Filter, ReviewView, SearchPlace, Whereabouts},
    },
    viewer::{
        html::{self, matches::Found},
        page_state::{FileOutline, FoundFile, MovedLines, PageOutline},
    },
};

fn query(request: &Request) -> &str {
    request.param("q").unwrap_or_default()
}

/// Up to `limit` lines that match `q`, in the files that pass `filter`. `in` is `change`, `removed`
/// or `project`.
pub fn search(open: &OpenReview, request: &Request) -> Result<Response> {
    let view = ReviewView::new(open, params::view_spec(request))?;
    let place = match request.param("in") {
        Some("project") => SearchPlace::Project,
        Some("removed") => SearchPlace::Removed,
        _ => SearchPlace::Change,
    };
    let filter = request.param("filter").unwrap_or_default().trim();
    let limit = params::parsed(request, "limit").unwrap_or(html::matches::FIRST_MATCHES);
    let matches = view::search(&view, query(request), place, &Filter::new(filter), limit)?;
    let missing = if place == SearchPlace::Project { view::missing_project(&view) } else { None };
    let found = Found { place, filter, limit, matches: &matches, missing: missing.as_deref() };
    Ok(Response::html(200, html::matches::of_text(&found)))
}

/// The definitions and the uses of the name `q`.
pub fn name(open: &OpenReview, request: &Request) -> Result<Response> {
    let view = ReviewView::new(open, params::view_spec(request))?;
    let matches = view::search_name(&view, query(request))?;
    let missing = view::missing_project(&view);
    Ok(Response::html(200, html::matches::of_name(&matches, missing.as_deref())))
}

/// The unchanged files that pass the filter `q`.
pub fn paths(open: &OpenReview, request: &Request) -> Result<Response> {
    let view = ReviewView::new(open, params::view_spec(request))?;
    let paths = view::unchanged_paths(&view, &Filter::new(query(request)))?;
    let missing = view::missing_project(&view);
    Ok(Response::html(200, html::matches::paths(&paths, missing.as_deref())))
}

/// Where the file `path` is, for a page that does not show it.
pub fn find(open: &OpenReview, request: &Request) -> Result<Response> {
    let view = ReviewView::new(open, params::view_spec(request))?;
    let whereabouts = view::whereabouts(&view, &params::path(request)?)?;
    Ok(Response::json(&FoundFile { is_in_change: whereabouts == Whereabouts::InChange }))
}

/// The lines of the list of threads.
pub fn threads(open: &OpenReview, request: &Request) -> Result<Response> {
    let view = ReviewView::new(open, params::view_spec(request))?;
    Ok(Response::html(200, html::thread_list::rows(&view::thread_list(&view))))
}

/// The size of each file, and the lines that have moved.
pub fn outline(open: &OpenReview, request: &Request) -> Result<Response> {
    let view = ReviewView::new(open, params::view_spec(request))?;
    let outline = view::outline(&view)?;
    let mut files = Vec::new();
    for size in outline.files {
        files.push(FileOutline {
            path: size.path,
            added: size.added,
            removed: size.removed,
            moved: Vec::new(),
        });
    }
    for (side, runs) in [(Side::Old, outline.moved_away), (Side::New, outline.moved_here)] {
        for MovedRun { start, other_end, length } in runs {
            files[start.file].moved.push(MovedLines {
                side: side.name(),
                line: start.line + 1,
                length,
                other_file: other_end.file,
                other_line: other_end.line + 1,
            });
        }
    }
    Ok(Response::json(&PageOutline { files, is_partial: outline.is_partial }))
}
