//! Which of a review's verdicts and dismissals count, and the order of each reviewer's.
//!
//! Clocks cannot show what a reviewer had seen in another clone, so "later" follows `supersedes`.
//! Two submissions of which neither supersedes the other are concurrent.

use std::collections::{HashMap, HashSet};

use super::{
    Author, Damaged, Dismissal, Dismissed, EarlierVeto, Facts, Review, Signable, SubmissionId,
    SubmissionRecord, Verdict,
};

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

/// The submissions and dismissals that count under a policy. The others, such as an approval that
/// lacks a required signature, are treated as if they had never been written.
pub struct Counted<'a> {
    /// Oldest first.
    pub submissions: Vec<&'a SubmissionRecord>,
    /// The dismissals, by the id of the veto that each lifts.
    pub dismissals: HashMap<SubmissionId, &'a Dismissal>,
    /// The unreadable records that are not dismissed.
    pub damaged: Vec<&'a Damaged>,
}

impl<'a> Counted<'a> {
    /// Everything, as without a policy.
    pub fn all(review: &'a Review) -> Self {
        Self::under(review, &Facts::default())
    }

    pub fn under(review: &'a Review, facts: &Facts) -> Self {
        let mut submissions: Vec<_> = review.submissions.iter().collect();
        submissions.retain(|submission| {
            submission.verdict == Verdict::RequestChanges
                || facts.trusts(Signable::Submission(submission.id))
        });
        let mut dismissals = HashMap::new();
        let mut damaged: Vec<_> = review.damaged.iter().collect();
        for dismissal in &review.dismissals {
            let record = Signable::Change(dismissal.id);
            if !facts.trusts(record) || facts.is_by_an_author(record, &dismissal.stamp.author) {
                continue;
            }
            match &dismissal.subject {
                Dismissed::Vetoes(vetoes) => {
                    dismissals.extend(vetoes.iter().map(|veto| (*veto, dismissal)));
                }
                Dismissed::Record { path, object } => {
                    damaged.retain(|damaged| damaged.path != *path || damaged.object != *object);
                }
            }
        }
        Self { submissions, dismissals, damaged }
    }

    /// The submissions of one reviewer, oldest first.
    pub fn by(&self, person: &Author) -> Vec<&'a SubmissionRecord> {
        self.submissions.iter().copied().filter(|vote| vote.stamp.author.is(person)).collect()
    }

    /// The submissions with this verdict, oldest first.
    pub fn with_verdict(&self, verdict: Verdict) -> Vec<&'a SubmissionRecord> {
        self.submissions.iter().copied().filter(|vote| vote.verdict == verdict).collect()
    }

    /// The submissions by `person` that none of theirs supersedes. Several, if they were concurrent.
    pub fn latest_by(&self, person: &Author) -> Vec<&'a SubmissionRecord> {
        let mut own = self.by(person);
        let superseded = self.superseded_by(&own);
        own.retain(|submission| !superseded.contains(&submission.id));
        own
    }

    /// The requests for changes that were neither followed by their author's approval nor
    /// dismissed. They block whatever the content is.
    pub fn standing_vetoes(&self) -> Vec<&'a SubmissionRecord> {
        let lifted = self.superseded_by(&self.with_verdict(Verdict::Approve));
        let mut vetoes = self.with_verdict(Verdict::RequestChanges);
        vetoes.retain(|veto| !lifted.contains(&veto.id) && !self.dismissals.contains_key(&veto.id));
        vetoes
    }

    /// Whether `veto` is dismissed here, or one of `approvals` is by its author and supersedes it.
    /// An approval names the veto in its signed bytes, so an older one cannot be made to lift it.
    pub fn lifts(&self, veto: &EarlierVeto, approvals: &[&SubmissionRecord]) -> bool {
        let mut own = approvals.to_vec();
        own.retain(|approval| approval.stamp.author.is(&veto.author));
        self.dismissals.contains_key(&veto.id)
            || own.iter().any(|approval| approval.supersedes.contains(&veto.id))
            || self.superseded_by(&own).contains(&veto.id)
    }

    /// The ids of the submissions that any of `later` supersedes, directly or through others.
    pub(super) fn superseded_by(&self, later: &[&SubmissionRecord]) -> HashSet<SubmissionId> {
        let by_id: HashMap<_, _> =
            self.submissions.iter().map(|submission| (submission.id, *submission)).collect();
        let mut queue = later.to_vec();
        let mut superseded = HashSet::new();
        while let Some(submission) = queue.pop() {
            for earlier in submission.supersedes.iter().filter_map(|id| by_id.get(id)) {
                // A submission supersedes only its author's own. Otherwise anyone could lift a veto
                // by naming it.
                let is_own = earlier.stamp.author.is(&submission.stamp.author);
                if is_own && superseded.insert(earlier.id) {
                    queue.push(earlier);
                }
            }
        }
        superseded
    }
}
