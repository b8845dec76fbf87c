//! Whether the checks that were run still speak of the change.

use crate::{
    model::{CheckRecord, Match, Review},
    review::content::Matcher,
};

/// The latest run of one check.
#[derive(Clone, Debug)]
pub struct CheckState {
    pub record: CheckRecord,
    /// Whether it was run on the change as that is now, by the rule for approvals.
    pub is_current: bool,
}

/// The latest check of each name. Without a `matcher`, the change is not known, and none is current.
pub(super) fn check_states(review: &Review, mut matcher: Option<&mut Matcher>) -> Vec<CheckState> {
    let mut states = Vec::new();
    for record in review.latest_checks() {
        let is_bound = review.has_snapshot_of(record);
        let is_current = match &mut matcher {
            Some(matcher) if is_bound => matcher.compare(record.snapshot) == Match::Same,
            _ => false,
        };
        states.push(CheckState { record: record.clone(), is_current });
    }
    states
}
