//! The order of each reviewer's submissions.
//!
//! Clocks cannot show what a reviewer had seen in another clone, so "later" follows `supersedes`.
//! Two submissions of which neither supersedes the other are concurrent.

use std::collections::{HashMap, HashSet};

use super::{Author, Review, SubmissionId, SubmissionRecord, Verdict};

/// Everyone who has submitted, in the order that they first did.
pub fn reviewers(review: &Review) -> Vec<&Author> {
    let mut people: Vec<&Author> = Vec::new();
    for submission in &review.submissions {
        let author = &submission.stamp.author;
        if !people.iter().any(|known| known.is(author)) {
            people.push(author);
        }
    }
    people
}

/// The submissions by `person` that none of theirs supersedes. Several, if they were concurrent.
pub fn latest_submissions<'a>(review: &'a Review, person: &Author) -> Vec<&'a SubmissionRecord> {
    let mut own: Vec<_> = review.submissions_by(person).collect();
    let superseded = superseded_by(review, &own);
    own.retain(|submission| !superseded.contains(&submission.id));
    own
}

/// The requests for changes that were neither followed by their author's approval nor dismissed.
/// They block whatever the content is.
pub fn standing_vetoes(review: &Review) -> Vec<&SubmissionRecord> {
    let with_verdict =
        |verdict| review.submissions.iter().filter(move |submission| submission.verdict == verdict);
    let lifted = superseded_by(review, &Vec::from_iter(with_verdict(Verdict::Approve)));
    with_verdict(Verdict::RequestChanges)
        .filter(|veto| !lifted.contains(&veto.id) && !review.dismissed.contains_key(&veto.id))
        .collect()
}

/// All that `later` supersede, directly or not.
pub(super) fn superseded_by(review: &Review, later: &[&SubmissionRecord]) -> HashSet<SubmissionId> {
    let by_id: HashMap<_, _> =
        review.submissions.iter().map(|submission| (submission.id, submission)).collect();
    let mut queue = later.to_vec();
    let mut superseded = HashSet::new();
    while let Some(submission) = queue.pop() {
        for earlier in submission.supersedes.iter().filter_map(|id| by_id.get(id)) {
            // Otherwise anyone could lift a veto just by naming it.
            let is_own = earlier.stamp.author.is(&submission.stamp.author);
            if is_own && superseded.insert(earlier.id) {
                queue.push(earlier);
            }
        }
    }
    superseded
}
