//! One review in one repository: its state as last read, and the one way to write to it.

use std::{path::PathBuf, sync::Arc};

use super::{approval, facts, sync, workspace::Workspace};
use crate::{
    error::{Error, ErrorCode, Result},
    local::{Owner, WaiterLock, Waiting},
    model::{Author, Oid, Records, Review, ReviewId, Role, Snapshot, SnapshotId, Verdict},
    store::{self, RefEdit, Stored, Transaction, Urgency, review_not_found},
};

/// A review that exists. It is not deleted, unless [`OpenReview::open_deleted`] opened it.
pub struct OpenReview {
    workspace: Workspace,
    stored: Arc<Stored>,
}

/// A commit that [`OpenReview::write`] has made.
struct Commit {
    stored: Stored,
    affects_verdict: bool,
    is_only_the_agents_reply: bool,
    urgency: Urgency,
}

impl OpenReview {
    pub fn open(workspace: &Workspace, id: ReviewId) -> Result<Self> {
        let stored =
            workspace.store().load(id).map_err(|error| workspace.with_kept_drafts(id, error))?;
        if let Some(deleter) = &stored.review.deleted_by {
            workspace.keep_drafts(id);
            return Err(workspace.with_kept_drafts(id, store::review_deleted(id, deleter)));
        }
        workspace.warn_of_damage(&stored.review);
        Ok(Self { workspace: workspace.clone(), stored })
    }

    /// Opens a deleted review, in which a veto can still be dismissed.
    pub fn open_deleted(workspace: &Workspace, id: ReviewId) -> Result<Self> {
        let stored = workspace.store().load(id)?;
        if !stored.review.deleted {
            return Err(review_not_found(id));
        }
        Ok(Self { workspace: workspace.clone(), stored })
    }

    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    pub fn review(&self) -> &Review {
        &self.stored.review
    }

    /// The records that the review was folded from.
    pub(super) fn records(&self) -> &Records {
        &self.stored.records
    }

    /// The person at this machine, as git names them in this repository.
    pub fn me(&self) -> Author {
        self.workspace.repo().author(Role::Human)
    }

    pub fn id(&self) -> ReviewId {
        self.review().id
    }

    /// The commit that the review was read from.
    pub fn tip(&self) -> Oid {
        self.stored.tip
    }

    /// Whether this checkout is the one that takes the review's snapshots.
    pub fn is_home(&self) -> bool {
        self.workspace.is_home(self.review())
    }

    /// The file that this review follows, if it is of a document and this repository has the file.
    pub fn document_file(&self) -> Option<PathBuf> {
        self.workspace.checkout().document(self.id())
    }

    /// Whether the review is on some remote.
    pub fn is_shared(&self) -> bool {
        self.workspace.sharing().is_shared(self.id())
    }

    /// Whether no reviewer can reach the review, because it is private and no viewer runs.
    pub(super) fn is_unattended(&self) -> bool {
        !self.workspace.env().dirs.is_serving() && !self.is_shared()
    }

    /// What an agent in this repository is waiting for on this review, if one is.
    pub fn waiting(&self) -> Option<Waiting> {
        WaiterLock::of(&self.workspace.env().dirs, self.workspace.repo(), self.id())
    }

    /// The agent's conversation that the review belongs to, if one is known.
    pub fn owner(&self) -> Option<Owner> {
        Owner::of(&self.workspace.env().dirs, self.id())
    }

    /// The snapshot with this id, or by default the latest.
    pub fn snapshot(&self, id: Option<SnapshotId>) -> Result<&Snapshot> {
        let Some(id) = id else {
            let latest = self.review().latest_snapshot();
            return latest.ok_or_else(|| no_snapshot("This review has no readable snapshot"));
        };
        self.review().snapshot(id).ok_or_else(|| no_snapshot(&format!("No snapshot {id}")))
    }

    /// Reads the review again if its ref has moved, and says whether it had.
    pub(super) fn reload(&mut self) -> Result<bool> {
        if self.workspace.store().tip(self.id())? == Some(self.tip()) {
            return Ok(false);
        }
        let open = if self.review().deleted { Self::open_deleted } else { Self::open };
        *self = open(&self.workspace, self.id())?;
        Ok(true)
    }

    /// Commits the records that `action` adds, then updates the notes, then pushes.
    ///
    /// `action` runs under the write lock, on the very latest state. It may run more than once, and
    /// if it adds nothing, nothing happens. Once the commit is made the write has succeeded, so
    /// trouble with the notes or the push is only a warning.
    pub(super) fn write<T>(
        &mut self,
        role: Role,
        mut action: impl FnMut(&Self, &mut Transaction) -> Result<T>,
    ) -> Result<T> {
        let workspace = self.workspace.clone();
        let store = workspace.store();
        let (result, commit) = store.update_ref(&store::review_ref(self.id()), |_, lock| {
            self.reload()?;
            let mut transaction = Transaction::new(store.repo(), lock, &self.stored, role)
                .by_agent(workspace.env().agent_name());
            let result = action(self, &mut transaction)?;
            if transaction.is_empty() {
                return Ok((RefEdit::Keep, (result, None)));
            }
            workspace.link_files(self.id()).note_written(transaction.postable())?;
            let affects_verdict = transaction.affects_verdict();
            let is_only_the_agents_reply = role == Role::Agent && transaction.has_only_replies();
            let urgency = transaction.urgency();
            let stored = transaction.stage()?;
            Ok((
                RefEdit::Set(stored.tip),
                (
                    result,
                    Some(Commit { stored, affects_verdict, is_only_the_agents_reply, urgency }),
                ),
            ))
        })?;

        if let Some(commit) = commit {
            self.stored = store.remember(commit.stored);
            let may_meet_policy =
                !commit.is_only_the_agents_reply && self.has_approval_under_policy();
            if commit.affects_verdict || may_meet_policy {
                approval::update_notes(&workspace, &[self.id()]);
            }
            sync::send_after_write(&workspace, self.id(), commit.urgency);
        }
        Ok(result)
    }

    /// Whether someone has approved, and a policy applies. A check or a thread can then change
    /// whether the review is approved, with no new verdict.
    fn has_approval_under_policy(&self) -> bool {
        let review = self.review();
        review.has_verdict(Verdict::Approve)
            && !facts::policy_version(&self.workspace, &review.source).is_empty()
    }
}

fn no_snapshot(message: &str) -> Error {
    let hint = "Reload the page, or run `suikou review update` in the review's checkout.";
    ErrorCode::SnapshotNotFound.error(message, hint)
}
