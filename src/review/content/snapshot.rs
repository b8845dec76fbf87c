//! Storing the current content as a snapshot, and knowing a file again in a later one.

use uuid::Uuid;

use super::current::CurrentContent;
use crate::{
    error::Result,
    model::{Change, Rename, RepoPath, Review, SnapshotId, SubmissionRecord, count},
    review::facts::Matcher,
    store::{self, Transaction},
};

/// Adds a snapshot of `content` if it is new, and returns the id of the one that holds it.
pub fn add_snapshot(
    transaction: &mut Transaction,
    review: &Review,
    content: &CurrentContent,
) -> Result<SnapshotId> {
    // Whether two changes are the same is beyond the fold, which has to know that in order to
    // resolve the threads of the edits.
    let mut matcher = Matcher::new(&content.read_in, review, &content.change);
    note_made_edits(transaction, review, |approval| {
        matcher.compare(approval.snapshot).has_same_content()
    })?;
    add_if_new(transaction, review, content)
}

/// Records that an approval's edits are made, for each that awaits them and of which `is_made` holds.
pub fn note_made_edits(
    transaction: &mut Transaction,
    review: &Review,
    mut is_made: impl FnMut(&SubmissionRecord) -> bool,
) -> Result<()> {
    for approval in review.approvals_awaiting_edits() {
        if is_made(approval) {
            transaction.describe("Note that the approved edits are made");
            transaction.add_change(approval.round, Change::EditsMade { approval: approval.id })?;
        }
    }
    Ok(())
}

fn add_if_new(
    transaction: &mut Transaction,
    review: &Review,
    content: &CurrentContent,
) -> Result<SnapshotId> {
    // Save the mark even if no snapshot is added. It can change while the content does not.
    content.note_mark(review.id)?;
    if !content.is_new()
        && let Some(latest) = review.latest_snapshot()
    {
        let snapshot = latest.record.id;
        // A reword or a split is no new content, so it opens no round.
        if content.has_new_commits(review) {
            let series = store::read_series(content.read_in.repo(), &content.change)?;
            transaction.describe(format!("Note {}", count(series.commits.len(), "commit")));
            transaction.add_change(review.round(), Change::Commits { snapshot, series })?;
        }
        return Ok(snapshot);
    }
    let round = review.round_for_content();
    let files = count(content.change.files.len(), "file");
    transaction.describe(format!("Snapshot {files} for round {round}"));
    transaction.add_snapshot(round, &content.change, content.moves.clone())
}

/// A file's id. It comes from the first path that the file had, so it lasts through renames.
pub fn artifact_id(review: &Review, content: &CurrentContent, path: &RepoPath) -> Uuid {
    let earlier_moves = review.snapshots.iter().rev().map(|snapshot| &snapshot.record.moves);
    let mut first_path = path;
    for moves in std::iter::once(&content.moves).chain(earlier_moves) {
        let before = Rename::backward(moves, first_path);
        // A new file at the path that another moved away from must not take over that one's id.
        if before == first_path
            && let Some(departure) = moves.iter().find(|step| step.from == *first_path)
        {
            let suffix = [b"\0", departure.to.as_bytes()].concat();
            return review.id.artifact(&first_path.join(&suffix));
        }
        first_path = before;
    }
    review.id.artifact(first_path)
}
