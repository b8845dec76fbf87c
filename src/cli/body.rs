//! The arguments by which an agent gives a text, and its own name.

use std::{ffi::OsString, path::PathBuf};

use clap::Args;

use super::input;
use crate::{
    error::{Error, ErrorCode, Result},
    model::{Body, Picture, decode_input},
    review::{Env, OpenReview, Workspace, agent},
};

// clap would show a doc comment as a command's help.
#[derive(Args)]
pub struct BodyArgs {
    /// The text, in Markdown
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    body: Option<OsString>,
    /// A file that holds the text, in UTF-8, or in UTF-16 with a byte-order mark
    #[arg(long, value_name = "PATH")]
    body_file: Option<PathBuf>,
}

impl BodyArgs {
    /// Whether an argument names the text. If not, it comes from the standard input.
    pub fn is_given(&self) -> bool {
        self.body.is_some() || self.body_file.is_some()
    }

    /// Reads the text. A file that held it is kept out of the checkout's snapshots.
    pub fn read(&self, workspace: &Workspace) -> Result<Body> {
        let limit = workspace.env().config.limits.comment_bytes;
        let bytes = self.read_bytes(workspace.env(), limit)?;
        let body = match Body::new(&decode_input(&bytes, "The body")?, limit) {
            Err(error) if error.code == ErrorCode::BlankBody => {
                let hint = "Give it with --body, with --body-file, or on the standard input.";
                return Err(Error { hint: hint.to_owned(), ..error });
            }
            body => body?,
        };
        if self.body.is_none()
            && let Some(file) = self.body_file.as_ref().filter(|file| file.as_os_str() != "-")
        {
            agent::ensure_publishable(workspace, file)?;
            agent::note_reply_file(workspace, file, &bytes);
        }
        Ok(body)
    }

    /// The text as it was given, before it is decoded. `limit` is that of the decoded text.
    fn read_bytes(&self, env: &Env, limit: u64) -> Result<Vec<u8>> {
        // In UTF-16 with CRLF, four bytes can stand for one, and the byte-order mark takes two more.
        let most_bytes = limit.saturating_mul(4).saturating_add(2);
        let bytes = match &self.body {
            Some(body) => body.as_encoded_bytes().to_vec(),
            None => {
                input::read(env, self.body_file.as_deref().unwrap_or("-".as_ref()), most_bytes)?
            }
        };
        if bytes.len() as u64 > most_bytes {
            return Err(Error::too_large("The body's size in bytes", limit, "comment_bytes"));
        }
        Ok(bytes)
    }
}

#[derive(Args)]
pub struct AttachArgs {
    /// A PNG, JPEG, GIF or WebP picture to show under the text. May be repeated
    #[arg(long, value_name = "PATH")]
    attach: Vec<PathBuf>,
}

impl AttachArgs {
    pub fn is_given(&self) -> bool {
        !self.attach.is_empty()
    }

    /// `body` with the pictures, each under the name of its file.
    pub fn add_to(&self, body: Body, open: &OpenReview) -> Result<Body> {
        let env = open.workspace().env();
        let limit = env.config.limits.picture_bytes;
        let mut pictures = Vec::new();
        for file in &self.attach {
            let name = file.file_name().filter(|name| *name != "-").unwrap_or_default();
            let label = name.to_string_lossy().into_owned();
            let picture = Picture::new(input::read(env, file, limit)?, &label, limit)?;
            agent::note_attached_file(open, file, &picture)?;
            pictures.push((label, picture));
        }
        Ok(body.with_pictures(pictures))
    }
}

#[derive(Args)]
pub struct AgentArgs {
    /// Act as this agent, and not as the work's author
    #[arg(long = "as", value_name = "NAME")]
    agent: Option<String>,
}

impl AgentArgs {
    /// The surroundings of the agent that is named, or else of the author.
    pub fn env(&self, env: &Env) -> Result<Env> {
        env.as_agent(self.agent.as_deref())
    }
}
