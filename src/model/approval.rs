//! Whether a review approves a change. This is the only place that decides.
//!
//! The gate, the critique, events, notes, the board and the page all show the result of [`assess`].

use std::collections::HashMap;

use super::{
    Author, RepoPath, Review, SnapshotId, SubmissionId, SubmissionRecord, Verdict,
    submissions::{latest_submissions, reviewers, standing_vetoes, superseded_by},
};

/// Whether a snapshot holds the change in question.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Match {
    Same,
    Different,
    /// One of the two could not be read or compared. This never helps a change to be approved.
    Unknown,
}

/// A reason why a change is not approved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Blocker {
    /// Nobody approves this change, or any other.
    NoApproval,
    /// This request for changes stands, or was about this very change.
    Veto(SubmissionId),
    /// Someone approves another change, and nobody this one.
    ContentChanged,
    /// Whether a verdict is about this change could not be established.
    ContentUnknown,
    /// This record might hold a veto.
    UnreadableRecord(RepoPath),
}

/// What one reviewer's submissions come to, for the change in question.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stance {
    Approves,
    RequestsChanges,
    /// Their last word is an approval of another change.
    ApprovedOtherContent,
    /// They have approved something that may or may not be this change.
    ApprovedUnknownContent,
    /// Their last word is a veto that this person dismissed.
    VetoDismissed(Author),
    Commented,
}

#[derive(Clone, Debug)]
pub struct ReviewerState {
    pub author: Author,
    pub stance: Stance,
}

/// A review's verdict on one change.
#[derive(Clone, Debug)]
pub struct Assessment {
    /// In the order that they first submitted.
    pub reviewers: Vec<ReviewerState>,
    /// Empty exactly when the change is approved.
    pub blockers: Vec<Blocker>,
    /// The approvals that count, even if a veto outweighs them.
    pub approvals: Vec<SubmissionId>,
    /// The vetoes that would block if they were about this change, which could not be established.
    pub possible_vetoes: Vec<SubmissionId>,
    /// `Approve` only when the change is approved.
    pub verdict: Option<Verdict>,
    /// Whether the latest submission was about a different change.
    pub stale: bool,
    /// The latest round of an approval that counts, if the change is approved.
    pub approved_round: Option<u32>,
}

impl Assessment {
    pub fn is_approved(&self) -> bool {
        self.blockers.is_empty()
    }

    /// The vetoes that block, oldest first.
    pub fn vetoes(&self) -> impl Iterator<Item = SubmissionId> {
        self.blockers.iter().filter_map(|blocker| match blocker {
            Blocker::Veto(id) => Some(*id),
            _ => None,
        })
    }

    /// The vetoes that stand between the change and its approval: those that block, and once
    /// someone approves, those that might.
    pub fn dismissible_vetoes(&self) -> impl Iterator<Item = SubmissionId> {
        let possible =
            if self.approvals.is_empty() { &[] } else { self.possible_vetoes.as_slice() };
        self.vetoes().chain(possible.iter().copied())
    }

    /// Whether this review would block the change even if another approved it.
    pub fn objects(&self) -> bool {
        let is_objection =
            |blocker: &Blocker| matches!(blocker, Blocker::Veto(_) | Blocker::UnreadableRecord(_));
        self.blockers.iter().any(is_objection) || !self.possible_vetoes.is_empty()
    }
}

/// Decides whether `review` approves a change. `matches` compares a snapshot with that change.
///
/// - A reviewer approves the change when their latest submission on it approves it, and they have
///   not requested changes since. Of concurrent submissions, the stricter counts.
/// - A veto blocks every change until its author approves one. The very change that it was about
///   stays blocked until they approve that. A dismissal lifts it altogether.
/// - The change is approved when someone approves it, and no veto or unreadable record blocks it.
pub fn assess(review: &Review, mut matches: impl FnMut(SnapshotId) -> Match) -> Assessment {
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
    let votes = Votes { review, subjects };

    let (vetoes, possible_vetoes) = votes.vetoes();
    let mut approvals = Vec::new();
    let mut states = Vec::new();
    for author in reviewers(review) {
        let own_approvals = votes.approvals_by(author, &[Match::Same]);
        let stance = if vetoes.iter().any(|veto| veto.stamp.author.is(author)) {
            Stance::RequestsChanges
        } else if own_approvals.is_empty() {
            votes.undecided_stance(author)
        } else {
            Stance::Approves
        };
        approvals.extend(own_approvals);
        states.push(ReviewerState { author: author.clone(), stance });
    }

    let mut blockers: Vec<_> = vetoes.iter().map(|veto| Blocker::Veto(veto.id)).collect();
    for damaged in review.damaged.iter().filter(|damaged| damaged.blocking) {
        blockers.push(Blocker::UnreadableRecord(damaged.path.clone()));
    }
    if approvals.is_empty() {
        blockers.push(why_nobody_approves(&states));
    }
    if !possible_vetoes.is_empty() && !blockers.contains(&Blocker::ContentUnknown) {
        blockers.push(Blocker::ContentUnknown);
    }

    let latest = review.submissions.last();
    let mut approved_round = None;
    let verdict = if blockers.is_empty() {
        approved_round = approvals.iter().map(|approval| approval.round).max();
        Some(Verdict::Approve)
    } else if latest.is_some_and(|latest| latest.verdict == Verdict::Comment) {
        Some(Verdict::Comment)
    } else if !vetoes.is_empty() {
        Some(Verdict::RequestChanges)
    } else {
        None
    };
    Assessment {
        reviewers: states,
        blockers,
        approvals: approvals.iter().map(|approval| approval.id).collect(),
        possible_vetoes: possible_vetoes.iter().map(|veto| veto.id).collect(),
        verdict,
        stale: latest.is_some_and(|latest| votes.subject(latest) == Match::Different),
        approved_round,
    }
}

fn why_nobody_approves(reviewers: &[ReviewerState]) -> Blocker {
    let anyone = |stance: Stance| reviewers.iter().any(|reviewer| reviewer.stance == stance);
    if anyone(Stance::ApprovedUnknownContent) {
        Blocker::ContentUnknown
    } else if anyone(Stance::ApprovedOtherContent) {
        Blocker::ContentChanged
    } else {
        Blocker::NoApproval
    }
}

/// A review's submissions, each with whether it is about the change in question.
struct Votes<'a> {
    review: &'a Review,
    subjects: HashMap<SubmissionId, Match>,
}

type Submissions<'a> = Vec<&'a SubmissionRecord>;

impl<'a> Votes<'a> {
    fn subject(&self, submission: &SubmissionRecord) -> Match {
        self.subjects[&submission.id]
    }

    /// The vetoes that block the change, and those that might.
    fn vetoes(&self) -> (Submissions<'a>, Submissions<'a>) {
        let review = self.review;
        let standing = standing_vetoes(review);
        let mut approvals: Submissions = review.submissions.iter().collect();
        approvals
            .retain(|vote| vote.verdict == Verdict::Approve && self.subject(vote) == Match::Same);
        let withdrawn = superseded_by(review, &approvals);

        let mut blocking = Vec::new();
        let mut possible = Vec::new();
        for veto in review.submissions.iter().filter(|vote| vote.verdict == Verdict::RequestChanges)
        {
            if review.dismissed.contains_key(&veto.id) || withdrawn.contains(&veto.id) {
                continue;
            }
            if standing.iter().any(|other| other.id == veto.id) || self.subject(veto) == Match::Same
            {
                blocking.push(veto);
            } else if self.subject(veto) == Match::Unknown {
                possible.push(veto);
            }
        }
        (blocking, possible)
    }

    /// The approvals by `person` that count, if those whose subject is among `accepted` are taken
    /// to be about the change.
    fn approvals_by(&self, person: &Author, accepted: &[Match]) -> Submissions<'a> {
        let mut approvals = Vec::new();
        let mut objections = Vec::new();
        for submission in self.review.submissions_by(person) {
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
        let superseded = superseded_by(self.review, &approvals);
        if objections.iter().any(|objection| !superseded.contains(&objection.id)) {
            return Vec::new();
        }
        approvals.retain(|approval| !superseded.contains(&approval.id));
        approvals
    }

    /// The stance of someone who neither approves the change nor blocks it.
    fn undecided_stance(&self, person: &Author) -> Stance {
        if !self.approvals_by(person, &[Match::Same, Match::Unknown]).is_empty() {
            return Stance::ApprovedUnknownContent;
        }
        let latest = latest_submissions(self.review, person);
        let Some(strictest) = latest.into_iter().max_by_key(|submission| submission.verdict) else {
            return Stance::Commented;
        };
        match self.review.dismissed.get(&strictest.id) {
            Some(dismisser) if strictest.verdict == Verdict::RequestChanges => {
                Stance::VetoDismissed(dismisser.clone())
            }
            _ if strictest.verdict == Verdict::Approve => Stance::ApprovedOtherContent,
            _ => Stance::Commented,
        }
    }
}

#[cfg(test)]
mod tests;
