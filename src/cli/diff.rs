//! `suikou diff`: from a change to its review in the browser, in one step.

use clap::Args;

use super::{
    serve::{self, ServeArgs},
    ui::Ui,
};
use crate::{
    error::Result,
    model::Role,
    review::{Env, Workspace, content::WorktreeOptions, lifecycle},
};

#[derive(Args)]
pub struct DiffArgs {
    /// What the work is measured from [default: the default branch]
    base: Option<String>,
    /// The end of a range of commits [default: the files on disk]
    head: Option<String>,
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
    let open = match args.range() {
        Some((base, head)) => {
            let source = lifecycle::diff_source(&workspace, Some(base), Some(head))?;
            lifecycle::resume_or_create(&workspace, &source, Role::Human)?
        }
        None => {
            let options = WorktreeOptions { base: args.base.clone(), ..WorktreeOptions::default() };
            lifecycle::worktree_review(&workspace, &options, Role::Human)?.open
        }
    };
    let review = open.review();
    ui.say(&format!("Review {}: {} ({})", review.id, review.name, review.source))?;
    Ok(format!("/reviews/{}", review.id))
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
