//! `suikou hook plan`: Claude Code's `PermissionRequest` hook for `ExitPlanMode`.
//!
//! A failure prints nothing on the standard output and exits 1. The host then shows the error, and
//! asks its user as usual.

use super::{
    hook_event,
    serve::{self, ServeArgs, Startup},
    ui::Ui,
};
use crate::{
    error::{ErrorCode, Result},
    hosts::Host,
    output::HookAnswer,
    review::{Env, Process, Workspace, agent},
};

pub fn run(ui: &Ui, env: &Env, args: &ServeArgs) -> Result<()> {
    let event = hook_event::read(env)?;
    let plan = event.tool_input["plan"].as_str().filter(|plan| !plan.trim().is_empty());
    let (Some(plan), Some(tool_input)) = (plan, event.tool_input.as_object()) else {
        let message = "The event has no text in `tool_input.plan`";
        let hint = "Give this hook the matcher ExitPlanMode.";
        return Err(ErrorCode::InvalidPayload.error(message, hint));
    };
    let caller = hook_event::enter(&event, Host::ClaudeCode)?;
    let workspace = Workspace::current(&env.for_process(Process::AboutToSync))?;
    let startup = serve::ensure_running(env, args)?;
    let mut review = agent::put_up_plan(&workspace, &caller, plan)?;
    let id = review.open.id();
    ui.note("review", &env.review_url(id));
    // In a later round the page is open already, and offers the new version by itself.
    if review.is_new || startup == Startup::Started {
        serve::open_page(ui, env, args, &format!("/reviews/{id}"))?;
    }
    review.await_answer(plan, |reason, feedback| {
        ui.line(&HookAnswer::new(reason, &feedback.into(), tool_input))
    })
}
