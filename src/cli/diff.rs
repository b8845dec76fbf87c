//! `suikou diff`: from a change to its review in the browser, in one step.

use clap::Args;

use super::{
    serve::{self, ServeArgs},
    ui::Ui,
};
use crate::{
    error::Result,
    model::Role,
    review::{
        Env, OpenReview, Workspace,
        content::WorktreeOptions,
        lifecycle,
        pull_request::{self, PullRequestName},
    },
};

#[derive(Args)]
pub struct DiffArgs {
    /// What the work is measured from [default: the default branch]
    base: Option<String>,
    /// The end of a range of commits [default: the files on disk]
    head: Option<String>,
    /// Fetch this pull request, by its number or URL. Nothing is checked out, and nothing is posted
    #[arg(long, value_name = "NUMBER", conflicts_with = "base")]
    pr: Option<PullRequestName>,
    #[command(flatten)]
    serve: ServeArgs,
}

pub fn run(ui: &Ui, env: &Env, args: &DiffArgs) -> Result<()> {
    let page = open_review(ui, env, args)?;
    serve::foreground(ui, env, &args.serve, &page)
}

/// Starts the review or takes it up, says which it is, and returns the path of its page.
fn open_review(ui: &Ui, env: &Env, args: &DiffArgs) -> Result<String> {
    let workspace = Workspace::current(env)?;
    let open = match (&args.pr, args.range()) {
        (Some(name), _) => open_pull_request(ui, &workspace, name)?,
        (None, Some((base, head))) => {
            let source = lifecycle::diff_source(&workspace, Some(base), Some(head))?;
            lifecycle::resume_or_create(&workspace, &source, Role::Human)?
        }
        (None, None) => {
            let options = WorktreeOptions { base: args.base.clone(), ..WorktreeOptions::default() };
            lifecycle::worktree_review(&workspace, &options, Role::Human)?.open
        }
    };
    let review = open.review();
    ui.say(&format!("Review {}: {} ({})", review.id, review.name, review.source))?;
    Ok(format!("/reviews/{}", review.id))
}

fn open_pull_request(ui: &Ui, workspace: &Workspace, name: &PullRequestName) -> Result<OpenReview> {
    let (open, link) = pull_request::open_pull_request(workspace, name)?;
    if !link.posts {
        let id = open.id().short();
        ui.hint(&format!("Nothing is posted on {} until you run `suikou pr link {id}`.", link.url));
    }
    Ok(open)
}

impl DiffArgs {
    /// The base and the head, given as two revisions or as one range in git's spelling.
    fn range(&self) -> Option<(&str, &str)> {
        let first = self.base.as_deref()?;
        if let Some(head) = &self.head {
            return Some((first, head));
        }
        let (base, head) = first.split_once("...").or(first.split_once(".."))?;
        Some((or_head(base), or_head(head)))
    }
}

/// In git's ranges, an end that is left out stands for HEAD.
fn or_head(end: &str) -> &str {
    if end.is_empty() { "HEAD" } else { end }
}
