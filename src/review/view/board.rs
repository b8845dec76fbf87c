//! Every project's reviews at a glance.

use std::{cmp::Reverse, collections::HashMap};

use crate::{
    error::{Error, Result},
    local::{Project, WaiterLock},
    model::Verdict,
    review::{
        approval, content,
        env::Env,
        open_review::OpenReview,
        workspace::{Listed, Workspace},
    },
};

/// An approval is checked against the present content only in a repository's newest reviews,
/// since each check reads the worktree. Older ones say no more than that they were approved.
const CHECKED: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    NeedsReview,
    ChangesRequested,
    Commented,
    Approved,
    WasApproved,
}

impl State {
    pub fn label(self) -> &'static str {
        match self {
            Self::NeedsReview => "Needs review",
            Self::ChangesRequested => "Changes requested",
            Self::Commented => "Commented",
            Self::Approved => "Approved",
            Self::WasApproved => "Approved earlier",
        }
    }
}

pub struct BoardProject {
    pub project: Project,
    /// Those that await the reviewer first, then the latest to change.
    pub rows: Vec<BoardRow>,
    /// Why the project cannot be read.
    pub problem: Option<Error>,
}

pub struct BoardRow {
    pub listed: Listed,
    pub state: State,
    pub agent_waiting: bool,
    pub shared: bool,
    is_home: bool,
}

/// Every project. Those with a review that awaits the reviewer come first, and empty ones last.
pub fn board(env: &Env) -> Vec<BoardProject> {
    let mut board = Vec::new();
    for project in env.projects() {
        let rows = Workspace::open(env, project.root()).and_then(|workspace| rows(&workspace));
        board.push(match rows {
            Ok(rows) => BoardProject { project, rows, problem: None },
            Err(error) => BoardProject { project, rows: Vec::new(), problem: Some(error) },
        });
    }
    list_each_review_once(&mut board);
    for project in &mut board {
        let rows = &mut project.rows;
        rows.sort_by_key(|row| {
            (row.state != State::NeedsReview, Reverse(row.listed.summary.updated))
        });
    }
    board.sort_by_key(|project| {
        let awaits = project.rows.first().is_some_and(|row| row.state == State::NeedsReview);
        (!awaits, project.rows.is_empty())
    });
    board
}

/// Linked worktrees and clones share reviews. Each stays under its home, or else the first project.
fn list_each_review_once(board: &mut [BoardProject]) {
    let mut owners = HashMap::new();
    for (index, project) in board.iter().enumerate() {
        for row in &project.rows {
            if row.is_home || !owners.contains_key(&row.listed.id) {
                owners.insert(row.listed.id, index);
            }
        }
    }
    for (index, project) in board.iter_mut().enumerate() {
        project.rows.retain(|row| owners[&row.listed.id] == index);
    }
}

fn rows(workspace: &Workspace) -> Result<Vec<BoardRow>> {
    let checkout = workspace.checkout().id();
    let sharing = workspace.sharing();
    let awaited = WaiterLock::reviews(&workspace.env().dirs, workspace.repo());
    let mut rows = Vec::new();
    for (index, listed) in workspace.list()?.into_iter().enumerate() {
        rows.push(BoardRow {
            state: state_of(workspace, &listed, index),
            agent_waiting: awaited.contains(&listed.id),
            shared: sharing.is_shared(listed.id),
            is_home: checkout == Some(listed.summary.home),
            listed,
        });
    }
    Ok(rows)
}

/// The state of the review that is `index`th from the newest in its repository.
pub fn state_of(workspace: &Workspace, listed: &Listed, index: usize) -> State {
    let standing = || {
        let open = OpenReview::open(workspace, listed.id).ok()?;
        let content = content::current(workspace, open.review()).ok()?;
        Some(approval::standing(workspace, open.review(), &content))
    };
    let summary = &listed.summary;
    let checked = (index < CHECKED && summary.verdict.is_some()).then(standing).flatten();
    match (checked, summary.verdict) {
        (Some(standing), _) if standing.approved => State::Approved,
        _ if summary.unreviewed => State::NeedsReview,
        (Some(standing), _) if standing.verdict == Some(Verdict::RequestChanges) => {
            State::ChangesRequested
        }
        (Some(standing), Some(Verdict::Approve)) if standing.stale => State::NeedsReview,
        (None, Some(Verdict::RequestChanges)) => State::ChangesRequested,
        (_, Some(Verdict::Approve)) => State::WasApproved,
        (_, Some(Verdict::Comment)) => State::Commented,
        _ => State::NeedsReview,
    }
}
