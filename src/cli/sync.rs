//! `suikou push`, `pull` and `sync`

use std::{ffi::OsString, process::ExitCode};

use clap::Args;

use super::{
    input::{current_folder, repo_path},
    ui::{Ui, blank},
};
use crate::{
    error::Result,
    model::{IdQuery, RepoPath, count},
    output::Synced,
    review::{
        Process, Workspace, lifecycle, pull_request,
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
    /// Publish this file though git does not track it, and its later versions too. A folder stands
    /// for the files in it now. Repeat it for more
    #[arg(long, value_name = "PATH")]
    include: Vec<OsString>,
    /// Publish the output of checks that suikou 0.1 stored in a review
    #[arg(long)]
    share_output: bool,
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
    let consent = Consent { check_output: args.share_output, ..Consent::default() };
    let incoming = Incoming::ForPush;
    let include =
        Vec::from_iter(args.include.iter().map(|path| repo_path(path.as_encoded_bytes())));
    run(ui, SyncRequest { remote, incoming, outgoing, consent, as_branches }, &include)
}

pub fn pull(ui: &Ui, args: RemoteArgs) -> ExitCode {
    run(ui, pull_all(args, Outgoing::Nothing), &[])
}

pub fn sync(ui: &Ui, args: RemoteArgs) -> ExitCode {
    run(ui, pull_all(args, Outgoing::Shared), &[])
}

fn pull_all(args: RemoteArgs, outgoing: Outgoing) -> SyncRequest {
    SyncRequest {
        remote: args.remote,
        incoming: Incoming::All,
        outgoing,
        consent: Consent::default(),
        as_branches: false,
    }
}

/// `include` are the untracked files to publish, as they were typed.
fn run(ui: &Ui, mut request: SyncRequest, include: &[RepoPath]) -> ExitCode {
    let report = match exchange(ui, &mut request, include) {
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

fn exchange(ui: &Ui, request: &mut SyncRequest, include: &[RepoPath]) -> Result<SyncReport> {
    ui.env()?.with_progress(|env| {
        let env = &env.for_process(Process::AboutToSync);
        let workspace = match &request.outgoing {
            Outgoing::Named(ids) => lifecycle::locate_review(env, &ids[0])?.0,
            _ => Workspace::current(env)?,
        };
        request.consent.files = lifecycle::include_for_push(
            &workspace,
            &request.outgoing,
            &current_folder()?,
            include,
        )?;
        let report = sync::sync(&workspace, request)?;
        pull_request::catch_up_after_sync(&workspace, &report);
        Ok(report)
    })
}
