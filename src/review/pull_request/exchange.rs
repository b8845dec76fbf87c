//! One exchange between a review and its pull request.
//!
//! It can be ended at any point and begun again. What was imported is known from the review's
//! records, and what was posted from the marks on the forge.

use std::time::Duration;

use chrono::Utc;

use super::{
    find::{Found, connect},
    imports::import,
    link::wait_for_lock,
    posts::Poster,
    standing::{review_state, written_here},
    status::{update_status, withdraw_success},
};
use crate::{
    error::{Error, ErrorCode, Result},
    forge::Site,
    local::{Link, LinkFiles, LinkLock},
    model::{PullRequestState, ReviewId, pull_request::CommitStatus},
    review::{open_review::OpenReview, workspace::Workspace},
};

/// What an exchange did.
pub struct Exchanged {
    pub review: ReviewId,
    pub url: String,
    pub imported: usize,
    pub posted: usize,
    /// How many of this clone's records are still to be posted.
    pub unsent: usize,
    /// The gate's answer, if the forge is known to show it.
    pub status: Option<CommitStatus>,
    /// The first thing that failed. The rest was still tried.
    pub failure: Option<Error>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Occasion {
    /// Someone asked, so everything is read and checked anew.
    Asked,
    /// Only what may have changed is.
    Automatic,
}

/// Exchanges a review with its pull request now.
pub fn sync(open: &mut OpenReview) -> Result<Exchanged> {
    let workspace = open.workspace().clone();
    let files = workspace.link_files(open.id());
    let not_linked = |open: &OpenReview| {
        let id = open.id().short();
        ErrorCode::NotLinked.error(
            format!("Review {id} is not linked to a pull request in this clone"),
            format!("Link it with `suikou pr link {id}`."),
        )
    };
    files.read().ok_or_else(|| not_linked(open))?;
    let lock = wait_for_lock(&files)?;
    let link = files.read().ok_or_else(|| not_linked(open))?;
    exchange(open, &lock, link, Occasion::Asked)
}

/// Exchanges every linked review, but for those whose pull request is merged and lacks nothing.
pub fn sync_all(workspace: &Workspace) -> Result<Vec<Exchanged>> {
    let mut all = Vec::new();
    for id in LinkFiles::reviews(workspace.repo()) {
        let Some(link) = workspace.link_files(id).read() else { continue };
        let mut open = match OpenReview::open(workspace, id) {
            // A colleague has deleted it.
            Err(error) if error.code == ErrorCode::ReviewNotFound => continue,
            open => open?,
        };
        let has_unsent = link.posts && !written_here(&open)?.is_subset(&link.progress.settled);
        if link.progress.state != PullRequestState::Merged || has_unsent {
            all.push(sync(&mut open)?);
        }
    }
    Ok(all)
}

/// Whether the review has changed since its last exchange, in a way that the forge should know of.
pub(super) fn has_changed(open: &OpenReview, link: &Link) -> Result<bool> {
    Ok(review_state(open)? != link.progress.review_state)
}

/// Whether an exchange is due, for a process that takes its turn to poll `late`.
pub(super) fn is_due(open: &OpenReview, link: &Link, late: Duration) -> Result<bool> {
    Ok(link.progress.pace.is_poll_due(Utc::now(), late) || has_changed(open, link)?)
}

/// Makes an exchange if one is due, once no other is running. It gives up on that after `patience`.
pub(super) fn sync_if_due(open: &mut OpenReview, patience: Duration) -> Result<()> {
    let workspace = open.workspace().clone();
    let files = workspace.link_files(open.id());
    let Some(lock) = files.lock(patience)? else { return Ok(()) };
    let Some(link) = files.read() else { return Ok(()) };
    open.reload()?;
    if !is_due(open, &link, Duration::ZERO)? {
        return Ok(());
    }
    exchange(open, &lock, link, Occasion::Automatic)?.failure.map_or(Ok(()), Err)
}

fn exchange(
    open: &mut OpenReview,
    lock: &LinkLock,
    link: Link,
    occasion: Occasion,
) -> Result<Exchanged> {
    let workspace = open.workspace().clone();
    let files = workspace.link_files(open.id());
    open.reload()?;
    let state = review_state(open)?;
    let mut exchange = Exchange { open, lock, link, occasion, imported: 0, posted: 0 };
    let failure = exchange.run(&workspace, &files).err();
    let Exchange { open, mut link, imported, posted, .. } = exchange;

    let progress = &mut link.progress;
    progress.review_state = state;
    progress.failure = failure.as_ref().map(Error::with_hint);
    match failure {
        Some(_) => progress.pace.note_failure(Utc::now()),
        None => progress.pace.note_poll(Utc::now(), imported + posted > 0),
    }
    files.save(lock, &link)?;
    Ok(Exchanged {
        review: open.id(),
        unsent: written_here(open)?.difference(&link.progress.settled).count(),
        status: link.progress.status.filter(|known| known.is_posted).map(|known| known.status),
        url: link.url,
        imported,
        posted,
        failure,
    })
}

struct Exchange<'a> {
    open: &'a mut OpenReview,
    lock: &'a LinkLock,
    link: Link,
    occasion: Occasion,
    imported: usize,
    posted: usize,
}

impl Exchange<'_> {
    fn run(&mut self, workspace: &Workspace, files: &LinkFiles) -> Result<()> {
        let site = Site::of_remote(workspace.repo(), &self.link.remote)?;
        if site.page_of(self.link.number) != self.link.url {
            return Err(ErrorCode::NotLinked.error(
                format!("The remote {} is no longer that of {}", self.link.remote, self.link.url),
                format!(
                    "Link the review again with `suikou pr link {} <number>`.",
                    self.open.id().short()
                ),
            ));
        }
        let forge = connect(workspace, site)?;
        // Without a token, there is no telling whose comments may be delivered.
        forge.require_token()?;
        let answers = files.answers();
        forge.resume(answers.clone(), self.link.progress.limited_until);
        let pull = forge.pull_request(self.link.number);
        self.link.progress.limited_until = forge.limited_until();
        let found = Found { remote: self.link.remote.clone(), pull: pull?, forge };

        // The status comes first, since a veto should not wait for a long review to be posted.
        let outcomes = [self.keep_head(workspace, &found), self.converse(&found)];
        self.link.progress.limited_until = found.forge.limited_until();
        if found.forge.answers() != answers {
            files.save_answers(self.lock, &found.forge.answers())?;
        }
        outcomes.into_iter().collect()
    }

    /// Follows a push to the pull request, and keeps the status of its head.
    fn keep_head(&mut self, workspace: &Workspace, found: &Found) -> Result<()> {
        let known = self.link.progress.status.take();
        let has_just_closed = found.pull.state == PullRequestState::Closed
            && self.link.progress.state == PullRequestState::Open;
        if has_just_closed && self.link.posts {
            withdraw_success(found)?;
        }
        self.link.progress.state = found.pull.state;
        if !found.pull.is_open() {
            return Ok(());
        }
        // A review that is made of the pull request's own commits has to get each new one.
        if workspace.repo().read_ref(&found.head_ref())? != Some(found.pull.head) {
            found.fetch_base(workspace)?;
            found.fetch_if_behind(workspace)?;
        }
        if self.link.posts {
            let known = match self.occasion {
                Occasion::Automatic => known,
                Occasion::Asked => None,
            };
            let status = update_status(workspace, self.open.id(), found, known.as_ref())?;
            self.link.progress.status = Some(status);
        }
        Ok(())
    }

    fn converse(&mut self, found: &Found) -> Result<()> {
        self.open.reload()?;
        let progress = &mut self.link.progress;
        let written = written_here(self.open)?;
        let has_unsent = self.link.posts && !written.is_subset(&progress.settled);
        let is_due = progress.pace.is_reading_due(Utc::now(), found.pull.updated);
        if self.occasion == Occasion::Automatic && !has_unsent && !is_due {
            return Ok(());
        }
        let requests_before = found.forge.requests();
        let conversation = found.forge.conversation(found.pull.number)?;
        self.imported = import(self.open, found, &conversation)?;
        let requests = found.forge.requests() - requests_before;
        progress.pace.note_reading(Utc::now(), found.pull.updated, requests);
        if !self.link.posts {
            return Ok(());
        }

        // Importing may have read the review again, with newer records from this clone.
        let written = written_here(self.open)?;
        let posted = &mut progress.posted;
        let count = &mut self.posted;
        let outcome = Poster { open: self.open, found, written: &written, posted, count }
            .post_all(conversation);
        match outcome {
            Ok(()) => progress.settled = written,
            Err(_) => progress.settled.extend(progress.posted.keys()),
        }
        outcome
    }
}
