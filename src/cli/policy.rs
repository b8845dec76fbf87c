//! `suikou policy`

use std::process::ExitCode;

use clap::Subcommand;

use super::ui::Ui;
use crate::{
    error::Result,
    model::IdQuery,
    output::{PolicyShown, PolicyWritten},
    review::{Env, Workspace, lifecycle},
};

#[derive(Subcommand)]
pub enum PolicyCommand {
    /// Write a .suikou/policy.toml that asks for one signed approval, and list your own key
    #[command(after_help = "Example:\n  suikou policy init")]
    Init,
    /// Print the policy that applies, and who may sign
    #[command(after_help = "Example:\n  suikou policy show")]
    Show {
        /// The review whose policy to print [default: that of the default branch]
        #[arg(value_name = "REVIEW")]
        review: Option<IdQuery>,
    },
}

pub fn run(ui: &Ui, command: &PolicyCommand) -> ExitCode {
    match command {
        PolicyCommand::Init => ui.json(|env| {
            let files = lifecycle::init_policy(&Workspace::current(env)?)?;
            ui.hint("Edit the policy, then commit it. It applies once the default branch has it.");
            Ok(PolicyWritten { files })
        }),
        PolicyCommand::Show { review } => ui.json(|env| show(env, review.as_ref())),
    }
}

fn show(env: &Env, review: Option<&IdQuery>) -> Result<PolicyShown> {
    let project = match review {
        Some(id) => lifecycle::review_policy(&lifecycle::open(env, id)?)?,
        None => lifecycle::default_policy(&Workspace::current(env)?)?,
    };
    Ok(PolicyShown::new(project.commit, project.policy.clone(), &project.signers))
}
