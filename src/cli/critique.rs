//! `suikou review export` and `suikou wait`

use std::{process::ExitCode, time::Duration};

use clap::{Args, ValueEnum};

use super::{input::seconds, review::Named, ui::Ui};
use crate::{
    model::RoundScope,
    review::{Critique, CritiqueOptions, WaitLimit, WaitOptions, Waited},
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
    fn options(&self) -> CritiqueOptions {
        CritiqueOptions {
            scope: if self.all { RoundScope::All } else { self.rounds.unwrap_or_default() },
            brief: self.brief,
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
    let critique =
        |env: &crate::review::Env| env.open(&args.review.id)?.export(args.scope.options());
    match args.format {
        Format::Json => ui.json(critique),
        Format::Markdown => ui.plain(|env| ui.bytes(critique(env)?.to_markdown().as_bytes())),
    }
}

pub fn wait(ui: &Ui, args: &WaitArgs) -> ExitCode {
    let patience = WaitLimit { timeout: args.timeout, cancelled: None };
    let options = WaitOptions {
        critique: args.scope.options(),
        questions: args.questions,
        after: args.after,
        patience,
    };
    ui.shaped::<Critique>(|env| {
        let mut handle = env.open(&args.review.id)?;
        let delivery = handle.wait(&options)?;
        match &delivery.output {
            Waited::Critique(critique) => ui.succeed(critique)?,
            Waited::Timeout(timeout) => ui.line(timeout)?,
        }
        handle.confirm(&delivery);
        Ok(())
    })
}
