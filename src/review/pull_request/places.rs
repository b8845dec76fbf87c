//! Between a place in the pull request's diff and one in the review, which may show other content.

use std::{ops::Range, sync::Arc};

use super::find::Found;
use crate::{
    diff::{Hunk, Text, Tracker, Whitespace},
    error::Result,
    git::Repo,
    model::{
        Anchor, Changeset, DiffLines, DiffPlace, Entry, Oid, RepoPath, Review, Side, SnapshotId,
        Target, Thread, pull_request::Placement,
    },
    review::{
        content::{self, ThreadLocator},
        workspace::Workspace,
    },
    source,
};

/// How many unchanged lines a forge shows around each edit. It takes comments only on what it shows.
const CONTEXT_LINES: usize = 3;

/// Where in `review` a comment at `place` belongs.
///
/// Gitea takes any path, line and commit from anyone who can comment. So a place that makes no sense
/// must not fail the import, and the comment then goes on its file, or on the review.
pub(super) fn target_in_review(
    workspace: &Workspace,
    review: &Review,
    found: &Found,
    place: Option<&DiffPlace>,
) -> Result<(SnapshotId, Target)> {
    let latest = review.latest_snapshot().map_or(SnapshotId::NONE, |snapshot| snapshot.record.id);
    let Some(place) = place.filter(|place| Repo::is_valid_path(&place.path)) else {
        return Ok((latest, Target::Review));
    };
    found.fetch_if_behind(workspace)?;
    // This also fails if a forced push has left the forge without the commit.
    let at_lines = target_at_lines(workspace, review, found, place).unwrap_or(None);
    Ok(at_lines.unwrap_or((latest, Target::File { path: place.path.clone() })))
}

fn target_at_lines(
    workspace: &Workspace,
    review: &Review,
    found: &Found,
    place: &DiffPlace,
) -> Result<Option<(SnapshotId, Target)>> {
    let (Some(lines), Some(latest)) = (place.lines, review.latest_snapshot()) else {
        return Ok(None);
    };
    let path = &place.path;
    let head = found.pull.head;
    if place.commit.as_bytes().len() != head.as_bytes().len() {
        return Ok(None);
    }
    found.fetch_commit(workspace, place.commit)?;
    let change = workspace.store().changeset(latest)?;
    let Some(entry) = entry_at(workspace, found, &change, place, lines.side)? else {
        return Ok(None);
    };
    let text_of = |entry| text(workspace, &change, path, entry);
    let commented = text_of(entry)?;
    let Some(quote) = commented.quote(lines.start, lines.end) else { return Ok(None) };

    let located = |change: &Changeset, start: u32, end: u32| {
        let anchor =
            content::anchor(workspace, change, path, Some(lines.side), (start..=end).into());
        anchor.map(|anchor| Target::Located { path: path.clone(), anchor })
    };
    let shown_in = |change: &Changeset| {
        change.file(path).filter(|file| !file.oversized).and_then(|file| file.side(lines.side))
    };
    for snapshot in review.snapshots.iter().rev() {
        // A snapshot that cannot be read is reported elsewhere.
        if let Ok(change) = workspace.store().changeset(snapshot)
            && shown_in(&change).is_some_and(|shown| shown.id == entry.id)
        {
            return Ok(Some((snapshot.record.id, located(&change, lines.start, lines.end)?)));
        }
    }
    if let Some(shown) = shown_in(&change) {
        let at = Tracker::new(&commented, &*text_of(shown)?).follow(lines.start, lines.end);
        if !at.outdated {
            return Ok(Some((latest.record.id, located(&change, at.start, at.end)?)));
        }
    }
    // No snapshot has these lines, so the thread is shown as outdated, with its quote. That is shared
    // with the review, so it must not come from a commit that only this clone has.
    if !workspace.repo().is_ancestor(place.commit, head)? {
        return Ok(None);
    }
    let anchor = Anchor {
        start_line: lines.start,
        end_line: lines.end,
        quote,
        side: lines.side,
        selection: None,
        selection_index: None,
        cell: None,
    };
    Ok(Some((SnapshotId::NONE, Target::Located { path: path.clone(), anchor })))
}

/// The file that one side of the pull request's diff showed at `place`.
fn entry_at(
    workspace: &Workspace,
    found: &Found,
    change: &Changeset,
    place: &DiffPlace,
    side: Side,
) -> Result<Option<Entry>> {
    let repo = workspace.repo();
    let (commit, path) = match side {
        Side::New => (Some(place.commit), &place.path),
        Side::Old => {
            let path = change.file(&place.path).map_or(&place.path, |file| file.base_path());
            (repo.merge_base(found.pull.base, place.commit)?, path)
        }
    };
    let limit = workspace.env().config.limits.file_bytes;
    let entry = repo.lookup(repo.tree_of(commit)?, path)?.filter(Entry::is_regular);
    Ok(entry.filter(|entry| repo.size(entry.id).is_some_and(|size| size <= limit)))
}

/// A binary file has no lines.
fn text(
    workspace: &Workspace,
    change: &Changeset,
    path: &RepoPath,
    entry: Entry,
) -> Result<Arc<Text>> {
    Ok(workspace
        .store()
        .text(entry, content::decoding(workspace, change, path))?
        .unwrap_or_default())
}

/// The pull request's diff at its head.
pub(super) struct PullDiff<'a> {
    workspace: &'a Workspace,
    locator: ThreadLocator<'a>,
    head: Oid,
    change: Changeset,
}

impl<'a> PullDiff<'a> {
    pub fn read(
        workspace: &'a Workspace,
        locator: ThreadLocator<'a>,
        found: &Found,
    ) -> Result<Self> {
        found.fetch_if_behind(workspace)?;
        let head = found.pull.head;
        let base = workspace.repo().merge_base(found.pull.base, head)?;
        let change = source::between(&workspace.reader(None), base, head)?.change;
        Ok(Self { workspace, locator, head, change })
    }

    /// In doubt, a thread counts as being on unpushed work, which posts the least.
    pub fn placement(&self, thread: &Thread) -> Placement {
        let Some(anchor) = thread.target.anchor() else { return Placement::Unpushed };
        let Some(path) = self.locator.path(thread) else { return Placement::Unpushed };
        let file = self.change.file(&path).filter(|file| !file.oversized);
        let entry = match file {
            Some(file) => file.side(anchor.side),
            None => content::unchanged_entry(self.workspace, &self.change, &path).unwrap_or(None),
        };
        let at = self.locator.position_in(thread, anchor, entry);
        // Lines are followed through small edits too, so compare the words themselves.
        let pushed = entry.and_then(|entry| self.locator.text(&path, entry));
        let quote = pushed.and_then(|text| text.quote(at.start, at.end));
        if at.outdated || quote.as_ref() != Some(&anchor.quote) {
            return Placement::Unpushed;
        }

        let Some(file) = file else { return Placement::Elsewhere };
        let decoding = self.locator.decoding(&path);
        let hunks =
            self.workspace.store().hunks(file.old, file.new, decoding, Whitespace::default());
        let lines = DiffLines { side: anchor.side, start: at.start, end: at.end };
        if !hunks.is_ok_and(|hunks| is_shown(&hunks, lines)) {
            return Placement::Elsewhere;
        }
        Placement::Inline(DiffPlace { commit: self.head, path, lines: Some(lines) })
    }
}

/// Whether a diff with these hunks shows every one of `lines`.
fn is_shown(hunks: &[Hunk], lines: DiffLines) -> bool {
    let shown = |hunk: &Hunk| -> Range<usize> {
        let edited = if lines.side == Side::Old { &hunk.old } else { &hunk.new };
        edited.start.saturating_sub(CONTEXT_LINES)..edited.end + CONTEXT_LINES
    };
    let mut indexes = (lines.start as usize).saturating_sub(1)..lines.end as usize;
    indexes.all(|index| hunks.iter().any(|hunk| shown(hunk).contains(&index)))
}
