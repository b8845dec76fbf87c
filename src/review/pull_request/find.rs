//! From what the user typed to a pull request, and the remote that it is on.

use std::str::FromStr;

use crate::{
    error::{Error, ErrorCode, Result},
    forge::{Forge, Site},
    model::{PullRequest, Review, branch_name},
    review::{sync, workspace::Workspace},
};

#[derive(Clone, Debug)]
pub enum PullRequestName {
    Number(u64),
    Address(String),
}

impl FromStr for PullRequestName {
    type Err = &'static str;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().trim_start_matches('#').parse() {
            Ok(number) => Ok(Self::Number(number)),
            Err(_) if text.contains("://") => Ok(Self::Address(text.trim().to_owned())),
            Err(_) => Err("give a pull request's number, or its URL"),
        }
    }
}

/// A pull request, and the way to it.
pub(super) struct Found {
    pub remote: String,
    pub forge: Forge,
    pub pull: PullRequest,
}

pub(super) fn connect(workspace: &Workspace, site: Site) -> Result<Forge> {
    Forge::new(workspace.repo(), site, workspace.env().config.sync.stall_limit())
}

pub(super) fn by_name(workspace: &Workspace, name: &PullRequestName) -> Result<Found> {
    let mut sites = sites(workspace)?.into_iter();
    let chosen = sites.find_map(|(remote, site)| {
        let number = match name {
            PullRequestName::Number(number) => *number,
            PullRequestName::Address(address) => site.number_in(address)?,
        };
        Some((remote, site, number))
    });
    let (remote, site, number) = chosen.ok_or_else(|| {
        ErrorCode::RemoteNotFound.error(
            "That is not the address of a pull request on any remote of this repository",
            "Add its repository with `git remote add`, or change to a clone of it.",
        )
    })?;
    let forge = connect(workspace, site)?;
    Ok(Found { remote, pull: forge.pull_request(number)?, forge })
}

/// The open pull request of the review's branch. A stranger's fork can have a branch of the same
/// name, so it has to come from one of the remotes.
pub(super) fn by_branch(workspace: &Workspace, review: &Review) -> Result<Found> {
    let branch = review.source.branch().map(branch_name);
    let branch = branch.ok_or_else(|| not_found("This review is not of a branch".to_owned()))?;
    let sites = sites(workspace)?;
    for (remote, site) in &sites {
        let forge = connect(workspace, site.clone())?;
        for (_, from) in &sites {
            let mut pulls = forge.open_pull_requests(from, branch)?;
            if pulls.len() > 1 {
                return Err(not_found(format!("{branch} has several open pull requests")));
            }
            if let Some(pull) = pulls.pop() {
                return Ok(Found { remote: remote.clone(), forge, pull });
            }
        }
    }
    Err(not_found(format!("{branch} has no open pull request")))
}

fn not_found(message: String) -> Error {
    ErrorCode::NotFound.error(message, "Give the pull request's number, once it is open.")
}

/// The remotes that are on a forge, the likeliest first. There is at least one.
fn sites(workspace: &Workspace) -> Result<Vec<(String, Site)>> {
    let usual = sync::pull_remote(workspace, None);
    let mut remotes = sync::remotes(workspace);
    // In a clone of a fork, pull requests are on the repository that it was forked from.
    remotes.sort_by_key(|name| (name != "upstream", usual.as_ref() != Ok(name)));
    let mut sites = Vec::new();
    let mut first_error = None;
    for remote in remotes {
        match Site::of_remote(workspace.repo(), &remote) {
            Ok(site) => sites.push((remote, site)),
            Err(error) => first_error = first_error.or(Some(error)),
        }
    }
    match first_error.or(usual.err()) {
        Some(error) if sites.is_empty() => Err(error),
        _ => Ok(sites),
    }
}
