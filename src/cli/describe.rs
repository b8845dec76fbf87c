//! `suikou review describe`

use std::path::PathBuf;

use clap::Args;

use super::{
    body::{AttachArgs, BodyArgs},
    input::{self, Named},
};
use crate::{
    error::{ErrorCode, Result},
    output::Done,
    review::{Env, agent, lifecycle},
};

#[derive(Args)]
pub struct DescribeArgs {
    #[command(flatten)]
    review: Named,
    #[command(flatten)]
    body: BodyArgs,
    #[command(flatten)]
    pictures: AttachArgs,
    /// The order to read in, or - for the standard input. It is JSON:
    /// {"sections": [{"title", "body", "files": [path, folder or path:20-60]}]}
    #[arg(long, value_name = "PATH")]
    guide: Option<PathBuf>,
}

pub fn run(env: &Env, args: &DescribeArgs) -> Result<Done> {
    let mut open = lifecycle::open(env, &args.review.id)?;
    let mut guide = None;
    if let Some(file) = &args.guide {
        let bytes = input::read_request(env, file, "guide")?;
        guide = Some(agent::parse_guide(env, &bytes)?);
        agent::note_reply_file(open.workspace(), file, &bytes);
    }
    // A guide may come alone, and then the description stays as it is.
    let may_be_blank = guide.is_some() && !args.body.is_given() && !args.pictures.is_given();
    let description = match args.body.read(open.workspace()) {
        Err(error) if error.code == ErrorCode::BlankBody && may_be_blank => None,
        body => Some(args.pictures.add_to(body?, &open)?),
    };
    agent::describe(&mut open, description.as_ref(), guide.as_ref())?;
    Ok(Done {})
}
