//! From the lines that a person picked on the page to an anchor in a stored snapshot.

use std::ops::RangeInclusive;

use crate::{
    error::{Atom, Result},
    model::{Changeset, RepoPath, Side, Snapshot, SnapshotId, Target},
    review::{
        content::{self, ThreadLocator},
        open_review::OpenReview,
    },
};

/// A file, or some of its lines, as a page shows them.
pub(super) struct Picked<'a> {
    pub path: &'a RepoPath,
    pub side: Option<Side>,
    pub lines: Option<RangeInclusive<u32>>,
    /// The snapshot that the page shows.
    pub snapshot: &'a Snapshot,
    /// The earlier snapshot that the page compares it with, if any.
    pub since: Option<SnapshotId>,
}

/// The snapshot that holds what was picked, and the target in it.
pub(super) fn find_target(open: &OpenReview, picked: Picked) -> Result<(SnapshotId, Target)> {
    let workspace = open.workspace();
    let change = workspace.store().changeset(picked.snapshot)?;
    // A comparison also shows text, and whole files, that only the earlier snapshot has.
    if let Some(since) = picked.since
        && (picked.side == Some(Side::Old) || change.file(picked.path).is_none())
    {
        return target_in_comparison(open, open.snapshot(Some(since))?, picked);
    }
    content::file_in(&change, picked.path)?;
    let path = picked.path.clone();
    let target = match picked.lines {
        Some(lines) => {
            let anchor = content::anchor(workspace, &change, &path, picked.side, lines)?;
            Target::Located { path, anchor }
        }
        None => Target::File { path },
    };
    Ok((picked.snapshot.record.id, target))
}

/// The text of a comparison may be a replay, which is stored nowhere. So this looks for the picked
/// lines in the stored versions of the file.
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
        let Some(tracker) = locator.tracker(shown, stored) else { continue };
        let at = tracker.follow(*lines.start(), *lines.end());
        if !at.outdated {
            let anchor = content::anchor(workspace, change, path, Some(side), at.start..=at.end)?;
            return Ok((snapshot.record.id, Target::Located { path: path.clone(), anchor }));
        }
    }
    Err(Atom::InvalidRange.error(
        "Those lines stand together in no round of this review",
        "Choose fewer lines, or lines on the new side.",
    ))
}
