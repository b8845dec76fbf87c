//! The edits that a reviewer approves with.

use crate::{
    error::{ErrorCode, Result},
    model::{ApprovedEdit, Changeset, Facts, Oid, Snapshot},
    review::{
        content::{self, Suggestion, ThreadLocator},
        open_review::OpenReview,
        view::Reviewer,
    },
};

/// A snapshot's change with the reviewer's suggestions made, and the threads that those are in.
pub(super) struct OwnEdits {
    pub change: Changeset,
    pub threads: Vec<ApprovedEdit>,
}

/// Makes the reviewer's suggestions in `snapshot`. `shown` is the fingerprint of the edits that the
/// reviewer was shown, if they were.
pub(super) fn make_own_edits(
    open: &OpenReview,
    reviewer: &Reviewer,
    snapshot: &Snapshot,
    facts: &Facts,
    shown: Option<Oid>,
) -> Result<OwnEdits> {
    if !facts.allows_self_approval() {
        let message =
            "The policy has `self_approval = false`, so nobody may approve their own edits";
        return Err(ErrorCode::Forbidden.error(message, "Request changes instead."));
    }
    let threads = reviewer.threads(open);
    let suggestions = reviewer.suggestions(threads.iter(), snapshot.record.id);
    if suggestions.is_empty() {
        let hint = "Add one with Suggest or Undo, or approve without edits.";
        return Err(ErrorCode::NoChanges.error("You have suggested no edit", hint));
    }
    let workspace = open.workspace();
    let review = open.review();
    let locator = ThreadLocator::for_snapshot(workspace, review, snapshot)?;
    let edited = content::edited_change(workspace, review, &locator, &suggestions)?;
    if shown.is_some_and(|shown| shown != edited.fingerprint) {
        let message = "Your edits are no longer the ones that were shown";
        return Err(ErrorCode::EditConflict.error(message, "Look at them again, then submit."));
    }
    Ok(OwnEdits { change: edited.change, threads: suggestions.iter().map(approved_edit).collect() })
}

fn approved_edit(Suggestion { thread, message }: &Suggestion) -> ApprovedEdit {
    ApprovedEdit {
        comment: thread.id(),
        suggestion: message.id,
        seen: thread.replies.iter().map(|reply| reply.id).collect(),
        supersedes: thread.reopenings.iter().map(|reopening| reopening.id).collect(),
    }
}
