//! How a review's source stands now, compared with its last snapshot.

use super::{
    capture::{Missing, Reading, capture},
    landing::{Landing, brought_more, find_landing},
    reader::{Capture, Reader},
};
use crate::{
    error::{Error, Result},
    git::Repo,
    model::{Changeset, Kind, Source},
};

/// What has become of the work since the last snapshot.
pub enum SourceState {
    /// The files are those of the last snapshot.
    Unchanged(Capture),
    /// The files differ from the last snapshot, so the next snapshot will hold this.
    Edited(Capture),
    /// The work cannot be snapshotted from here, but this is what its branch holds.
    NotCheckedOut(Capture),
    /// The base has taken the change, and nothing is left to review.
    Landed,
    /// The base has taken the change together with other work.
    LandedWithMore,
    /// The approved change has landed and other work has begun, which needs a review of its own.
    Outgrown(Landing),
    /// A rebase is under way. The branch still has its old tip, while the work is being rewritten.
    Rebasing,
    /// A branch that the review follows no longer exists.
    Gone(Missing),
    /// The work is in another clone, so its last snapshot is all that is known of it.
    Elsewhere,
    /// Reading the source failed.
    Unreadable(Error),
}

/// Reads `source`, and works out how it stands to `last`, the content of the last snapshot.
///
/// `last_is_approved` is asked only when the answer matters, since it may have to compare files.
pub fn read_state(
    reader: &Reader,
    source: &Source,
    last: &Changeset,
    last_is_approved: impl FnOnce() -> bool,
) -> Result<SourceState> {
    let state = match capture(reader, source)? {
        Reading::Live(capture) if capture.change.files == last.files => {
            return Ok(SourceState::Unchanged(capture));
        }
        Reading::Live(capture) => SourceState::Edited(capture),
        Reading::NotCheckedOut(_) if is_being_rebased(reader.repo, source) => SourceState::Rebasing,
        Reading::NotCheckedOut(capture) if capture.change.files == last.files => {
            return Ok(SourceState::NotCheckedOut(capture));
        }
        Reading::NotCheckedOut(capture) => SourceState::NotCheckedOut(capture),
        Reading::Gone(missing) => SourceState::Gone(missing),
    };
    let has_work = match &state {
        SourceState::Edited(capture) | SourceState::NotCheckedOut(capture) => {
            !capture.change.files.is_empty()
        }
        _ => false,
    };
    if has_work && !(source.kind() == Kind::Worktree && last_is_approved()) {
        return Ok(state);
    }
    let Some(landing) = find_landing(reader, source, last)? else { return Ok(state) };
    if has_work {
        return Ok(if landing.exact { SourceState::Outgrown(landing) } else { state });
    }
    if landing.exact && !brought_more(reader.repo, source, last, landing)? {
        return Ok(SourceState::Landed);
    }
    Ok(SourceState::LandedWithMore)
}

/// Whether an unfinished rebase is rewriting the branch that `source` follows.
pub fn is_being_rebased(repo: &Repo, source: &Source) -> bool {
    repo.rebasing().is_some_and(|branch| source.branch() == Some(&branch))
}
