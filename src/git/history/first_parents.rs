//! Walking a branch's own commits: its tip, and the first parent of each.

use std::{
    collections::HashSet,
    sync::{Arc, atomic::Ordering},
};

use super::chain::{Chain, ChainStep, FirstParents};
use crate::{
    error::Result,
    git::{
        Repo,
        failure::failed,
        gix_types::{from_gix, to_gix},
    },
    model::{Oid, RepoPath},
};

/// How many commits are followed back from a base in search of a cached chain, before the chain is
/// walked anew.
const MOST_SIDE_COMMITS: usize = 200;
/// Listing what a commit changed costs about as much as looking up this many files in it.
const LOOKUPS_PER_LISTING: usize = 4;
/// The files of a larger commit are not listed, and it counts as possibly changing any path.
const MOST_LISTED_FILES: usize = 200;

impl Repo {
    /// The commits that `git rev-list --first-parent base..tip` lists, from the cache if it has
    /// them.
    pub fn first_parents_after(&self, base: Option<Oid>, tip: Oid) -> Result<FirstParents> {
        let mut chains = self.chains.0.lock();
        let known = chains.entry(tip).or_default();
        if let Some(base) = base
            && let Some(count) = self.position_of_fork(known, base)
        {
            return Ok(FirstParents { chain: known.clone(), count });
        }

        let mut commits = self.walk_first_parents(base, tip)?;
        let count = commits.len();
        if count >= known.steps.len() {
            // Cache about twice as many commits as before. Otherwise each slightly older base would
            // need a new walk.
            let oldest = commits.pop().unwrap_or(tip);
            commits.extend(self.first_parents(oldest).take(known.steps.len() + 2));
            *known = Arc::new(Chain::of(commits));
        }
        Ok(FirstParents { chain: known.clone(), count })
    }

    /// Whether a commit may have changed one of `paths`. `false` is certain, and after `true` the
    /// caller has to look.
    pub fn may_change<'a>(
        &self,
        step: &ChainStep,
        mut paths: impl Iterator<Item = &'a RepoPath>,
    ) -> bool {
        // Listing the commit's files pays only once several reviews have asked about it.
        if step.times_asked.fetch_add(1, Ordering::Relaxed) < LOOKUPS_PER_LISTING {
            return true;
        }
        // A commit that cannot be read gives `true`, and the caller then reports the cause.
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

    /// The position in `chain` of the newest commit that is also in the history of `base`. `None`
    /// if that cannot be told quickly, or if the chain does not go back that far.
    fn position_of_fork(&self, chain: &Chain, base: Oid) -> Option<usize> {
        if chain.steps.is_empty() {
            return None;
        }
        let mut forks = Vec::new();
        let mut seen = HashSet::new();
        let mut pending = vec![base];
        while let Some(commit) = pending.pop() {
            if let Some(position) = chain.positions.get(&commit) {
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
        // Both are followed in step, so the walk ends soon after the commit where they part.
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
