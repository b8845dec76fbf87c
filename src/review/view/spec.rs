//! Which content of a review a reader asks for.

use crate::{
    error::Result,
    model::{RepoPath, ReviewId, Snapshot, SnapshotId, Step},
    review::{content, open_review::OpenReview},
};

/// The snapshot to show, and what to compare it with.
#[derive(Clone, Copy, Debug)]
pub struct ViewSpec<'a> {
    pub snapshot: SnapshotRef,
    pub since: Since,
    /// The one step to show in place of that comparison: the start of a commit's id, or `uncommitted`.
    pub step: Option<&'a str>,
    pub order: FileOrder,
}

impl ViewSpec<'_> {
    /// All of the latest snapshot.
    pub const WHOLE_CHANGE: Self = Self {
        snapshot: SnapshotRef::Latest,
        since: Since::Start,
        step: None,
        order: FileOrder::Guide,
    };
}

/// The order of a view's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileOrder {
    /// That of the agent's guide. Files that it does not place follow by their [group](super::FileGroup).
    Guide,
    Path,
}

/// A way to name one of a review's snapshots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SnapshotRef {
    Latest,
    /// The snapshot that stands for this round.
    Round(u32),
    Id(SnapshotId),
}

impl SnapshotRef {
    pub(super) fn find(self, open: &OpenReview) -> Result<&Snapshot> {
        match self {
            Self::Latest => open.snapshot(None),
            Self::Round(round) => content::round_snapshot(open.review(), round),
            Self::Id(id) => open.snapshot(Some(id)),
        }
    }
}

/// What the shown snapshot is compared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Since {
    /// Its base, which gives the whole change.
    Start,
    /// The snapshot of this reviewer's last submission, or the base if they have made none.
    LastReview,
    Snapshot(SnapshotRef),
}

/// What a [`ViewSpec`] turned out to mean in one review.
#[derive(Clone, Copy, Debug)]
pub struct ResolvedSpec {
    pub review: ReviewId,
    pub snapshot: SnapshotId,
    /// `None` for the whole change.
    pub since: Option<SnapshotId>,
    /// Set if one step of the snapshot is shown by itself.
    pub step: Option<Step>,
    pub order: FileOrder,
    /// Whether `snapshot` is the review's latest.
    pub is_latest: bool,
    /// Whether files are shown as they are, with nothing to compare them to.
    pub is_plain_source: bool,
    /// Whether the review is of a document from outside the project.
    pub is_document: bool,
}

impl ResolvedSpec {
    /// The same snapshot, compared with nothing but its base.
    pub fn as_whole_change(self) -> Self {
        Self { since: None, step: None, ..self }
    }

    /// A file's path as its reader knows it. A document's reserved folder would mean nothing to them.
    pub fn shown_path(&self, path: &RepoPath) -> RepoPath {
        if self.is_document { path.without_document_folder() } else { path.clone() }
    }
}
