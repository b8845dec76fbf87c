//! Warning that a review cannot show the agent's fixes.

use std::{
    cell::LazyCell,
    sync::{Arc, LazyLock},
};

use super::{CurrentContent, Handle};
use crate::{
    cache::Cache,
    error::Result,
    local::Checkout,
    model::{Changeset, Kind, Oid, RepoPath, Revision, Source, Verdict},
    source::{Reading, differs_on_disk, same_change, tip_of},
};

type LazyPresent<'a> = &'a dyn Fn() -> Option<&'a CurrentContent>;

/// A range of commits, and the sizes and times of its files on disk.
type OnDisk = (Option<Oid>, Option<Oid>, u64);

/// A page asks after every action, and reading hundreds of files each time would slow it. Only a
/// warning rests on these sizes and times, and never a verdict.
static EDITED: LazyLock<Cache<OnDisk, Arc<[RepoPath]>>> = LazyLock::new(|| Cache::new(1 << 20));

impl Handle<'_> {
    /// Why the review cannot show the agent's fixes, if it cannot, and what to do.
    pub fn blind_spot(&self, present: &CurrentContent) -> Option<String> {
        self.find_blind_spot(&|| Some(present))
    }

    /// The same, given as a warning too, for a caller that has not read the present. Reading the
    /// worktree is slow, and most reviews need no reading for this.
    pub fn warn_of_blind_spot(&self) -> Option<String> {
        let present = LazyCell::new(|| self.present().ok());
        self.find_blind_spot(&|| present.as_ref()).inspect(|warning| self.env.warn(warning))
    }

    fn find_blind_spot(&self, present: LazyPresent) -> Option<String> {
        if self.is_home() {
            self.lost_branch(present)
                .or_else(|| self.past_the_approval(present))
                .or_else(|| self.beyond_the_commits(present))
        } else {
            self.away_from_home()
        }
    }

    fn away_from_home(&self) -> Option<String> {
        let (source, last) = (&self.review().source, self.last().ok()?);
        // In a reviewer's clone, the local files have nothing to do with the review.
        if !Checkout(&self.repo).has_chosen(self.id(), source) {
            return None;
        }
        let Reading::Live(here) = self.env.reader(&self.repo, Some(&last)).read(source).ok()?
        else {
            return None;
        };
        let is_same = same_change(&self.repo, &last, &here.change).ok()?;
        (!is_same && !here.change.files.is_empty()).then(|| {
            format!(
                "The work here differs from the review, whose home is another checkout, so no verdict covers it. To show it, run `suikou review update {}`.",
                self.id()
            )
        })
    }

    fn lost_branch(&self, present: LazyPresent) -> Option<String> {
        let (base, head) = match &self.review().source {
            Source::Worktree { .. } if self.is_being_rebased() => {
                return Some("A rebase is under way. Until it ends, the last snapshot stands and no approval holds.".to_owned());
            }
            Source::Worktree { base, staged_only: false, .. } => (base, None),
            Source::GitDiff { base, head } => (base, Some(head)),
            _ => return None,
        };
        let is_gone = |end: &&Revision| {
            **end != Revision::Commit { id: None }
                && tip_of(&self.repo, end).is_ok_and(|tip| tip.is_none())
        };
        let (gone, flag) = match head.filter(is_gone) {
            Some(head) => (head, "--head"),
            None => (Some(base).filter(is_gone)?, "--base"),
        };
        // A change that has landed needs its branch no more.
        present()?.is_unknown().then(|| {
            format!(
                "{gone} is gone, so the last snapshot stands and no approval holds. To go on, run `suikou review update {} {flag} <branch>`.",
                self.id()
            )
        })
    }

    fn past_the_approval(&self, present: LazyPresent) -> Option<String> {
        let review = self.review();
        let approves = review.submissions.last()?.verdict == Verdict::Approve;
        let present = (approves && review.source.kind() != Kind::FileSelection).then(present)??;
        let is_lost = present.is_unknown() && present.problem.is_none();
        present.outgrown_warning().or(is_lost.then(|| {
            "The approved change has landed with other work, or its checkout has moved on, so no approval holds. To review that work, start a review from an earlier base.".to_owned()
        }))
    }

    fn beyond_the_commits(&self, present: LazyPresent) -> Option<String> {
        let Source::GitDiff { head, .. } = &self.review().source else { return None };
        let repo = &self.repo;
        let checked_out = repo.read_ref("HEAD").ok()?.filter(|_| !repo.is_bare())?;
        // After an amend or a rebase, only the branch's log still has the pinned commit.
        let was_at = |pinned: Oid| {
            let branch = repo.symbolic_ref("HEAD").ok().flatten();
            branch.is_some_and(|branch| repo.reflog(&branch).iter().any(|(id, _)| *id == pinned))
        };
        let update = format!("`suikou review update {} --head HEAD`", self.id());
        let remedy = match head {
            Revision::Commit { id: Some(pinned) } if *pinned == checked_out => {
                format!("Commit them, then run {update}.")
            }
            Revision::Commit { id: Some(pinned) }
                if repo.is_ancestor(*pinned, checked_out).ok()? || was_at(*pinned) =>
            {
                return Some(format!(
                    "This review is pinned to {}, and HEAD has moved past it. To show the new commits, run {update}.",
                    pinned.short()
                ));
            }
            Revision::Branch { name } if repo.symbolic_ref("HEAD").ok()?.as_ref() == Some(name) => {
                "Commit them to show them.".to_owned()
            }
            _ => return None,
        };
        let edited = self.edited_on_disk(&present()?.change).ok()?;
        let others = if edited.len() > 1 {
            format!(" and {} more", edited.len() - 1)
        } else {
            String::new()
        };
        Some(format!(
            "This review shows commits only, so it lacks the uncommitted edits to {}{others}. {remedy}",
            edited.first()?
        ))
    }

    fn edited_on_disk(&self, change: &Changeset) -> Result<Arc<[RepoPath]>> {
        let stamp = self.repo.disk_stamp(change.files.iter().map(|file| &file.path))?;
        let key = (change.base_commit, change.head_commit, stamp);
        if let Some(edited) = EDITED.get(&key) {
            return Ok(edited);
        }
        let edited = differs_on_disk(&self.repo, change, self.env.config.limits.file_bytes)?;
        let bytes = 100 * edited.len();
        Ok(EDITED.put(key, edited.into(), bytes))
    }
}
