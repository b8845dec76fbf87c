//! The routes that read: whole pages, and the parts that a page asks for later.

use super::http::{Request, Response};
use crate::{
    error::{Atom, Result},
    model::{Entry, RepoPath, Side, Thread},
    output,
    review::{
        OpenReview, agent,
        content::{self, CurrentContent},
        sync,
        view::Reviewer,
    },
    viewer::{
        App,
        file_view::{Choices, FileView},
        fingerprint::fingerprint,
        html,
        html::file::Filling,
        page_state::{BoardUpdate, FileState, PageParts, PageState, ThreadState},
        search,
        view::{Settings, View, tree_order},
    },
};

pub fn board(app: &App, request: &Request) -> Response {
    Response::html(
        200,
        html::board::page(
            &crate::review::view::board(&app.env),
            request.param("all").is_some(),
            Settings::of(request),
        ),
    )
}

pub fn board_update(app: &App, request: &Request) -> Response {
    let board = crate::review::view::board(&app.env);
    let list = html::board::list(&board, request.param("all").is_some()).into_string();
    match fingerprint(&list) {
        version if request.param("version") == Some(&version) => Response::unchanged(),
        version => {
            Response::json(&BoardUpdate { version, title: html::board::title(&board), list })
        }
    }
}

pub fn review(handle: &OpenReview, request: &Request) -> Result<Response> {
    let version = version(handle);
    let (view, present) =
        (View::new(handle, request)?, content::current(handle.workspace(), handle.review())?);
    // GET changes no review. So the page has its script take the snapshot, and comes back.
    if present.is_new() && request.param("round").is_none() && request.param("as-is").is_none() {
        return Ok(Response::html(200, html::review::refreshing(&view)));
    }
    Ok(Response::html(
        200,
        html::review::page(&view, &present, &state_of(&view, &present, &version))?,
    ))
}

/// What a page polls for. Without `version` it always answers, and so looks at the files on disk.
pub fn state(handle: &OpenReview, request: &Request) -> Result<Response> {
    let version = version(handle);
    if request.param("version") == Some(&version) {
        return Ok(Response::unchanged());
    }
    let (view, present) =
        (View::new(handle, request)?, content::current(handle.workspace(), handle.review())?);
    let mut state = state_of(&view, &present, &version);
    state.parts = Some(PageParts {
        status: html::status::status(&view, &present).into_string(),
        notices: html::overview::notices(&view, &present).into_string(),
        discussion: html::overview::discussion(&view).into_string(),
    });
    Ok(Response::json(&state))
}

/// Changes whenever anything does that a page shows, apart from the files on disk.
fn version(handle: &OpenReview) -> String {
    fingerprint((
        handle.tip(),
        handle.waiting(),
        sync::share_status(handle.workspace(), handle.id()).ok(),
        Reviewer::version(handle),
        Reviewer::verdict_is_kept(handle),
    ))
}

fn state_of(view: &View, present: &CurrentContent, version: &str) -> PageState {
    let review = view.handle.review();
    let paths = view.threads.keys().flatten().chain(&view.viewed);
    let file = |path: &RepoPath| {
        let file = FileState {
            mark: html::file::mark(view, path),
            open: view.open_threads_on(path),
            viewed: view.viewed.contains(path),
            needed: view.has_threads_to_show(path),
        };
        (path.to_string(), file)
    };
    let mut threads: Vec<(&Option<RepoPath>, &Thread)> = view
        .threads
        .iter()
        .flat_map(|(path, all)| all.iter().map(move |one| (path, one)))
        .collect();
    threads.sort_by_cached_key(|(path, thread)| {
        (path.as_ref().map(tree_order), view.locator.locate(thread).position.map(|at| at.end))
    });
    let thread = |(path, thread): &(&Option<RepoPath>, &Thread)| ThreadState {
        id: thread.id(),
        path: (*path).clone(),
        open: view.is_live(thread),
        answered: html::thread::is_answered(thread),
    };
    PageState {
        version: version.to_owned(),
        name: review.name.clone(),
        title: html::review::title(view, present),
        drafts: view.reviewer.drafts.len(),
        newer: html::status::newer(view, present),
        files: paths.map(file).collect(),
        threads: threads.iter().map(thread).collect(),
        parts: None,
    }
}

/// A file's section with the `blocks` that were asked for, or with `bare`, those blocks alone.
pub fn file(handle: &OpenReview, request: &Request) -> Result<Response> {
    let (view, path) = (View::new(handle, request)?, path(request)?);
    let items = view.items(Some(&path))?;
    let sheet = FileView::new(&view, &items[0], &Choices::of(request))?;
    let last = sheet.blocks().len().saturating_sub(1);
    let block = |text: &str| if text == "last" { Some(last) } else { text.parse().ok() };
    let blocks = request
        .param("blocks")
        .unwrap_or("0")
        .split(',')
        .filter_map(block)
        .chain(sheet.focus)
        .collect();
    let filling = Filling { blocks, highlight: request.param("highlight").is_some() };
    Ok(Response::html(
        200,
        if request.param("bare").is_some() {
            html::file::blocks(&sheet, &filling)
        } else {
            html::file::section(&sheet, &filling)
        },
    ))
}

fn path(request: &Request) -> Result<RepoPath> {
    request
        .param("path")
        .map(RepoPath::from)
        .ok_or_else(|| Atom::InvalidPayload.error("No file was named", "Add `path`."))
}

/// The side of a file that a request names.
fn entry(handle: &OpenReview, request: &Request) -> Result<Option<Entry>> {
    let side = if request.param("side") == Some("old") { Side::Old } else { Side::New };
    let file = View::new(handle, request)?.items(Some(&path(request)?))?.swap_remove(0).file;
    Ok(file.side(side).filter(|_| !file.oversized))
}

/// The exact text of some lines, which the page may have folded or spelt out.
pub fn quote(handle: &OpenReview, request: &Request) -> Result<Response> {
    let number = |name| request.param(name).and_then(|text| text.parse().ok()).unwrap_or(0);
    let text = entry(handle, request)?
        .map_or(Ok(None), |entry| crate::review::view::file_text(handle.workspace(), entry))?;
    Ok(Response::json(&text.and_then(|text| text.quote(number("start"), number("end")))))
}

pub fn image(handle: &OpenReview, request: &Request) -> Result<Response> {
    let bytes = entry(handle, request)?
        .map(|entry| crate::review::view::file_bytes(handle.workspace(), entry))
        .transpose()?
        .unwrap_or_default();
    let kind = html::media::image_type(&bytes).ok_or_else(|| {
        Atom::FileNotFound.error("That is not an image", "Open the review's page.")
    })?;
    Ok(Response::new(200, kind, bytes).with("Cache-Control", "private, max-age=3600"))
}

pub fn finish(handle: &OpenReview, request: &Request) -> Result<Response> {
    let current = request.param("path").map(RepoPath::from);
    Ok(Response::html(
        200,
        html::finish::form(
            &View::new(handle, request)?,
            &content::current(handle.workspace(), handle.review())?,
            current.as_ref(),
        ),
    ))
}

pub fn search(handle: &OpenReview, request: &Request) -> Result<Response> {
    let matches =
        search::search(&View::new(handle, request)?, request.param("q").unwrap_or_default())?;
    Ok(Response::html(200, html::dialogs::matches(&matches)))
}

pub fn markdown(handle: &OpenReview) -> Result<Response> {
    let critique = agent::export(handle, Default::default())?.into();
    Ok(Response::new(200, "text/plain; charset=utf-8", output::to_markdown(&critique)))
}
