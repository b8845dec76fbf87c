//! `suikou diff --pr`: the review in which to read a pull request.

use super::{
    exchange,
    find::{self, Found, PullRequestName},
    link::save_link,
};
use crate::{
    error::Result,
    local::Link,
    model::{PullRequest, Revision, Role, Source, shorten},
    review::{approval, lifecycle, open_review::OpenReview, sync, workspace::Workspace},
    source,
};

/// Fetches a pull request, and opens its review with the comments so far. It checks nothing out, and
/// does not begin to post.
pub fn open_pull_request(
    workspace: &Workspace,
    name: &PullRequestName,
) -> Result<(OpenReview, Link)> {
    let found = find::by_name(workspace, name)?;
    if found.pull.is_open() {
        found.fetch_base(workspace)?;
    }
    found.fetch_if_behind(workspace)?;
    // The pull request can be read without its author's review.
    workspace.env().or_warn(sync::pull_from(workspace, &found.remote));

    let source = source_of(workspace, &found)?;
    let mut open = match existing_review(workspace, &found)? {
        Some(mut open) => {
            workspace.register();
            let is_of_the_ref = open.review().source.branch() == source.branch();
            if is_of_the_ref && found.pull.is_open() {
                lifecycle::follow_source(&mut open, &source)?;
            }
            open
        }
        None => {
            let name = name_of(workspace, &found);
            lifecycle::create(workspace, &source, Some(&name), None, Role::Human)?
        }
    };
    let link = save_link(&open, &found, false)?;
    let exchanged = exchange::sync(&mut open)?;
    if let Some(error) = exchanged.failure {
        workspace.env().warn(&format!("Its comments may be missing. {}", error.with_hint()));
    }
    Ok((open, link))
}

/// Agents are told a review's name, so it has the title only if a writer chose that.
fn name_of(workspace: &Workspace, found: &Found) -> String {
    let PullRequest { number, title, author, .. } = &found.pull;
    let is_trusted = author.is_trusted(|login| found.forge.can_write(login));
    if workspace.env().or_warn(is_trusted) == Some(true) {
        return shorten(&format!("#{number} {title}"), 80);
    }
    format!("#{number} by {}", shorten(&author.login, 40))
}

fn source_of(workspace: &Workspace, found: &Found) -> Result<Source> {
    let branch = &found.pull.base_branch;
    let is_default =
        found.remote == "origin" && source::is_default_branch(workspace.repo(), branch)?;
    let base = if !found.pull.is_open() {
        // The branch may have the commits by now, which would leave nothing to show.
        Revision::Commit { id: Some(found.pull.base) }
    } else if is_default {
        Revision::DefaultBranch { name: branch.clone() }
    } else {
        Revision::Branch { name: found.base_ref() }
    };
    let head = Revision::Branch { name: found.head_ref() };
    Ok(Source::GitDiff { base, head, follows_head: false })
}

/// The review that this checkout made of the pull request before. Failing that, one whose latest
/// snapshot is of its head, such as that which its author shared.
fn existing_review(workspace: &Workspace, found: &Found) -> Result<Option<OpenReview>> {
    let home = workspace.checkout().id();
    let head_ref = found.head_ref();
    let reviews = workspace.list()?;
    let own = reviews.iter().find(|listed| {
        Some(listed.summary.home) == home && listed.summary.source.branch() == Some(&head_ref)
    });
    if let Some(own) = own {
        return OpenReview::open(workspace, own.id).map(Some);
    }
    let under_way = &approval::catalogue(workspace)?.under_way;
    for listed in reviews.iter().filter(|listed| under_way.contains(&listed.id)) {
        let Some(open) = workspace.env().or_warn(OpenReview::open(workspace, listed.id)) else {
            continue;
        };
        let review = open.review();
        let Some(series) = review.latest_snapshot().map(|it| review.series(it)) else { continue };
        let is_of_head = series.head_commit == Some(found.pull.head) && !series.uncommitted;
        // Another clone's review of the forge's ref follows it only while that clone looks.
        let is_authors = review.source.branch() != Some(&head_ref);
        if !is_of_head || !is_authors {
            continue;
        }
        if series.base_commit == workspace.repo().merge_base(found.pull.base, found.pull.head)? {
            return Ok(Some(open));
        }
    }
    Ok(None)
}
