//! `suikou gate`

use std::process::ExitCode;

use clap::{Args, ValueEnum};

use super::ui::Ui;
use crate::{
    error::Result,
    output::{GateAnswer, gate_as_markdown},
    review::{
        Workspace,
        approval::{self, GateReport},
        sync,
    },
};

#[derive(Args)]
pub struct GateArgs {
    /// The end of the change [default: the files on disk]
    #[arg(value_name = "REV")]
    revision: Option<String>,
    /// What the change is measured from, by way of the merge base [default: the default branch]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// First fetch the reviews, the base and enough history. A base that is a branch is the remote's
    #[arg(long)]
    fetch: bool,
    /// One line of JSON, or an explanation for a CI job's summary
    #[arg(long, value_enum, default_value = "json")]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Json,
    Markdown,
}

pub fn run(ui: &Ui, args: &GateArgs) -> ExitCode {
    let report = decide(ui, args).unwrap_or_else(GateReport::from);
    let refusal = match &report {
        GateReport::Passed { .. } => None,
        GateReport::Refused { error, .. } => Some(error.clone()),
    };
    match (args.format, refusal) {
        (Format::Json, None) => ui.finish(ui.succeed(&GateAnswer::from(&report))),
        (Format::Json, Some(error)) => ui.fail_with(&GateAnswer::from(&report), error),
        (Format::Markdown, refusal) => {
            let printed = ui.bytes(gate_as_markdown(&report).as_bytes());
            // If the summary cannot be printed, a refusal is still the thing to report.
            ui.finish(refusal.map_or(printed, Err))
        }
    }
}

fn decide(ui: &Ui, args: &GateArgs) -> Result<GateReport> {
    let env = ui.env()?;
    let revision = args.revision.as_deref();
    let mut base = args.base.clone();
    if args.fetch {
        base = Some(env.with_progress(|env| {
            sync::fetch_for_gate(&Workspace::current(env)?, revision, base.as_deref())
        })?);
    }
    approval::gate(&Workspace::current(&env)?, revision, base.as_deref())
}
