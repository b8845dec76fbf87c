//! Finding, among all of a repository's reviews, the few that may have seen a change.

use std::{cmp::Reverse, collections::HashMap, sync::Arc};

use crate::{
    cache::Version,
    error::Result,
    model::{Changeset, Footprint, IndexedReview, Oid, ReviewId},
    review::{bulk, workspace::Workspace},
    source::PathFilter,
    store::{self, Stored},
};

const CACHE: &str = "footprints";
/// The cache is rewritten only once it lacks this many reviews. Reading fewer from git is quicker
/// than writing the cache.
const LEAST_WORTH_CACHING: usize = 16;
/// How many reviews are read in search of the one that is nearest to a refused change.
const MOST_ALIKE: usize = 50;

/// Reviews that are known only by their footprints, newest first.
pub struct ReviewIndex(Arc<[IndexedReview]>);

impl ReviewIndex {
    /// All the reviews of the repository.
    pub fn read(workspace: &Workspace) -> Result<Self> {
        let repo = workspace.repo();
        // Do not cache this for a bare repository. Two copies of a review may be merged in memory
        // there, and only this workspace can read the merged commit.
        if repo.is_bare() {
            return read_all(workspace).map(Self);
        }
        let version = Version::of_files(&repo.ref_files(&[store::REVIEWS.to_owned()]));
        let known = &workspace.env().remembered.review_index;
        known.get_or_read(repo.common_dir(), version, || read_all(workspace)).map(Self)
    }

    /// Only these reviews, for a caller who knows that no other has a say.
    pub fn of(mut reviews: Vec<IndexedReview>) -> Self {
        reviews.sort_by_key(|review| Reverse((review.id, review.tip)));
        reviews.dedup_by_key(|review| review.tip);
        Self(reviews.into())
    }

    pub fn all(&self) -> impl DoubleEndedIterator<Item = &IndexedReview> {
        self.0.iter()
    }

    /// The reviews that may have seen `change`. The others have no say on it.
    pub(super) fn that_may_hold(
        &self,
        workspace: &Workspace,
        change: &Changeset,
    ) -> Result<Vec<&IndexedReview>> {
        let mut filter = PathFilter::new(workspace.repo(), change)?;
        // If the base cannot be read, comparing the review's snapshots reports that.
        let mut may_hold = |footprint: &Footprint| filter.may_hold(footprint).unwrap_or(true);
        Ok(self.all().filter(|it| it.footprint.as_ref().is_none_or(&mut may_hold)).collect())
    }

    /// The reviews that have the most paths in common with `change`.
    pub(super) fn most_alike(&self, change: &Changeset) -> Vec<&IndexedReview> {
        let mut alike = Vec::new();
        for review in self.all() {
            let paths = review.footprint.iter().flat_map(Footprint::paths);
            let in_common = paths.filter(|path| change.file(path).is_some()).count();
            if in_common > 0 {
                alike.push((in_common, review));
            }
        }
        alike.sort_by_key(|(in_common, _)| Reverse(*in_common));
        alike.truncate(MOST_ALIKE);
        alike.sort_by_key(|(_, review)| Reverse(review.id));
        alike.into_iter().map(|(_, review)| review).collect()
    }

    /// Reads a review, if it is of a change and is not deleted. One that is damaged gives a warning.
    pub fn load(workspace: &Workspace, review: &IndexedReview) -> Option<Arc<Stored>> {
        let stored =
            workspace.env().or_warn(workspace.store().load_at(review.id, review.tip))??;
        Some(stored).filter(|it| !it.review.deleted && it.review.source.kind().is_a_change())
    }
}

fn read_all(workspace: &Workspace) -> Result<Arc<[IndexedReview]>> {
    let repo = workspace.repo();
    let tips = review_tips(workspace)?;
    let mut cached: HashMap<Oid, Footprint> = repo.read_cache(CACHE).unwrap_or_default();
    let missing =
        Vec::from_iter(tips.iter().map(|(_, tip)| *tip).filter(|tip| !cached.contains_key(tip)));
    let read = bulk::map(workspace, &missing, |workspace, tip| {
        Some((*tip, store::read_footprint(workspace.repo(), *tip)?))
    })?;
    let newly_read = read.iter().flatten().count();
    cached.extend(read.into_iter().flatten());

    let indexed = |(id, tip)| IndexedReview { id, tip, footprint: cached.remove(&tip) };
    let reviews: Arc<[IndexedReview]> = tips.into_iter().rev().map(indexed).collect();
    if newly_read >= LEAST_WORTH_CACHING {
        let footprints = reviews.iter().filter_map(|it| Some((it.tip, it.footprint.as_ref()?)));
        repo.write_cache(CACHE, &HashMap::<_, _>::from_iter(footprints));
    }
    Ok(reviews)
}

/// The tip of every review. A bare repository may hold a review under `refs/suikou/`, as a branch,
/// or both. Two copies are merged in memory.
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
