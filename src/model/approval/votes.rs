//! What each reviewer's submissions say of one change.

use std::collections::HashMap;

use super::{
    blocker::{NotCountedReason, Veto},
    outcome::{Match, Stance},
};
use crate::model::{
    Author, Counted, Facts, Review, Signable, SnapshotId, SubmissionId, SubmissionRecord, Verdict,
};

pub(super) type Submissions<'a> = Vec<&'a SubmissionRecord>;

/// A review's submissions, each with whether it is about the change in question.
pub(super) struct Votes<'a> {
    pub review: &'a Review,
    pub facts: &'a Facts,
    pub counted: Counted<'a>,
    subjects: HashMap<SubmissionId, Match>,
}

impl<'a> Votes<'a> {
    pub fn new(
        review: &'a Review,
        facts: &'a Facts,
        mut matches: impl FnMut(SnapshotId) -> Match,
    ) -> Self {
        let mut by_snapshot = HashMap::new();
        let mut subjects = HashMap::new();
        for submission in &review.submissions {
            let subject = match review.snapshot_of(submission) {
                Some(_) => *by_snapshot
                    .entry(submission.snapshot)
                    .or_insert_with(|| matches(submission.snapshot)),
                None => Match::Unknown,
            };
            subjects.insert(submission.id, subject);
        }
        Self { review, facts, counted: Counted::under(review, facts), subjects }
    }

    pub fn subject(&self, submission: &SubmissionRecord) -> Match {
        self.subjects[&submission.id]
    }

    /// The review's own vetoes that block the change, and those that might.
    pub fn vetoes(&self) -> (Vec<Veto>, Vec<Veto>) {
        let counted = &self.counted;
        let standing = counted.standing_vetoes();
        let withdrawn = counted.superseded_by(&self.approvals_of_change());

        let mut blocking = Vec::new();
        let mut possible = Vec::new();
        for record in counted.with_verdict(Verdict::RequestChanges) {
            if counted.dismissals.contains_key(&record.id) || withdrawn.contains(&record.id) {
                continue;
            }
            let subject = self.subject(record);
            let veto = Veto {
                id: record.id,
                review: self.review.id,
                author: record.stamp.author.clone(),
                round: record.round,
                is_standing: standing.iter().any(|other| other.id == record.id),
                is_about_change: subject != Match::Different,
                awaits_edits: subject.has_same_content() && self.has_approved_edits(record),
            };
            if veto.is_standing || subject.has_same_content() {
                blocking.push(veto);
            } else if subject == Match::Unknown {
                possible.push(veto);
            }
        }
        (blocking, possible)
    }

    /// Whether `request` was given with an approval of some edits, which would count once they are made.
    fn has_approved_edits(&self, request: &SubmissionRecord) -> bool {
        let Some(approval) = self.review.approval_given_with(request) else { return false };
        let is_in_force = self.counted.approvals_with_edits().iter().any(|it| it.id == approval.id);
        is_in_force && self.not_counted(approval).is_none()
    }

    /// Whether `submission` was about another change. An approval with edits is about the change
    /// both before and after them.
    pub fn is_stale(&self, submission: &SubmissionRecord) -> bool {
        let request = submission.edits.as_ref().and_then(|it| self.review.submission(it.request));
        let is_about_other =
            |it| matches!(self.subject(it), Match::Different | Match::SameWithUnseenFile);
        is_about_other(submission) && request.is_none_or(is_about_other)
    }

    /// Of the vetoes that were taken over from earlier reviews, those that still block, and those
    /// that were lifted in this one.
    pub fn inherited_vetoes(&self) -> (Vec<Veto>, Vec<Veto>) {
        let approvals = self.counted.with_verdict(Verdict::Approve);
        let mut blocking = Vec::new();
        let mut lifted = Vec::new();
        for earlier in &self.review.inherited_vetoes {
            let is_standing = !self.counted.lifts(earlier, &approvals);
            let veto = Veto {
                id: earlier.id,
                review: earlier.review,
                author: earlier.author.clone(),
                round: earlier.round,
                is_standing,
                is_about_change: self.counted.lifts(earlier, &self.approvals_of_change()),
                awaits_edits: false,
            };
            if !is_standing {
                lifted.push(veto);
            } else if !self.facts.lifted_elsewhere.contains(&veto.id) {
                blocking.push(veto);
            }
        }
        (blocking, lifted)
    }

    pub fn approvals_of_change(&self) -> Submissions<'a> {
        let mut approvals = self.counted.with_verdict(Verdict::Approve);
        approvals.retain(|approval| self.subject(approval).has_same_content());
        approvals
    }

    /// The approvals by `person` that they have not taken back or superseded. An approval is taken
    /// to be about the change if its snapshot's [`Match`] is one of `accepted`.
    pub fn approvals_by(&self, person: &Author, accepted: &[Match]) -> Submissions<'a> {
        let mut approvals = Vec::new();
        let mut objections = Vec::new();
        for submission in self.counted.by(person) {
            match (submission.verdict, self.subject(submission)) {
                (Verdict::Approve, subject) if accepted.contains(&subject) => {
                    approvals.push(submission)
                }
                (Verdict::Approve, _) | (Verdict::Comment, Match::Different) => {}
                // A comment on what may be this change might take an approval of it back.
                (Verdict::Comment | Verdict::RequestChanges, _) => objections.push(submission),
            }
        }
        // An objection that no approval supersedes is later than them all, or concurrent.
        let superseded = self.counted.superseded_by(&approvals);
        if objections.iter().any(|objection| !superseded.contains(&objection.id)) {
            return Vec::new();
        }
        approvals.retain(|approval| !superseded.contains(&approval.id));
        approvals
    }

    /// Why the policy does not let this approval count, if it does not.
    pub fn not_counted(&self, approval: &SubmissionRecord) -> Option<NotCountedReason> {
        let record = Signable::Submission(approval.id);
        let is_of_own_edits = approval.edits.is_some() && !self.facts.allows_self_approval();
        if is_of_own_edits || self.facts.is_by_an_author(record, &approval.stamp.author) {
            Some(NotCountedReason::Author)
        } else if self.facts.spent.contains(&approval.snapshot) {
            Some(NotCountedReason::Spent)
        } else {
            None
        }
    }

    /// The last submission in the name of `person`, if it approves the change and lacks the
    /// signature that it needs.
    pub fn unverified_approval(&self, person: &Author) -> Option<&'a SubmissionRecord> {
        let last = self.review.submissions_by(person).next_back()?;
        let approves = last.verdict == Verdict::Approve && self.subject(last) == Match::Same;
        if approves && !self.facts.trusts(Signable::Submission(last.id)) {
            Some(last)
        } else {
            None
        }
    }

    /// The stance of someone who neither approves the change nor blocks it.
    pub fn undecided_stance(&self, person: &Author) -> Stance {
        if self.unverified_approval(person).is_some() {
            return Stance::ApprovalNotCounted(NotCountedReason::Unverified);
        }
        if !self.approvals_by(person, &[Match::Same, Match::Unknown]).is_empty() {
            return Stance::ApprovedUnknownContent;
        }
        let latest = self.counted.latest_by(person);
        let Some(strictest) = latest.into_iter().max_by_key(|submission| submission.verdict) else {
            return Stance::Commented;
        };
        match self.counted.dismissals.get(&strictest.id) {
            Some(dismissal) if strictest.verdict == Verdict::RequestChanges => {
                let by = dismissal.stamp.author.clone();
                Stance::VetoDismissed { by, reason: dismissal.reason.clone() }
            }
            _ if strictest.verdict == Verdict::Approve => Stance::ApprovedOtherContent,
            _ => Stance::Commented,
        }
    }
}
