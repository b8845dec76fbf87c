//! Which run of each check counts for a change.

use std::collections::{BTreeMap, HashSet};

use super::outcome::Match;
use crate::model::{CheckId, CheckRecord, Review, SnapshotId};

/// The run of one check that counts.
#[derive(Clone, Debug)]
pub struct CheckState {
    pub record: CheckRecord,
    /// Whether the run was on the present change. As with an approval, it survives a clean rebase.
    pub is_current: bool,
}

/// The state of each check, by name. `matches` compares a snapshot with the change.
///
/// Only runs on that change count, and of those the latest. Clocks cannot order runs in different
/// clones, so of several that did not know of each other, a failure counts. If no run is on the
/// change, the last one is given as not current.
pub fn check_states(
    review: &Review,
    mut matches: impl FnMut(SnapshotId) -> Match,
) -> Vec<CheckState> {
    let mut by_name: BTreeMap<&str, Vec<&CheckRecord>> = BTreeMap::new();
    for run in &review.checks {
        by_name.entry(&run.name).or_default().push(run);
    }
    let mut subject = |run: &CheckRecord| {
        if review.has_snapshot_of(run) { matches(run.snapshot) } else { Match::Unknown }
    };
    let mut states = Vec::new();
    for runs in by_name.into_values() {
        let mut on_change = runs.clone();
        on_change.retain(|run| match subject(run) {
            Match::Same => true,
            Match::Unknown => !run.passed(),
            Match::Different | Match::SameWithUnseenFile => false,
        });
        let superseded = superseded_by(&on_change, &runs);
        on_change.retain(|run| !superseded.contains(&run.id));
        match on_change.into_iter().max_by_key(|run| !run.passed()) {
            Some(run) => {
                let is_current = subject(run) == Match::Same;
                states.push(CheckState { record: run.clone(), is_current });
            }
            None => {
                let last = runs.last().map(|run| (*run).clone());
                states.extend(last.map(|record| CheckState { record, is_current: false }));
            }
        }
    }
    states
}

/// The ids of the `runs` that one of `later` supersedes, directly or through other runs.
fn superseded_by(later: &[&CheckRecord], runs: &[&CheckRecord]) -> HashSet<CheckId> {
    let mut superseded = HashSet::new();
    let mut queue = later.to_vec();
    while let Some(run) = queue.pop() {
        for id in run.supersedes.iter().flatten() {
            if superseded.insert(*id) {
                queue.extend(runs.iter().find(|earlier| earlier.id == *id));
            }
        }
    }
    superseded
}
