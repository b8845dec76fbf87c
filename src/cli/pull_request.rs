//! `suikou pr link`, `sync` and `unlink`

use std::process::ExitCode;

use clap::{Args, Subcommand};

use super::ui::{Ui, blank};
use crate::{
    error::Result,
    model::{IdQuery, count},
    output::{Done, Linked, PullRequestSynced, PullRequestsSynced},
    review::{
        Env, Workspace, lifecycle,
        pull_request::{self, Exchanged, PullRequestName},
    },
};

#[derive(Subcommand)]
pub enum PullRequestCommand {
    /// Tie a review to a pull request. What is written in this clone is then posted there
    #[command(after_help = "Example:\n  suikou pr link 5be1d2c4")]
    Link(LinkArgs),
    /// Exchange comments with the pull request, and post the gate's answer as a status
    #[command(after_help = "Example:\n  suikou pr sync 5be1d2c4")]
    Sync {
        /// The review [default: all that are linked]
        review: Option<IdQuery>,
    },
    /// Stop exchanging a review with its pull request
    #[command(after_help = "Example:\n  suikou pr unlink 5be1d2c4")]
    Unlink {
        /// The review's id, or an ending of six or more characters
        review: IdQuery,
    },
}

#[derive(Args)]
pub struct LinkArgs {
    /// The review's id, or an ending of six or more characters
    review: IdQuery,
    /// The pull request's number or URL [default: that of the review's branch]
    number: Option<PullRequestName>,
}

pub fn run(ui: &Ui, command: &PullRequestCommand) -> ExitCode {
    match command {
        PullRequestCommand::Link(args) => ui.json(|env| link(ui, env, args)),
        PullRequestCommand::Sync { review } => sync(ui, review.as_ref()),
        PullRequestCommand::Unlink { review } => ui.json(|env| {
            pull_request::unlink(&lifecycle::open(env, review)?)?;
            Ok(Done {})
        }),
    }
}

fn link(ui: &Ui, env: &Env, args: &LinkArgs) -> Result<Linked> {
    let open = lifecycle::open(env, &args.review)?;
    let link = pull_request::link(&open, args.number.as_ref())?;
    let earlier = match pull_request::standing(&open)?.map_or(0, |standing| standing.unsent) {
        0 => "Earlier messages stay here".to_owned(),
        unsent => format!("So will {} from before", count(unsent, "message")),
    };
    ui.note(
        "linked",
        &format!(
            "From now on, the verdicts, comments and agents' replies that are written in this clone \
             will be posted on {} under your account, with the status `suikou`. {earlier}. Drafts \
             and unpushed code never go.",
            link.url
        ),
    );
    if !open.is_shared() {
        ui.hint(&format!(
            "A verdict turns the status green, or binds other clones, only once the remote has its \
             review. Share this one with `suikou push {} --remote {}`.",
            open.id().short(),
            link.remote
        ));
    }
    pull_request::catch_up(&open);
    Ok(Linked { review_id: open.id(), number: link.number, url: link.url })
}

fn sync(ui: &Ui, review: Option<&IdQuery>) -> ExitCode {
    let all = match exchange(ui, review) {
        Ok(all) => all,
        Err(error) => return ui.fail(blank::<PullRequestsSynced>(), error),
    };
    let line = PullRequestsSynced { reviews: all.iter().map(PullRequestSynced::from).collect() };
    // One failure does not stop the rest, so the line still says what was done.
    match all.into_iter().find_map(|exchanged| exchanged.failure) {
        Some(error) => ui.fail_with(&line, error),
        None => ui.finish(ui.succeed(&line)),
    }
}

fn exchange(ui: &Ui, review: Option<&IdQuery>) -> Result<Vec<Exchanged>> {
    ui.env()?.with_progress(|env| match review {
        Some(review) => Ok(vec![pull_request::sync(&mut lifecycle::open(env, review)?)?]),
        None => pull_request::sync_all(&Workspace::current(env)?),
    })
}
