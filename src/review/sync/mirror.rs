//! This clone's copy of the reviews on one remote: reading it, and fetching into it.

use std::collections::{BTreeMap, BTreeSet};

use super::remote::remote_prefix;
use crate::{
    error::Result,
    git::{Attendance, Fetch, KnownRef},
    local::{Remote, Route, mirror_prefix},
    model::{Oid, ReviewId},
    review::workspace::Workspace,
    store::REVIEWS,
};

pub(super) const ROUTES: [Route; 2] = [Route::Reviews, Route::Branches];
/// Past this many reviews, asking for each by name costs more than asking for all.
pub(super) const MOST_NAMED: usize = 100;
/// How many commits are offered to the remote as known. Each takes a command-line argument.
const MOST_KNOWN: usize = 1000;

/// The remote's commits of one review, by route.
pub(super) type Copies = BTreeMap<Route, Oid>;
/// The remote's reviews.
pub(super) type Mirror = BTreeMap<ReviewId, Copies>;

/// Which reviews an exchange is about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Wanted {
    All,
    Only(BTreeSet<ReviewId>),
    /// These few, and any whose id begins with one of `starts`.
    OrStarting {
        ids: BTreeSet<ReviewId>,
        starts: Vec<String>,
    },
}

impl Wanted {
    pub fn includes(&self, id: ReviewId) -> bool {
        match self {
            Self::All => true,
            Self::Only(ids) => ids.contains(&id),
            Self::OrStarting { ids, starts } => {
                let text = id.to_string();
                ids.contains(&id) || starts.iter().any(|start| text.starts_with(start))
            }
        }
    }

    /// The commit of each wanted review whose ref is under `prefix`.
    pub fn tips(&self, workspace: &Workspace, prefix: &str) -> Result<BTreeMap<ReviewId, Oid>> {
        let mut tips = BTreeMap::new();
        let (ids, starts) = self.named();
        for id in ids {
            if let Some(tip) = workspace.repo().read_ref(&format!("{prefix}{id}"))? {
                tips.insert(id, tip);
            }
        }
        for start in starts {
            tips.append(&mut workspace.store().tips_starting(prefix, start)?);
        }
        tips.retain(|id, _| self.includes(*id));
        Ok(tips)
    }

    /// The ids to ask for by name, and the beginnings of those to ask for together.
    fn named(&self) -> (Vec<ReviewId>, Vec<&str>) {
        match self {
            Self::Only(ids) if ids.len() <= MOST_NAMED => (ids.iter().copied().collect(), vec![]),
            Self::OrStarting { ids, starts } => {
                (ids.iter().copied().collect(), starts.iter().map(String::as_str).collect())
            }
            Self::All | Self::Only(_) => (vec![], vec![""]),
        }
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
    let (ids, starts) = wanted.named();
    let mut starts: Vec<String> = starts.into_iter().map(str::to_owned).collect();
    let is_covered = |id: &String| starts.iter().any(|start| id.starts_with(start));
    let named: Vec<_> = ids.iter().map(ToString::to_string).filter(|id| !is_covered(id)).collect();
    starts.extend(named);
    // With nothing to ask for, git would fetch the remote's branches.
    if starts.is_empty() {
        starts.push(String::new());
    }
    let prefixes = ROUTES.map(|route| (remote_prefix(route), mirror_prefix(remote, route)));
    // The newest reviews are the likeliest to have moved.
    let newest_first = before.iter().rev();
    let copies = newest_first.flat_map(|(id, copies)| copies.iter().map(move |copy| (id, copy)));
    let mut known = Vec::new();
    for (id, (route, commit)) in copies.take(MOST_KNOWN) {
        let name = format!("{}{id}", mirror_prefix(remote, *route));
        known.push(KnownRef { name, commit: *commit });
    }

    let fetch = Fetch { remote, prefixes: prefixes.into(), starts, known };
    workspace.repo().fetch(&fetch, attendance)?;
    read(workspace, remote, wanted)
}
