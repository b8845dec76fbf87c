//! What one reader looks at: a snapshot, perhaps compared with an earlier one, and its threads.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    reviewer::Reviewer,
    spec::{ResolvedSpec, Since, ViewSpec},
};
use crate::{
    error::Result,
    model::{
        Changeset, Kind, Message, RepoPath, Review, Snapshot, Thread, latest_submissions, reviewers,
    },
    review::{
        content::{self, FileVerdict, ThreadLocator},
        open_review::OpenReview,
        workspace::Workspace,
    },
};

/// A review as one reviewer sees it. Making one diffs no file for display.
pub struct ReviewView<'a> {
    pub(super) open: &'a OpenReview,
    pub(super) snapshot: &'a Snapshot,
    /// `None` for the whole change.
    pub(super) since: Option<&'a Snapshot>,
    pub(super) locator: ThreadLocator<'a>,
    pub(super) reviewer: Reviewer,
    /// With the drafts, by the path that they have in `snapshot`. Those on the review have none.
    pub(super) threads: BTreeMap<Option<RepoPath>, Vec<Thread>>,
    viewed: BTreeSet<RepoPath>,
    file_verdicts: Vec<FileVerdict>,
}

impl<'a> ReviewView<'a> {
    /// It is an error if `spec` names a round or a snapshot that the review does not have.
    pub fn new(open: &'a OpenReview, spec: ViewSpec) -> Result<Self> {
        let snapshot = spec.snapshot.find(open)?;
        let locator = ThreadLocator::for_snapshot(open.workspace(), open.review(), snapshot)?;
        let reviewer = Reviewer::of(open);
        let since = match spec.since {
            Since::Start => None,
            Since::LastReview => reviewer.last_reviewed(open.review()),
            Since::Snapshot(earlier) => Some(earlier.find(open)?),
        };
        // Comparing a snapshot with itself would show nothing, so show the whole change.
        let since = since.filter(|since| since.record.id != snapshot.record.id);

        let mut threads: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for thread in reviewer.threads(open) {
            threads.entry(locator.path(&thread)).or_default().push(thread);
        }
        let viewed = Reviewer::viewed(open, locator.change());
        let mut latest = Vec::new();
        for person in reviewers(open.review()) {
            latest.extend(latest_submissions(open.review(), person));
        }
        let file_verdicts = content::file_verdicts(&locator, &latest);
        Ok(Self { open, snapshot, since, locator, reviewer, threads, viewed, file_verdicts })
    }

    /// The repository that the review is in.
    pub fn workspace(&self) -> &'a Workspace {
        self.open.workspace()
    }

    /// The review as published, without the drafts.
    pub fn review(&self) -> &'a Review {
        self.open.review()
    }

    /// The whole change in the shown snapshot, whatever it is compared with.
    pub fn change(&self) -> &Changeset {
        self.locator.change()
    }

    /// Which snapshots are shown.
    pub fn resolved(&self) -> ResolvedSpec {
        let is_file_selection = self.review().source.kind() == Kind::FileSelection;
        ResolvedSpec {
            review: self.open.id(),
            snapshot: self.snapshot.record.id,
            since: self.since.map(|since| since.record.id),
            is_latest: self.is_latest(),
            is_plain_source: is_file_selection && self.since.is_none(),
        }
    }

    pub(super) fn is_latest(&self) -> bool {
        let latest = self.review().latest_snapshot();
        latest.is_some_and(|latest| latest.record.id == self.snapshot.record.id)
    }

    /// Whether the shown snapshot was taken after `other`.
    pub(super) fn is_later_than(&self, other: &Snapshot) -> bool {
        other.record.stamp.clock < self.snapshot.record.stamp.clock
    }

    /// The files that the reviewer has marked as viewed.
    pub fn viewed(&self) -> &BTreeSet<RepoPath> {
        &self.viewed
    }

    /// The files that have a verdict of their own, each once for every verdict.
    pub fn judged_paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.file_verdicts.iter().map(|verdict| &verdict.path)
    }

    /// The verdicts on one file in each reviewer's latest submission.
    pub fn verdicts_on(&self, path: &RepoPath) -> Vec<FileVerdict> {
        self.file_verdicts.iter().filter(|verdict| verdict.path == *path).cloned().collect()
    }

    /// How many drafts the reviewer has.
    pub fn draft_count(&self) -> usize {
        self.reviewer.drafts.len()
    }

    /// Whether a message is one of the reviewer's drafts.
    pub fn is_draft(&self, message: &Message) -> bool {
        self.reviewer.draft(message.id).is_some()
    }

    /// The files that have threads, whether or not the snapshot has those files.
    pub fn paths_with_threads(&self) -> impl Iterator<Item = &RepoPath> {
        self.threads.keys().flatten()
    }

    /// The threads on a file, or for `None`, those on the review as a whole.
    pub fn threads_on(&self, path: Option<&RepoPath>) -> &[Thread] {
        self.threads.get(&path.cloned()).map_or(&[], Vec::as_slice)
    }

    /// How many of a file's threads are active.
    pub fn active_threads_on(&self, path: &RepoPath) -> usize {
        self.threads_on(Some(path)).iter().filter(|thread| self.is_active(thread)).count()
    }

    /// A thread is *active* if it is unresolved, or has a draft in it.
    pub fn is_active(&self, thread: &Thread) -> bool {
        thread.is_open() || thread.replies.iter().any(|reply| self.is_draft(reply))
    }

    /// Whether a file has to be listed for its threads, even if it has not changed.
    pub fn has_threads_to_show(&self, path: &RepoPath) -> bool {
        match self.since {
            Some(_) => self.active_threads_on(path) > 0,
            None => !self.threads_on(Some(path)).is_empty(),
        }
    }
}
