//! What one reader looks at: a snapshot, perhaps compared with an earlier one, and its threads.

use std::{
    cell::OnceCell,
    collections::{BTreeMap, BTreeSet, HashSet},
    sync::Arc,
};

use super::{
    change::step::ShownStep,
    flags::Flags,
    reviewer::Reviewer,
    spec::{FileOrder, ResolvedSpec, Since, ViewSpec},
};
use crate::{
    error::Result,
    model::{
        Changeset, Counted, Guide, GuideIndex, GuidePlace, GuideSection, Kind, Message, RepoPath,
        Review, Snapshot, SnapshotId, Thread, reviewers,
    },
    review::{
        content::{self, FileVerdict, ThreadLocator},
        open_review::OpenReview,
        to_read::ChangeReading,
        workspace::Workspace,
    },
};

/// A review as one reviewer sees it. Making one diffs no file for display.
pub struct ReviewView<'a> {
    pub(super) open: &'a OpenReview,
    pub(super) snapshot: &'a Snapshot,
    /// `None` for the whole change.
    pub(super) since: Option<&'a Snapshot>,
    /// Set if one step is shown by itself. `since` is then `None`.
    pub(super) step: Option<ShownStep>,
    /// The guide, if it orders the files of this view.
    pub(super) guide: Option<(Guide, GuideIndex)>,
    pub(super) order: FileOrder,
    pub(super) generated_files: OnceCell<Arc<HashSet<RepoPath>>>,
    pub(super) locator: ThreadLocator<'a>,
    pub(super) reviewer: Reviewer,
    /// The threads, including drafts, by the path of their file in this view. The key is `None` for
    /// those on the review as a whole.
    pub(super) threads: BTreeMap<Option<RepoPath>, Vec<Thread>>,
    pub(super) viewed: BTreeSet<RepoPath>,
    /// Set if the view goes by what is to read.
    pub(super) folds: Option<Arc<ChangeReading>>,
    pub(super) flags: Flags,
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

        let mut view = Self {
            open,
            snapshot,
            since,
            step: None,
            guide: None,
            order: spec.order,
            locator,
            reviewer,
            threads: BTreeMap::new(),
            viewed: BTreeSet::new(),
            folds: None,
            flags: Flags::default(),
            generated_files: OnceCell::new(),
            file_verdicts: Vec::new(),
        };
        match spec.step {
            Some(name) => view.show_step(name)?,
            None => view.show_all_steps(),
        }
        Ok(view)
    }

    /// Shows only the step `name`. Viewed marks, verdicts on files and the guide are about the
    /// whole change, so they are left empty.
    fn show_step(&mut self, name: &str) -> Result<()> {
        let step = ShownStep::new(self.open, self.snapshot, self.change(), name)?;
        let threads = self.reviewer.threads(self.open);
        self.threads = step.threads_by_path(self.open, &self.locator, threads);
        self.since = None;
        self.step = Some(step);
        Ok(())
    }

    fn show_all_steps(&mut self) {
        let review = self.review();
        for thread in self.reviewer.threads(self.open) {
            self.threads.entry(self.locator.path(&thread)).or_default().push(thread);
        }
        self.viewed = Reviewer::viewed(self.open, &self.locator);
        let mut latest = Vec::new();
        let submissions = Counted::all(review);
        for person in reviewers(review) {
            latest.extend(submissions.latest_by(person));
        }
        self.file_verdicts = content::file_verdicts(&self.locator, &latest);
        if self.order == FileOrder::Guide
            && let Some(guide) = review.guide_in(self.snapshot.record.id)
        {
            let index = guide.index();
            self.guide = Some((guide, index));
        }
    }

    /// The repository that the review is in.
    pub fn workspace(&self) -> &'a Workspace {
        self.open.workspace()
    }

    /// The review as published, without the drafts.
    pub fn review(&self) -> &'a Review {
        self.open.review()
    }

    /// Whether an agent in plan mode needs a verdict on this review before it can go on.
    pub fn is_plan(&self) -> bool {
        self.open.owner().is_some_and(|owner| owner.is_planning)
    }

    /// The whole change in the shown snapshot, whatever it is compared with.
    pub fn change(&self) -> &Changeset {
        self.locator.change()
    }

    /// The snapshot of this reviewer's last verdict.
    pub fn last_reviewed(&self) -> Option<SnapshotId> {
        self.reviewer.last_reviewed(self.review()).map(|snapshot| snapshot.record.id)
    }

    /// Which snapshots are shown.
    pub fn resolved(&self) -> ResolvedSpec {
        let kind = self.review().source.kind();
        ResolvedSpec {
            review: self.open.id(),
            snapshot: self.snapshot.record.id,
            since: self.since.map(|since| since.record.id),
            step: self.step.as_ref().map(|shown| shown.step),
            order: self.order,
            is_latest: self.is_latest(),
            is_plain_source: !kind.is_a_change() && self.since.is_none(),
            is_document: kind == Kind::Document,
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

    /// The sections that order the files. There are none if those are in path order.
    pub fn guide_sections(&self) -> &[GuideSection] {
        self.guide.as_ref().map_or(&[], |(guide, _)| &guide.sections)
    }

    /// Where the guide puts a file, if the guide orders this view and names the file.
    pub(super) fn place_in_guide(&self, path: &RepoPath) -> Option<GuidePlace> {
        let (_, index) = self.guide.as_ref()?;
        // A folder in the guide covers only the changed files in it, not unchanged ones that are
        // shown.
        self.change().file(path).and(index.place_of(path))
    }

    /// Whether the guide names lines of a file. A comparison of rounds leaves that aside, since most
    /// of those lines have not changed.
    pub fn guide_names_lines_of(&self, path: &RepoPath) -> bool {
        self.since.is_none() && self.guide.as_ref().is_some_and(|(_, it)| it.names_lines_of(path))
    }

    /// There are none until `add_flags` has been called.
    pub fn flags(&self) -> &Flags {
        &self.flags
    }

    /// How many files of the whole change are not marked as viewed. `None` for a reviewer who has
    /// marked no file of this review.
    pub fn unviewed_count(&self) -> Option<usize> {
        if self.step.is_some() || self.workspace().drafts(self.open.id()).viewed().is_empty() {
            return None;
        }
        Some(self.change().files.len() - self.viewed.len())
    }

    /// The files that the reviewer has marked as viewed.
    pub fn viewed(&self) -> &BTreeSet<RepoPath> {
        &self.viewed
    }

    /// What is to read, if the view goes by that.
    pub fn folds(&self) -> Option<&ChangeReading> {
        self.folds.as_deref()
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

    /// A thread is *active* if it is unresolved, or has a draft in it. A finding is active only once
    /// it is accepted.
    pub fn is_active(&self, thread: &Thread) -> bool {
        let is_open = thread.is_open() && !thread.is_unaccepted();
        is_open || thread.replies.iter().any(|reply| self.is_draft(reply))
    }

    /// Whether the author's agent wrote a thread's last reply, and the reviewer has yet to deal with
    /// that. In a resolved thread, a reply that came afterwards counts until their next submission.
    pub fn is_answered(&self, thread: &Thread) -> bool {
        let Some(last) = thread.replies.last() else { return false };
        if !last.stamp.author.is_the_author_agent() || thread.is_unaccepted() {
            return false;
        }
        let Some(resolution) = &thread.resolution else { return true };
        let mut submissions = self.review().submissions_by(&self.reviewer.author);
        !resolution.seen.contains(&last.id)
            && submissions.all(|submission| submission.stamp.clock < last.stamp.clock)
    }

    /// Whether a file has to be listed for its threads, even if it has not changed.
    pub fn has_threads_to_show(&self, path: &RepoPath) -> bool {
        match self.since {
            Some(_) => {
                let mut threads = self.threads_on(Some(path)).iter();
                threads.any(|thread| {
                    thread.is_open() || self.is_active(thread) || self.is_answered(thread)
                })
            }
            None => !self.threads_on(Some(path)).is_empty(),
        }
    }
}
