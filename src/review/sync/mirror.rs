//! This clone's copy of the reviews on one remote: reading it, and fetching into it.

use std::collections::{BTreeMap, BTreeSet};

use super::remote::{mirror_prefix, remote_prefix};
use crate::{
    error::Result,
    git::{Attendance, Fetch},
    local::Route,
    model::{Oid, ReviewId},
    review::workspace::Workspace,
};

const ROUTES: [Route; 2] = [Route::Reviews, Route::Branches];
/// Past this many reviews, asking for each by name costs more than asking for all.
const MOST_NAMED: usize = 100;
/// How many commits are offered to the remote as known. Each takes a command-line argument.
const MOST_KNOWN: usize = 1000;

/// The remote's commits of one review, by route.
pub(super) type Copies = BTreeMap<Route, Oid>;
/// The remote's reviews.
pub(super) type Mirror = BTreeMap<ReviewId, Copies>;

/// Which reviews to fetch.
pub(super) enum Wanted {
    All,
    Only(BTreeSet<ReviewId>),
}

impl Wanted {
    pub fn includes(&self, id: ReviewId) -> bool {
        match self {
            Self::All => true,
            Self::Only(ids) => ids.contains(&id),
        }
    }
}

/// What the remote had when this clone last heard from it.
pub(super) fn read(workspace: &Workspace, remote: &str) -> Result<Mirror> {
    let mut mirror = Mirror::new();
    for route in ROUTES {
        for (id, tip) in workspace.store().tips(&mirror_prefix(remote, route))? {
            mirror.entry(id).or_default().insert(route, tip);
        }
    }
    Ok(mirror)
}

/// Brings the mirror up to date from `before`, and returns what it then holds.
pub(super) fn fetch(
    workspace: &Workspace,
    remote: &str,
    wanted: &Wanted,
    before: &Mirror,
    attendance: &Attendance,
) -> Result<Mirror> {
    // Even one review is fetched by a pattern, since git fails on a name that the remote lacks.
    let patterns = match wanted {
        Wanted::Only(ids) if (1..=MOST_NAMED).contains(&ids.len()) => {
            ids.iter().map(|id| format!("{id}*")).collect()
        }
        _ => vec!["*".to_owned()],
    };
    let mirrors = ROUTES.map(|route| mirror_prefix(remote, route));
    let mut refspecs = Vec::new();
    for (route, mirror) in ROUTES.into_iter().zip(&mirrors) {
        for pattern in &patterns {
            refspecs.push(format!("+{}{pattern}:{mirror}{pattern}", remote_prefix(route)));
        }
    }
    // The newest reviews are the likeliest to have moved.
    let newest_first = before.iter().rev().filter(|(id, _)| wanted.includes(**id));
    let known = newest_first.flat_map(|(_, copies)| copies.values().copied()).take(MOST_KNOWN);

    let fetch = Fetch { remote, refspecs, mirrors: mirrors.into(), known: known.collect() };
    workspace.repo().fetch(&fetch, attendance)?;
    read(workspace, remote)
}
