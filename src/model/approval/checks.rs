//! Which run of each check counts for a change.

use std::collections::{BTreeMap, HashSet};

use super::outcome::Match;
use crate::model::{CheckId, CheckRecord, Retry, Review, SnapshotId, unmended_failures};

/// The run of one check that counts.
#[derive(Clone, Debug)]
pub struct CheckState {
    pub record: CheckRecord,
    /// Whether the run was on the present change. As with an approval, it survives a clean rebase.
    pub is_current: bool,
    /// Set if the run passed after a failure that no edit has mended. It counts all the same.
    pub retry: Option<Retry>,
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
    let failures =
        unmended_failures(&Vec::from_iter(&review.checks), |run| subject(run) == Match::Same);
    let state = |run: &CheckRecord, is_current| {
        let mut retries = failures.iter().filter_map(|failure| failure.retry);
        let retry = retries.find(|(_, pass)| pass.id == run.id).map(|(retry, _)| retry);
        CheckState { record: run.clone(), is_current, retry }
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
            Some(run) => states.push(state(run, subject(run) == Match::Same)),
            None => states.extend(runs.last().map(|run| state(run, false))),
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
