//! `suikou comment reply`

use std::{ffi::OsString, path::PathBuf, process::ExitCode};

use clap::{Args, Subcommand};

use super::{input, ui::Ui};
use crate::{
    error::{Atom, Error, Result},
    model::{Body, IdQuery, decode_input},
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
    /// The reply, in Markdown
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    body: Option<OsString>,
    /// A file that holds the reply, in UTF-8, or in UTF-16 with a byte-order mark
    #[arg(long, value_name = "PATH")]
    body_file: Option<PathBuf>,
}

pub fn run(ui: &Ui, CommentCommand::Reply(args): CommentCommand) -> ExitCode {
    ui.json(|env| reply(env, &args))
}

fn reply(env: &Env, args: &ReplyArgs) -> Result<Replied> {
    let (mut open, comment) = lifecycle::open_comment(env, &args.id)?;
    let limit = env.config.limits.comment_bytes;
    let bytes = read_body(args, limit)?;
    let body = match Body::new(&decode_input(&bytes, "The body")?, limit) {
        Err(error) if error.atom == Atom::BlankBody => {
            let hint = "Give it with --body, with --body-file, or on the standard input.";
            return Err(Error { hint: hint.to_owned(), ..error });
        }
        body => body?,
    };
    if args.body.is_none()
        && let Some(file) = &args.body_file
    {
        agent::note_reply_file(open.workspace(), file, &bytes);
    }
    Ok(agent::reply(&mut open, comment, &body)?.into())
}

/// The body as it was given, before it is decoded. `limit` is that of the decoded text.
fn read_body(args: &ReplyArgs, limit: u64) -> Result<Vec<u8>> {
    // In UTF-16 with CRLF, four bytes can stand for one, and the byte-order mark takes two more.
    let most_bytes = limit.saturating_mul(4).saturating_add(2);
    let bytes = match &args.body {
        Some(body) => body.as_encoded_bytes().to_vec(),
        None => input::read(args.body_file.as_deref().unwrap_or("-".as_ref()), most_bytes)?,
    };
    if bytes.len() as u64 > most_bytes {
        return Err(Error::too_large("The body's size in bytes", limit, "comment_bytes"));
    }
    Ok(bytes)
}
