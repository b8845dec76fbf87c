//! Where each thread stands in some later content. Anchors never change, so this is derived.
//!
//! A file that cannot be read must not keep the comments on it from being shown. So here such a
//! file gives a warning, and its threads count as outdated.

use std::{cell::RefCell, collections::HashMap, rc::Rc, sync::Arc};

use super::{
    attributes::decoding,
    current::CurrentContent,
    notebook::read_notebook,
    project::{project_commit, touches, unchanged_entry},
};
use crate::{
    diff::{Hunk, Position, Text, Tracker, notebook::Notebook},
    error::Result,
    model::{
        Anchor, CellPlace, Changeset, Entry, FileChange, Oid, Rename, RepoPath, Review, Side,
        Snapshot, SnapshotId, Target, Thread,
    },
    review::workspace::Workspace,
    source::{Replay, replay},
    text::Decoding,
};

/// How far from a thread's lines an edit still counts as its fix.
const NEARBY_LINES: usize = 3;

/// Where a thread stands.
#[derive(Clone, Debug)]
pub struct ThreadLocation {
    /// `None` for a comment on the review.
    pub path: Option<RepoPath>,
    /// `None` unless the comment is on lines.
    pub position: Option<Position>,
}

impl ThreadLocation {
    /// Whether the lines that the comment was written on are gone.
    pub fn is_outdated(&self) -> bool {
        self.position.is_some_and(|position| position.outdated)
    }
}

/// A thread, with where it stands.
#[derive(Clone, Debug)]
pub struct LocatedThread {
    pub thread: Thread,
    pub location: ThreadLocation,
    /// The id of the notebook's cell that it stands in, if that has one.
    pub cell_id: Option<String>,
}

/// What the author has changed at a thread's lines.
pub struct Edits {
    pub old: Arc<Text>,
    pub new: Arc<Text>,
    pub hunks: Vec<Hunk>,
    /// How the end of a line there has changed, which no hunk shows.
    pub ending: Option<EndingChange>,
}

/// A change to how a line ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EndingChange {
    FinalNewlineAdded,
    FinalNewlineRemoved,
    ToCrlf,
    ToLf,
}

/// Finds where threads are in one version of the content: a snapshot, or the current content.
pub struct ThreadLocator<'a> {
    workspace: &'a Workspace,
    review: &'a Review,
    change: Arc<Changeset>,
    /// The latest snapshot at or before this content.
    snapshot: Option<SnapshotId>,
    /// Set if this is the current content, which may have changed since that snapshot.
    current: Option<&'a CurrentContent>,
    trackers: RefCell<Trackers>,
}

/// Cached trackers, by the blob ids of the old and the new file. `None` if either is not text.
type Trackers = HashMap<(Oid, Oid, Decoding), Option<Rc<Tracker>>>;

impl<'a> ThreadLocator<'a> {
    pub fn for_current(
        workspace: &'a Workspace,
        review: &'a Review,
        content: &'a CurrentContent,
    ) -> Self {
        Self {
            workspace,
            review,
            change: content.change.clone(),
            snapshot: review.latest_snapshot().map(|snapshot| snapshot.record.id),
            current: Some(content),
            trackers: RefCell::default(),
        }
    }

    pub fn for_snapshot(
        workspace: &'a Workspace,
        review: &'a Review,
        snapshot: &Snapshot,
    ) -> Result<Self> {
        Ok(Self {
            workspace,
            review,
            change: workspace.store().changeset(snapshot)?,
            snapshot: Some(snapshot.record.id),
            current: None,
            trackers: RefCell::default(),
        })
    }

    /// The content that threads are located in.
    pub fn change(&self) -> &Changeset {
        &self.change
    }

    /// The path here of the file that the snapshot `from` calls `path`.
    pub fn follow(&self, path: &RepoPath, from: SnapshotId) -> RepoPath {
        let path = self.review.follow(path, from, self.snapshot.unwrap_or(from));
        match self.current {
            Some(content) => Rename::forward(&content.moves, &path).clone(),
            None => path,
        }
    }

    /// The path here of a thread's file. `None` for a comment on the review.
    pub fn path(&self, thread: &Thread) -> Option<RepoPath> {
        let path = thread.target.path()?;
        let path = self.follow(path, thread.snapshot);
        // The thread is on a file that the change did not touch then, so no snapshot records its
        // move. Look for a rename of it in the present change.
        if thread.context.file.is_some() && self.change.file(&path).is_none() {
            let mut files = self.change.files.iter();
            if let Some(renamed) = files.find(|file| file.old_path.as_ref() == Some(&path)) {
                return Some(renamed.path.clone());
            }
        }
        Some(path)
    }

    pub fn locate(&self, thread: &Thread) -> ThreadLocation {
        let path = self.path(thread);
        let position = match (thread.target.anchor(), &path) {
            // The thread is on a file outside the change. A rebase can alter that file without a
            // new snapshot, so always track its lines.
            (Some(anchor), Some(path)) if thread.context.file.is_some() => {
                Some(self.position_in(thread, anchor, self.entry_for(thread, path)))
            }
            (Some(anchor), _) if self.is_snapshot(thread.snapshot) => {
                Some(self.as_written(thread, anchor))
            }
            (Some(anchor), Some(path)) => {
                Some(self.position_in(thread, anchor, self.entry(path, anchor.side)))
            }
            _ => None,
        };
        ThreadLocation { path, position }
    }

    /// A copy of the thread, with where it stands.
    pub fn located(&self, thread: &Thread) -> LocatedThread {
        let location = self.locate(thread);
        let cell_id = self.cell_id(thread, &location);
        LocatedThread { thread: thread.clone(), location, cell_id }
    }

    fn cell_id(&self, thread: &Thread, location: &ThreadLocation) -> Option<String> {
        let place = location.position?.cell?;
        let entry = self.entry(location.path.as_ref()?, thread.target.anchor()?.side)?;
        self.notebook(thread, entry)?.cell(place)?.id.clone()
    }

    fn is_snapshot(&self, id: SnapshotId) -> bool {
        self.snapshot == Some(id) && !self.current.is_some_and(CurrentContent::is_new)
    }

    /// What a thread is about, with the path and the line numbers that it has here.
    pub fn target(&self, thread: &Thread) -> Target {
        let location = self.locate(thread);
        let Some(path) = location.path else { return Target::Review };
        match (thread.target.anchor(), location.position) {
            (Some(anchor), Some(at)) => {
                let anchor = Anchor {
                    start_line: at.start,
                    end_line: at.end,
                    cell: at.cell,
                    ..anchor.clone()
                };
                Target::Located { path, anchor }
            }
            _ => Target::File { path },
        }
    }

    /// Where a thread's lines are in the file `entry`.
    pub fn position_in(&self, thread: &Thread, anchor: &Anchor, entry: Option<Entry>) -> Position {
        let written = self.as_written(thread, anchor);
        let lost = Position { outdated: true, cell: None, ..written };
        let Some(now) = entry else { return lost };
        let Some(then) = self.commented_file(thread).and_then(|file| file.side(anchor.side)) else {
            return lost;
        };
        if then.id == now.id {
            return written;
        }
        let Some(path) = self.path(thread) else { return lost };
        let Some(tracker) = self.tracker(&path, then, now) else { return lost };
        let by_lines = || tracker.follow(anchor.start_line, anchor.end_line);
        let Some(place) = written.cell else { return by_lines() };
        let (Some(earlier), Some(later)) =
            (self.notebook(thread, then), self.notebook(thread, now))
        else {
            return by_lines();
        };
        let by_cell = earlier.follow(place, &later);
        if let Some(at) = by_cell.filter(|at| !at.outdated) {
            return at;
        }
        // The lines may have gone to another cell, as when one is split in two.
        let at = by_lines();
        let cell = later.place_at((at.start, at.end)).filter(|cell| cell.lines().is_some());
        let at = Position { cell, ..at };
        let quote = cell.and_then(|_| later.quote(&*self.text(&path, now)?, at));
        if !at.outdated && place.lines().is_some() && quote.as_ref() == Some(&anchor.quote) {
            return at;
        }
        by_cell.unwrap_or(Position { outdated: true, cell: None, ..at })
    }

    /// Where a thread's lines were when it was written.
    pub fn as_written(&self, thread: &Thread, anchor: &Anchor) -> Position {
        let start = anchor.start_line;
        let end = anchor.end_line;
        // Release 0.1 stored no cell.
        let find_cell = || {
            thread.target.path().filter(|path| path.is_notebook())?;
            let entry = self.commented_file(thread)?.side(anchor.side)?;
            self.notebook(thread, entry)?.place_at((start, end))
        };
        Position { start, end, outdated: false, cell: anchor.cell.or_else(find_cell) }
    }

    /// The cells of `entry`, which is a version of the thread's file. `None` if it is no notebook.
    fn notebook(&self, thread: &Thread, entry: Entry) -> Option<Arc<Notebook>> {
        let path = thread.target.path().filter(|path| path.is_notebook())?;
        read_notebook(self.workspace, entry, &*self.text(path, entry)?)
    }

    /// The present version of the file of a thread that was opened on a file outside the change.
    pub fn entry_for(&self, thread: &Thread, path: &RepoPath) -> Option<Entry> {
        if touches(&self.change, path) {
            return self.entry(path, Side::New);
        }
        match project_commit(self.workspace, &self.change) {
            Some(_) => self.or_warn(unchanged_entry(self.workspace, &self.change, path)).flatten(),
            // A reviewer's clone may lack the base. The file is then taken to be as it was.
            None => self.kept_file(thread),
        }
    }

    /// For a thread on a file outside the change, the copy of that file which the review stored
    /// with it. `None` if this clone lacks the blob.
    fn kept_file(&self, thread: &Thread) -> Option<Entry> {
        let blob = thread.context.file?;
        self.workspace.repo().size(blob).map(|_| Entry::file(blob))
    }

    /// One side of a file, if it can be read. A file that was reverted is the same on both.
    pub fn entry(&self, path: &RepoPath, side: Side) -> Option<Entry> {
        if let Some(file) = self.change.file(path) {
            return if file.oversized { None } else { file.side(side) };
        }
        let Some(tree) = self.current.and_then(CurrentContent::tree) else {
            return self.or_warn(unchanged_entry(self.workspace, &self.change, path)).flatten();
        };
        let repo = self.workspace.repo();
        let entry = self.or_warn(repo.lookup(tree, path)).flatten()?;
        let limit = self.workspace.env().config.limits.file_bytes;
        if repo.size(entry.id)? <= limit { Some(entry) } else { None }
    }

    /// How the file at `path` is read as text.
    pub fn decoding(&self, path: &RepoPath) -> Decoding {
        decoding(self.workspace, &self.change, path)
    }

    /// The text of a version of the file at `path`. `None` if it is binary or cannot be read.
    pub fn text(&self, path: &RepoPath, entry: Entry) -> Option<Arc<Text>> {
        self.or_warn(self.workspace.store().text(entry, self.decoding(path))).flatten()
    }

    /// What the author has changed at a thread's lines since it was written. `None` if it is not on
    /// lines, or if the file's change is the same.
    pub fn edits_at(&self, thread: &Thread) -> Option<Edits> {
        let anchor = thread.target.anchor()?;
        let then = self.commented_file(thread)?;
        let now = self.change.file(&self.path(thread)?)?;
        // Replay the commented version on the present base, so that upstream's edits are not taken
        // for the fix.
        let before = match self.or_warn(replay(self.workspace.repo(), &then, now.old))? {
            Replay::Clean(replayed) => replayed?,
            Replay::Conflict => then.new?,
        };
        let after = now.new?;
        if before.id == after.id || now.oversized {
            return None;
        }
        let at = self.position_in(thread, anchor, Some(before));
        if let Some(place) = at.cell {
            let before = self.notebook(thread, before)?;
            let after = self.notebook(thread, after)?;
            return edits_in_cell(&before, place, &after);
        }
        // A notebook's other lines would show as JSON, with any picture nearby in base64.
        if self.notebook(thread, after).is_some() {
            return None;
        }
        let tracker = self.tracker(&now.path, before, after)?;
        let old = self.text(&now.path, before)?;
        let new = self.text(&now.path, after)?;
        Some(Edits {
            hunks: tracker.edits_near(at.start, at.end, NEARBY_LINES).cloned().collect(),
            ending: ending_change(&old, at, &new, tracker.follow(at.start, at.end)),
            old,
            new,
        })
    }

    /// A tracker that follows lines from the version `then` of the file at `path` to the version
    /// `now`. `None` unless both are text.
    pub fn tracker(&self, path: &RepoPath, then: Entry, now: Entry) -> Option<Rc<Tracker>> {
        let build = || {
            let then = self.text(path, then)?;
            let now = self.text(path, now)?;
            Some(Rc::new(Tracker::new(&then, &now)))
        };
        let key = (then.id, now.id, self.decoding(path));
        self.trackers.borrow_mut().entry(key).or_insert_with(build).clone()
    }

    /// A thread's file, as it was when the comment was written.
    fn commented_file(&self, thread: &Thread) -> Option<FileChange> {
        if let Some(kept) = self.kept_file(thread) {
            return Some(FileChange::new(thread.target.path()?.clone(), Some(kept), Some(kept)));
        }
        let snapshot = self.review.snapshot(thread.snapshot)?;
        let change = self.or_warn(self.workspace.store().changeset(snapshot))?;
        change.file(thread.target.path()?).cloned()
    }

    fn or_warn<T>(&self, result: Result<T>) -> Option<T> {
        self.workspace.env().or_warn(result)
    }
}

/// The first change of a line ending in or just below a thread's lines, which are at `then` in
/// `old` and at `now` in `new`.
fn ending_change(old: &Text, then: Position, new: &Text, now: Position) -> Option<EndingChange> {
    if then.outdated || now.outdated {
        return None;
    }
    let old_lines = then.start as usize - 1..old.len().min(then.end as usize + NEARBY_LINES);
    old_lines.zip(now.start as usize - 1..new.len()).find_map(|(before, after)| {
        match (old.is_unterminated(before), new.is_unterminated(after)) {
            (true, false) => Some(EndingChange::FinalNewlineAdded),
            (false, true) => Some(EndingChange::FinalNewlineRemoved),
            _ if old.ends_in_crlf(before) == new.ends_in_crlf(after) => None,
            _ if new.ends_in_crlf(after) => Some(EndingChange::ToCrlf),
            _ => Some(EndingChange::ToLf),
        }
    })
}

/// The edits to a cell's own text: near its lines, or for an output or the whole cell, anywhere.
fn edits_in_cell(before: &Notebook, place: CellPlace, after: &Notebook) -> Option<Edits> {
    let old = before.cell(place)?.source.clone();
    let new = match before.follow(place, after) {
        Some(at) => after.cell(at.cell?)?.source.clone(),
        None => Arc::default(),
    };
    let (start, end) = place.lines().unwrap_or((1, old.len() as u32));
    let hunks = Tracker::new(&old, &new).edits_near(start, end, NEARBY_LINES).cloned().collect();
    Some(Edits { old, new, hunks, ending: None })
}
