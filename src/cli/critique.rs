//! `suikou review export` and `suikou wait`

use std::{process::ExitCode, time::Duration};

use clap::{Args, ValueEnum};

use super::{
    body::AgentArgs,
    input::{Named, seconds},
    ui::Ui,
};
use crate::{
    error::Result,
    local::Waiting,
    model::RoundScope,
    output::{self, Critique, Waited},
    review::{
        Env, Process,
        agent::{self, Detail, FeedbackOptions, WaitLimit, WaitOptions},
        lifecycle,
    },
};

/// Hosts cut what a command prints, some at 30,000 characters.
const LONG_OUTPUT_BYTES: usize = 25_000;

#[derive(Args)]
struct ScopeArgs {
    /// The threads that were opened, or that a person wrote in, in these rounds: 3, or 1-3
    #[arg(long, value_name = "A-B", conflicts_with = "all")]
    rounds: Option<RoundScope>,
    /// The threads of every round, and findings that nobody has accepted
    #[arg(long)]
    all: bool,
    /// Only the threads that the agent owes, and no file content
    #[arg(long)]
    brief: bool,
}

impl ScopeArgs {
    fn options(&self) -> FeedbackOptions {
        FeedbackOptions {
            rounds: if self.all { RoundScope::All } else { self.rounds.unwrap_or_default() },
            detail: if self.brief { Detail::Brief } else { Detail::Full },
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Json,
    Markdown,
    Quickfix,
}

#[derive(Args)]
pub struct ExportArgs {
    #[command(flatten)]
    review: Named,
    #[command(flatten)]
    scope: ScopeArgs,
    /// One line of JSON, Markdown for pasting, or `path:line: text` for an editor
    #[arg(long, value_enum, default_value = "json")]
    format: Format,
    #[command(flatten)]
    agent: AgentArgs,
}

#[derive(Args)]
pub struct WaitArgs {
    #[command(flatten)]
    review: Named,
    #[command(flatten)]
    scope: ScopeArgs,
    /// Also return when a reviewer asks a question
    #[arg(long)]
    questions: bool,
    /// Return once submission_version exceeds this, whatever was delivered before
    #[arg(long, value_name = "VERSION")]
    after: Option<usize>,
    /// Give up after this long, with status 0
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    #[command(flatten)]
    agent: AgentArgs,
}

pub fn export(ui: &Ui, args: &ExportArgs) -> ExitCode {
    match args.format {
        Format::Json => {
            ui.shaped::<Critique>(|env| print_export(env, args, |critique| ui.succeed(critique)))
        }
        Format::Quickfix => ui.plain(|env| {
            // This format is for a person, so nothing is noted as shown to the agent.
            let open = lifecycle::open_to_read(env, &args.review.id)?;
            let critique = agent::export(&open, args.scope.options())?.output.into();
            let document = open.document_file();
            ui.bytes(output::to_quickfix(&critique, document.as_deref()).as_bytes())
        }),
        Format::Markdown => ui.plain(|env| {
            print_export(env, args, |critique| ui.bytes(output::to_markdown(critique).as_bytes()))
        }),
    }
}

fn print_export(
    env: &Env,
    args: &ExportArgs,
    print: impl FnOnce(&Critique) -> Result<()>,
) -> Result<()> {
    let open = lifecycle::open_to_read(&args.agent.env(env)?, &args.review.id)?;
    let delivery = agent::export(&open, args.scope.options())?;
    print(&delivery.output.into())?;
    agent::confirm(&open, &delivery.receipt);
    Ok(())
}

pub fn wait(ui: &Ui, args: &WaitArgs) -> ExitCode {
    let options = WaitOptions {
        feedback: args.scope.options(),
        waiting: if args.questions { Waiting::ForAnything } else { Waiting::ForVerdict },
        wakes_for_corrections: true,
        after: args.after,
        limit: WaitLimit { timeout: args.timeout, cancelled: None },
    };
    ui.shaped::<Critique>(|env| {
        let waiter = args.agent.env(env)?.for_process(Process::AboutToSync);
        let mut open = lifecycle::open(&waiter, &args.review.id)?;
        let delivery = agent::wait(&mut open, &options)?;
        match Waited::from(delivery.output) {
            Waited::Critique(critique) => {
                warn_if_long(env, &critique);
                ui.succeed(&critique)?;
            }
            Waited::Timeout(timeout) => ui.line(&timeout)?,
        }
        agent::confirm(&open, &delivery.receipt);
        Ok(())
    })
}

/// What a host cuts off still counts as delivered, so the agent has to know how to get it again.
fn warn_if_long(env: &Env, critique: &Critique) {
    let bytes = serde_json::to_vec(critique).expect("outputs have only string keys").len();
    if bytes > LONG_OUTPUT_BYTES {
        env.warn(&format!(
            "This critique is {} kB, and your host may cut it. `suikou review export --brief {}` \
             prints the comments that you owe again. If that is cut too, send it to a file.",
            bytes / 1000,
            critique.review_id
        ));
    }
}
