//! The lines that a guide names, and where they are by now.

use std::ops::RangeInclusive;

use crate::{
    model::{RepoPath, split_lines},
    review::view::review_view::ReviewView,
};

/// Lines of the new side that a section of the guide is about.
#[derive(Clone, Debug)]
pub struct NamedLines {
    /// The index of that section.
    pub section: usize,
    pub path: RepoPath,
    /// Counted from 1, as is `end`.
    pub start: usize,
    pub end: usize,
}

/// All of them, in the guide's order. Those in a file that has left the change are gone.
pub fn named_lines(view: &ReviewView) -> Vec<NamedLines> {
    let mut named = Vec::new();
    for (section, entries) in view.guide_sections().iter().enumerate() {
        for (path, lines) in entries.files.iter().filter_map(split_lines) {
            if view.guide_names_lines_of(&path)
                && let Some((start, end)) = follow(view, &path, lines)
            {
                named.push(NamedLines { section, path, start: start as usize, end: end as usize });
            }
        }
    }
    named
}

/// Where `lines` of the snapshot that the guide was written on are in the view.
fn follow(view: &ReviewView, path: &RepoPath, lines: RangeInclusive<u32>) -> Option<(u32, u32)> {
    let review = view.review();
    let written_on = review.snapshot(review.guide_snapshot()?)?;
    let change = view.workspace().env().or_warn(view.workspace().store().changeset(written_on))?;
    let then =
        change.file(&review.follow(path, view.snapshot.record.id, written_on.record.id))?.new?;
    let now = view.change().file(path)?.new?;
    let (start, end) = lines.into_inner();
    // A guide from another clone has not been checked here.
    if start == 0 || start > end || end as usize > view.locator.text(path, then)?.len() {
        return None;
    }
    if then.id == now.id {
        return Some((start, end));
    }
    let position = view.locator.tracker(path, then, now)?.follow(start, end);
    Some((position.start, position.end))
}
