//! `suikou check`

use std::{io, path::PathBuf, process::ExitCode};

use clap::Args;

use super::{
    input::Named,
    ui::{Ui, blank},
};
use crate::{
    error::{Error, ErrorCode, Result},
    model::{CheckRun, OutputSharing},
    output::{AllChecked, Checked},
    review::{
        agent::{self, Job, Recorded},
        lifecycle,
    },
};

#[derive(Args)]
pub struct CheckArgs {
    #[command(flatten)]
    review: Named,
    /// What to call the check, such as tests. A later run of that name takes its place [default:
    /// every check of the policy]
    name: Option<String>,
    /// Store the output in the review, for everyone that it is shared with [default: it stays in this
    /// clone]
    #[arg(long)]
    share_output: bool,
    /// The LCOV or Cobertura file that the command writes, from the checkout's root. The reviewer sees
    /// which new lines did not run
    #[arg(long, requires = "name", value_name = "FILE")]
    coverage: Option<PathBuf>,
    /// The program and its arguments. No shell is used [default: the policy's command, run by sh]
    #[arg(last = true, requires = "name", value_name = "COMMAND")]
    command: Vec<String>,
}

pub fn run(ui: &Ui, args: &CheckArgs) -> ExitCode {
    let runs = match check(ui, args) {
        Ok(runs) => runs,
        Err(error) if args.name.is_some() => return ui.fail(blank::<Checked>(), error),
        Err(error) => return ui.fail(blank::<AllChecked>(), error),
    };
    // A command that fails often writes no report, so its failure is the one to tell of.
    let failed_check = runs.iter().find(|run| !run.record.passed());
    let failure = failed_check.map(|run| check_failed(&run.record));
    let failure = failure.or_else(|| runs.iter().find_map(coverage_refused));
    let mut records = Vec::from_iter(runs.into_iter().map(|run| run.record));
    let line = match args.name {
        Some(_) => serde_json::json!(Checked::from(records.remove(0))),
        None => serde_json::json!(AllChecked::from(records)),
    };
    match failure {
        Some(error) => ui.fail_with(&line, error),
        None => ui.finish(ui.succeed(&line)),
    }
}

/// There is one record for a named check, and at least one otherwise.
fn check(ui: &Ui, args: &CheckArgs) -> Result<Vec<Recorded>> {
    let mut open = lifecycle::open(&ui.env()?, &args.review.id)?;
    let mut jobs = match &args.name {
        Some(name) if !args.command.is_empty() => vec![Job::program(name, &args.command)?],
        name => agent::policy_jobs(&open, name.as_deref())?,
    };
    if args.coverage.is_some() {
        jobs[0].coverage.clone_from(&args.coverage);
    }
    let sharing = if args.share_output { OutputSharing::Shared } else { OutputSharing::Private };
    agent::check(&mut open, &jobs, sharing, |job| {
        // The user did not type this command, so they are shown it.
        if args.command.is_empty() {
            ui.note(&job.name, &job.command);
        }
        io::stderr()
    })
}

fn check_failed(record: &CheckRun) -> Error {
    ErrorCode::CheckFailed.error(
        format!("The check {:?} failed with status {}", record.name, record.exit_status),
        "That is recorded, and the reviewer sees it. Fix the cause, then run the check again.",
    )
}

fn coverage_refused(run: &Recorded) -> Option<Error> {
    let error = run.coverage_error.clone()?;
    Some(Error { hint: format!("The run is recorded without coverage. {}", error.hint), ..error })
}
