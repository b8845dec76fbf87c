//! `suikou hook plan`: Claude Code's `PermissionRequest` hook for `ExitPlanMode`.
//!
//! A failure prints nothing on the standard output and exits 1. The host then shows the error, and
//! asks its user as usual.

use std::{
    env,
    path::{Path, PathBuf},
};

use clap::Subcommand;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{
    input,
    serve::{self, ServeArgs, Startup},
    ui::Ui,
};
use crate::{
    error::{At, ErrorCode, FileAction, Result},
    model::{decode_input, parse_json},
    output::HookAnswer,
    review::{
        Env, Process, Workspace,
        agent::{self, PlanReview},
    },
};

#[derive(Subcommand)]
pub enum HookCommand {
    /// Have a person review the plan with which Claude Code wants to leave plan mode
    #[command(after_help = "Example:\n  suikou hook plan < event.json")]
    Plan(ServeArgs),
}

/// The part of the host's event that is used.
#[derive(Deserialize)]
struct Event {
    session_id: String,
    /// By default, this process's own.
    cwd: Option<PathBuf>,
    tool_input: Map<String, Value>,
}

pub fn run(ui: &Ui, env: &Env, HookCommand::Plan(args): &HookCommand) -> Result<()> {
    let event = read_event(env)?;
    let plan = event.tool_input.get("plan").and_then(Value::as_str).unwrap_or_default();
    if plan.trim().is_empty() {
        let hint = "Give this hook the matcher ExitPlanMode.";
        return Err(
            ErrorCode::InvalidPayload.error("The event has no text in `tool_input.plan`", hint)
        );
    }
    if let Some(folder) = &event.cwd {
        env::set_current_dir(folder).at(FileAction::Read, folder)?;
    }
    let workspace = Workspace::current(&env.for_process(Process::AboutToSync))?;
    let startup = serve::ensure_running(env, args)?;
    let PlanReview { mut open, is_new } = agent::put_up_plan(&workspace, &event.session_id, plan)?;
    ui.note("review", &env.review_url(open.id()));
    // In a later round the page is open already, and offers the new version by itself.
    if is_new || startup == Startup::Started {
        serve::open_page(ui, env, args, &format!("/reviews/{}", open.id()))?;
    }

    let delivery = agent::wait_for_plan(&mut open, plan)?;
    let is_approved = delivery.output.judgement.assessment.is_approved();
    ui.line(&HookAnswer::new(delivery.output.into(), &event.tool_input))?;
    agent::confirm(&open, &delivery.receipt);
    if is_approved {
        agent::close_plan(&open, &event.session_id);
    }
    Ok(())
}

fn read_event(env: &Env) -> Result<Event> {
    let bytes = input::read_request(env, Path::new("-"), "event")?;
    let ignore_unknown_key = &mut drop;
    parse_json(decode_input(&bytes, "The event")?.as_bytes(), "event", ignore_unknown_key)
}
