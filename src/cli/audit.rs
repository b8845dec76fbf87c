//! `suikou audit`

use std::process::ExitCode;

use clap::Args;

use super::ui::{Ui, blank};
use crate::{
    error::{Error, ErrorCode, Result},
    output::Audit,
    review::{Workspace, approval},
};

#[derive(Args)]
pub struct AuditArgs {
    /// The commits, as in v1.0..main [default: the default branch since its first review]
    range: Option<String>,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
}

pub fn run(ui: &Ui, args: &AuditArgs) -> ExitCode {
    let audit = match read(ui, args) {
        Ok(audit) => audit,
        Err(error) if args.json => return ui.fail(blank::<Audit>(), error),
        Err(error) => return ui.finish(Err(error)),
    };
    match (args.json, failure(&audit)) {
        (true, None) => ui.finish(ui.succeed(&audit)),
        (true, Some(error)) => ui.fail_with(&audit, error),
        (false, failure) => {
            let listed = audit.lines().try_for_each(|line| ui.say(&line));
            let summary = || failure.map_or_else(|| ui.say(&format!("{}.", audit.summary())), Err);
            ui.finish(listed.and_then(|()| summary()))
        }
    }
}

fn read(ui: &Ui, args: &AuditArgs) -> Result<Audit> {
    let range = args.range.as_deref();
    ui.env()?.with_progress(|env| Ok(approval::audit(&Workspace::current(env)?, range)?.into()))
}

fn failure(audit: &Audit) -> Option<Error> {
    let hint = "`suikou pull` fetches the shared reviews. To review a commit after the fact, run \
        `suikou diff <commit>~1 <commit>`.";
    (!audit.is_all_approved()).then(|| ErrorCode::NotApproved.error(audit.summary(), hint))
}
