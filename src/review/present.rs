//! A review's content as it is now, and its verdict on that content.
//!
//! In the home this is read from the source, without writing. Everywhere else it is the latest
//! snapshot. An approval is always judged against it, so it covers exactly what was seen.

use std::sync::Arc;

use super::Handle;
use crate::{
    error::{Atom, Error, Result},
    local::{Checkout, Sharing},
    model::{
        Changeset, Kind, Oid, Rename, Role, SnapshotId, Source, Standing, SubmissionRecord,
        Verdict, count,
    },
    source::{Capture, Landing, Reading, brought_more, find_landing, find_moves, same_change},
    store::Transaction,
};

pub struct CurrentContent {
    /// What outputs describe.
    pub change: Arc<Changeset>,
    /// Whether that differs from the latest snapshot.
    pub is_new: bool,
    /// How files have moved since the latest snapshot.
    pub(super) moves: Vec<Rename>,
    /// The whole project, where a file that has left the review may still be found.
    pub(super) tree: Option<Oid>,
    judged: Judged,
    /// Set if the change was approved and has landed, and other work has begun since.
    pub(super) outgrown: Option<Landing>,
    /// Why the source could not be read.
    pub problem: Option<Error>,
}

/// What a verdict is compared with.
enum Judged {
    Shown,
    /// The tip of a branch that is not checked out.
    Other(Changeset),
    /// There is no telling what the content is now, so no approval holds.
    Nothing,
}

impl CurrentContent {
    /// What to tell an agent whose approval has landed, and who has worked on since.
    pub(super) fn outgrown_warning(&self) -> Option<String> {
        self.outgrown.map(|_| {
            "The approved change has landed, and the approval does not cover the work since. `suikou review --worktree` starts a review of that.".to_owned()
        })
    }

    /// Whether there is no telling what the content is now.
    pub(super) fn is_unknown(&self) -> bool {
        matches!(self.judged, Judged::Nothing)
    }

    fn stored(change: Arc<Changeset>, judged: Judged) -> Self {
        Self {
            change,
            is_new: false,
            moves: Vec::new(),
            tree: None,
            judged,
            outgrown: None,
            problem: None,
        }
    }
}

impl Handle<'_> {
    pub fn present(&self) -> Result<CurrentContent> {
        if self.is_home() {
            return self.read_source(&self.review().source, false);
        }
        if Checkout(&self.repo).has_lost_id(self.id()) {
            let hint =
                format!("If this is the review's home, run `suikou review update {}`.", self.id());
            let problem = Some(Atom::IoError.error("This checkout's id is damaged", hint));
            return Ok(CurrentContent {
                problem,
                ..CurrentContent::stored(self.last()?, Judged::Nothing)
            });
        }
        let source = &self.review().source;
        // Linked worktrees share their branches, so this one sees the commits that the home would.
        if source.kind() == Kind::GitDiff
            && Checkout(&self.repo).is_in_repository(self.review().home)
        {
            let at_home = self.read_source(source, false)?;
            let judged = match at_home.judged {
                Judged::Shown if at_home.is_new => Judged::Other((*at_home.change).clone()),
                judged => judged,
            };
            return Ok(CurrentContent::stored(self.last()?, judged));
        }
        Ok(CurrentContent::stored(self.last()?, Judged::Shown))
    }

    pub(super) fn last(&self) -> Result<Arc<Changeset>> {
        self.review()
            .latest_snapshot()
            .map_or(Ok(Arc::default()), |snapshot| self.changeset(snapshot))
    }

    /// The present under `source`. One that was `just_chosen` is taken as it is, landed or not.
    pub(super) fn read_source(&self, source: &Source, just_chosen: bool) -> Result<CurrentContent> {
        let last = self.last()?;
        self.read_or_fail(source, just_chosen, &last).or_else(|error| {
            Ok(CurrentContent {
                problem: Some(error),
                ..CurrentContent::stored(last, Judged::Nothing)
            })
        })
    }

    fn read_or_fail(
        &self,
        source: &Source,
        just_chosen: bool,
        last: &Arc<Changeset>,
    ) -> Result<CurrentContent> {
        if !just_chosen
            && !Checkout(&self.repo).has_chosen(self.id(), source)
            && Sharing::load(&self.repo).is_shared(self.id())
        {
            let message = format!("Another clone set this review to read {source}");
            return Err(Atom::Forbidden.error(
                message,
                format!("To accept that, run `suikou review update {}`.", self.id()),
            ));
        }
        let reader = self.env.reader(&self.repo, Some(last));
        let (capture, checked_out) = match reader.read(source)? {
            Reading::Live(capture) => (Some(capture), true),
            // The branch still has its old tip, while the work is being rewritten.
            Reading::Parked(_) if self.is_being_rebased() => (None, false),
            Reading::Parked(capture) => (Some(capture), false),
            Reading::Gone => (None, false),
        };
        let unchanged = capture.as_ref().is_some_and(|capture| capture.change.files == last.files);
        let empty = capture.as_ref().is_none_or(|capture| capture.change.files.is_empty());
        let may_have_landed = empty
            || (source.kind() == Kind::Worktree
                && self.standing(&CurrentContent::stored(last.clone(), Judged::Shown)).approved);
        if !unchanged && !just_chosen && may_have_landed {
            match find_landing(&reader, source, last)? {
                Some(landing)
                    if landing.exact
                        && !(empty && brought_more(&self.repo, source, last, landing)?) =>
                {
                    return Ok(CurrentContent {
                        outgrown: (!empty).then_some(landing),
                        ..CurrentContent::stored(last.clone(), Judged::Shown)
                    });
                }
                Some(_) if empty => {
                    return Ok(CurrentContent::stored(last.clone(), Judged::Nothing));
                }
                _ => {}
            }
        }
        match capture {
            Some(capture) if checked_out => self.live(capture, last, !unchanged),
            Some(capture) => {
                Ok(CurrentContent::stored(last.clone(), Judged::Other(capture.change)))
            }
            None => Ok(CurrentContent::stored(last.clone(), Judged::Nothing)),
        }
    }

    pub(super) fn is_being_rebased(&self) -> bool {
        self.repo.rebasing().is_some_and(|name| self.review().source.branch() == Some(&name))
    }

    fn live(&self, capture: Capture, last: &Changeset, is_new: bool) -> Result<CurrentContent> {
        let moves = if is_new { find_moves(&self.repo, last, &capture)? } else { Vec::new() };
        Ok(CurrentContent {
            is_new,
            moves,
            tree: capture.tree,
            ..CurrentContent::stored(Arc::new(capture.change), Judged::Shown)
        })
    }

    pub fn standing(&self, present: &CurrentContent) -> Standing {
        let (review, shown) = (self.review(), &*present.change);
        let judged = if let Judged::Other(change) = &present.judged { change } else { shown };
        let is_latest = |id| {
            !present.is_new
                && std::ptr::eq(judged, shown)
                && review.latest_snapshot().is_some_and(|latest| latest.record.id == id)
        };
        let is_same = |submission: &SubmissionRecord| {
            let compare = |seen| same_change(&self.repo, &*self.changeset(seen)?, judged);
            review
                .snapshot_of(submission)
                .is_some_and(|seen| is_latest(seen.record.id) || compare(seen).unwrap_or(false))
        };
        review.standing(!present.is_unknown() && judged.covered().next().is_some(), is_same)
    }

    /// The present, with a warning if it could not be read.
    pub(super) fn present_or_warn(&self) -> Result<CurrentContent> {
        let present = self.present()?;
        if let Some(problem) = &present.problem {
            let approves = self
                .review()
                .submissions
                .iter()
                .any(|submission| submission.verdict == Verdict::Approve);
            let effect = if approves { ", and no approval holds" } else { "" };
            self.env.warn(&format!("The last snapshot stands{effect}. {}", problem.with_hint()));
        }
        Ok(present)
    }

    /// Takes a snapshot, if this is the home and the content has changed.
    pub fn refresh(&mut self, role: Role) -> Result<CurrentContent> {
        if !self.is_home() {
            return self.present();
        }
        // Reading and committing are under one lock, so an older reading never lands on a newer one.
        self.write(role, |handle, transaction, _| {
            let mut present = handle.present()?;
            present.problem.take().map_or(Ok(()), Err)?;
            handle.snapshot_in(transaction, &present).map(|_| present)
        })
    }

    /// Adds a snapshot of `present` if it is new, and returns the id of the one that holds it.
    pub(super) fn snapshot_in(
        &self,
        transaction: &mut Transaction,
        present: &CurrentContent,
    ) -> Result<SnapshotId> {
        if !present.is_new
            && let Some(latest) = self.review().latest_snapshot()
        {
            return Ok(latest.record.id);
        }
        let round = self.review().round_for_content();
        transaction.describe(format!(
            "Snapshot {} for round {round}",
            count(present.change.files.len(), "file")
        ));
        transaction.add_snapshot(round, &present.change, present.moves.clone())
    }
}
