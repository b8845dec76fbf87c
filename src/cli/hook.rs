//! `suikou hook …`: what an agent's host runs after a tool call, at the end of a turn, and at the
//! end of a conversation.
//!
//! These run in every conversation, whether or not it has a review. So they never fail, and print
//! only what the agent has to hear. Their last problem is kept in `hooks.log`.

use std::{
    env,
    io::{self, Write},
    path::Path,
    process::{ExitCode, Stdio},
};

use clap::{Args, Subcommand};
use uuid::Uuid;

use super::{
    hook_event, plan_hook,
    serve::{self, ServeArgs, Startup},
    ui::Ui,
};
use crate::{
    error::{At, FileAction, Result},
    hosts::{Event, Host, Waking},
    local::Dirs,
    model::{IdQuery, ReviewId},
    output::{self, AfterTool, GoOn},
    platform,
    review::{
        Env, Workspace,
        agent::{self, Notice, Told, TurnEnd},
    },
};

/// The status by which a hook that runs in the background wakes the agent.
const WAKE: u8 = 2;

#[derive(Subcommand)]
pub enum HookCommand {
    /// Note which conversation a review belongs to, start the viewer, and show the link
    #[command(after_help = "Example:\n  suikou hook after-tool --host codex < event.json")]
    AfterTool(AfterToolArgs),
    /// At the end of a turn, take a snapshot, and have the agent go on with any feedback
    #[command(after_help = "Example:\n  suikou hook stop < event.json")]
    Stop {
        /// Also wake the agent later, in the way that this host allows
        #[arg(long, value_enum)]
        host: Option<Host>,
    },
    /// Note that a conversation is closed
    #[command(after_help = "Example:\n  suikou hook end < event.json")]
    End,
    /// Have a person review the plan with which Claude Code wants to leave plan mode
    #[command(after_help = "Example:\n  suikou hook plan < event.json")]
    Plan(ServeArgs),
    /// The process that `stop` leaves behind, to wake Codex
    #[command(hide = true)]
    Listen { listener: Uuid, conversation: String },
}

#[derive(Args)]
pub struct AfterToolArgs {
    /// The program that runs the hook
    #[arg(long, value_enum)]
    host: Host,
    #[command(flatten)]
    serve: ServeArgs,
}

pub fn run(ui: &Ui, command: &HookCommand) -> ExitCode {
    let mut status = ExitCode::SUCCESS;
    let outcome = match command {
        HookCommand::Plan(args) => return ui.plain(|env| plan_hook::run(ui, env, args)),
        HookCommand::AfterTool(args) => Env::load(log).and_then(|env| after_tool(ui, &env, args)),
        HookCommand::Stop { host } => {
            Env::load(log).and_then(|env| stop(ui, &env, *host, &mut status))
        }
        HookCommand::End => Env::load(log)
            .and_then(|env| agent::close_conversation(&env, &hook_event::read(&env)?.session_id)),
        HookCommand::Listen { listener, conversation } => {
            Env::load(log).and_then(|env| wake_codex(&env, conversation, *listener))
        }
    };
    if let Err(error) = outcome {
        log(&error.with_hint());
    }
    status
}

fn log(problem: &str) {
    // If the log cannot be written either, there is nowhere left to say so.
    let _ = Dirs::find().and_then(|dirs| dirs.note_hook_problem(problem));
}

fn after_tool(ui: &Ui, env: &Env, args: &AfterToolArgs) -> Result<()> {
    let event = hook_event::read(env)?;
    let conversation = &event.session_id;
    agent::note_tool_call(env, conversation, platform::parent_process())?;
    if event.has_answered_plan() {
        return agent::release_plan_hook(env, conversation);
    }
    if event.has_left_plan_mode() {
        return agent::finish_plan(env, conversation, |feedback| {
            ui.line(&AfterTool::plan_remarks(&event.hook_event_name, &feedback.into()))
        });
    }
    let call = event.tool_call();
    if call.reviews.is_empty() && !call.runs_check {
        return Ok(());
    }
    let caller = hook_event::enter(&event, args.host)?;
    if call.runs_check {
        env.or_warn(Workspace::current(env).map(|it| agent::record_left_checks(&it)));
    }
    let mut taken = Vec::new();
    for id in &call.reviews {
        taken.extend(agent::take_review(env, &caller, &IdQuery::new(id))?);
    }
    if taken.is_empty() { Ok(()) } else { show(ui, env, args, &event, &taken) }
}

/// Starts the viewer if need be, and gives the person and the agent the reviews' links.
fn show(
    ui: &Ui,
    env: &Env,
    args: &AfterToolArgs,
    event: &Event,
    reviews: &[ReviewId],
) -> Result<()> {
    // A new viewer may have no browser that is signed in, so the link alone would not do.
    if serve::ensure_running(env, &args.serve)? == Startup::Started {
        serve::open_page(ui, env, &args.serve, &format!("/reviews/{}", reviews[0]))?;
    }
    let links: Vec<_> = reviews.iter().map(|id| env.review_url(*id)).collect();
    let can_be_woken = args.host.waking() != Waking::Never;
    ui.line(&AfterTool::links(&event.hook_event_name, &links, can_be_woken))
}

/// Sets `status` once the agent has been given a message by it, so that no later failure undoes that.
fn stop(ui: &Ui, env: &Env, host: Option<Host>, status: &mut ExitCode) -> Result<()> {
    let event = hook_event::read(env)?;
    let conversation = &event.session_id;
    let waking = host.map_or(Waking::Never, Host::waking);
    let mut tell = |notice: Notice| -> Result<Told> {
        let (text, told) = output::notice_text(notice);
        if waking == Waking::ByExit {
            let written = io::stderr().write_all(text.as_bytes());
            written.at(FileAction::Write, Path::new("the standard error"))?;
            *status = ExitCode::from(WAKE);
        } else {
            ui.line(&GoOn::with(text))?;
        }
        Ok(told)
    };
    let ending = agent::end_turn(env, conversation, platform::parent_process(), &mut tell)?;
    let TurnEnd::Idle { listener } = ending else { return Ok(()) };
    match waking {
        Waking::ByExit if event.may_listen() => {
            if agent::listen(env, conversation, listener).is_some() {
                agent::wake(env, conversation, listener, &mut tell)?;
            }
            Ok(())
        }
        Waking::ByQueue => leave_listener(conversation, listener),
        Waking::ByExit | Waking::Never => Ok(()),
    }
}

fn leave_listener(conversation: &str, listener: Uuid) -> Result<()> {
    let program = env::current_exe().at(FileAction::Read, Path::new("suikou's own path"))?;
    let mut command = platform::orphan(&program);
    command.args(["hook", "listen", "--", &listener.to_string(), conversation]);
    // The host waits until the hook's pipes are closed.
    command.stdout(Stdio::null()).stderr(Stdio::null());
    command.status().at(FileAction::Read, &program)?;
    Ok(())
}

/// The message delivers nothing, since Codex may only queue it. The agent then asks for the feedback,
/// or gets it at the end of that turn.
fn wake_codex(env: &Env, conversation: &str, listener: Uuid) -> Result<()> {
    platform::leave_terminal();
    match agent::listen(env, conversation, listener) {
        Some(review) => Host::Codex.queue_message(conversation, &output::feedback_awaits(review)),
        None => Ok(()),
    }
}
