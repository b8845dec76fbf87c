//! Deleting a review. A private one loses its ref. A shared one gets a record of the deletion,
//! which syncs to other clones.

use std::collections::BTreeSet;

use crate::{
    error::{ErrorCode, Result},
    model::{Change, ReviewId, Role},
    review::{approval, open_review::OpenReview, sync, workspace::Workspace},
    store::{self, RefEdit, review_not_found},
};

/// Deletes a review. If it is shared, its history stays.
pub fn delete(workspace: &Workspace, id: ReviewId, role: Role) -> Result<()> {
    if workspace.sharing().is_shared(id) {
        pull_vetoes(workspace, id);
        OpenReview::open(workspace, id)?.write(role, |open, transaction| {
            approval::refuse_if_deletion_opens_gate(workspace, open.review())?;
            transaction.describe("Delete the review");
            let seen = Some(open.review().submissions.iter().map(|it| it.id).collect());
            transaction.add_change(open.review().round(), Change::DeleteReview { seen })
        })?;
    } else {
        workspace.store().update_ref(&store::review_ref(id), |_, _| {
            match workspace.store().load(id) {
                Ok(stored) if stored.review.deleted => return Err(review_not_found(id)),
                Ok(stored) => approval::refuse_if_deletion_opens_gate(workspace, &stored.review)?,
                // Deleting is the last remedy for a review that cannot be read.
                Err(error) if error.code == ErrorCode::DamagedReview => {}
                Err(error) => return Err(error),
            }
            Ok((RefEdit::Delete, ()))
        })?;
        approval::update_notes(workspace, &[id]);
    }
    workspace.forget(id);
    Ok(())
}

/// Replaces a review and all its history with a tombstone, here and on the remotes that have it.
pub fn purge(workspace: &Workspace, id: ReviewId) -> Result<()> {
    pull_vetoes(workspace, id);
    workspace.store().update_ref(&store::review_ref(id), |tip, _| {
        let tip = tip.ok_or_else(|| review_not_found(id))?;
        match workspace.store().load_at(id, tip) {
            Ok(Some(stored)) => approval::refuse_if_deletion_opens_gate(workspace, &stored.review)?,
            // Purging again is how a purge that did not reach the remote is retried.
            Ok(None) => return Ok((RefEdit::Keep, ())),
            Err(error) if error.code == ErrorCode::DamagedReview => {}
            Err(error) => return Err(error),
        }
        Ok((RefEdit::Set(store::stage_tombstone(workspace.repo(), id)?), ()))
    })?;
    sync::drop_mirrors(workspace, id)?;
    workspace.forget(id);
    approval::update_notes(workspace, &[id]);

    // A purge is for a leaked secret, so it is pushed even if automatic syncing is off.
    let env = workspace.env();
    if workspace.sharing().is_shared(id) {
        env.or_warn(sync::sync_review(workspace, id));
        return Ok(());
    }
    // The review is not known to be shared, but plain `git push` may have put it on a default
    // remote. If it is not there, nothing is sent. Errors in choosing a remote are ignored, since a
    // repository need not have one.
    let defaults = [sync::pull_remote(workspace, None), sync::push_remote(workspace, None)];
    for remote in defaults.into_iter().flatten().collect::<BTreeSet<_>>() {
        env.or_warn(sync::send_to(workspace, &[id].into(), &remote));
    }
    Ok(())
}

/// Fetches the review, so that a veto which has not arrived yet can stop the deletion.
fn pull_vetoes(workspace: &Workspace, id: ReviewId) {
    let env = workspace.env();
    if env.config.sync.auto {
        env.or_warn(sync::pull_from_remotes_of(workspace, id));
    }
}
