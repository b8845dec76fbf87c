//! What one request looks at: a snapshot, perhaps compared with an earlier one, and its threads.

use std::collections::{BTreeMap, BTreeSet};

use super::server::http::Request;
use crate::{
    diff::Whitespace,
    error::Result,
    model::{FileChange, Kind, RepoPath, Snapshot, SnapshotId, Thread},
    review::{
        OpenReview,
        content::{self, ThreadLocator},
        view::Reviewer,
    },
};

/// How the reviewer likes diffs drawn. Kept in a cookie, so that the first paint is already right.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    pub split: bool,
    pub no_wrap: bool,
    pub whitespace: Whitespace,
    /// `None` follows the system.
    pub theme: Option<&'static str>,
}

impl Settings {
    pub fn of(request: &Request) -> Self {
        let words =
            request.param("settings").or(request.cookie("suikou_settings")).unwrap_or_default();
        let has = |word: &str| words.split('.').any(|given| given == word);
        Self {
            split: has("split"),
            no_wrap: has("nowrap"),
            whitespace: if has("nospace") { Whitespace::Ignore } else { Whitespace::Compare },
            theme: ["light", "dark"].into_iter().find(|theme| has(theme)),
        }
    }
}

/// Why a file is on the page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Changed,
    /// In a comparison, its rebase conflicted.
    Conflicted,
    /// It is the same in both rounds, and is there for its open threads.
    Unchanged,
    /// It is not in this snapshot, and is there for its threads.
    Gone,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub file: FileChange,
    pub part: Part,
}

pub struct View<'a> {
    pub handle: &'a OpenReview,
    pub snapshot: &'a Snapshot,
    pub since: Option<&'a Snapshot>,
    pub locator: ThreadLocator<'a>,
    pub reviewer: Reviewer,
    pub settings: Settings,
    /// With the drafts, by the path that they have in `snapshot`. Those on the review have none.
    pub threads: BTreeMap<Option<RepoPath>, Vec<Thread>>,
    pub viewed: BTreeSet<RepoPath>,
}

impl<'a> View<'a> {
    /// `round` and `since` each take a round's number or a snapshot's id, and `since` also `start`.
    /// A returning reviewer gets what changed since their last submission.
    pub fn new(handle: &'a OpenReview, request: &Request) -> Result<Self> {
        let find = |text: &str| match text.parse() {
            Ok(round) => content::round_snapshot(handle.review(), round),
            Err(_) => handle.snapshot(Some(text.parse().unwrap_or(SnapshotId(uuid::Uuid::nil())))),
        };
        let snapshot = request.param("round").map_or_else(|| handle.snapshot(None), find)?;
        let (locator, reviewer) = (
            ThreadLocator::for_snapshot(handle.workspace(), handle.review(), snapshot)?,
            Reviewer::of(handle),
        );
        let since = match request.param("since") {
            Some("start") => None,
            Some(text) => Some(find(text)?),
            None => last_reviewed(handle, &reviewer).filter(|_| request.param("round").is_none()),
        };
        let mut threads: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for thread in reviewer.threads(handle) {
            threads.entry(locator.path(&thread)).or_default().push(thread);
        }
        let (since, viewed) = (
            since.filter(|since| since.record.id != snapshot.record.id),
            Reviewer::viewed(handle, locator.change()),
        );
        Ok(Self {
            handle,
            snapshot,
            since,
            locator,
            reviewer,
            settings: Settings::of(request),
            threads,
            viewed,
        })
    }

    pub fn is_latest(&self) -> bool {
        self.handle
            .review()
            .latest_snapshot()
            .is_some_and(|latest| latest.record.id == self.snapshot.record.id)
    }

    /// Whether files are shown as they are, with nothing to compare them to.
    pub fn is_plain_source(&self) -> bool {
        self.since.is_none() && self.handle.review().source.kind() == Kind::FileSelection
    }

    pub fn threads_on(&self, path: Option<&RepoPath>) -> &[Thread] {
        self.threads.get(&path.cloned()).map_or(&[], Vec::as_slice)
    }

    pub fn open_threads_on(&self, path: &RepoPath) -> usize {
        self.threads_on(Some(path)).iter().filter(|thread| self.is_live(thread)).count()
    }

    /// Open, or with a draft in it.
    pub fn is_live(&self, thread: &Thread) -> bool {
        thread.is_open()
            || thread.replies.iter().any(|reply| self.reviewer.draft(reply.id).is_some())
    }

    /// Whether a file needs a section just for its threads.
    pub fn has_threads_to_show(&self, path: &RepoPath) -> bool {
        self.open_threads_on(path) > 0
            || (self.since.is_none() && !self.threads_on(Some(path)).is_empty())
    }

    /// The files on the page, in the order of the tree. With `only`, just that one, whatever it is.
    pub fn items(&self, only: Option<&RepoPath>) -> Result<Vec<Item>> {
        let change = self.locator.change();
        let (files, conflicted) = match (self.since, only) {
            (Some(since), _) => {
                content::compare(self.handle.workspace(), since, &self.locator, only)
                    .map(|found| (found.files, found.conflicted))?
            }
            (None, Some(path)) => {
                (change.file(path).into_iter().cloned().collect(), BTreeSet::new())
            }
            (None, None) => (change.files.clone(), BTreeSet::new()),
        };
        let part = |file: &FileChange| {
            if conflicted.contains(&file.path) { Part::Conflicted } else { Part::Changed }
        };
        let mut items: BTreeMap<_, _> = files
            .into_iter()
            .map(|file| (file.path.clone(), Item { part: part(&file), file }))
            .collect();
        let with_threads = self
            .threads
            .keys()
            .flatten()
            .filter(|path| only.is_none() && self.has_threads_to_show(path));
        for path in with_threads.chain(only) {
            items.entry(path.clone()).or_insert_with(|| match change.file(path) {
                Some(file) => Item {
                    file: FileChange { old: file.new, old_path: None, ..file.clone() },
                    part: Part::Unchanged,
                },
                None => Item { file: FileChange::new(path.clone(), None, None), part: Part::Gone },
            });
        }
        let mut items: Vec<_> = items.into_values().collect();
        items.sort_by_cached_key(|item| tree_order(&item.file.path));
        Ok(items)
    }
}

/// Within a folder, its folders come before its files.
pub fn tree_order(path: &RepoPath) -> Vec<(bool, Vec<u8>)> {
    let last = path.components().count() - 1;
    path.components().enumerate().map(|(index, name)| (index == last, name.to_vec())).collect()
}

/// The snapshot of this reviewer's last submission.
pub fn last_reviewed<'a>(handle: &'a OpenReview, reviewer: &Reviewer) -> Option<&'a Snapshot> {
    handle.review().snapshot_of(handle.review().submissions_by(&reviewer.author).next_back()?)
}
