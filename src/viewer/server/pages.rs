//! The routes that read: whole pages, and the parts that a page asks for later.
//!
//! Each gathers its data first, and only then hands it to a template.

use super::{
    app::App,
    folding::{PATIENCE, page_view},
    http::{Request, Response},
    params,
    state::{live_parts, page_state},
};
use crate::{
    error::{Error, ErrorCode, Result},
    model::{PickedLines, RepoPath, Side},
    output,
    review::{
        OpenReview,
        agent::{self, FeedbackOptions},
        approval, content,
        view::{self, Folds, ReviewView, SnapshotRef, ViewSpec},
    },
    viewer::{
        fingerprint::fingerprint,
        html::{
            self,
            repeats::{FIRST_REPEATS, Folding},
            review::ReviewPage,
        },
        render::{
            file_view::FileView,
            prose::Prose,
            section::{DrawnBlocks, FileSection, first_screen},
        },
    },
};

/// A review's page, with its first screenful drawn.
pub fn review(app: &App, open: &OpenReview, request: &Request) -> Result<Response> {
    // Read the version before the content. Otherwise a change in between would be in the version
    // but not on the page, and polling would never bring it.
    let version = fingerprint(view::version(open)?);
    let spec = params::view_spec(request);
    let settings = params::settings(request);
    let content = content::current(open.workspace(), open.review())?;

    // A GET must not change the review. If a snapshot is needed, send a page whose script takes it
    // and then loads this address again.
    let wants_latest = spec.snapshot == SnapshotRef::Latest && request.param("as-is").is_none();
    let may_name_a_new_commit = spec.step.is_some() && content.has_new_commits(open.review());
    let needs_snapshot = wants_latest && (content.is_new() || may_name_a_new_commit);
    if needs_snapshot && !approval::is_settled_elsewhere(open.review(), &content)? {
        return Ok(Response::html(200, html::review::refreshing(open.review(), settings)));
    }

    open.workspace().note_as_current();
    let mut view = ReviewView::new(open, spec)?;
    let folds = view::folds_within(&view, PATIENCE)?;
    if !matches!(folds, Folds::Unknown) {
        view::add_flags(&mut view)?;
    }
    let folding = match &folds {
        Folds::None => Folding::None,
        Folds::Unknown => Folding::Pending,
        Folds::Some(reading) if settings.is_plain => Folding::Declined(reading),
        Folds::Some(reading) => {
            view::fold(&mut view, reading.clone())?;
            Folding::Folded(reading, view::repeats(&view, reading, 0..FIRST_REPEATS)?)
        }
    };
    let prose = Prose::new(Some(&view), &app.highlighter);
    let mut files = view::list_files(&view)?;
    files.sort_by_key(|file| file.explained_by.is_some());
    let page = ReviewPage {
        review: open.review(),
        project_name: open.workspace().project().name,
        spec: view.resolved(),
        last_reviewed: view.last_reviewed(),
        settings,
        has_editor: app.env.config.editor_link.is_some(),
        state: page_state(&view, &content, version),
        live: live_parts(open, &view, &content, &prose)?,
        has_guide: open.review().guide_in(view.resolved().snapshot).is_some(),
        guide: prose.guide(),
        named_lines: view::named_lines(&view),
        sections: first_screen(&view, &app.highlighter, &files, settings),
        folding,
        files,
        files_in_whole_change: view.change().files.len(),
        unviewed_files: view.unviewed_count(),
    };
    Ok(Response::html(200, html::review::page(&page)))
}

/// The page for a review that failed to open with `error`, if the reason is that it is deleted.
/// Otherwise this returns `error`.
pub fn deleted_review(app: &App, id: &str, error: Error, request: &Request) -> Result<Response> {
    let settings = params::settings(request);
    match app.open_deleted(id, error.clone()) {
        Ok((open, vetoes)) => {
            let page = html::deleted::with_vetoes(open.review(), &vetoes, &error, settings);
            Ok(Response::html(200, page))
        }
        Err(error) if error.code == ErrorCode::ReviewNotFound && request.wants_page() => {
            Ok(Response::html(404, html::deleted::gone(id, &error, settings)))
        }
        Err(error) => Err(error),
    }
}

/// The state that a page polls for, or `null` if the parameter `version` is still current. A
/// version does not cover the files on disk, so a page leaves it out to have those read again.
pub fn state(app: &App, open: &OpenReview, request: &Request) -> Result<Response> {
    let version = fingerprint(view::version(open)?);
    if request.param("version") == Some(&version) {
        return Ok(Response::unchanged());
    }
    let view = page_view(open, request)?;
    let content = content::current(open.workspace(), open.review())?;
    let prose = Prose::new(Some(&view), &app.highlighter);
    let mut state = page_state(&view, &content, version);
    state.parts =
        Some(html::review::parts(&live_parts(open, &view, &content, &prose)?, view.resolved()));
    Ok(Response::json(&state))
}

/// A file's section with the `blocks` that were asked for, or with `bare`, those blocks alone.
pub fn file(app: &App, open: &OpenReview, request: &Request) -> Result<Response> {
    let view = page_view(open, request)?;
    let file = view::list_file(&view, &params::path(request)?)?;
    let settings = params::settings(request);
    let choices = params::file_choices(request);
    let file_view = FileView::new(&view, file, settings, &choices)?;
    let wanted = params::block_request(request, &file_view, &choices);

    let markup = if request.param("bare").is_some() {
        let blocks = DrawnBlocks::new(&view, &app.highlighter, &file_view, wanted);
        html::lines::drawn_blocks(&file_view, &blocks)
    } else {
        let section = FileSection::new(&view, &app.highlighter, file_view, wanted)?;
        html::file::section(&section, settings)
    };
    Ok(Response::html(200, markup))
}

/// The exact text of some lines. The page cannot take it from what it shows, where lines may be
/// folded or characters spelt out. Null if the file does not have those lines.
pub fn quote(open: &OpenReview, request: &Request) -> Result<Response> {
    let view = ReviewView::new(open, params::view_spec(request))?;
    let file = view::list_file(&view, &params::path(request)?)?.change;
    let side = params::side(request);
    let cell = request.param("cell").and_then(|json| serde_json::from_str(json).ok());
    let quote = match (params::parsed(request, "start"), params::parsed(request, "end")) {
        (Some(start), Some(end)) => {
            let lines = PickedLines { range: start..=end, cell };
            let text = view::side_text(&view, &file, side)?.unwrap_or_default();
            let quoted = content::quote(open.workspace(), &file, side, &text, lines);
            quoted.map(|(_, quote)| quote)
        }
        _ => None,
    };
    Ok(Response::json(&quote))
}

/// The form that submits the review.
pub fn finish(open: &OpenReview, request: &Request) -> Result<Response> {
    // A submission is about the whole change, and publishes the drafts on all its commits.
    let spec = params::view_spec(request);
    let mut view = match spec.step {
        Some(_) => ReviewView::new(open, ViewSpec { step: None, ..spec })?,
        None => page_view(open, request)?,
    };
    // The flags are counted even if the page came too soon to show them.
    view::add_flags(&mut view)?;
    let content = content::current(open.workspace(), open.review())?;
    let being_read = request.param("path").map(RepoPath::from);
    let form = view::finish_form(&view, &content, being_read.as_ref());
    Ok(Response::html(200, html::finish::form(&form, spec.step)))
}

/// The form that shares the review.
pub fn share(open: &OpenReview) -> Result<Response> {
    Ok(Response::html(200, html::share::form(&view::share_form(open)?)))
}

/// All the output that was kept of the check `id`.
pub fn check_output(open: &OpenReview, request: &Request) -> Result<Response> {
    let output = view::check_output(open, params::parsed(request, "id"))?;
    Ok(Response::new(200, "text/plain; charset=utf-8", output))
}

/// The review's critique as Markdown, for the clipboard.
pub fn markdown(open: &OpenReview) -> Result<Response> {
    // A person reads this and no agent does, so do not mark it as shown in the delivery log.
    let critique = agent::export(open, FeedbackOptions::default())?.output.into();
    Ok(Response::new(200, "text/plain; charset=utf-8", output::to_markdown(&critique)))
}

/// The link that opens a line in the user's editor.
pub fn editor_link(app: &App, open: &OpenReview, request: &Request) -> Result<Response> {
    let Some(template) = &app.env.config.editor_link else {
        let hint = "Set `editor_link` in config.toml, as in \"vscode://file{path}:{line}\".";
        return Err(ErrorCode::InvalidConfig.error("No editor is set", hint));
    };
    let view = ReviewView::new(open, params::view_spec(request))?;
    let path = params::path(request)?;
    let Some(file) = view::working_file(&view, &path)? else {
        let message = format!("The checkout has no file {path}");
        return Err(ErrorCode::FileNotFound.error(message, "Check the work out first."));
    };
    let mut line = params::parsed(request, "line").unwrap_or(1).max(1);
    // Follow the line from the snapshot to the file on disk. A line of the old side or of one
    // commit cannot be followed, so its number is used as it is.
    if params::side(request) == Side::New && view.resolved().step.is_none() {
        (line, _) = file.lines(line, line);
    }
    Ok(Response::json(&template.link_to(&file.path, line)))
}
