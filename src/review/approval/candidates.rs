//! Finding, among all of a repository's reviews, the few that may have seen a change.

use std::{cmp::Reverse, collections::HashMap};

use super::opinion::Candidate;
use crate::{
    error::Result,
    model::{Changeset, Footprint, Oid, RepoPath, ReviewId},
    review::{bulk, workspace::Workspace},
    source::PathFilter,
    store,
};

const CACHE: &str = "footprints";
/// The cache is written anew once it lacks this many reviews. Reading fewer is quicker than that.
const LEAST_WORTH_CACHING: usize = 16;
/// How many reviews are read in search of the one that is nearest to a refused change.
const MOST_ALIKE: usize = 50;

/// Every review, known only by its footprint.
pub(super) struct AllReviews<'a> {
    workspace: &'a Workspace,
    /// Newest first.
    tips: Vec<(ReviewId, Oid)>,
    /// By the review's commit. A damaged review has none.
    footprints: HashMap<Oid, Footprint>,
}

impl<'a> AllReviews<'a> {
    pub fn read(workspace: &'a Workspace) -> Result<Self> {
        let repo = workspace.repo();
        let mut tips = review_tips(workspace)?;
        tips.reverse();

        let mut cached: HashMap<Oid, Footprint> = repo.read_cache(CACHE).unwrap_or_default();
        let mut footprints = HashMap::with_capacity(tips.len());
        let mut missing = Vec::new();
        for (_, tip) in &tips {
            match cached.remove(tip) {
                Some(footprint) => {
                    footprints.insert(*tip, footprint);
                }
                None => missing.push(*tip),
            }
        }
        let known = footprints.len();
        let read = bulk::map(workspace, &missing, |workspace, tip| {
            Some((*tip, store::read_footprint(workspace.repo(), *tip)?))
        })?;
        footprints.extend(read.into_iter().flatten());
        if footprints.len() - known >= LEAST_WORTH_CACHING {
            repo.write_cache(CACHE, &footprints);
        }
        Ok(Self { workspace, tips, footprints })
    }

    /// The reviews that may have seen `change`, newest first. The others have no say on it.
    pub fn that_may_hold(&self, change: &Changeset) -> Result<Vec<Candidate>> {
        let tips = self.sift(change)?;
        Ok(tips.filter_map(|(id, tip)| Candidate::read(self.workspace, id, tip)).collect())
    }

    /// Whether any review may have seen `change`. This reads none of them.
    pub fn any_may_hold(&self, change: &Changeset) -> Result<bool> {
        Ok(self.sift(change)?.next().is_some())
    }

    fn sift(&self, change: &Changeset) -> Result<impl Iterator<Item = (ReviewId, Oid)>> {
        let mut path_filter = PathFilter::new(self.workspace.repo(), change)?;
        Ok(self.tips.iter().copied().filter(move |(_, tip)| match self.footprints.get(tip) {
            // If the base cannot be read, comparing the review's snapshots reports that.
            Some(footprint) => path_filter.may_hold(footprint).unwrap_or(true),
            None => true,
        }))
    }

    /// The reviews that may change the file at `path`, newest first.
    pub fn that_touch(&self, path: &RepoPath) -> Vec<Candidate> {
        let may_touch = |tip: &Oid| self.footprints.get(tip).is_none_or(|it| it.contains(path));
        let tips = self.tips.iter().filter(|(_, tip)| may_touch(tip));
        tips.filter_map(|(id, tip)| Candidate::read(self.workspace, *id, *tip)).collect()
    }

    /// The reviews that have the most paths in common with `change`, newest first.
    pub fn most_alike(&self, change: &Changeset) -> Vec<Candidate> {
        let mut alike = Vec::new();
        for (id, tip) in &self.tips {
            let Some(footprint) = self.footprints.get(tip) else { continue };
            let paths = footprint.edited.union(&footprint.others);
            let in_common = paths.filter(|path| change.file(path).is_some()).count();
            if in_common > 0 {
                alike.push((in_common, *id, *tip));
            }
        }
        alike.sort_by_key(|(in_common, ..)| Reverse(*in_common));
        alike.truncate(MOST_ALIKE);
        alike.sort_by_key(|(_, id, _)| Reverse(*id));
        alike.iter().filter_map(|(_, id, tip)| Candidate::read(self.workspace, *id, *tip)).collect()
    }
}

/// A bare repository may hold a review as a branch, or in both places.
fn review_tips(workspace: &Workspace) -> Result<Vec<(ReviewId, Oid)>> {
    let repo = workspace.repo();
    let mut tips = workspace.store().tips(store::REVIEWS)?;
    let mut unmerged = Vec::new();
    if repo.is_bare() {
        for (id, tip) in workspace.store().tips(store::REVIEW_BRANCHES)? {
            let Some(twin) = tips.get_mut(&id) else {
                tips.insert(id, tip);
                continue;
            };
            // Copies that cannot be merged are judged apart, so that a veto in either counts.
            match workspace.env().or_warn(store::merge(repo, id, Some(*twin), tip)) {
                Some(merged) => *twin = merged,
                None => unmerged.push((id, tip)),
            }
        }
    }
    Ok(tips.into_iter().chain(unmerged).collect())
}
