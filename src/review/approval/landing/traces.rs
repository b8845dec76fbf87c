//! An index of where each review's changes landed in one history. It tells an audit which reviews
//! to ask about a commit.
//!
//! Asking every review about every commit would cost the square of the history. So each review is
//! followed once, from its base to where it landed.

use std::collections::{HashMap, HashSet};

use crate::{
    error::Result,
    model::{Changeset, FileChange, IndexedReview, Oid, RepoPath, Review, Verdict},
    review::{approval::gate::ReviewIndex, bulk, facts::recorded_change, workspace::Workspace},
    source::{self, Landing},
};

/// One file as a change leaves it: its path, and its blob unless it is deleted.
type FileVersion = (RepoPath, Option<Oid>);

/// Where one review's changes landed, and the versions of files that those changes leave.
struct Trace {
    review: IndexedReview,
    /// Where its latest change landed.
    latest: Option<Landing>,
    /// Where its earlier changes landed, among those that somebody gave a verdict on.
    earlier: Vec<Landing>,
    versions: HashSet<FileVersion>,
    has_approval: bool,
}

/// The traces of all reviews that may bear on some commits. Each list holds indexes into `traces`.
#[derive(Default)]
pub(super) struct Traces {
    traces: Vec<Trace>,
    /// The reviews that cannot be read whole, and so could be about any commit.
    damaged: Vec<IndexedReview>,
    by_landing: HashMap<Oid, Vec<usize>>,
    by_version: HashMap<FileVersion, Vec<usize>>,
    /// The reviews with an approval whose latest change has not landed.
    unlanded_by_path: HashMap<RepoPath, Vec<usize>>,
    /// For each commit, the last commits of the landings that began right after it.
    ends: HashMap<Option<Oid>, HashSet<Oid>>,
}

impl Traces {
    /// Follows the reviews that may be about one of `paths` through the history of `tip`.
    pub fn read(workspace: &Workspace, tip: Oid, paths: &HashSet<&RepoPath>) -> Result<Self> {
        let repo = workspace.repo();
        let tree = repo.tree_of(Some(tip))?;
        // A file that is no longer at its path may have been moved to one of `paths`.
        let may_have_moved = |path: &RepoPath| !matches!(repo.lookup(tree, path), Ok(Some(_)));
        let mut all = Self::default();
        let mut sound = Vec::new();
        for review in ReviewIndex::read(workspace)?.all() {
            let Some(footprint) = &review.footprint else {
                all.damaged.push(review.clone());
                continue;
            };
            if footprint.paths().any(|path| paths.contains(path))
                || footprint.edited.iter().any(may_have_moved)
            {
                sound.push(review.clone());
            }
        }

        let progress = &workspace.env().progress;
        progress.set("Finding what has landed", 0, sound.len());
        let traces = bulk::map(workspace, &sound, |workspace, review| {
            progress.advance();
            trace(workspace, review, tip)
        })?;
        for (review, trace) in sound.into_iter().zip(traces) {
            match trace {
                Ok(Some(trace)) => all.add(trace),
                Ok(None) => {}
                // The gate meets the same failure, and reports it where it matters.
                Err(_) => all.damaged.push(review),
            }
        }
        Ok(all)
    }

    fn add(&mut self, mut trace: Trace) {
        let index = self.traces.len();
        for landing in trace.latest.iter().chain(&trace.earlier) {
            self.by_landing.entry(landing.commit).or_default().push(index);
            self.ends.entry(landing.before).or_default().insert(landing.commit);
        }
        if trace.has_approval && trace.latest.is_none() {
            for path in trace.review.footprint.iter().flat_map(|footprint| footprint.paths()) {
                self.unlanded_by_path.entry(path.clone()).or_default().push(index);
            }
        }
        for version in std::mem::take(&mut trace.versions) {
            self.by_version.entry(version).or_default().push(index);
        }
        self.traces.push(trace);
    }

    /// The last commits of the reviewed changes that began to land right after the commit `before`.
    pub fn ends_after(&self, before: Option<Oid>) -> impl Iterator<Item = Oid> {
        self.ends.get(&before).into_iter().flatten().copied()
    }

    /// The reviews that may have seen `change`: those that landed in its head commit, those that
    /// are damaged, and those that leave one of its files with the same content. The last kind
    /// finds a change that landed a second time after a revert.
    pub fn reviews_of(&self, change: &Changeset) -> ReviewIndex {
        let landed = change.head_commit.and_then(|commit| self.by_landing.get(&commit));
        let alike = change.files.iter().filter_map(|file| self.by_version.get(&version(file)));
        let indexes: HashSet<_> = landed.into_iter().chain(alike).flatten().collect();
        let sound = indexes.into_iter().map(|index| &self.traces[*index].review);
        ReviewIndex::of(sound.chain(&self.damaged).cloned().collect())
    }

    /// The reviews whose latest change landed in `commit`, alone or with other work.
    pub fn landed_in(&self, commit: Oid) -> impl Iterator<Item = &IndexedReview> {
        let traces = self.by_landing.get(&commit).into_iter().flatten().map(|it| &self.traces[*it]);
        let is_latest = move |it: &&Trace| it.latest.is_some_and(|last| last.commit == commit);
        traces.filter(is_latest).map(|trace| &trace.review)
    }

    /// The reviews with an approval that have not landed, and have a path in common with `change`.
    pub fn unlanded_beside(&self, change: &Changeset) -> ReviewIndex {
        let lists = change.files.iter().filter_map(|file| self.unlanded_by_path.get(&file.path));
        let indexes: HashSet<_> = lists.flatten().collect();
        ReviewIndex::of(indexes.into_iter().map(|it| self.traces[*it].review.clone()).collect())
    }
}

fn version(file: &FileChange) -> FileVersion {
    (file.path.clone(), file.new.map(|entry| entry.id))
}

/// Finds where a review's changes landed in the history of `tip`. `None` if the review is purged,
/// or is of files or a document.
fn trace(workspace: &Workspace, indexed: &IndexedReview, tip: Oid) -> Result<Option<Trace>> {
    let Some(stored) = workspace.store().load_at(indexed.id, indexed.tip)? else { return Ok(None) };
    let review: &Review = &stored.review;
    if !review.source.kind().is_a_change() {
        return Ok(None);
    }
    let repo = workspace.repo();
    let change = recorded_change(workspace, review)?;
    let latest = source::landing_without_base(repo, &change, tip)?;
    let mut versions = HashSet::from_iter(change.files.iter().map(version));
    let mut earlier = Vec::new();
    for snapshot in &review.snapshots {
        if review.submissions.iter().all(|vote| vote.snapshot != snapshot.record.id) {
            continue;
        }
        let judged = workspace.store().changeset(snapshot)?;
        if judged.base_commit != change.base_commit || judged.files != change.files {
            versions.extend(judged.files.iter().map(version));
            // A reviewer's edits can be made and land after the latest change, with no snapshot.
            let ends_search = latest.filter(|_| snapshot.record.edited_from.is_none());
            let until = ends_search.map_or(tip, |landing| landing.commit);
            earlier.extend(source::landing_without_base(repo, &judged, until)?);
        }
    }
    let has_approval = review.has_verdict(Verdict::Approve);
    Ok(Some(Trace { review: indexed.clone(), latest, earlier, versions, has_approval }))
}
