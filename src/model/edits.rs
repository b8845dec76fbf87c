//! Approvals with the reviewer's own edits.
//!
//! One is stored as two ordinary submissions: a request for changes on the snapshot that was
//! shown, and then an approval of a snapshot that has the edits made. So it needs no rule of its
//! own. Like any change that was vetoed before its fix was approved, the first stays blocked.

use std::borrow::Cow;

use super::{
    Counted, MessageId, Review, Snapshot, SnapshotId, SubmissionId, SubmissionRecord, Verdict,
};

impl Review {
    /// The snapshots of the author's work, without those that reviewers made by their edits.
    pub fn snapshots_of_work(&self) -> impl DoubleEndedIterator<Item = &Snapshot> {
        self.snapshots.iter().filter(|snapshot| snapshot.record.edited_from.is_none())
    }

    /// The snapshot that was on the page when `submission` was given.
    pub fn snapshot_shown_for(&self, submission: &SubmissionRecord) -> SnapshotId {
        let judged = self.snapshot(submission.snapshot);
        judged.and_then(|judged| judged.record.edited_from).unwrap_or(submission.snapshot)
    }

    /// The snapshot against which to show what has changed since `submission`. For an approval with
    /// edits that is the approved result, but only once there is new work. Until then, the missing
    /// edits would look like a change by the author.
    pub fn snapshot_reviewed_in(&self, submission: &SubmissionRecord) -> Option<&Snapshot> {
        let judged = self.snapshot_of(submission)?;
        let latest = self.latest_snapshot();
        let unedited = latest.filter(|it| Some(it.record.id) == judged.record.edited_from);
        Some(unedited.unwrap_or(judged))
    }

    /// The approval with edits of which `request` is the first half, if it is one.
    pub fn approval_given_with(&self, request: &SubmissionRecord) -> Option<&SubmissionRecord> {
        let mut own = self.submissions_by(&request.stamp.author);
        own.find(|approval| approval.edits.as_ref().is_some_and(|it| it.request == request.id))
    }

    /// The approvals in force whose edits no snapshot of the work has had yet.
    pub fn approvals_awaiting_edits(&self) -> Vec<&SubmissionRecord> {
        if self.submissions.iter().all(|submission| submission.edits.is_none()) {
            return Vec::new();
        }
        let mut approvals = Counted::all(self).approvals_with_edits();
        approvals.retain(|approval| !self.made_edits.contains(&approval.id));
        approvals
    }

    /// Whether `message` holds an edit that is approved and yet to be made.
    pub fn is_pending_edit(&self, message: MessageId) -> bool {
        let approvals = self.approvals_awaiting_edits();
        let mut edits = approvals.iter().flat_map(|it| &it.edits).flat_map(|it| &it.threads);
        edits.any(|edit| edit.suggestion == message)
    }

    /// The review as it stands for content that `approvals` approve. That content has their edits,
    /// whether or not a snapshot of it has been taken.
    pub fn with_edits_of(&self, approvals: &[SubmissionId]) -> Cow<'_, Self> {
        let mut review = Cow::Borrowed(self);
        for id in approvals.iter().filter(|id| !self.made_edits.contains(id)) {
            if self.submission(*id).is_some_and(|approval| approval.edits.is_some()) {
                review.to_mut().note_edits_made(*id);
            }
        }
        review
    }

    /// Resolves the threads of an approval's edits, in the name of the approver.
    pub(super) fn note_edits_made(&mut self, id: SubmissionId) {
        let Some(approval) = self.submissions.iter().find(|it| it.id == id) else { return };
        self.made_edits.insert(id);
        for edit in approval.edits.iter().flat_map(|edits| &edits.threads) {
            if let Some(thread) = self.threads.iter_mut().find(|it| it.id() == edit.comment) {
                thread.resolve_as_made(edit, approval);
            }
        }
    }
}

impl<'a> Counted<'a> {
    /// The approvals with edits whose authors have neither approved nor requested changes since.
    pub fn approvals_with_edits(&self) -> Vec<&'a SubmissionRecord> {
        let mut approvals = self.with_verdict(Verdict::Approve);
        let decisions = [approvals.clone(), self.with_verdict(Verdict::RequestChanges)].concat();
        let replaced = self.superseded_by(&decisions);
        approvals.retain(|approval| approval.edits.is_some() && !replaced.contains(&approval.id));
        approvals
    }
}
