//! A review's content as it is now.
//!
//! In the repository that has the review's home checkout, the content is read from the source,
//! without writing anything. In any other clone it is the latest snapshot. An approval is always
//! judged against this content, so it covers exactly what was seen.

use std::sync::Arc;

use super::{moves::find_moves, untracked::untracked_files};
use crate::{
    error::{Error, ErrorCode, Result},
    model::{Changeset, Oid, Rename, Review, ReviewId, Source, Verdict, WorkMark},
    review::{facts, workspace::Workspace},
    source::{self, Capture, Document, Reader, Reading, SeenChanges, SourceState},
};

/// The content that a review's outputs describe, with the state of its source.
pub struct CurrentContent {
    /// The files as they are now. Where those cannot be shown, the latest snapshot's.
    pub change: Arc<Changeset>,
    pub(in crate::review) state: SourceState,
    /// The source that was read. It differs from the review's if that one's base has landed.
    pub(in crate::review) source: Source,
    /// The checkout that it was read in. Only that one has the objects that reading staged.
    pub(in crate::review) read_in: Workspace,
    /// How files have moved since the latest snapshot.
    pub(in crate::review) moves: Vec<Rename>,
    /// The checkout's [`WorkMark`], taken before its files were read. Taken afterwards, it could
    /// belong to other work that was checked out meanwhile.
    mark: Option<WorkMark>,
    shown: Shown,
}

/// Where the files that are shown come from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shown {
    /// They were just read.
    Capture,
    LatestSnapshot,
}

impl CurrentContent {
    /// Shows the latest snapshot, whatever `state` says.
    fn of_snapshot(
        read_in: &Workspace,
        source: Source,
        last: Arc<Changeset>,
        state: SourceState,
    ) -> Self {
        let read_in = read_in.clone();
        Self {
            change: last,
            state,
            source,
            read_in,
            moves: Vec::new(),
            mark: None,
            shown: Shown::LatestSnapshot,
        }
    }

    /// Switches from the latest snapshot to the files that were just read, if the state has files
    /// that could be snapshotted.
    fn with_capture_shown(mut self, review: &Review) -> Result<Self> {
        let (SourceState::Unchanged(capture) | SourceState::Edited(capture)) = &self.state else {
            return Ok(self);
        };
        if matches!(self.state, SourceState::Edited(_)) {
            self.moves = find_moves(&self.read_in, review, &self.change, capture)?;
        }
        self.change = Arc::new(capture.change.clone());
        self.shown = Shown::Capture;
        Ok(self)
    }

    /// Whether the files that are shown differ from the latest snapshot.
    pub fn is_new(&self) -> bool {
        self.shown == Shown::Capture && matches!(self.state, SourceState::Edited(_))
    }

    /// Whether the files are those of the latest snapshot, but other commits hold them now.
    pub fn has_new_commits(&self, review: &Review) -> bool {
        let Some(latest) = review.latest_snapshot() else { return false };
        if self.shown != Shown::Capture || self.is_new() {
            return false;
        }
        let known = review.series(latest);
        let now = &self.change;
        known.head_commit != now.head_commit
            || known.base_commit != now.base_commit
            || known.uncommitted != now.uncommitted
    }

    /// Saves the work's [`WorkMark`], if the files were just read from the source.
    pub(super) fn note_mark(&self, review: ReviewId) -> Result<()> {
        if self.shown != Shown::Capture {
            return Ok(());
        }
        note_mark(&self.read_in, review, self.mark.as_ref(), &self.change)
    }

    /// Whether the review's base has taken its change.
    pub fn has_landed(&self) -> bool {
        matches!(self.state, SourceState::Landed(..))
    }

    /// Why the source could not be read, if it could not.
    pub fn problem(&self) -> Option<&Error> {
        match &self.state {
            SourceState::Unreadable(error) => Some(error),
            _ => None,
        }
    }

    /// The tree of the whole project, if it was just read. A file that has left the review may
    /// still be found there.
    pub(super) fn tree(&self) -> Option<Oid> {
        match &self.state {
            SourceState::Unchanged(Capture { tree, .. })
            | SourceState::Edited(Capture { tree, .. })
                if self.shown == Shown::Capture =>
            {
                *tree
            }
            _ => None,
        }
    }
}

/// Notes that the work of `review`, which is `change`, was seen under `mark`.
pub fn note_mark(
    workspace: &Workspace,
    review: ReviewId,
    mark: Option<&WorkMark>,
    change: &Changeset,
) -> Result<()> {
    let is_all_committed = !change.uncommitted && change.base_commit != change.head_commit;
    match mark {
        None => Ok(()),
        // When all the work is committed, jj's working copy is an empty change on top of it. That
        // change may be moved elsewhere, so its id must not identify the work.
        Some(WorkMark::JjChange(_)) if is_all_committed => Ok(()),
        Some(mark) => workspace.checkout().note_work_mark(review, mark),
    }
}

/// Reads a review's content. A source that cannot be read is a state, and not an error.
pub fn current(workspace: &Workspace, review: &Review) -> Result<CurrentContent> {
    let last = workspace.store().latest_changeset(review)?;
    let unread =
        |state| CurrentContent::of_snapshot(workspace, review.source.clone(), last.clone(), state);
    let content = if workspace.is_home(review) {
        read_source(workspace, review, &last).and_then(|read| read.with_capture_shown(review))
    } else {
        match checkout_with_the_work(workspace, review) {
            Ok(Some(checkout)) => read_source(&checkout, review, &last),
            Ok(None) => Ok(unread(SourceState::Elsewhere)),
            Err(error) => Err(error),
        }
    };
    Ok(content.unwrap_or_else(|error| unread(SourceState::Unreadable(error))))
}

/// The review's content as its records have it, which is all that another clone would know.
pub fn recorded(workspace: &Workspace, review: &Review) -> Result<CurrentContent> {
    let last = workspace.store().latest_changeset(review)?;
    Ok(CurrentContent::of_snapshot(workspace, review.source.clone(), last, SourceState::Elsewhere))
}

/// [`current`], with a warning if the source could not be read.
pub fn current_or_warn(workspace: &Workspace, review: &Review) -> Result<CurrentContent> {
    let content = current(workspace, review)?;
    if let Some(problem) = content.problem() {
        let effect =
            if review.has_verdict(Verdict::Approve) { ", and no approval holds" } else { "" };
        workspace.env().warn(&format!("The last snapshot stands{effect}. {}", problem.with_hint()));
    }
    Ok(content)
}

/// The content that `review` would have here with `source`, which the user has just named.
pub fn current_of_source(
    workspace: &Workspace,
    review: &Review,
    source: &Source,
) -> Result<CurrentContent> {
    let last = workspace.store().latest_changeset(review)?;
    if *source == review.source && workspace.checkout().has_chosen(review.id, source) {
        return read_source(workspace, review, &last)?.with_capture_shown(review);
    }
    // The source is new, so just read it. Whether the last snapshot has landed says nothing about
    // it.
    let mark = source::read_mark(workspace.repo(), source)?;
    let untracked = untracked_files(workspace, review.id, source.kind())?;
    let reading = source::capture(&Reader { untracked, ..workspace.reader(None) }, source)?;
    let state = source::state_of_reading(workspace.repo(), reading, &last);
    let content = CurrentContent::of_snapshot(workspace, source.clone(), last, state);
    CurrentContent { mark, ..content }.with_capture_shown(review)
}

/// Reads `document`, as the content of a review whose source is `source`.
pub fn read_document(
    workspace: &Workspace,
    source: &Source,
    document: &Document,
) -> Result<Capture> {
    let reader = Reader { document: Some(document.clone()), ..workspace.reader(None) };
    match source::capture(&reader, source)? {
        Reading::Live(capture) | Reading::NotCheckedOut(capture) => Ok(capture),
        Reading::Gone(_) => unreachable!("a document needs no ref"),
    }
}

/// The content that the review of a document would have with this version of it.
pub fn current_of_document(
    workspace: &Workspace,
    review: &Review,
    document: &Document,
) -> Result<CurrentContent> {
    let last = workspace.store().latest_changeset(review)?;
    let reading = Reading::Live(read_document(workspace, &review.source, document)?);
    let state = source::state_of_reading(workspace.repo(), reading, &last);
    CurrentContent::of_snapshot(workspace, review.source.clone(), last, state)
        .with_capture_shown(review)
}

/// Finds the checkout to read when `workspace` is not the review's home, such as another linked
/// worktree. `None` if the work is in another clone. Going by the last snapshot instead would miss
/// every edit that the agent has made since.
fn checkout_with_the_work(workspace: &Workspace, review: &Review) -> Result<Option<Workspace>> {
    let checkout = workspace.checkout();
    if checkout.has_lost_id(review.id) {
        let hint =
            format!("If this is the review's home, run `suikou review update {}`.", review.id);
        return Err(ErrorCode::IoError.error("This checkout's id is damaged", hint));
    }
    if let Some(root) = checkout.root_of(review.home) {
        return Ok(Some(Workspace::open(workspace.env(), &root)?));
    }
    // A private review that was made in this repository cannot have its home in another clone. So
    // its linked worktree has been removed, and its branch can still be read from here.
    let has_lost_home = review.source.branch().is_some()
        && checkout.has_chosen(review.id, &review.source)
        && !workspace.sharing().is_shared(review.id);
    Ok(if has_lost_home { Some(workspace.clone()) } else { None })
}

fn read_source(
    workspace: &Workspace,
    review: &Review,
    last: &Arc<Changeset>,
) -> Result<CurrentContent> {
    // Read only a source that was chosen in this repository. Otherwise another clone could change
    // the review's source, and have any file or branch here snapshotted and published. This applies
    // to private reviews too, since records can also arrive by plain `git fetch`.
    if !workspace.checkout().has_chosen(review.id, &review.source) {
        return Err(not_chosen_here(review));
    }
    let repo = workspace.repo();
    let last_mark = workspace.checkout().work_mark(review.id);
    let document = workspace.checkout().document(review.id).map(Document::File);
    let untracked = untracked_files(workspace, review.id, review.source.kind())?;
    let reader = Reader { last_mark, document, untracked, ..workspace.reader(Some(last)) };
    let mark = source::read_mark(repo, &review.source)?;

    let moved = facts::source_after_landed_base(workspace, &review.source, last)?;
    let mut source = moved.unwrap_or_else(|| review.source.clone());
    // Follow jj's detached HEAD only if the review's work is there. Other work may not even be
    // readable from this review's base, so on an error too, the review stays with its branch.
    if let Some(detached) = source::source_after_jj_detached(repo, &source, last)?
        && matches!(source::capture(&reader, &detached), Ok(Reading::Live(_)))
    {
        source = detached;
    }
    let last_is_approved = || facts::assess_alone(workspace, review, last).is_approved();
    let seen = seen_changes(workspace, review)?;
    let state = source::read_state(&reader, &source, &seen, last_is_approved)?;
    let content = CurrentContent::of_snapshot(workspace, source, last.clone(), state);
    Ok(CurrentContent { mark, ..content })
}

fn not_chosen_here(review: &Review) -> Error {
    // Every path is named, since whoever accepts them has to know what will be read.
    let paths: Vec<_> = review.source.selections().iter().map(ToString::to_string).collect();
    let what = if paths.is_empty() { review.source.to_string() } else { paths.join(", ") };
    ErrorCode::Forbidden.error(
        format!("Another clone set this review to read {what}"),
        format!("To accept that, run `suikou review update {}`.", review.id),
    )
}

fn seen_changes(workspace: &Workspace, review: &Review) -> Result<SeenChanges> {
    let store = workspace.store();
    let last = facts::recorded_change(workspace, review)?;
    let mut seen = SeenChanges { edited: Vec::new(), last, approved: Vec::new() };
    let latest = review.latest_snapshot().map(|latest| latest.record.id);
    for snapshot in review.snapshots.iter().rev().filter(|it| Some(it.record.id) != latest) {
        let mut about =
            review.submissions.iter().filter(|vote| vote.snapshot == snapshot.record.id);
        // Skip an unreadable snapshot, whose landing could not be found anyway. The assessment
        // reports it.
        if about.any(|vote| vote.verdict == Verdict::Approve)
            && let Ok(change) = store.changeset(snapshot)
        {
            if snapshot.record.edited_from == latest {
                seen.edited.push(change);
            } else {
                seen.approved.push(change);
            }
        }
    }
    Ok(seen)
}
