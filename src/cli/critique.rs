//! `suikou review export` and `suikou wait`

use std::{process::ExitCode, time::Duration};

use clap::{Args, ValueEnum};

use super::{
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

#[derive(Args)]
struct ScopeArgs {
    /// The threads that were opened, or that a person wrote in, in these rounds: 3, or 1-3
    #[arg(long, value_name = "A-B", conflicts_with = "all")]
    rounds: Option<RoundScope>,
    /// The threads of every round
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
}

#[derive(Args)]
pub struct ExportArgs {
    #[command(flatten)]
    review: Named,
    #[command(flatten)]
    scope: ScopeArgs,
    /// One line of JSON, or Markdown for pasting
    #[arg(long, value_enum, default_value = "json")]
    format: Format,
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
}

pub fn export(ui: &Ui, args: &ExportArgs) -> ExitCode {
    match args.format {
        Format::Json => ui.json(|env| critique(env, args)),
        Format::Markdown => ui.plain(|env| {
            let markdown = output::to_markdown(&critique(env, args)?);
            ui.bytes(markdown.as_bytes())
        }),
    }
}

fn critique(env: &Env, args: &ExportArgs) -> Result<Critique> {
    let open = lifecycle::open_to_read(env, &args.review.id)?;
    Ok(agent::export(&open, args.scope.options())?.into())
}

pub fn wait(ui: &Ui, args: &WaitArgs) -> ExitCode {
    let options = WaitOptions {
        feedback: args.scope.options(),
        waiting: if args.questions { Waiting::ForAnything } else { Waiting::ForVerdict },
        after: args.after,
        limit: WaitLimit { timeout: args.timeout, cancelled: None },
    };
    ui.shaped::<Critique>(|env| {
        let mut open = lifecycle::open(&env.for_process(Process::Waiter), &args.review.id)?;
        let delivery = agent::wait(&mut open, &options)?;
        match Waited::from(delivery.output) {
            Waited::Critique(critique) => ui.succeed(&critique)?,
            Waited::Timeout(timeout) => ui.line(&timeout)?,
        }
        agent::confirm(&open, &delivery.receipt);
        Ok(())
    })
}
