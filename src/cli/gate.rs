//! `suikou gate`

use std::process::ExitCode;

use clap::{Args, ValueEnum};

use super::ui::Ui;
use crate::{
    error::Result,
    output::{GatePassed, GateRefused, passed_as_markdown, refusal_as_markdown},
    review::{
        Workspace,
        approval::{self, GateDecision, Refusal},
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
    let decision = match decide(ui, args) {
        Ok(decision) => decision,
        Err(error) => GateDecision::Refused(Box::new(Refusal::from(error))),
    };
    match (decision, args.format) {
        (GateDecision::Passed { approvals, uncovered }, Format::Json) => {
            ui.finish(ui.succeed(&GatePassed::new(&approvals, uncovered)))
        }
        (GateDecision::Passed { approvals, uncovered }, Format::Markdown) => {
            ui.finish(ui.bytes(passed_as_markdown(&approvals, &uncovered).as_bytes()))
        }
        (GateDecision::Refused(refusal), Format::Json) => {
            ui.fail_with(&GateRefused::from(&*refusal), refusal.error)
        }
        (GateDecision::Refused(refusal), Format::Markdown) => {
            // If the summary cannot be printed, the refusal is still the thing to report.
            let _ = ui.bytes(refusal_as_markdown(&refusal).as_bytes());
            ui.finish(Err(refusal.error))
        }
    }
}

fn decide(ui: &Ui, args: &GateArgs) -> Result<GateDecision> {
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
