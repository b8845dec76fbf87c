//! Walking a branch's own commits: its tip, and the first parent of each.

use std::{
    collections::HashSet,
    sync::{Arc, atomic::Ordering},
};

use super::lineage::{FirstParents, Lineage, LineageStep};
use crate::{
    error::Result,
    git::{
        Repo,
        failure::failed,
        gix_types::{from_gix, to_gix},
    },
    model::{Oid, RepoPath},
};

/// How far a base's own history is followed in search of a lineage that is already known.
const MOST_SIDE_COMMITS: usize = 200;
/// Listing what a commit changed costs about as much as looking up this many files in it.
const LOOKUPS_PER_LISTING: usize = 4;
/// A commit that changes more files than this is taken to change any.
const MOST_LISTED_FILES: usize = 200;

impl Repo {
    /// `tip` and its first parents, as far back as `base` lacks them.
    pub fn first_parents_after(&self, base: Option<Oid>, tip: Oid) -> Result<FirstParents> {
        let mut lineages = self.lineages.0.lock();
        let known = lineages.entry(tip).or_default();
        if let Some(base) = base
            && let Some(count) = self.position_of_fork(known, base)
        {
            return Ok(FirstParents { lineage: known.clone(), count });
        }

        let mut commits = self.walk_first_parents(base, tip)?;
        let count = commits.len();
        if count >= known.steps.len() {
            // Going on for as far again saves a new walk for each base that is a little older.
            let oldest = commits.pop().unwrap_or(tip);
            commits.extend(self.first_parents(oldest).take(known.steps.len() + 2));
            *known = Arc::new(Lineage::of(commits));
        }
        Ok(FirstParents { lineage: known.clone(), count })
    }

    /// Whether a commit may have changed one of `paths`. Only its "no" is certain.
    pub fn may_change<'a>(
        &self,
        step: &LineageStep,
        mut paths: impl Iterator<Item = &'a RepoPath>,
    ) -> bool {
        // While few have asked, it is quicker for each to look at its own files.
        if step.times_asked.fetch_add(1, Ordering::Relaxed) < LOOKUPS_PER_LISTING {
            return true;
        }
        // Whoever goes on to look at a commit that cannot be read is told the cause.
        match step.changed.get_or_init(|| self.list_changed(step.commit).unwrap_or(None)) {
            Some(changed) => paths.any(|path| changed.binary_search(path).is_ok()),
            None => true,
        }
    }

    fn list_changed(&self, commit: Oid) -> Result<Option<Vec<RepoPath>>> {
        let commit = self.commit(commit)?;
        let before = self.tree_of(commit.parents.first().copied())?;
        let files = self.changed_files(Some(before), Some(commit.tree), MOST_LISTED_FILES)?;
        if files.len() > MOST_LISTED_FILES {
            return Ok(None);
        }
        Ok(Some(files.into_iter().map(|file| file.path).collect()))
    }

    /// The position of the newest commit of `lineage` that `base` has. `None` if that cannot be
    /// told quickly, or if the lineage does not go back that far.
    fn position_of_fork(&self, lineage: &Lineage, base: Oid) -> Option<usize> {
        if lineage.steps.is_empty() {
            return None;
        }
        let mut forks = Vec::new();
        let mut seen = HashSet::new();
        let mut pending = vec![base];
        while let Some(commit) = pending.pop() {
            if let Some(position) = lineage.positions.get(&commit) {
                forks.push(*position);
            } else if seen.insert(commit) {
                // The full walk reports a commit that cannot be read.
                let Ok(commit) = self.commit(commit) else { return None };
                pending.extend(commit.parents);
            }
            if seen.len() > MOST_SIDE_COMMITS {
                return None;
            }
        }
        forks.into_iter().min()
    }

    fn walk_first_parents(&self, base: Option<Oid>, tip: Oid) -> Result<Vec<Oid>> {
        if self.quarantine.is_some() {
            return self.rev_list("--first-parent", base, tip);
        }
        let unreadable = |cause| failed("list commits", cause);
        let walk =
            self.gix.rev_walk([to_gix(tip)]).first_parent_only().with_hidden(base.map(to_gix));
        let mut commits = Vec::new();
        for commit in walk.all().map_err(unreadable)? {
            commits.push(from_gix(&commit.map_err(unreadable)?.id));
        }
        Ok(commits)
    }

    /// What a branch has lost by moving from `old` to `new`: the first parents of `old` that are
    /// not among those of `new`. Also returns the newest that is among both, if there is one.
    pub fn first_parents_left(&self, old: Oid, new: Oid) -> (HashSet<Oid>, Option<Oid>) {
        let mut of_old = self.first_parents(old);
        let mut of_new = self.first_parents(new);
        let mut seen = HashSet::new();
        // Taking turns, the walk is only as long as the two are apart.
        let shared = loop {
            let next = Vec::from_iter([of_old.next(), of_new.next()].into_iter().flatten());
            if next.is_empty() {
                break None;
            }
            if let Some(shared) = next.into_iter().find(|commit| !seen.insert(*commit)) {
                break Some(shared);
            }
        };
        let left = self.first_parents(old).take_while(|commit| Some(*commit) != shared);
        (left.collect(), shared)
    }
}
