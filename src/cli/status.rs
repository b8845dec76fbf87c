//! `suikou status`

use std::{collections::BTreeSet, process::ExitCode};

use chrono::Utc;
use clap::Args;
use schemars::JsonSchema;
use serde::Serialize;

use super::ui::Ui;
use crate::{
    error::Result,
    model::{ReviewId, State, count, shorten},
    output::{InboxReview, ReviewRow},
    review::{
        Env, Listed, Workspace, sync,
        view::{self, Freshness, Inbox, InboxRow},
    },
};

#[derive(Args)]
pub struct StatusArgs {
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Status {
    running: bool,
    /// The inbox's address. Null if no viewer is running.
    url: Option<String>,
    /// The port on which the viewer listens. Behind a proxy, `url` has another.
    port: Option<u16>,
    pid: Option<u32>,
    /// The shared reviews of which a remote lacks a part. A deleted one is here until the remote knows.
    unsent: BTreeSet<ReviewId>,
    /// All of this repository's reviews, newest first. Outside a repository, those of `inbox`.
    reviews: Vec<StatedReview>,
    /// Every project's reviews that have not landed, the most urgent first.
    inbox: Vec<InboxReview>,
}

#[derive(Serialize, JsonSchema)]
struct StatedReview {
    #[serde(flatten)]
    review: ReviewRow,
    state: State,
}

pub fn run(ui: &Ui, args: &StatusArgs) -> ExitCode {
    if args.json { ui.json(status) } else { ui.plain(|env| print(ui, env)) }
}

fn status(env: &Env) -> Result<Status> {
    let workspace = current_workspace(env);
    let inbox = Inbox::read(env, workspace.as_ref(), Freshness::Now).with_lines();
    let mut reviews = Vec::new();
    let mut unsent = BTreeSet::new();
    if let Some(workspace) = &workspace {
        let states = view::review_states(workspace)?;
        for listed in workspace.list()? {
            // A review that was started this very moment has not been judged.
            let state = states.get(&listed.id).copied().unwrap_or(State::NeedsYou);
            reviews.push(StatedReview { review: listed.into(), state });
        }
        unsent = sync::unsent(workspace)?;
    } else {
        for row in &inbox.rows {
            let listed = Listed { id: row.id, summary: row.standing.summary.clone() };
            reviews.push(StatedReview { review: listed.into(), state: row.state() });
        }
        unsent.extend(inbox.rows.iter().filter(|row| row.unsent).map(|row| row.id));
    }
    let server = env.dirs.server();
    Ok(Status {
        running: server.is_some(),
        port: server.as_ref().map(|server| server.port),
        pid: server.as_ref().map(|server| server.pid),
        url: server.map(|server| server.origin),
        unsent,
        reviews,
        inbox: inbox.rows.iter().map(|row| InboxReview::new(env, row)).collect(),
    })
}

fn print(ui: &Ui, env: &Env) -> Result<()> {
    match env.dirs.server() {
        Some(server) => {
            ui.say(&format!("Suikou is running at {} (process {}).", server.origin, server.pid))?
        }
        None => ui.say("Suikou is not running. Start it with `suikou` or `suikou start`.")?,
    }
    let workspace = current_workspace(env);
    if let Some(workspace) = &workspace {
        for id in sync::unsent(workspace)? {
            let failure = sync::share_status(workspace, id)?.failure;
            let why = failure.as_deref().unwrap_or("`suikou sync` tries now.");
            ui.say(&format!("Not yet sent: {}. {why}", id.short()))?;
        }
    }
    let inbox = Inbox::read(env, workspace.as_ref(), Freshness::Now).with_lines();
    for failure in inbox.sync_failures() {
        ui.say(&failure)?;
    }
    ui.say("")?;
    if inbox.unfinished().next().is_none() {
        ui.say("No review is under way. In a repository, `suikou diff` starts one.")?;
    }
    for row in inbox.unfinished() {
        let name = shorten(&row.standing.summary.name, 60);
        ui.say(&format!("{}  {:<15}  {name}", row.id.short(), row.state().label()))?;
        ui.say(&format!("{:27}{}", "", details(row).join(" · ")))?;
    }
    if inbox.landed > 0 {
        ui.say(&format!(
            "Landed: {}. See {}/history",
            count(inbox.landed, "review"),
            env.inbox_url()
        ))?;
    }
    Ok(())
}

fn details(row: &InboxRow) -> Vec<String> {
    let standing = &row.standing;
    let mut details = Vec::new();
    if let Some(since) = row.waiting_since {
        details.push(format!("Agent has waited {} min", (Utc::now() - since).num_minutes().max(0)));
    }
    if standing.turn.changes_requested {
        details.push("Changes requested".to_owned());
    }
    details.extend([standing.turn.reason.clone(), row.place()]);
    if let Some(author) = &standing.author {
        details.push(author.name.clone());
    }
    details.push(match row.new_lines.or(row.lines) {
        Some(lines) => {
            let since = if row.new_lines.is_some() { " since your review" } else { "" };
            format!("{} +{} -{}{since}", count(lines.files, "file"), lines.added, lines.removed)
        }
        None => count(standing.files, "file"),
    });
    details.push(format!("round {}", standing.summary.round));
    for check in &standing.checks {
        details.push(format!("{} {}", check.name, check.result()));
    }
    if row.unsent {
        details.push("not yet sent".to_owned());
    }
    details.retain(|detail| !detail.is_empty());
    details
}

/// The viewer's state is worth printing even in a repository that cannot be opened.
fn current_workspace(env: &Env) -> Option<Workspace> {
    env.or_warn(Workspace::discover(env)).flatten()
}
