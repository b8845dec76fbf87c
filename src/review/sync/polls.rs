//! What a poll asks a remote for: the reviews that agents wait on, and for the viewer, more.
//!
//! A listing of all reviews costs about 100 bytes for each. So once there are many, most polls name
//! only those that are under way.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap},
    time::{Duration, Instant},
};

use chrono::{TimeDelta, Utc};
use parking_lot::Mutex;

use super::{
    auto::{outcome, pull},
    mirror::{MOST_NAMED, Wanted},
};
use crate::{
    error::Result,
    local::{Outcome, Remote, WaiterLock},
    model::ReviewId,
    review::{approval, workspace::Workspace},
};

/// With this pause for each review, listings take about 60 kB a minute, however many there are.
const PAUSE_PER_REVIEW: Duration = Duration::from_millis(100);
/// An id begins with the time. Those that share this many digits were made within about three days.
const TIME_DIGITS: usize = 5;
const TIME_SPAN: TimeDelta = TimeDelta::milliseconds(1 << (48 - 4 * TIME_DIGITS));
/// A page that is open asks for news more often than this.
const READER_GONE: Duration = Duration::from_secs(20);

/// What people have open in the viewer.
#[derive(Default)]
pub struct Readers {
    last_request: Mutex<Option<Instant>>,
    /// When each review was last asked for.
    open_reviews: Mutex<HashMap<ReviewId, Instant>>,
    /// When the inbox was last opened or returned to.
    last_look_at_inbox: Mutex<Option<Instant>>,
}

impl Readers {
    /// Notes that a page is open.
    pub fn note_request(&self) {
        *self.last_request.lock() = Some(Instant::now());
    }

    /// Notes that a page of this review is open, so that it is polled even if it has landed.
    pub fn note_open_review(&self, id: ReviewId) {
        self.open_reviews.lock().insert(id, Instant::now());
    }

    /// Makes a poll of every remote due now, and has it list all the remote's reviews.
    pub fn note_look_at_inbox(&self) {
        *self.last_look_at_inbox.lock() = Some(Instant::now());
    }

    pub(in crate::review) fn is_anyone_reading(&self) -> bool {
        self.last_request.lock().is_some_and(|time| time.elapsed() < READER_GONE)
    }

    pub(super) fn last_look_at_inbox(&self) -> Option<Instant> {
        *self.last_look_at_inbox.lock()
    }

    pub(in crate::review) fn open_reviews(&self) -> Vec<ReviewId> {
        let mut reviews = self.open_reviews.lock();
        reviews.retain(|_, asked_at| asked_at.elapsed() < READER_GONE);
        reviews.keys().copied().collect()
    }
}

/// The shared reviews that an agent waits on, in any checkout of the repository.
pub(super) fn awaited(workspace: &Workspace) -> BTreeSet<ReviewId> {
    let sharing = workspace.sharing();
    let mut reviews = WaiterLock::reviews_to_poll(&workspace.env().dirs, workspace.repo());
    reviews.retain(|id| sharing.is_shared(*id));
    reviews
}

/// Takes the review `own`, and those that other agents wait on, so that they need not poll.
pub(super) fn pull_awaited(workspace: &Workspace, remote: &str, own: ReviewId) -> Outcome {
    let sharing = workspace.sharing();
    let mut reviews = awaited(workspace);
    reviews.retain(|id| sharing.remote(remote).reviews.contains_key(id));
    reviews.insert(own);
    outcome(workspace, pull(workspace, remote, Wanted::Only(reviews)))
}

/// How long to wait between two listings of all the reviews on a remote.
pub(super) fn pause_between_listings(workspace: &Workspace, remote: &str) -> Duration {
    let reviews = workspace.sharing().remote(remote).reviews.len();
    // With so few reviews, listing them all costs no more than asking for some, so every poll lists.
    if reviews <= MOST_NAMED {
        return Duration::ZERO;
    }
    PAUSE_PER_REVIEW.mul_f64(reviews as f64)
}

/// Takes the reviews that are under way, and those that were started in the last few days.
/// `open` are the reviews that someone has a page of open. Says whether there was news.
pub(super) fn pull_under_way(
    workspace: &Workspace,
    remote: &str,
    open: &[ReviewId],
) -> Result<bool> {
    let sharing = workspace.sharing();
    let shared = sharing.remote(remote);
    let catalogue = approval::catalogue(workspace)?;
    let under_way = catalogue.under_way.iter();
    let mut unlanded: Vec<_> =
        under_way.map(|id| (Reverse(catalogue.reviews[id].updated), *id)).collect();
    unlanded.sort();

    let awaited = awaited(workspace);
    let by_urgency = awaited.iter().chain(open).chain(unlanded.iter().map(|(_, id)| id));
    let mut ids = BTreeSet::new();
    for id in by_urgency.filter(|id| shared.reviews.contains_key(id)) {
        if ids.len() < MOST_NAMED {
            ids.insert(*id);
        }
    }
    let starts = starts_of_recent_ids(shared);
    if ids.is_empty() && starts.is_empty() {
        return Ok(false);
    }
    pull(workspace, remote, Wanted::OrStarting { ids, starts })
}

/// The prefixes that the ids of the last few days have, by which a poll finds new reviews. A prefix
/// that very many reviews share is left out, since asking for it would cost as much as a listing.
fn starts_of_recent_ids(shared: &Remote) -> Vec<String> {
    let mut starts = Vec::new();
    for time in [Utc::now(), Utc::now() - TIME_SPAN] {
        let start = format!("{:012x}", time.timestamp_millis())[..TIME_DIGITS].to_owned();
        let newest_first = shared.reviews.keys().rev().map(ToString::to_string);
        let known = newest_first.take_while(|id| *id >= start).filter(|id| id.starts_with(&start));
        if known.take(MOST_NAMED + 1).count() <= MOST_NAMED {
            starts.push(start);
        }
    }
    starts
}
