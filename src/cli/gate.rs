//! `suikou gate`

use std::process::ExitCode;

use clap::Args;

use super::ui::Ui;
use crate::{
    error::Result,
    output::{GatePassed, GateRefused},
    review::{
        Workspace,
        approval::{self, GateDecision, Refusal},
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
}

pub fn run(ui: &Ui, args: &GateArgs) -> ExitCode {
    let refusal = match decide(ui, args) {
        Ok(GateDecision::Passed { approvals, uncovered }) => {
            return ui.finish(ui.succeed(&GatePassed::new(&approvals, uncovered)));
        }
        Ok(GateDecision::Refused(refusal)) => *refusal,
        Err(error) => Refusal::from(error),
    };
    ui.fail_with(&GateRefused::from(&refusal), refusal.error)
}

fn decide(ui: &Ui, args: &GateArgs) -> Result<GateDecision> {
    let workspace = Workspace::current(&ui.env()?)?;
    approval::gate(&workspace, args.revision.as_deref(), args.base.as_deref())
}
