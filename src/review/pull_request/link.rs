//! Tying a review to a pull request, in this clone.

use std::time::Duration;

use super::{
    find::{self, Found, PullRequestName},
    standing::{LinkStanding, standing},
};
use crate::{
    error::{ErrorCode, Result},
    local::{Link, LinkFiles, LinkLock, LinkProgress},
    model::count,
    review::open_review::OpenReview,
};

/// How long a command waits for another process's exchange with the same pull request.
const PATIENCE: Duration = Duration::from_secs(120);

/// Links the review to the pull request `name`, or by default to that of its branch. From now on,
/// what is written in this clone is posted there. This itself posts nothing.
pub fn link(open: &OpenReview, name: Option<&PullRequestName>) -> Result<Link> {
    let workspace = open.workspace();
    if !open.review().source.kind().is_a_change() {
        let message = "Only the review of a change can be linked to a pull request";
        return Err(ErrorCode::NotADiff.error(message, "Start one with `suikou diff --pr`."));
    }
    let found = match (name, workspace.link_files(open.id()).read()) {
        (Some(name), _) => find::by_name(workspace, name)?,
        (None, Some(link)) => find::by_name(workspace, &PullRequestName::Address(link.url))?,
        (None, None) => find::by_branch(workspace, open.review())?,
    };
    found.forge.require_token()?;
    save_link(open, &found, true)
}

/// Saves the link. One to the same pull request that `posts` already goes on doing so.
pub(super) fn save_link(open: &OpenReview, found: &Found, posts: bool) -> Result<Link> {
    let files = open.workspace().link_files(open.id());
    let lock = wait_for_lock(&files)?;
    let remote = found.remote.clone();
    let number = found.pull.number;
    let url = found.forge.site().page_of(number);
    let link = match files.read().or_else(|| files.read_ended()) {
        Some(known) if known.url == url => {
            let progress = LinkProgress { review_state: String::new(), ..known.progress };
            Link { remote, number, url, posts: posts || known.posts, progress }
        }
        // What was written for one pull request must not go to another.
        _ => {
            files.remove()?;
            Link { remote, number, url, posts, progress: LinkProgress::default() }
        }
    };
    files.save(&lock, &link)?;
    Ok(link)
}

/// Ends the exchange. What has been posted or imported stays.
pub fn unlink(open: &OpenReview) -> Result<()> {
    let files = open.workspace().link_files(open.id());
    let lock = wait_for_lock(&files)?;
    if let Some(LinkStanding { posts: true, unsent: unsent @ 1.., .. }) = standing(open)? {
        let unsent = count(unsent, "message");
        let warning =
            format!("The pull request still lacks {unsent}. Link it again to post those.");
        open.workspace().env().warn(&warning);
    }
    files.read().map_or(Ok(()), |link| files.end(&lock, link))
}

pub(super) fn wait_for_lock(files: &LinkFiles) -> Result<LinkLock> {
    files.lock(PATIENCE)?.ok_or_else(|| {
        let message = "Another suikou is still exchanging this review with its pull request";
        ErrorCode::ForgeFailed.error(message, "Try again later.")
    })
}
