//! `suikou project …`

use std::{path::PathBuf, process::ExitCode};

use clap::Subcommand;

use super::ui::Ui;
use crate::{
    model::IdQuery,
    output::{Done, ProjectCreated, ProjectList},
    review::lifecycle,
};

#[derive(Subcommand)]
pub enum ProjectCommand {
    /// List the registered repositories
    #[command(after_help = "Example:\n  suikou project list")]
    List,
    /// Register a repository. Registering it again returns the same id
    #[command(after_help = "Example:\n  suikou project create --name api --path ~/src/api")]
    Create {
        /// Its name in the inbox [default: the folder's name]
        #[arg(long, allow_hyphen_values = true)]
        name: Option<String>,
        /// The repository's root [default: the current repository]
        #[arg(long)]
        path: Option<PathBuf>,
    },
    /// Forget a repository. Its reviews stay in it
    #[command(after_help = "Example:\n  suikou project remove 7d20c9e3")]
    Remove {
        /// The project's id, or its ending
        id: IdQuery,
    },
}

pub fn run(ui: &Ui, command: ProjectCommand) -> ExitCode {
    match command {
        ProjectCommand::List => ui.shaped::<ProjectList>(|env| {
            ui.line(&ProjectList::from(lifecycle::list_projects(env)))
        }),
        ProjectCommand::Create { name, path } => ui.json(|env| {
            let project_id = lifecycle::create_project(env, name.as_deref(), path.as_deref())?;
            Ok(ProjectCreated { project_id })
        }),
        ProjectCommand::Remove { id } => ui.json(|env| {
            lifecycle::remove_project(env, &id)?;
            Ok(Done {})
        }),
    }
}
