//! From the lines that a person picked on the page to an anchor in a stored snapshot.

use crate::{
    error::{ErrorCode, Result},
    model::{Changeset, CommentContext, PickedLines, RepoPath, Side, Snapshot, SnapshotId, Target},
    review::{
        content::{self, ThreadLocator},
        open_review::OpenReview,
    },
};

/// A file, or some of its lines, as a page shows them.
pub(super) struct Picked<'a> {
    pub path: &'a RepoPath,
    pub side: Option<Side>,
    pub lines: Option<PickedLines>,
    /// The snapshot that the page shows.
    pub snapshot: &'a Snapshot,
    /// The earlier snapshot that the page compares it with, if any.
    pub since: Option<SnapshotId>,
}

/// Where a new comment is stored.
pub(super) struct Placed {
    pub snapshot: SnapshotId,
    pub target: Target,
    pub context: CommentContext,
}

impl Placed {
    /// A comment on something that `snapshot` itself holds, which needs no [`CommentContext`].
    pub fn ordinary(snapshot: SnapshotId, target: Target) -> Self {
        Self { snapshot, target, context: CommentContext::default() }
    }
}

/// The snapshot that holds what was picked, and the target in it.
pub(super) fn find_target(open: &OpenReview, picked: Picked) -> Result<Placed> {
    let workspace = open.workspace();
    let change = workspace.store().changeset(picked.snapshot)?;
    // A comparison also shows text, and whole files, that only the earlier snapshot has.
    if let Some(since) = picked.since {
        let earlier = open.snapshot(Some(since))?;
        let is_compared = match change.file(picked.path) {
            Some(_) => picked.side == Some(Side::Old),
            None => {
                let then = workspace.store().changeset(earlier)?;
                let path = open.review().follow(picked.path, picked.snapshot.record.id, since);
                content::touches(&then, &path)
            }
        };
        if is_compared {
            let (snapshot, target) = target_in_comparison(open, earlier, picked)?;
            return Ok(Placed::ordinary(snapshot, target));
        }
    }
    let (target, file) =
        content::target_in(workspace, &change, picked.path, picked.side, picked.lines)?;
    let context = CommentContext { file, ..CommentContext::default() };
    Ok(Placed { snapshot: picked.snapshot.record.id, target, context })
}

/// Finds where to store a comment on text that only a comparison with `earlier` shows. That text
/// may be the result of a replay, which is stored nowhere, so this looks for the picked lines in
/// the stored versions of the file.
fn target_in_comparison(
    open: &OpenReview,
    earlier: &Snapshot,
    picked: Picked,
) -> Result<(SnapshotId, Target)> {
    let workspace = open.workspace();
    let Picked { path, snapshot: later, .. } = picked;
    let then = workspace.store().changeset(earlier)?;
    let now = workspace.store().changeset(later)?;
    let locator = ThreadLocator::for_snapshot(workspace, open.review(), later)?;
    let files = content::compare(workspace, earlier, &locator, Some(path))?.files;
    let compared = Changeset { files, ..Changeset::default() };
    let file = match compared.file(path) {
        Some(file) => file,
        None => content::file_in(&now, path)?,
    };

    let followed = open.review().follow(path, later.record.id, earlier.record.id);
    let earlier_path = match then.file(&followed).or(then.file(file.base_path())) {
        Some(earlier_file) => earlier_file.path.clone(),
        None => followed,
    };
    let Some(lines) = picked.lines else {
        return Ok((earlier.record.id, Target::File { path: earlier_path }));
    };
    // A file that did not change between the rounds is shown with its new text on both sides.
    let side = if compared.files.is_empty() { Side::New } else { picked.side.unwrap_or_default() };
    let shown = file.side(side);

    let versions = [
        (later, &now, path, Side::New),
        (later, &now, path, Side::Old),
        (earlier, &then, &earlier_path, Side::New),
        (earlier, &then, &earlier_path, Side::Old),
    ];
    for (snapshot, change, path, side) in versions {
        let stored = change.file(path).and_then(|file| file.side(side));
        let (Some(shown), Some(stored)) = (shown, stored) else { continue };
        let Some(tracker) = locator.tracker(&file.path, shown, stored) else { continue };
        let at = tracker.follow(*lines.range.start(), *lines.range.end());
        if !at.outdated {
            let lines = PickedLines { range: at.start..=at.end, cell: lines.cell };
            let anchor = content::anchor(workspace, change, path, Some(side), lines)?;
            return Ok((snapshot.record.id, Target::Located { path: path.clone(), anchor }));
        }
    }
    Err(ErrorCode::InvalidRange.error(
        "Those lines stand together in no round of this review",
        "Choose fewer lines, or lines on the new side.",
    ))
}
