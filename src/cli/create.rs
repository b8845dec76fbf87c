//! `suikou review create` and `create-diff`

use std::path::{Path, PathBuf};

use clap::Args;

use super::input::{self, FileArgs};
use crate::{
    error::{ErrorCode, Result},
    model::{Body, IdQuery, Role, Source},
    output::Created,
    review::{Env, Workspace, lifecycle},
};

#[derive(Args)]
struct Common {
    /// The project's id [default: the current repository, which is then registered]
    #[arg(long)]
    project: Option<IdQuery>,
    /// The review's name [default: from the files or the last commit]
    #[arg(long, allow_hyphen_values = true)]
    name: Option<String>,
    /// What the work does and why, in Markdown
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    description: Option<String>,
}

impl Common {
    fn description(&self, env: &Env) -> Result<Option<Body>> {
        let limit = env.config.limits.comment_bytes;
        self.description.as_ref().map(|text| Body::new(text, limit)).transpose()
    }
}

#[derive(Args)]
pub struct SelectionArgs {
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    files: FileArgs,
    /// In place of files, one document from anywhere, which is then followed. With - and --name,
    /// the standard input
    #[arg(long, value_name = "PATH", conflicts_with_all = ["paths", "files", "file"])]
    document: Option<PathBuf>,
}

#[derive(Args)]
pub struct RangeArgs {
    #[command(flatten)]
    common: Common,
    /// What the work is measured from, by way of the merge base [default: the default branch]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// The work. A branch is followed, and anything else is pinned [default: HEAD]
    #[arg(long, value_name = "REV")]
    head: Option<String>,
    /// Measure from nothing, so that the repository's first commit is reviewed too
    #[arg(long, conflicts_with = "base")]
    root: bool,
}

pub fn selection(env: &Env, args: &SelectionArgs) -> Result<Created> {
    let workspace = lifecycle::open_project(env, args.common.project.as_ref())?;
    if let Some(path) = &args.document {
        return document(&workspace, path, &args.common);
    }
    // With --project, the current folder may be anywhere, so paths are relative to the root.
    let folder = match args.common.project {
        Some(_) => None,
        None => Some(input::current_folder()?),
    };
    let source = lifecycle::selection_source(&workspace, folder.as_deref(), &args.files.paths())?;
    create(&workspace, &source, &args.common)
}

pub fn range(env: &Env, args: &RangeArgs) -> Result<Created> {
    let workspace = lifecycle::open_project(env, args.common.project.as_ref())?;
    let source = if args.root {
        lifecycle::root_source(&workspace, args.head.as_deref())?
    } else {
        lifecycle::diff_source(&workspace, args.base.as_deref(), args.head.as_deref())?
    };
    create(&workspace, &source, &args.common)
}

fn document(workspace: &Workspace, path: &Path, args: &Common) -> Result<Created> {
    let name = args.name.as_deref();
    if path.as_os_str() == "-" && name.is_none() {
        let message = "A document from the standard input has no name";
        return Err(ErrorCode::BlankName.error(message, "Give it one with --name."));
    }
    let description = args.description(workspace.env())?;
    let document = input::document(workspace.env(), path)?;
    let open = lifecycle::create_document(workspace, document, name, description.as_ref())?;
    Ok(Created { review_id: open.id() })
}

fn create(workspace: &Workspace, source: &Source, args: &Common) -> Result<Created> {
    let description = args.description(workspace.env())?;
    let name = args.name.as_deref();
    let open = lifecycle::create(workspace, source, name, description.as_ref(), Role::Agent)?;
    Ok(Created { review_id: open.id() })
}
