//! What the viewer asks a remote for.
//!
//! A listing of all reviews costs about 100 bytes for each. So once there are many, most polls name
//! only those that are under way.

use std::{cmp::Reverse, collections::BTreeSet, time::Duration};

use chrono::{TimeDelta, Utc};

use super::{
    auto::pull,
    mirror::{MOST_NAMED, Wanted},
};
use crate::{
    error::Result,
    local::{Remote, WaiterLock},
    model::ReviewId,
    review::{approval, workspace::Workspace},
};

/// With this pause for each review, listings take about 60 kB a minute, however many there are.
const PAUSE_PER_REVIEW: Duration = Duration::from_millis(100);
/// An id begins with the time. Those that share this many digits were made within about three days.
const TIME_DIGITS: usize = 5;
const TIME_SPAN: TimeDelta = TimeDelta::milliseconds(1 << (48 - 4 * TIME_DIGITS));

/// How long to wait between two listings of all the reviews on a remote.
pub fn pause_between_listings(workspace: &Workspace, remote: &str) -> Duration {
    let reviews = workspace.sharing().remote(remote).reviews.len();
    // Naming these would cost as much as listing them.
    if reviews <= MOST_NAMED {
        return Duration::ZERO;
    }
    PAUSE_PER_REVIEW.mul_f64(reviews as f64)
}

/// Takes the reviews that are under way, and those that were started in the last few days.
/// `open` are the reviews that someone has a page of open. Says whether there was news.
pub fn pull_under_way(workspace: &Workspace, remote: &str, open: &[ReviewId]) -> Result<bool> {
    let sharing = workspace.sharing();
    let shared = sharing.remote(remote);
    let catalogue = approval::catalogue(workspace)?;
    let under_way = catalogue.under_way.iter();
    let mut unlanded: Vec<_> =
        under_way.map(|id| (Reverse(catalogue.reviews[id].updated), *id)).collect();
    unlanded.sort();

    let awaited = WaiterLock::reviews(&workspace.env().dirs, workspace.repo());
    let by_urgency = open.iter().chain(&awaited).chain(unlanded.iter().map(|(_, id)| id));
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

/// The beginnings of the ids of the last few days, unless so many have them that it is a listing.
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
