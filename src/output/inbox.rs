//! A row of the inbox, as `status` and the API give it.

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::Serialize;

use super::check::Check;
use crate::{
    model::{Kind, LandingState, Oid, RepoPath, ReviewId, SnapshotId, State},
    review::{Env, view::InboxRow},
};

/// One review in the inbox.
#[derive(Serialize, JsonSchema)]
pub struct InboxReview {
    id: ReviewId,
    name: String,
    /// For the person whom git names as the author in that repository.
    state: State,
    /// Why it is in that state, in a few words for people.
    turn: String,
    /// Whether a veto blocks it.
    changes_requested: bool,
    kind: Kind,
    url: String,
    /// The name of its repository, with that of its linked worktree.
    project: String,
    /// The top folder of its home, or else of the repository's main checkout.
    root: RepoPath,
    /// The name of whoever started it. Null if it cannot be read.
    author: Option<String>,
    round: u32,
    /// The latest.
    snapshot: Option<SnapshotId>,
    files: usize,
    /// Lines. Null if they were not counted.
    added: Option<usize>,
    removed: Option<usize>,
    open_threads: usize,
    checks: Vec<Check>,
    agent_waiting: bool,
    /// Since when an agent in this repository has waited for this verdict.
    waiting_since: Option<DateTime<Utc>>,
    /// Whether its agent is in a turn, at whose end a hook will give it any feedback.
    agent_working: bool,
    /// If nobody listens, the shell command that opens the agent's conversation again. Else null.
    resume_command: Option<String>,
    shared: bool,
    /// Whether a remote lacks a part of it.
    unsent: bool,
    /// The commit of the base that took its change.
    landed: Option<Oid>,
    /// How that landing stands, as `suikou audit` says it. Null if it has not landed.
    landed_as: Option<LandingState>,
    updated: DateTime<Utc>,
}

impl InboxReview {
    pub fn new(env: &Env, row: &InboxRow) -> Self {
        let standing = &row.standing;
        let summary = &standing.summary;
        let root = row.home.as_deref().unwrap_or(row.project.root());
        let mut checks = Vec::new();
        for check in &standing.checks {
            checks.push(Check {
                name: check.name.clone(),
                command: check.command.clone(),
                passed: check.passed,
                current: check.is_current,
            });
        }
        Self {
            id: row.id,
            name: summary.name.clone(),
            state: row.state(),
            turn: standing.turn.reason.clone(),
            changes_requested: standing.turn.changes_requested,
            kind: summary.source.kind(),
            url: env.review_url(row.id),
            project: row.place(),
            root: RepoPath::from_bytes(root.as_os_str().as_encoded_bytes()),
            author: standing.author.as_ref().map(|author| author.name.clone()),
            round: summary.round,
            snapshot: standing.snapshot,
            files: standing.files,
            added: row.lines.map(|lines| lines.added),
            removed: row.lines.map(|lines| lines.removed),
            open_threads: summary.threads,
            checks,
            agent_waiting: row.waiting_since.is_some(),
            waiting_since: row.waiting_since,
            agent_working: row.is_agent_working(),
            resume_command: row.resume_command().map(str::to_owned),
            shared: row.shared,
            unsent: row.unsent,
            landed: standing.landed.map(|landed| landed.commit),
            landed_as: standing.landed.map(|landed| landed.state),
            updated: summary.updated,
        }
    }
}
