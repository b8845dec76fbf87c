//! Deleting a review: a private one loses its ref, and a shared one gets a record that travels.

use super::{
    Env, Handle, Outgoing,
    handle::{load, review_not_found},
};
use crate::{
    error::{Atom, Result},
    git::Repo,
    local::{Checkout, DeliveryLog, DraftStore, Sharing},
    model::{Change, IdQuery, ReviewId, Role},
    store,
};

impl Env {
    /// `purge` replaces the review's history too, here and on the remotes that have it.
    pub fn delete(&self, query: &IdQuery, purge: bool, role: Role) -> Result<()> {
        let (mut repo, id) = self.locate_review(query)?;
        let sharing = Sharing::load(&repo);
        let remotes: Vec<_> = sharing.remotes_of(id).map(|(name, _)| name.clone()).collect();
        let shared = !remotes.is_empty();
        // A veto that has not arrived yet would be deleted along with the review.
        if self.config.sync.auto {
            self.or_warn(self.sync_with(&repo, remotes, true, &Outgoing::Nothing));
        }
        if shared && !purge {
            let mut handle = Handle::open(self, repo, id)?;
            handle.write(role, |handle, transaction, _| {
                self.keep_gate_shut(&handle.repo, handle.review())?;
                transaction.describe("Delete the review");
                transaction.add_change(handle.review().round(), Change::DeleteReview)
            })?;
            repo = handle.repo;
        } else {
            self.remove(&repo, id, purge)?;
        }
        self.forget_review(&repo, id);
        self.update_notes(&repo, &[id]);
        // A leaked secret does not wait for `sync.auto`.
        if shared && (purge || self.config.sync.auto) {
            self.or_warn(self.sync_review(&repo, id));
        } else if purge && let Ok(remote) = self.choose_remote(&repo, None) {
            // Plain git may have carried it there, unknown to this clone. If not, nothing is sent.
            self.or_warn(self.sync_with(
                &repo,
                vec![remote],
                false,
                &Outgoing::Named(vec![id.into()]),
            ));
        }
        Ok(())
    }

    fn remove(&self, repo: &Repo, id: ReviewId, purge: bool) -> Result<()> {
        let (lock, name) = (repo.lock_for_writing()?, store::review_ref(id));
        loop {
            let tip = repo.read_ref(&name)?.ok_or_else(|| review_not_found(id))?;
            match load(repo, id) {
                Ok(stored) if stored.review.deleted && !purge => return Err(review_not_found(id)),
                Ok(stored) => self.keep_gate_shut(repo, &stored.review)?,
                // Purging again is how a purge that did not reach the remote is retried.
                Err(error) if error.atom == Atom::ReviewNotFound => {
                    return if purge { Ok(()) } else { Err(error) };
                }
                // Deleting is the last remedy for a review that cannot be read.
                Err(error) if error.atom == Atom::DamagedReview => {}
                Err(error) => return Err(error),
            }
            if purge && store::purge(repo, &lock, id, tip)? {
                return super::sync::drop_mirrors(repo, id);
            } else if !purge && repo.delete_ref(&lock, &name, tip)? {
                return Ok(());
            }
        }
    }

    /// Drops what this clone privately keeps about a review that is gone.
    pub(super) fn forget_review(&self, repo: &Repo, id: ReviewId) {
        DraftStore::new(&self.dirs, repo, id).clear();
        DeliveryLog::new(&self.dirs, repo, id).remove();
        Checkout(repo).forget(id);
    }
}
