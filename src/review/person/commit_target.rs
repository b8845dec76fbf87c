//! A comment that was written on one commit of a change.

use std::ops::RangeInclusive;

use super::target::Placed;
use crate::{
    diff::Text,
    error::{ErrorCode, Result},
    model::{
        CommentContext, CommentedCommit, PickedLines, RepoPath, Series, Side, Snapshot, SnapshotId,
        Step, Target, count,
    },
    review::{
        content::{self, ThreadLocator},
        open_review::OpenReview,
    },
};

/// A part of one step of a snapshot: its message, a file or some lines.
pub(super) struct PickedInStep<'a> {
    pub snapshot: &'a Snapshot,
    /// The start of a commit's id, or `uncommitted`.
    pub step: &'a str,
    /// `None` for the message.
    pub path: Option<&'a RepoPath>,
    pub side: Option<Side>,
    pub lines: Option<PickedLines>,
}

/// Decides where to store a comment that was made on one step. If its file or lines survive in the
/// whole change, it becomes an ordinary thread there. Otherwise it is tied to the commit.
pub(super) fn place_in_step(open: &OpenReview, picked: PickedInStep) -> Result<Placed> {
    let workspace = open.workspace();
    let review = open.review();
    let snapshot = picked.snapshot.record.id;
    let (series, step) = review.find_step(picked.snapshot, picked.step)?;
    let Some(path) = picked.path else {
        let commit = on_message(&series, step, picked.lines.map(|lines| lines.range))?;
        let context = CommentContext { commit, ..CommentContext::default() };
        return Ok(Placed { snapshot, target: Target::Review, context });
    };

    let whole = workspace.store().changeset(picked.snapshot)?;
    let change = content::step_change(workspace, review, &series, &whole, step)?;
    let file = content::file_in(&change, path)?;
    let (mut target, _) = content::target_in(workspace, &change, path, picked.side, picked.lines)?;

    let final_path = content::path_at_the_end(workspace, review, &series, &whole, step, path)?;
    if let Some(final_file) = whole.file(&final_path) {
        let Some(anchor) = target.anchor() else {
            return Ok(Placed::ordinary(snapshot, Target::File { path: final_path }));
        };
        // Look for the lines in the whole change. One that this commit removes may be in the base,
        // or may be back in the final version.
        let sides: &[Side] = match anchor.side {
            // No lines of an oversized file are stored.
            _ if final_file.oversized => &[],
            Side::Old => &[Side::Old, Side::New],
            Side::New => &[Side::New],
        };
        let locator = ThreadLocator::for_snapshot(workspace, review, picked.snapshot)?;
        for &side in sides {
            if let Some(shown) = file.side(anchor.side)
                && let Some(stored) = final_file.side(side)
                && let Some(tracker) = locator.tracker(&final_path, shown, stored)
                && let at = tracker.follow(anchor.start_line, anchor.end_line)
                && !at.outdated
            {
                let lines = Some(PickedLines { range: at.start..=at.end, cell: anchor.cell });
                let (target, _) =
                    content::target_in(workspace, &whole, &final_path, Some(side), lines)?;
                return Ok(Placed::ordinary(snapshot, target));
            }
        }
    }

    let id = match step {
        Step::Commit(id) => Some(id),
        // Lines that the uncommitted work removes are on the new side of the last commit.
        Step::Uncommitted => {
            if let Target::Located { anchor, .. } = &mut target {
                anchor.side = Side::New;
            }
            series.head_commit
        }
    };
    let commit = id.and_then(|id| series.commit(id)).map(|commit| CommentedCommit {
        id: commit.id,
        subject: commit.subject().to_owned(),
        quote: None,
    });
    let context = CommentContext { commit, ..CommentContext::default() };
    Ok(Placed { snapshot: SnapshotId::NONE, target, context })
}

/// The commit and the quoted text for a comment on a commit's message. `None` for uncommitted work,
/// which has no message.
fn on_message(
    series: &Series,
    step: Step,
    lines: Option<RangeInclusive<u32>>,
) -> Result<Option<CommentedCommit>> {
    let Step::Commit(id) = step else { return Ok(None) };
    let Some(commit) = series.commit(id) else { return Ok(None) };
    let quote = match lines {
        None => commit.message.clone(),
        Some(lines) => {
            let text = Text::of_str(&commit.message);
            text.quote(*lines.start(), *lines.end()).ok_or_else(|| {
                let message = format!("The message has {}", count(text.len(), "line"));
                ErrorCode::InvalidRange
                    .error(message, "Give a rising range within it, or no lines.")
            })?
        }
    };
    Ok(Some(CommentedCommit { id, subject: commit.subject().to_owned(), quote: Some(quote) }))
}
