//! Every project's reviews at a glance.

use std::{cmp::Reverse, collections::HashMap};

use crate::{
    error::{Error, Result},
    local::{Project, WaiterLock},
    model::{Assessment, Blocker, Match, Verdict, assess},
    review::{
        approval, content,
        env::Env,
        sync,
        workspace::{Listed, Workspace},
    },
};

/// In how many of a repository's reviews an approval is compared with the content, newest first.
/// Each comparison may read the worktree, and the board is asked for every second.
const MOST_COMPARED: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    NeedsReview,
    ChangesRequested,
    Commented,
    Approved,
    /// It has an approval, and whether that still holds was not established.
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
    /// How many deleted reviews the remotes do not know to be deleted.
    pub unsent_deletions: usize,
    /// Why the project cannot be read.
    pub problem: Option<Error>,
}

pub struct BoardRow {
    pub listed: Listed,
    pub state: State,
    pub agent_waiting: bool,
    pub shared: bool,
    /// Whether a remote lacks a part of it.
    pub unsent: bool,
    is_home: bool,
}

/// Every project. Those with a review that awaits the reviewer come first, and empty ones last.
pub fn board(env: &Env) -> Vec<BoardProject> {
    let mut board = Vec::new();
    for project in env.projects() {
        let mut entry =
            BoardProject { project, rows: Vec::new(), unsent_deletions: 0, problem: None };
        entry.problem = fill(env, &mut entry).err();
        board.push(entry);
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

fn fill(env: &Env, entry: &mut BoardProject) -> Result<()> {
    let workspace = &Workspace::open(env, entry.project.root())?;
    let mut unsent = sync::unsent(workspace)?;
    let checkout = workspace.checkout().id();
    let sharing = workspace.sharing();
    let awaited = WaiterLock::reviews(&workspace.env().dirs, workspace.repo());
    for (listed, state) in review_states(workspace)? {
        entry.rows.push(BoardRow {
            state,
            agent_waiting: awaited.contains(&listed.id),
            shared: sharing.is_shared(listed.id),
            unsent: unsent.remove(&listed.id),
            is_home: checkout == Some(listed.summary.home),
            listed,
        });
    }
    entry.unsent_deletions = unsent.len();
    Ok(())
}

/// A repository's reviews, newest first, each with its state.
pub fn review_states(workspace: &Workspace) -> Result<Vec<(Listed, State)>> {
    let mut comparisons_left = MOST_COMPARED;
    let mut states = Vec::new();
    for listed in workspace.list()? {
        let mut state = State::NeedsReview;
        // A review that cannot be assessed needs a person too.
        if listed.summary.submissions > 0
            && let Some(assessment) =
                workspace.env().or_warn(assess_listed(workspace, &listed, &mut comparisons_left))
        {
            state = state_of(&listed, &assessment);
        }
        states.push((listed, state));
    }
    Ok(states)
}

fn assess_listed(
    workspace: &Workspace,
    listed: &Listed,
    comparisons_left: &mut usize,
) -> Result<Assessment> {
    let stored = workspace.store().load(listed.id)?;
    let review = &stored.review;
    // Without an approval, a review is not approved whatever its content is.
    if !review.has_verdict(Verdict::Approve) || *comparisons_left == 0 {
        return Ok(assess(review, |_| Match::Unknown));
    }
    *comparisons_left -= 1;
    Ok(approval::assess_current(review, &content::current(workspace, review)?))
}

fn state_of(listed: &Listed, assessment: &Assessment) -> State {
    if assessment.is_approved() {
        return State::Approved;
    }
    if listed.summary.unreviewed {
        return State::NeedsReview;
    }
    if assessment.vetoes().next().is_some() {
        return State::ChangesRequested;
    }
    match assessment.blockers.as_slice() {
        [Blocker::ContentUnknown] => State::WasApproved,
        [Blocker::NoApproval] if assessment.verdict == Some(Verdict::Comment) => State::Commented,
        _ => State::NeedsReview,
    }
}
