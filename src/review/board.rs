//! Every project's reviews at a glance.

use std::collections::HashMap;

use super::{Env, Handle, Listed};
use crate::{
    error::Error,
    git::Repo,
    local::{Checkout, Project, Sharing, WaiterLock},
    model::Verdict,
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

impl Env {
    /// The state of the review that is `index`th from the newest in its repository.
    pub fn state_of(&self, repo: &Repo, listed: &Listed, index: usize) -> State {
        let standing = || {
            let handle = Handle::open(self, repo.reopen().ok()?, listed.id).ok()?;
            Some(handle.standing(&handle.present().ok()?))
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

    /// Linked worktrees and clones share reviews. Each is listed once, under its home if that is here.
    pub fn board(&self) -> Vec<BoardProject> {
        let mut board: Vec<_> =
            self.registered().into_iter().map(|project| self.board_project(project)).collect();
        let mut owners = HashMap::new();
        for (index, row) in board
            .iter()
            .enumerate()
            .flat_map(|(index, project)| project.rows.iter().map(move |row| (index, row)))
        {
            let owner = owners.entry(row.listed.id).or_insert(index);
            *owner = if row.is_home { index } else { *owner };
        }
        for (index, project) in board.iter_mut().enumerate() {
            project.rows.retain(|row| owners[&row.listed.id] == index);
            project.rows.sort_by_key(|row| {
                (row.state != State::NeedsReview, std::cmp::Reverse(row.listed.summary.updated))
            });
        }
        board.sort_by_key(|project| {
            (
                project.rows.first().is_none_or(|row| row.state != State::NeedsReview),
                project.rows.is_empty(),
            )
        });
        board
    }

    fn board_project(&self, project: Project) -> BoardProject {
        let rows = Repo::open(project.root()).and_then(|repo| {
            let (home, sharing, waiting) = (
                Checkout(&repo).id(),
                Sharing::load(&repo),
                WaiterLock::reviews(&self.dirs, &repo),
            );
            let row = |(index, listed): (usize, Listed)| BoardRow {
                state: self.state_of(&repo, &listed, index),
                agent_waiting: waiting.contains(&listed.id),
                shared: sharing.is_shared(listed.id),
                is_home: home == Some(listed.summary.home),
                listed,
            };
            Ok(self.list(&repo)?.into_iter().enumerate().map(row).collect())
        });
        BoardProject {
            project,
            problem: rows.as_ref().err().cloned(),
            rows: rows.unwrap_or_default(),
        }
    }
}
