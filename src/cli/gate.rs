//! `suikou gate`

use clap::Args;

use crate::{
    error::Result,
    output::Gate,
    review::{Env, Workspace, approval},
};

#[derive(Args)]
pub struct GateArgs {
    /// The end of the change [default: the files on disk]
    #[arg(value_name = "REV")]
    revision: Option<String>,
    /// What the change is measured from, by way of the merge base [default: the default branch]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
}

pub fn run(env: &Env, args: &GateArgs) -> Result<Gate> {
    Ok(approval::gate(&Workspace::current(env)?, args.revision.as_deref(), args.base.as_deref())?
        .into())
}
