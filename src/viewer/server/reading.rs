//! The routes of the API by which a client reads the inbox, a review's files and its threads.

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    app::App,
    http::{Request, Response},
    params,
};
use crate::{
    error::{ErrorCode, Result},
    model::{CritiqueType, FileStatus, MessageId, Mode, RepoPath, Role, Side, SnapshotId, State},
    output::InboxReview,
    reading::{Flag, FlagKind},
    review::{
        OpenReview,
        view::{
            self, Freshness, Inbox, Inclusion, MessageView, ReviewView, ThreadInFile, ThreadView,
            WorkingFile,
        },
    },
    viewer::fingerprint::fingerprint,
};

/// How many landed reviews the list has.
const MOST_LANDED: usize = 50;

/// The answer to `GET /api/reviews`.
#[derive(Serialize, JsonSchema)]
pub struct ApiInbox {
    /// Those under way, the most urgent first. Then the 50 that landed last, the latest first.
    reviews: Vec<InboxReview>,
}

/// The answer to `GET /api/reviews/<id>/files`.
#[derive(Serialize, JsonSchema)]
pub struct ApiFiles {
    /// The snapshot that these files are of.
    snapshot: SnapshotId,
    round: u32,
    /// The snapshot that it is compared with. Null for the whole change.
    since: Option<SnapshotId>,
    /// The snapshot of this reviewer's last submission.
    last_reviewed: Option<SnapshotId>,
    /// How many files of the whole change are not marked as viewed. Null if this reviewer has marked none.
    unviewed: Option<usize>,
    /// In the order of the page.
    files: Vec<ApiFile>,
    /// The most serious first.
    flags: Vec<ApiFlag>,
}

/// A fact about the change that is worth a glance.
#[derive(Serialize, JsonSchema)]
struct ApiFlag {
    /// It changes with the flagged code. The action `tick` takes it.
    id: String,
    kind: FlagKind,
    /// Null if it is about a check. It need not be one of `files`.
    path: Option<RepoPath>,
    side: Side,
    /// Counted from 1. Null if it is about no line.
    line: Option<usize>,
    /// One sentence, with code between backticks.
    message: String,
    /// The code or the command as it was and as it is, where that matters.
    before: Option<String>,
    after: Option<String>,
    /// Whether this reviewer has ticked it off.
    ticked: bool,
}

/// A file that has changed, or has threads.
#[derive(Serialize, JsonSchema)]
struct ApiFile {
    path: RepoPath,
    old_path: Option<RepoPath>,
    /// Null if there is nothing to compare it with, or it is the same on both sides.
    status: Option<FileStatus>,
    /// What it is on each side, or null where it does not exist. Its bytes do not show a change of this.
    old_mode: Option<Mode>,
    new_mode: Option<Mode>,
    too_large: bool,
    /// Null if it is no part of the snapshot, and so cannot be marked.
    viewed: Option<bool>,
}

/// The answer to `GET /api/reviews/<id>/threads`.
#[derive(Serialize, JsonSchema)]
pub struct ApiThreads {
    /// The snapshot that the lines are of.
    snapshot: SnapshotId,
    threads: Vec<ApiThread>,
}

/// A thread, with this reviewer's drafts in it.
#[derive(Serialize, JsonSchema)]
struct ApiThread {
    id: MessageId,
    /// Null for a thread on the review.
    path: Option<RepoPath>,
    /// The side and the lines are null unless it stands on lines.
    side: Option<Side>,
    start_line: Option<u32>,
    end_line: Option<u32>,
    /// Whether the lines that it was written on are gone. It stands on what took their place.
    outdated: bool,
    /// The lines that it was written on.
    quote: Option<String>,
    critique_type: CritiqueType,
    resolved: bool,
    /// Whether nothing in it is published.
    draft: bool,
    /// Whether it is a finding that nobody has accepted.
    finding: bool,
    /// Whether it has a question that the agent has yet to answer.
    awaits_agent: bool,
    /// Where an open thread stands in the working file, if there is one.
    on_disk: Option<OnDisk>,
    /// The comment, and then the replies.
    messages: Vec<ApiMessage>,
}

/// Lines of a working file.
#[derive(Serialize, JsonSchema)]
struct OnDisk {
    /// An absolute path.
    file: RepoPath,
    start_line: u32,
    end_line: u32,
}

/// A comment or a reply.
#[derive(Serialize, JsonSchema)]
struct ApiMessage {
    id: MessageId,
    author: Role,
    author_name: String,
    /// Markdown.
    body: String,
    time: DateTime<Utc>,
    draft: bool,
    deleted: bool,
    /// Whether this reviewer may edit and delete it.
    editable: bool,
}

pub fn inbox(app: &App) -> Result<Response> {
    let inbox = Inbox::read(&app.env, None, Freshness::Now).with_lines();
    let under_way = inbox.rows.iter().filter(|row| row.state() != State::Landed);
    let mut reviews: Vec<_> = under_way.map(|row| InboxReview::new(&app.env, row)).collect();
    for row in view::recently_landed(inbox, MOST_LANDED)? {
        reviews.push(InboxReview::new(&app.env, &row));
    }
    Ok(Response::json(&ApiInbox { reviews }))
}

pub fn news(app: &App, request: &Request) -> Result<Response> {
    let mut news = app.news.after(&app.env, params::parsed(request, "after"));
    if let Some(id) = request.param("review") {
        news.review = match app.open(id) {
            Ok(open) => Some(fingerprint(view::version(&open)?)),
            Err(error) if error.code == ErrorCode::ReviewNotFound => None,
            Err(error) => return Err(error),
        };
    }
    Ok(Response::json(&news))
}

pub fn files(open: &OpenReview, request: &Request) -> Result<Response> {
    let mut view = ReviewView::new(open, params::api_spec(request))?;
    view::add_flags(&mut view)?;
    let spec = view.resolved();
    let mut files = Vec::new();
    for listed in view::list_files(&view)? {
        let has_changed = matches!(listed.inclusion, Inclusion::Changed | Inclusion::Conflicted);
        let status =
            if has_changed && !spec.is_plain_source { Some(listed.change.status()) } else { None };
        files.push(ApiFile {
            status,
            old_mode: listed.change.old.map(|entry| entry.mode),
            new_mode: listed.change.new.map(|entry| entry.mode),
            too_large: listed.change.oversized,
            viewed: if listed.is_in_snapshot { Some(listed.is_viewed) } else { None },
            path: listed.change.path,
            old_path: listed.change.old_path,
        });
    }
    let rounds = view::rounds(&view);
    Ok(Response::json(&ApiFiles {
        snapshot: spec.snapshot,
        round: rounds.shown,
        since: spec.since,
        last_reviewed: rounds.last_reviewed,
        unviewed: view.unviewed_count(),
        files,
        flags: view.flags().all.iter().map(|flag| api_flag(&view, flag)).collect(),
    }))
}

fn api_flag(view: &ReviewView, flag: &Flag) -> ApiFlag {
    let ticked = view.flags().is_ticked(flag);
    let Flag { id, kind, path, side, line, message, before, after, .. } = flag.clone();
    ApiFlag {
        id,
        kind,
        path,
        side,
        line: line.map(|line| line + 1),
        message,
        before,
        after,
        ticked,
    }
}

/// The bytes of one side of a file. A side that does not exist is empty.
pub fn file(open: &OpenReview, request: &Request) -> Result<Response> {
    let view = ReviewView::new(open, params::api_spec(request))?;
    let path = params::path(request)?;
    let listed = view::list_file(&view, &path)?;
    if listed.inclusion == Inclusion::Gone && !view.has_threads_to_show(&path) {
        let hint = "`files` lists the review's files.";
        return Err(
            ErrorCode::FileNotFound.error(format!("This snapshot has no file {path}"), hint)
        );
    }
    if listed.change.oversized {
        let message = format!("{path} was too large to store");
        return Err(
            ErrorCode::TooLarge.error(message, "Raise `file_bytes` under [limits] in config.toml.")
        );
    }
    let bytes = view::file_bytes(open.workspace(), &listed.change, params::side(request))?;
    Ok(Response::new(200, "application/octet-stream", bytes))
}

pub fn threads(open: &OpenReview, request: &Request) -> Result<Response> {
    let view = ReviewView::new(open, params::api_spec(request))?;
    let mut threads = Vec::new();
    for thread in view.threads_on(None) {
        threads.push(api_thread(&view, None, ThreadInFile { thread, lines: None }, None));
    }
    for path in view.paths_with_threads() {
        let file = view::list_file(&view, path)?.change;
        let mut working = None;
        if view.threads_on(Some(path)).iter().any(|thread| thread.is_open()) {
            // The threads are of use even if the working file cannot be read.
            working = open.workspace().env().or_warn(view::working_file(&view, path)).flatten();
        }
        for in_file in view::threads_in_file(&view, &file) {
            threads.push(api_thread(&view, Some(path), in_file, working.as_ref()));
        }
    }
    Ok(Response::json(&ApiThreads { snapshot: view.resolved().snapshot, threads }))
}

fn api_thread(
    view: &ReviewView,
    path: Option<&RepoPath>,
    in_file: ThreadInFile,
    working: Option<&WorkingFile>,
) -> ApiThread {
    let ThreadInFile { thread, lines } = in_file;
    let shown = ThreadView::new(view, in_file);
    let mut on_disk = None;
    if let Some(working) = working
        && thread.is_open()
    {
        let (start_line, end_line) = match shown.lines {
            Some(lines) if lines.side == Side::New => {
                working.lines(lines.position.start, lines.position.end)
            }
            _ => (1, 1),
        };
        let file = RepoPath::from_bytes(working.path.as_os_str().as_encoded_bytes());
        on_disk = Some(OnDisk { file, start_line, end_line });
    }
    let anchor = thread.target.anchor();
    ApiThread {
        id: thread.id(),
        path: path.cloned(),
        side: lines.map(|lines| lines.side),
        start_line: lines.map(|lines| lines.position.start),
        end_line: lines.map(|lines| lines.position.end),
        outdated: anchor.is_some() && shown.shown_at.is_none(),
        quote: anchor.map(|anchor| anchor.quote.clone()),
        critique_type: thread.critique_type,
        resolved: !thread.is_open(),
        draft: shown.is_draft,
        finding: thread.is_unaccepted(),
        awaits_agent: shown.awaits_agent,
        on_disk,
        messages: shown.messages.iter().map(api_message).collect(),
    }
}

fn api_message(MessageView { message, is_draft, is_editable }: &MessageView) -> ApiMessage {
    ApiMessage {
        id: message.id,
        author: message.stamp.author.role,
        author_name: message.stamp.author.shown_name().to_owned(),
        body: message.body.clone(),
        time: message.stamp.time,
        draft: *is_draft,
        deleted: message.deleted,
        editable: *is_editable,
    }
}
