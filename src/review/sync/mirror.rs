//! This clone's copy of the reviews on one remote: reading it, and fetching into it.

use std::collections::{BTreeMap, BTreeSet};

use super::remote::{mirror_prefix, remote_prefix};
use crate::{
    error::Result,
    git::{Attendance, Fetch},
    local::{Remote, Route},
    model::{Oid, ReviewId},
    review::workspace::Workspace,
    store::REVIEWS,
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

/// Which reviews an exchange is about.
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

    /// The commit of each wanted review whose ref is under `prefix`.
    pub fn tips(&self, workspace: &Workspace, prefix: &str) -> Result<BTreeMap<ReviewId, Oid>> {
        let mut tips = BTreeMap::new();
        match self {
            Self::Only(ids) if ids.len() <= MOST_NAMED => {
                for id in ids {
                    if let Some(tip) = workspace.repo().read_ref(&format!("{prefix}{id}"))? {
                        tips.insert(*id, tip);
                    }
                }
            }
            _ => {
                tips = workspace.store().tips(prefix)?;
                tips.retain(|id, _| self.includes(*id));
            }
        }
        Ok(tips)
    }
}

/// What the remote had when this clone last heard from it.
pub(super) fn read(workspace: &Workspace, remote: &str, wanted: &Wanted) -> Result<Mirror> {
    let mut mirror = Mirror::new();
    for route in ROUTES {
        for (id, tip) in wanted.tips(workspace, &mirror_prefix(remote, route))? {
            mirror.entry(id).or_default().insert(route, tip);
        }
    }
    Ok(mirror)
}

/// The wanted reviews that are shared with a remote, and of which it lacks a part.
pub(super) fn unsent(
    workspace: &Workspace,
    remote_name: &str,
    remote: &Remote,
    wanted: &Wanted,
) -> Result<BTreeSet<ReviewId>> {
    let mirror = read(workspace, remote_name, wanted)?;
    let mut unsent = BTreeSet::new();
    for (id, tip) in wanted.tips(workspace, REVIEWS)? {
        let Some(routes) = remote.reviews.get(&id) else { continue };
        let copy = |route| mirror.get(&id).and_then(|copies| copies.get(route));
        if routes.iter().any(|route| copy(route) != Some(&tip)) {
            unsent.insert(id);
        }
    }
    Ok(unsent)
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
    let newest_first = before.values().rev();
    let known = newest_first.flat_map(|copies| copies.values().copied()).take(MOST_KNOWN);

    let fetch = Fetch { remote, refspecs, mirrors: mirrors.into(), known: known.collect() };
    workspace.repo().fetch(&fetch, attendance)?;
    read(workspace, remote, wanted)
}
