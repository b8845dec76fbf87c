//! `suikou push`, `pull` and `sync`

use std::process::ExitCode;

use clap::Args;

use super::ui::{Ui, blank};
use crate::{
    error::Result,
    model::{IdQuery, count},
    output::Synced,
    review::{
        Workspace, lifecycle,
        sync::{self, Consent, Incoming, Outgoing, SyncReport, SyncRequest},
    },
};

#[derive(Args)]
pub struct RemoteArgs {
    /// The remote [default: sync.remote, then the one that git would use]
    #[arg(long, value_name = "NAME")]
    remote: Option<String>,
}

#[derive(Args)]
pub struct PushArgs {
    /// The reviews to share [default: those that are shared already]
    #[arg(value_name = "REVIEW")]
    ids: Vec<IdQuery>,
    /// Share every review
    #[arg(long, conflicts_with = "ids")]
    all: bool,
    /// Use refs/heads/suikou/<id> on this remote from now on, for hosts that accept only branches
    #[arg(long)]
    as_branches: bool,
    #[command(flatten)]
    remote: RemoteArgs,
}

pub fn push(ui: &Ui, args: PushArgs) -> ExitCode {
    let outgoing = if args.all {
        Outgoing::All
    } else if args.ids.is_empty() {
        Outgoing::Shared
    } else {
        Outgoing::Named(args.ids)
    };
    let remote = args.remote.remote;
    let as_branches = args.as_branches;
    let consent = Consent::Explicit;
    run(ui, &SyncRequest { remote, incoming: Incoming::ForPush, outgoing, consent, as_branches })
}

pub fn pull(ui: &Ui, args: RemoteArgs) -> ExitCode {
    run(ui, &pull_request(args, Outgoing::Nothing))
}

pub fn sync(ui: &Ui, args: RemoteArgs) -> ExitCode {
    run(ui, &pull_request(args, Outgoing::Shared))
}

fn pull_request(args: RemoteArgs, outgoing: Outgoing) -> SyncRequest {
    SyncRequest {
        remote: args.remote,
        incoming: Incoming::All,
        outgoing,
        consent: Consent::Standing,
        as_branches: false,
    }
}

fn run(ui: &Ui, request: &SyncRequest) -> ExitCode {
    let report = match exchange(ui, request) {
        Ok(report) => report,
        Err(error) => return ui.fail(blank::<Synced>(), error),
    };
    if matches!(request.outgoing, Outgoing::Shared) && !report.private.is_empty() {
        let ids: Vec<_> = report.private.iter().rev().take(10).map(ToString::to_string).collect();
        let stayed = count(report.private.len(), "private review");
        ui.hint(&format!(
            "{stayed} stayed here: {}. Share one with `suikou push <id>`, or all with --all.",
            ids.join(", ")
        ));
    }
    // One review's failure does not stop the others, so the line still says what they did.
    match report.failure() {
        Some(error) => ui.fail_with(&Synced::from(report), error),
        None => ui.finish(ui.succeed(&Synced::from(report))),
    }
}

fn exchange(ui: &Ui, request: &SyncRequest) -> Result<SyncReport> {
    ui.env()?.with_progress(|env| {
        let workspace = match &request.outgoing {
            Outgoing::Named(ids) => lifecycle::locate_review(env, &ids[0])?.0,
            _ => Workspace::current(env)?,
        };
        sync::sync(&workspace, request)
    })
}
