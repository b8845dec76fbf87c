//! `suikou status`

use std::{collections::BTreeSet, process::ExitCode};

use clap::Args;
use schemars::JsonSchema;
use serde::Serialize;

use super::ui::Ui;
use crate::{
    error::Result,
    model::{ReviewId, count, shorten},
    output::ReviewList,
    review::{Env, Workspace, sync, view},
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
    /// The board's address. Null if no viewer is running.
    url: Option<String>,
    pid: Option<u32>,
    /// The shared reviews of which a remote lacks a part. A deleted one is here until the remote knows.
    unsent: BTreeSet<ReviewId>,
    #[serde(flatten)]
    list: ReviewList,
}

pub fn run(ui: &Ui, args: &StatusArgs) -> ExitCode {
    if args.json { ui.json(status) } else { ui.plain(|env| print(ui, env)) }
}

fn status(env: &Env) -> Result<Status> {
    let (reviews, unsent) = match current_workspace(env) {
        Some(workspace) => (workspace.list()?, sync::unsent(&workspace)?),
        None => Default::default(),
    };
    let (pid, url) = env.dirs.server().map(|server| (server.pid, server.origin)).unzip();
    Ok(Status { running: pid.is_some(), url, pid, unsent, list: reviews.into() })
}

fn print(ui: &Ui, env: &Env) -> Result<()> {
    match env.dirs.server() {
        Some(server) => {
            ui.say(&format!("Suikou is running at {} (process {}).", server.origin, server.pid))?
        }
        None => ui.say("Suikou is not running. Start it with `suikou` or `suikou start`.")?,
    }
    let Some(workspace) = current_workspace(env) else { return Ok(()) };
    for id in sync::unsent(&workspace)? {
        let failure = sync::share_status(&workspace, id)?.failure;
        let why = failure.as_deref().unwrap_or("`suikou sync` tries now.");
        ui.say(&format!("Not yet sent: {}. {why}", id.short()))?;
    }
    let reviews = view::review_states(&workspace)?;
    if reviews.is_empty() {
        return ui.say("This repository has no reviews. `suikou diff` starts one.");
    }
    ui.say("")?;
    for (row, state) in &reviews {
        let state = state.label();
        let summary = &row.summary;
        let threads = count(summary.threads, "open thread");
        ui.say(&format!(
            "{}  {state:<17}  round {:<2}  {threads:<15}  {}",
            row.id.short(),
            summary.round,
            shorten(&summary.name, 60)
        ))?;
    }
    Ok(())
}

/// The viewer's state is worth printing even in a repository that cannot be opened.
fn current_workspace(env: &Env) -> Option<Workspace> {
    env.or_warn(Workspace::discover(env)).flatten()
}
