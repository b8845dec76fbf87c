//! Where each thread stands in some later content. Anchors never change; this is derived.

use std::{cell::RefCell, collections::HashMap, rc::Rc, sync::Arc};

use super::{CurrentContent, Handle, handle::text};
use crate::{
    diff::{Hunk, Position, Text, Tracker},
    error::{Atom, Result},
    git::Repo,
    model::{
        Anchor, Changeset, Entry, FileChange, Oid, Rename, RepoPath, Side, Snapshot, SnapshotId,
        Target, Thread,
    },
    source::{Replay, replay},
};

#[derive(Clone, Debug)]
pub struct Place {
    /// `None` for a comment on the review.
    pub path: Option<RepoPath>,
    /// `None` unless the comment is on lines.
    pub position: Option<Position>,
}

impl Place {
    pub fn is_outdated(&self) -> bool {
        self.position.is_some_and(|position| position.outdated)
    }
}

pub struct Edits {
    pub old: Arc<Text>,
    pub new: Arc<Text>,
    pub hunks: Vec<Hunk>,
}

pub struct ThreadLocator<'a> {
    handle: &'a Handle<'a>,
    change: Arc<Changeset>,
    /// The content is that of this snapshot, or came after it by `moves`.
    snapshot: Option<SnapshotId>,
    moves: &'a [Rename],
    /// Whether `change` is exactly that snapshot's.
    exact: bool,
    tree: Option<Oid>,
    trackers: RefCell<Trackers>,
}

/// By the ids of the two files. A binary file has none.
type Trackers = HashMap<(Oid, Oid), Option<Rc<Tracker>>>;

impl<'a> ThreadLocator<'a> {
    pub fn for_present(handle: &'a Handle, present: &'a CurrentContent) -> Self {
        let snapshot = handle.review().latest_snapshot().map(|snapshot| snapshot.record.id);
        let (change, moves, exact) = (present.change.clone(), &present.moves, !present.is_new);
        Self {
            handle,
            change,
            snapshot,
            moves,
            exact,
            tree: present.tree,
            trackers: RefCell::default(),
        }
    }

    pub fn for_snapshot(handle: &'a Handle, snapshot: &Snapshot) -> Result<Self> {
        let (change, snapshot) = (handle.changeset(snapshot)?, Some(snapshot.record.id));
        Ok(Self {
            handle,
            change,
            snapshot,
            moves: &[],
            exact: true,
            tree: None,
            trackers: RefCell::default(),
        })
    }

    pub fn change(&self) -> &Changeset {
        &self.change
    }

    /// The path here of the file that snapshot `from` calls `path`.
    pub fn follow(&self, path: &RepoPath, from: SnapshotId) -> RepoPath {
        let path = self.handle.review().follow(path, from, self.snapshot.unwrap_or(from));
        Rename::forward(self.moves, &path).clone()
    }

    pub fn path(&self, thread: &Thread) -> Option<RepoPath> {
        thread.target.path().map(|path| self.follow(path, thread.snapshot))
    }

    pub fn place(&self, thread: &Thread) -> Place {
        let path = self.path(thread);
        let position = thread.target.anchor().zip(path.as_ref()).map(|(anchor, path)| {
            if self.exact && self.snapshot == Some(thread.snapshot) {
                return Position {
                    start: anchor.start_line,
                    end: anchor.end_line,
                    outdated: false,
                };
            }
            self.position_in(thread, anchor, self.entry(path, anchor.side))
        });
        Place { path, position }
    }

    /// What a thread is about, with the path and the line numbers that it has here.
    pub fn target(&self, thread: &Thread) -> Target {
        let place = self.place(thread);
        match (place.path, thread.target.anchor().zip(place.position)) {
            (None, _) => Target::Review,
            (Some(path), None) => Target::File { path },
            (Some(path), Some((anchor, at))) => Target::Located {
                path,
                anchor: Anchor { start_line: at.start, end_line: at.end, ..anchor.clone() },
            },
        }
    }

    /// Where a thread's lines are in the file `entry`.
    pub fn position_in(&self, thread: &Thread, anchor: &Anchor, entry: Option<Entry>) -> Position {
        let (start, end) = (anchor.start_line, anchor.end_line);
        match self.anchored_file(thread).zip(entry) {
            Some((then, now)) if then.id == now.id => {
                Some(Position { start, end, outdated: false })
            }
            Some((then, now)) => self.tracker(then, now).map(|tracker| tracker.follow(start, end)),
            None => None,
        }
        .unwrap_or(Position { start, end, outdated: true })
    }

    /// One side of a file, if it can be read. A file that was reverted is the same on both.
    pub fn entry(&self, path: &RepoPath, side: Side) -> Option<Entry> {
        match self.change.file(path) {
            Some(file) => file.side(side).filter(|_| !file.oversized),
            None => {
                let (repo, limit) = (&self.handle.repo, self.handle.env.config.limits.file_bytes);
                repo.lookup(self.tree?, path)
                    .ok()?
                    .filter(|entry| repo.size(entry.id).is_some_and(|size| size <= limit))
            }
        }
    }

    /// The file as it was when the comment was written on it.
    pub fn anchored_file(&self, thread: &Thread) -> Option<Entry> {
        let change = self.handle.changeset(self.handle.review().snapshot(thread.snapshot)?).ok()?;
        change.file(thread.target.path()?)?.side(thread.target.anchor()?.side)
    }

    /// What the author has changed at a thread's lines since it was written. `None` if it is not on
    /// lines, or if the file's change is the same.
    pub fn edits_at(&self, thread: &Thread) -> Option<Edits> {
        /// A fix is often next to the lines that it is about.
        const NEARBY: usize = 3;
        let (anchor, path) = (thread.target.anchor()?, self.path(thread)?);
        let then = self.handle.changeset(self.handle.review().snapshot(thread.snapshot)?).ok()?;
        let (then, now) = (then.file(thread.target.path()?)?, self.change.file(&path)?);
        // Replayed on the present base, so that upstream's edits are not taken for the fix.
        let before = match replay(&self.handle.repo, then, now.old).ok()? {
            Replay::Clean(replayed) => replayed,
            Replay::Conflict => then.new,
        };
        let (before, after) = before
            .zip(now.new)
            .filter(|(before, after)| before.id != after.id && !now.oversized)?;
        let at = self.position_in(thread, anchor, Some(before));
        let hunks =
            self.tracker(before, after)?.edits_near(at.start, at.end, NEARBY).cloned().collect();
        Some(Edits {
            old: self.handle.text(before).ok()??,
            new: self.handle.text(after).ok()??,
            hunks,
        })
    }

    pub fn tracker(&self, then: Entry, now: Entry) -> Option<Rc<Tracker>> {
        let text = |entry| self.handle.text(entry).ok().flatten();
        let build = || Some(Rc::new(Tracker::new(&*text(then)?, &*text(now)?)));
        self.trackers.borrow_mut().entry((then.id, now.id)).or_insert_with(build).clone()
    }
}

/// The anchor for these lines of a file in `change`.
pub(super) fn anchor(
    repo: &Repo,
    change: &Changeset,
    path: &RepoPath,
    side: Option<Side>,
    lines: (u32, u32),
) -> Result<Anchor> {
    let file = file_in(change, path)?;
    let side = side.unwrap_or(if file.new.is_some() { Side::New } else { Side::Old });
    let text: Option<Arc<Text>> =
        file.side(side).filter(|_| !file.oversized).map_or(Ok(None), |entry| text(repo, entry))?;
    let (start_line, end_line) = lines;
    let quote =
        text.as_ref().and_then(|text| text.quote(start_line, end_line)).ok_or_else(|| {
            let has = text.map_or(0, |text| text.len());
            let hint = if has == 0 {
                "Comment on the file as a whole.".to_owned()
            } else {
                format!("Give a rising range within 1-{has}.")
            };
            Atom::InvalidRange.error(
                format!("Lines {start_line}-{end_line} are not in {path}, which has {has}"),
                hint,
            )
        })?;
    Ok(Anchor { start_line, end_line, quote, side })
}

pub(super) fn file_in<'a>(change: &'a Changeset, path: &RepoPath) -> Result<&'a FileChange> {
    change.file(path).ok_or_else(|| {
        Atom::FileNotFound.error(
            format!("{path} is not a file of this review"),
            "`suikou review files <review-id>` lists them.",
        )
    })
}
