//! `suikou review`, bare or with `--worktree`, `--push` or `--check`

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
    time::Duration,
};

use clap::Args;
use schemars::JsonSchema;
use serde::Serialize;

use super::{input, ui::Ui};
use crate::{
    error::Result,
    model::Role,
    output::Event,
    review::{
        Env, Process, Workspace,
        agent::{self, EventRequest, PushPayload},
        content::WorktreeOptions,
        lifecycle::{self, WorktreeReview},
    },
};

/// The status of `--check` when there is something to review.
const HAS_CHANGES: u8 = 10;

#[derive(Args)]
pub struct LoopArgs {
    /// Snapshot the worktree, then block until there is one event. This is the default
    #[arg(long)]
    worktree: bool,
    /// Apply the replies and notes in this JSON file (- is the standard input), then do the same
    #[arg(long, value_name = "FILE")]
    push: Option<PathBuf>,
    /// Only say whether there is anything to review: status 10 if so, else 0
    #[arg(long, conflicts_with = "push")]
    check: bool,
    /// What the work is measured from. Later calls keep it [default: the default branch]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Review the index against HEAD. Later calls keep it
    #[arg(long, overrides_with = "no_staged_only")]
    staged_only: bool,
    /// Review all the work again
    #[arg(long)]
    no_staged_only: bool,
    /// Begin another review of this branch
    #[arg(long, conflicts_with = "push")]
    new: bool,
    /// Print `idle` after this long [default: 90]
    #[arg(long, value_name = "SECONDS", value_parser = input::seconds)]
    timeout: Option<Duration>,
}

#[derive(Serialize, JsonSchema)]
pub struct Check {
    /// Whether there is anything to review.
    changes: bool,
}

pub fn run(ui: &Ui, args: &LoopArgs) -> ExitCode {
    let staged_only = match (args.staged_only, args.no_staged_only) {
        (true, _) => Some(true),
        (false, true) => Some(false),
        (false, false) => None,
    };
    let options = WorktreeOptions { base: args.base.clone(), staged_only, new: args.new };
    if args.check {
        return check(ui, &options);
    }
    ui.shaped::<Event>(|env| next_event(ui, env, args, &options))
}

fn check(ui: &Ui, options: &WorktreeOptions) -> ExitCode {
    let mut changes = false;
    let status = ui.shaped::<Check>(|env| {
        changes = lifecycle::has_changes(&Workspace::current(env)?, options)?;
        ui.line(&Check { changes })
    });
    if changes { ExitCode::from(HAS_CHANGES) } else { status }
}

fn next_event(ui: &Ui, env: &Env, args: &LoopArgs, options: &WorktreeOptions) -> Result<()> {
    let workspace = Workspace::current(&env.for_process(Process::AboutToSync))?;
    let mut request = EventRequest::Next;
    let mut push_warning = None;
    if let Some(file) = &args.push {
        push_warning = push(&workspace, file, options)?;
        request = EventRequest::AfterPush;
    }
    let WorktreeReview { mut open, warning } =
        lifecycle::worktree_review(&workspace, options, Role::Agent)?;
    ui.note("review", &env.review_url(open.id()));

    let delivery = agent::next_event(&mut open, request, args.timeout)?;
    let mut event = Event::of(&open, delivery.output);
    // The JSON has a single `warning`. All the warnings are also on stderr.
    event.warning = push_warning.or(warning).or(event.warning);
    ui.line(&event)?;
    agent::confirm(&open, &delivery.receipt);
    Ok(())
}

fn push(workspace: &Workspace, file: &Path, options: &WorktreeOptions) -> Result<Option<String>> {
    let env = workspace.env();
    let bytes = input::read_request(env, file, "payload")?;
    agent::note_reply_file(workspace, file, &bytes);
    agent::apply_payload(workspace, options, &PushPayload::parse(env, &bytes)?)
}
