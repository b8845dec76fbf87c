//! `suikou check`

use std::{io, process::ExitCode};

use clap::Args;

use super::{
    input::Named,
    ui::{Ui, blank},
};
use crate::{
    error::{Atom, Result},
    model::CheckRecord,
    output::Checked,
    review::{agent, lifecycle},
};

#[derive(Args)]
pub struct CheckArgs {
    #[command(flatten)]
    review: Named,
    /// What to call the check, such as tests. A later run of that name takes its place
    name: String,
    /// The program and its arguments. No shell is used
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<String>,
}

pub fn run(ui: &Ui, args: &CheckArgs) -> ExitCode {
    let record = match check(ui, args) {
        Ok(record) => record,
        Err(error) => return ui.fail(blank::<Checked>(), error),
    };
    if record.passed() {
        return ui.finish(ui.succeed(&Checked::from(record)));
    }
    let error = Atom::CheckFailed.error(
        format!("The check {:?} failed with status {}", record.name, record.exit_status),
        "That is recorded, and the reviewer sees it. Fix the cause, then run the check again.",
    );
    ui.fail_with(&Checked::from(record), error)
}

fn check(ui: &Ui, args: &CheckArgs) -> Result<CheckRecord> {
    let mut open = lifecycle::open(&ui.env()?, &args.review.id)?;
    agent::check(&mut open, &args.name, &args.command, io::stderr())
}
