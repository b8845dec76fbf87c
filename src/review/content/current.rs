//! A review's content as it is now.
//!
//! In the home this is read from the source, without writing. Everywhere else it is the latest
//! snapshot. An approval is always judged against it, so it covers exactly what was seen.

use std::sync::Arc;

use crate::{
    error::{Atom, Error, Result},
    model::{Changeset, Kind, Oid, Rename, Review, Source, Standing, SubmissionRecord, Verdict},
    review::workspace::Workspace,
    source::{self, Reading, SourceState, same_change},
};

/// What a review's outputs describe, and how it came about.
pub struct CurrentContent {
    /// The files as they are now. Where those cannot be shown, the latest snapshot's.
    pub change: Arc<Changeset>,
    pub(in crate::review) state: SourceState,
    /// How files have moved since the latest snapshot.
    pub(in crate::review) moves: Vec<Rename>,
}

impl CurrentContent {
    fn new(workspace: &Workspace, last: Arc<Changeset>, state: SourceState) -> Result<Self> {
        let change = match &state {
            SourceState::Unchanged(capture) | SourceState::Edited(capture) => {
                Arc::new(capture.change.clone())
            }
            _ => last.clone(),
        };
        let moves = match &state {
            SourceState::Edited(capture) => source::find_moves(workspace.repo(), &last, capture)?,
            _ => Vec::new(),
        };
        Ok(Self { change, state, moves })
    }

    fn stored(last: Arc<Changeset>, state: SourceState) -> Self {
        Self { change: last, state, moves: Vec::new() }
    }

    /// Whether the files differ from the latest snapshot.
    pub fn is_new(&self) -> bool {
        matches!(self.state, SourceState::Edited(_))
    }

    /// Why the source could not be read, if it could not.
    pub fn problem(&self) -> Option<&Error> {
        match &self.state {
            SourceState::Unreadable(error) => Some(error),
            _ => None,
        }
    }

    /// The whole project, in which a file that has left the review may still be found.
    pub(super) fn tree(&self) -> Option<Oid> {
        match &self.state {
            SourceState::Unchanged(capture) | SourceState::Edited(capture) => capture.tree,
            _ => None,
        }
    }
}

/// Reads a review's content. A source that cannot be read is a state, and not an error.
pub fn current(workspace: &Workspace, review: &Review) -> Result<CurrentContent> {
    let last = workspace.store().latest_changeset(review)?;
    let checkout = workspace.checkout();
    if workspace.is_home(review) {
        let content = read_state(workspace, review, &last)
            .and_then(|state| CurrentContent::new(workspace, last.clone(), state));
        return Ok(content
            .unwrap_or_else(|error| CurrentContent::stored(last, SourceState::Unreadable(error))));
    }
    if checkout.has_lost_id(review.id) {
        let hint =
            format!("If this is the review's home, run `suikou review update {}`.", review.id);
        let error = Atom::IoError.error("This checkout's id is damaged", hint);
        return Ok(CurrentContent::stored(last, SourceState::Unreadable(error)));
    }
    // Linked worktrees share their branches, so this one sees the commits that the home would.
    if review.source.kind() == Kind::GitDiff && checkout.is_in_repository(review.home) {
        let state = match read_state(workspace, review, &last) {
            Ok(SourceState::Unchanged(_)) => SourceState::Elsewhere,
            Ok(SourceState::Edited(capture)) => SourceState::NotCheckedOut(capture),
            Ok(state) => state,
            Err(error) => SourceState::Unreadable(error),
        };
        return Ok(CurrentContent::stored(last, state));
    }
    Ok(CurrentContent::stored(last, SourceState::Elsewhere))
}

/// The same, with a warning if the source could not be read.
pub fn current_or_warn(workspace: &Workspace, review: &Review) -> Result<CurrentContent> {
    let content = current(workspace, review)?;
    if let Some(problem) = content.problem() {
        let mut verdicts = review.submissions.iter().map(|submission| submission.verdict);
        let has_approval = verdicts.any(|verdict| verdict == Verdict::Approve);
        let effect = if has_approval { ", and no approval holds" } else { "" };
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
        let state = read_state(workspace, review, &last)?;
        return CurrentContent::new(workspace, last, state);
    }
    // Another source is taken as it is. Whether the last snapshot has landed says nothing of it.
    let state = match source::capture(&workspace.reader(Some(&last)), source)? {
        Reading::Live(capture) if capture.change.files == last.files => {
            SourceState::Unchanged(capture)
        }
        Reading::Live(capture) => SourceState::Edited(capture),
        Reading::NotCheckedOut(capture) => SourceState::NotCheckedOut(capture),
        Reading::Gone(missing) => SourceState::Gone(missing),
    };
    CurrentContent::new(workspace, last, state)
}

fn read_state(
    workspace: &Workspace,
    review: &Review,
    last: &Arc<Changeset>,
) -> Result<SourceState> {
    let source = &review.source;
    // Otherwise a remote could have any file or branch here snapshotted, and then published.
    if !workspace.checkout().has_chosen(review.id, source)
        && workspace.sharing().is_shared(review.id)
    {
        return Err(Atom::Forbidden.error(
            format!("Another clone set this review to read {source}"),
            format!("To accept that, run `suikou review update {}`.", review.id),
        ));
    }
    source::read_state(&workspace.reader(Some(last)), source, last, || {
        let stored = CurrentContent::stored(last.clone(), SourceState::Elsewhere);
        current_standing(workspace, review, &stored).approved
    })
}

/// The review's verdict on `content`.
pub fn current_standing(
    workspace: &Workspace,
    review: &Review,
    content: &CurrentContent,
) -> Standing {
    let (judged, is_latest) = match &content.state {
        SourceState::NotCheckedOut(capture) => (&capture.change, false),
        _ => (&*content.change, !content.is_new()),
    };
    let is_unknown = matches!(
        content.state,
        SourceState::LandedWithMore
            | SourceState::Rebasing
            | SourceState::Gone(_)
            | SourceState::Unreadable(_)
    );
    let latest = review.latest_snapshot().map(|latest| latest.record.id);
    let is_same = |submission: &SubmissionRecord| {
        let Some(seen) = review.snapshot_of(submission) else { return false };
        if is_latest && latest == Some(seen.record.id) {
            return true;
        }
        let seen = workspace.store().changeset(seen);
        seen.and_then(|seen| same_change(workspace.repo(), &seen, judged)).unwrap_or(false)
    };
    review.standing(!is_unknown && judged.covered().next().is_some(), is_same)
}
