//! `suikou review …`

use std::{path::PathBuf, process::ExitCode};

use clap::{Args, Subcommand, ValueEnum};

use super::{
    browser::{self, Url},
    create, critique, describe, event_loop,
    input::{self, FileArgs, Named},
    ui::Ui,
};
use crate::{
    error::Result,
    model::{IdQuery, Role},
    output::{Applied, Done, Files, Outline, Patch, ReviewList, Shown, Updated},
    review::{
        Env, agent,
        content::{self, Part},
        lifecycle, view,
    },
};

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct ReviewArgs {
    #[command(subcommand)]
    command: Option<ReviewCommand>,
    #[command(flatten)]
    event_loop: event_loop::LoopArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum PatchFormat {
    Json,
    Patch,
}

#[derive(Subcommand)]
enum ReviewCommand {
    /// List a project's reviews, newest first
    #[command(after_help = "Example:\n  suikou review list")]
    List {
        /// The project's id [default: the current repository]
        #[arg(long)]
        project: Option<IdQuery>,
    },
    /// Put files up for review as they are on disk, or a document from elsewhere
    #[command(after_help = "Example:\n  suikou review create --name 'The plan' docs/plan.md")]
    Create(create::SelectionArgs),
    /// Put a range of commits up for review
    #[command(after_help = "Example:\n  suikou review create-diff --base main --head my-branch")]
    CreateDiff(create::RangeArgs),
    /// Say what the work does, and in which order to read it. The text is given as for a reply
    #[command(
        after_help = "Example:\n  suikou review describe 5be1d2c4 --body-file why.md --guide guide.json"
    )]
    Describe(describe::DescribeArgs),
    /// Show a review and its files
    #[command(after_help = "Example:\n  suikou review show 5be1d2c4")]
    Show(Named),
    /// List a review's files
    #[command(after_help = "Example:\n  suikou review files 5be1d2c4")]
    Files(Named),
    /// Print a review's address
    #[command(after_help = "Example:\n  suikou review url 5be1d2c4")]
    Url(Named),
    /// Open a review in the browser
    #[command(after_help = "Example:\n  suikou review open 5be1d2c4")]
    Open(Named),
    /// Rename a review
    #[command(after_help = "Example:\n  suikou review rename 5be1d2c4 --name 'Retry uploads'")]
    Rename {
        #[command(flatten)]
        review: Named,
        /// The new name
        #[arg(long, allow_hyphen_values = true)]
        name: String,
    },
    /// Choose other files for a file selection, relative to the project's root
    #[command(after_help = "Example:\n  suikou review set-files 5be1d2c4 --files docs,README.md")]
    SetFiles {
        #[command(flatten)]
        review: Named,
        #[command(flatten)]
        files: FileArgs,
    },
    /// Add files to a file selection
    #[command(after_help = "Example:\n  suikou review add-files 5be1d2c4 docs/api.md")]
    AddFiles {
        #[command(flatten)]
        review: Named,
        #[command(flatten)]
        files: FileArgs,
    },
    /// Take files out of a file selection. Their threads are kept
    #[command(after_help = "Example:\n  suikou review remove-files 5be1d2c4 docs/api.md")]
    RemoveFiles {
        #[command(flatten)]
        review: Named,
        #[command(flatten)]
        files: FileArgs,
    },
    /// Take a snapshot now, and make this checkout the review's home
    #[command(after_help = "Example:\n  suikou review update 5be1d2c4 --head HEAD")]
    Update {
        #[command(flatten)]
        review: Named,
        /// Another base
        #[arg(long, value_name = "REV")]
        base: Option<String>,
        /// Another head
        #[arg(long, value_name = "REV")]
        head: Option<String>,
        /// Another version of a document: a file to follow, or - for the standard input
        #[arg(long, value_name = "PATH", conflicts_with_all = ["base", "head"])]
        document: Option<PathBuf>,
    },
    /// Delete a review
    #[command(after_help = "Example:\n  suikou review delete 5be1d2c4")]
    Delete {
        #[command(flatten)]
        review: Named,
        /// Also replace its history, here and on its remotes. For a leaked secret
        #[arg(long)]
        purge: bool,
    },
    /// Print the critique, without waiting
    #[command(
        after_help = "Example:\n  suikou review export 5be1d2c4 --rounds 1-2 --format markdown"
    )]
    Export(critique::ExportArgs),
    /// Block until a reviewer submits, then print the critique
    #[command(after_help = "Example:\n  suikou review wait 5be1d2c4 --timeout 90")]
    Wait(critique::WaitArgs),
    /// Write the reviewers' suggestions to the working files, all or none
    #[command(after_help = "Example:\n  suikou review apply 5be1d2c4")]
    Apply {
        #[command(flatten)]
        review: Named,
        /// Only the suggestion in this thread. May be repeated
        #[arg(long, value_name = "COMMENT")]
        comment: Vec<IdQuery>,
    },
    /// Print the change as a patch
    #[command(after_help = "Example:\n  suikou review diff 5be1d2c4 --since 1 --format patch")]
    Diff {
        #[command(flatten)]
        review: Named,
        /// Only the author's changes after this round's submission
        #[arg(long, value_name = "ROUND")]
        since: Option<u32>,
        /// Only this one of the review's commits, or `uncommitted`
        #[arg(long, value_name = "REV", conflicts_with = "since")]
        commit: Option<String>,
        /// One line of JSON, or the bare patch
        #[arg(long, value_enum, default_value = "json")]
        format: PatchFormat,
    },
    /// Print a change's flags, which lines a reviewer has to read, and the repeated edits
    #[command(after_help = "Example:\n  suikou review outline 5be1d2c4 --since 1")]
    Outline {
        #[command(flatten)]
        review: Named,
        /// Only the author's changes after this round's submission
        #[arg(long, value_name = "ROUND")]
        since: Option<u32>,
    },
}

pub fn run(ui: &Ui, args: ReviewArgs) -> ExitCode {
    let Some(command) = args.command else { return event_loop::run(ui, &args.event_loop) };
    match command {
        ReviewCommand::List { project } => ui.json(|env| list(env, project.as_ref())),
        ReviewCommand::Create(args) => ui.json(|env| create::selection(env, &args)),
        ReviewCommand::CreateDiff(args) => ui.json(|env| create::range(env, &args)),
        ReviewCommand::Describe(args) => ui.json(|env| describe::run(env, &args)),
        ReviewCommand::Show(review) => ui.json(|env| show(env, &review)),
        ReviewCommand::Files(review) => ui.json(|env| files(env, &review)),
        ReviewCommand::Url(review) => ui.json(|env| Ok(Url::of(env, url(env, &review)?))),
        ReviewCommand::Open(review) => ui.json(|env| browser::open_url(env, url(env, &review)?)),
        ReviewCommand::Rename { review, name } => ui.json(|env| {
            let mut open = lifecycle::open(env, &review.id)?;
            lifecycle::rename(&mut open, &name, Role::Agent)?;
            Ok(Done {})
        }),
        ReviewCommand::SetFiles { review, files } => ui.json(|env| {
            let mut open = lifecycle::open(env, &review.id)?;
            lifecycle::set_files(&mut open, &files.paths())?;
            Ok(Done {})
        }),
        ReviewCommand::AddFiles { review, files } => ui.json(|env| {
            let mut open = lifecycle::open(env, &review.id)?;
            lifecycle::add_files(&mut open, &input::current_folder()?, &files.paths())?;
            Ok(Done {})
        }),
        ReviewCommand::RemoveFiles { review, files } => ui.json(|env| {
            let mut open = lifecycle::open(env, &review.id)?;
            lifecycle::remove_files(&mut open, &input::current_folder()?, &files.paths())?;
            Ok(Done {})
        }),
        ReviewCommand::Update { review, base, head, document } => ui.json(|env| {
            let mut open = lifecycle::open(env, &review.id)?;
            match &document {
                Some(path) => lifecycle::update_document(&mut open, input::document(env, path)?)?,
                None => lifecycle::update(&mut open, base.as_deref(), head.as_deref())?,
            }
            Updated::of(&open)
        }),
        ReviewCommand::Delete { review, purge } => ui.json(|env| {
            let (workspace, id) = lifecycle::locate_review(env, &review.id)?;
            if purge {
                lifecycle::purge(&workspace, id)?;
            } else {
                lifecycle::delete(&workspace, id, Role::Agent)?;
            }
            Ok(Done {})
        }),
        ReviewCommand::Outline { review, since } => ui.json(|env| {
            let open = lifecycle::open_to_read(env, &review.id)?;
            Ok(Outline::from(&view::current_reading(&open, since)?))
        }),
        ReviewCommand::Apply { review, comment } => ui.json(|env| {
            let open = lifecycle::open(env, &review.id)?;
            Ok(Applied::from(agent::apply(&open, &comment)?))
        }),
        ReviewCommand::Export(args) => critique::export(ui, &args),
        ReviewCommand::Wait(args) => critique::wait(ui, &args),
        ReviewCommand::Diff { review, since, commit, format: PatchFormat::Json } => {
            ui.json(|env| {
                let open = lifecycle::open(env, &review.id)?;
                let part = Part::of(since, commit.as_deref())?;
                Patch::of(content::patch(open.workspace(), open.review(), part)?)
            })
        }
        ReviewCommand::Diff { review, since, commit, format: PatchFormat::Patch } => {
            ui.plain(|env| {
                let open = lifecycle::open(env, &review.id)?;
                let part = Part::of(since, commit.as_deref())?;
                ui.bytes(&content::patch(open.workspace(), open.review(), part)?.bytes()?)
            })
        }
    }
}

fn list(env: &Env, project: Option<&IdQuery>) -> Result<ReviewList> {
    let workspace = lifecycle::open_project(env, project)?;
    Ok(workspace.list()?.into())
}

fn show(env: &Env, review: &Named) -> Result<Shown> {
    Shown::read(&lifecycle::open_to_read(env, &review.id)?)
}

fn files(env: &Env, review: &Named) -> Result<Files> {
    let open = lifecycle::open(env, &review.id)?;
    Ok(Files::of(open.review(), &view::overview(&open)?))
}

fn url(env: &Env, review: &Named) -> Result<String> {
    let open = lifecycle::open(env, &review.id)?;
    Ok(env.review_url(open.id()))
}
