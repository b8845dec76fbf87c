//! `suikou comment reply`

use std::process::ExitCode;

use clap::{Args, Subcommand};

use super::{
    body::{AgentArgs, AttachArgs, BodyArgs},
    ui::Ui,
};
use crate::{
    error::Result,
    model::IdQuery,
    output::Replied,
    review::{Env, agent, lifecycle},
};

#[derive(Subcommand)]
pub enum CommentCommand {
    /// Reply to a comment. The body comes from --body, --body-file or the standard input
    #[command(after_help = "Example:\n  suikou comment reply 9c41f07a --body-file reply.md")]
    Reply(ReplyArgs),
}

#[derive(Args)]
pub struct ReplyArgs {
    /// The comment's id, or an ending of six or more characters
    #[arg(value_name = "COMMENT")]
    id: IdQuery,
    #[command(flatten)]
    body: BodyArgs,
    #[command(flatten)]
    pictures: AttachArgs,
    #[command(flatten)]
    agent: AgentArgs,
}

pub fn run(ui: &Ui, CommentCommand::Reply(args): CommentCommand) -> ExitCode {
    ui.json(|env| reply(&args.agent.env(env)?, &args))
}

fn reply(env: &Env, args: &ReplyArgs) -> Result<Replied> {
    let (mut open, comment) = lifecycle::open_comment(env, &args.id)?;
    let body = args.pictures.add_to(args.body.read(open.workspace())?, &open)?;
    Ok(agent::reply(&mut open, comment, &body)?.into())
}
