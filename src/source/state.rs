//! How a review's source stands now, compared with its last snapshot.

use std::sync::Arc;

use super::{
    base::tips_of,
    capture::{Missing, Reading, capture},
    landing::{Arrival, Landing, find_landing, is_change_to_tree},
    reader::{Capture, Reader},
    replay::{Edits, same_change},
};
use crate::{
    error::{Error, Result},
    git::Repo,
    model::{Changeset, Kind, Revision, Source},
};

/// What has become of the work since the last snapshot.
pub enum SourceState {
    /// The change is that of the last snapshot.
    Unchanged(Capture),
    /// The change differs from the last snapshot, so the next snapshot will hold this.
    Edited(Capture),
    /// The work cannot be snapshotted now, but this is what its branch holds.
    NotCheckedOut(Capture),
    /// The base has taken this change. The branch is gone, or holds nothing more.
    Landed(Arc<Changeset>),
    /// Nothing is left to review, but the branch held more than the change when the base took it.
    LandedWithMore,
    /// The approved change has landed, and new work has begun that needs a review of its own.
    Outgrown(Landing, Capture),
    /// A rebase is under way. The branch still has its old tip, while the work is being rewritten.
    Rebasing,
    /// Something that the review follows no longer exists, and the change has not landed.
    Gone(Missing),
    /// The work is in another clone, so its last snapshot is all that is known of it.
    Elsewhere,
    /// Reading the source failed.
    Unreadable(Error),
}

/// The changes of a review to look for on its base, to learn whether it has landed.
pub struct SeenChanges {
    /// The last snapshot's with a reviewer's edits. They may be made and land with no snapshot.
    pub edited: Vec<Arc<Changeset>>,
    /// That of the last snapshot.
    pub last: Arc<Changeset>,
    /// Earlier ones that somebody approved, newest first.
    pub approved: Vec<Arc<Changeset>>,
}

impl SeenChanges {
    /// The newest of them that has landed, and where.
    pub fn find_landed(
        &self,
        repo: &Repo,
        source: &Source,
    ) -> Result<Option<(Landing, Arc<Changeset>)>> {
        for change in self.edited.iter().chain([&self.last]).chain(&self.approved) {
            if let Some(landing) = find_landing(repo, source, change)? {
                return Ok(Some((landing, change.clone())));
            }
        }
        Ok(None)
    }
}

/// Reads `source`, and compares it with what the review has seen.
///
/// `last_is_approved` is called only when the answer matters, since it has to compare files.
pub fn read_state(
    reader: &Reader,
    source: &Source,
    seen: &SeenChanges,
    last_is_approved: impl FnOnce() -> bool,
) -> Result<SourceState> {
    let repo = reader.repo;
    let state = state_of_reading(repo, capture(reader, source)?, &seen.last);
    let landed = match &state {
        SourceState::NotCheckedOut(_) | SourceState::Edited(_)
            if is_being_rebased(repo, source) =>
        {
            Some(SourceState::Rebasing)
        }
        SourceState::Gone(Missing::Head(_) | Missing::Checkout) => {
            after_landing(repo, source, seen, None)?
        }
        SourceState::Edited(capture) | SourceState::NotCheckedOut(capture)
            if capture.change.files.is_empty()
                && capture.change.unseen_files_since(&seen.last).is_empty() =>
        {
            after_landing(repo, source, seen, Some(capture))?
        }
        SourceState::Edited(capture) if source.kind() == Kind::Worktree && last_is_approved() => {
            match find_landing(repo, source, &seen.last)? {
                Some(landing) if landing.arrival != Arrival::WithOtherWork => {
                    Some(SourceState::Outgrown(landing, capture.clone()))
                }
                _ => None,
            }
        }
        _ => None,
    };
    Ok(landed.unwrap_or(state))
}

/// The state of a reading, without asking whether anything has landed.
pub fn state_of_reading(repo: &Repo, reading: Reading, last: &Changeset) -> SourceState {
    match reading {
        // Equal files are not enough. On another base the change can still conflict, if upstream
        // renamed a folder. Then, or if the replay fails, only a new snapshot could be approved. A
        // new withheld file needs a snapshot too, or a reviewer in another clone would never learn
        // of it.
        Reading::Live(capture)
            if capture.change.files == last.files
                && capture.change.withheld().eq(last.withheld())
                && matches!(same_change(repo, last, &capture.change), Ok(true)) =>
        {
            SourceState::Unchanged(capture)
        }
        Reading::Live(capture) => SourceState::Edited(capture),
        Reading::NotCheckedOut(capture) => SourceState::NotCheckedOut(capture),
        Reading::Gone(missing) => SourceState::Gone(missing),
    }
}

/// Whether an unfinished rebase is rewriting the branch or the detached work that `source` follows.
pub fn is_being_rebased(repo: &Repo, source: &Source) -> bool {
    if source.follows_detached_work() {
        return repo.is_rebasing_detached();
    }
    repo.rebasing().is_some_and(|branch| source.branch() == Some(&branch))
}

/// The state of a review that has nothing left to show, if that is because its work has landed.
/// `None` means that the work was reverted or lost. `branch` is what the review's branch holds, if
/// it still exists.
fn after_landing(
    repo: &Repo,
    source: &Source,
    seen: &SeenChanges,
    branch: Option<&Capture>,
) -> Result<Option<SourceState>> {
    let Some((landing, change)) = seen.find_landed(repo, source)? else {
        let was_merged = head_was_merged(repo, source, &seen.last)?;
        return Ok(if was_merged { Some(SourceState::LandedWithMore) } else { None });
    };
    let after = match landing.arrival {
        Arrival::Alone { after } => after,
        Arrival::WithOtherWork => landing.before,
    };
    // Did the branch hold more than the change? Against the present base it is empty either way, so
    // measure it from where the base stood before it took the change.
    if let Some(Capture { change: now, tree: Some(tree) }) = branch {
        let start = match (after, now.head_commit) {
            (Some(after), Some(head)) => repo.merge_base(after, head)?,
            _ => None,
        };
        let edits = Edits::new(change.base_commit, &change.files);
        if !is_change_to_tree(repo, &edits, start, *tree)? {
            return Ok(Some(SourceState::LandedWithMore));
        }
    }
    Ok(Some(SourceState::Landed(change)))
}

/// Whether the base has the reviewed commits, though they were edited again before the merge.
fn head_was_merged(repo: &Repo, source: &Source, last: &Changeset) -> Result<bool> {
    let (Source::GitDiff { base, .. } | Source::Worktree { base, staged_only: false, .. }) = source
    else {
        return Ok(false);
    };
    let Some(head) = last.head_commit.filter(|head| repo.has(*head)) else {
        return Ok(false);
    };
    if last.base_commit == Some(head) || matches!(base, Revision::Commit { .. }) {
        return Ok(false);
    }
    for tip in tips_of(repo, base)? {
        if repo.is_ancestor(head, tip)? {
            return Ok(true);
        }
    }
    Ok(false)
}
