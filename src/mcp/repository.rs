//! The tools that ask about a whole repository, and not about one review.

use std::{
    fs,
    path::{Path, PathBuf},
};

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    error::{ErrorCode, Result},
    output::{GateAnswer, ReviewList},
    review::{Env, Workspace, approval},
};

#[derive(Deserialize, JsonSchema)]
pub struct List {
    /// The root of the repository. By default, the one that the server was started in.
    repository: Option<PathBuf>,
    /// How many reviews to list at most. By default, 50.
    limit: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Gate {
    /// The root of the repository. By default, the one that the server was started in.
    repository: Option<PathBuf>,
    /// The branch or commit at which the change ends. By default, the files on disk.
    #[serde(alias = "rev", alias = "head")]
    revision: Option<String>,
    /// What the change is measured from. By default, the default branch.
    base: Option<String>,
}

/// Hosts cut a long result, and a year's reviews would be one.
const DEFAULT_LIMIT: usize = 50;

/// The repository at `root`, or else the one that the server was started in.
pub fn open(env: &Env, root: Option<&Path>) -> Result<Workspace> {
    let is_elsewhere = |root: &Path| {
        env.confined_to().is_some_and(|own| !fs::canonicalize(root).is_ok_and(|real| real == own))
    };
    match root {
        // The agent could name a repository of its own making, whose configuration git would obey.
        Some(root) if is_elsewhere(root) => Err(ErrorCode::PathOutsideProject.error(
            "This server works only in the checkout that it was started in",
            "Leave out `repository`, or run the `suikou` command in that other folder.",
        )),
        Some(root) => Workspace::open(env, root),
        None => Workspace::current(env),
    }
}

pub fn list(env: &Env, input: List) -> Result<ReviewList> {
    let mut reviews = open(env, input.repository.as_deref())?.list()?;
    let limit = input.limit.unwrap_or(DEFAULT_LIMIT);
    if reviews.len() > limit {
        let all = reviews.len();
        env.warn(&format!(
            "These are the newest {limit} of {all} reviews. Raise `limit` for more."
        ));
        reviews.truncate(limit);
    }
    Ok(reviews.into())
}

pub fn gate(env: &Env, input: Gate) -> Result<GateAnswer> {
    let workspace = open(env, input.repository.as_deref())?;
    let report = approval::gate(&workspace, input.revision.as_deref(), input.base.as_deref())?;
    Ok(GateAnswer::from(&report))
}
