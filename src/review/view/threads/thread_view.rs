//! Threads as a reader sees them: where each stands, and what has changed there.

use std::iter;

use crate::{
    diff::Position,
    model::{FileChange, Message, RepoPath, Side, Thread},
    review::{
        content::{Edits, EndingChange, ThreadLocation},
        view::{
            files::{content::stored_entry, order::page_order},
            review_view::ReviewView,
        },
    },
};

/// The lines that a thread is on.
#[derive(Clone, Copy, Debug)]
pub struct ThreadLines {
    pub side: Side,
    pub position: Position,
}

impl ThreadLines {
    /// `None` unless the thread is on lines.
    pub(in crate::review::view) fn at(thread: &Thread, location: &ThreadLocation) -> Option<Self> {
        Some(Self { side: thread.target.anchor()?.side, position: location.position? })
    }
}

/// A thread, with its place in the diff of its file.
#[derive(Clone, Copy)]
pub struct ThreadInFile<'a> {
    pub thread: &'a Thread,
    /// Without any, it stands at the top of the file.
    pub lines: Option<ThreadLines>,
}

/// The threads on a file, located in the two sides that are shown.
pub fn threads_in_file<'a>(view: &'a ReviewView, file: &FileChange) -> Vec<ThreadInFile<'a>> {
    let mut threads = Vec::new();
    for thread in view.threads_on(Some(&file.path)) {
        let lines = match &view.step {
            Some(step) => {
                let found = step.lines_of(&view.locator, file, thread);
                found.map(|(side, position)| ThreadLines { side, position })
            }
            // The thread's lines exist only in one commit, so the whole change has no place for
            // them.
            None if thread.context.commit.is_some() => None,
            None => {
                on_removed_lines(view, file, thread).or_else(|| on_own_side(view, file, thread))
            }
        };
        threads.push(ThreadInFile { thread, lines });
    }
    threads
}

fn on_own_side(view: &ReviewView, file: &FileChange, thread: &Thread) -> Option<ThreadLines> {
    let anchor = thread.target.anchor()?;
    // The thread is on the base, which a comparison of rounds does not show. Put it at the
    // corresponding lines of the new side.
    if anchor.side == Side::Old && view.since.is_some() {
        let position =
            view.locator.position_in(thread, anchor, Some(stored_entry(file, Side::New)?));
        return Some(ThreadLines { side: Side::New, position });
    }
    let entry = stored_entry(file, anchor.side)?;
    let position = view.locator.position_in(thread, anchor, Some(entry));
    if position.start == 0 || position.start > position.end {
        return None;
    }
    // The commented lines of the base are gone. Whatever replaced them is not what the comment is
    // about, so show it at the top of the file.
    if position.outdated && anchor.side == Side::Old {
        return None;
    }
    Some(ThreadLines { side: anchor.side, position })
}

/// Places a comment that was written on the removed lines of this comparison of rounds. Such a
/// comment is anchored in the earlier round, and belongs on the old side. `None` for any other
/// thread.
fn on_removed_lines(view: &ReviewView, file: &FileChange, thread: &Thread) -> Option<ThreadLines> {
    let anchor = thread.target.anchor()?;
    let is_in_earlier_round = thread.snapshot == view.since?.record.id;
    let is_written_later = thread.comment.stamp.clock > view.snapshot.record.stamp.clock;
    if !is_in_earlier_round || !is_written_later || file.oversized {
        return None;
    }
    let position = view.locator.position_in(thread, anchor, file.old);
    if position.outdated || !view.locator.locate(thread).is_outdated() {
        return None;
    }
    Some(ThreadLines { side: Side::Old, position })
}

/// All that is shown of one thread.
pub struct ThreadView<'a> {
    pub thread: &'a Thread,
    /// The lines that it is about. `None` for a thread on a file or on the review.
    pub lines: Option<ThreadLines>,
    /// The lines that it quotes, if they are shown right above it.
    pub shown_at: Option<ThreadLines>,
    /// Whether nothing in it is published, so that it cannot be answered or resolved.
    pub is_draft: bool,
    /// Whether it is a finding that only drafts accept, so that it can still be set aside.
    pub is_accepted_in_draft: bool,
    /// Whether it starts out unfolded. Otherwise it takes one line.
    pub starts_open: bool,
    /// See [`ReviewView::is_answered`].
    pub is_answered: bool,
    /// Whether it has a question that the agent has yet to answer.
    pub awaits_agent: bool,
    /// The comment, even if it was deleted, and then the replies.
    pub messages: Vec<MessageView<'a>>,
    pub changed_here: ChangedHere,
}

/// A comment or a reply.
pub struct MessageView<'a> {
    pub message: &'a Message,
    pub is_draft: bool,
    /// Whether this reviewer may edit and delete it.
    pub is_editable: bool,
}

/// What the author has done at a thread's lines since it was written.
pub enum ChangedHere {
    Edits(Edits),
    /// Edits that the nearest unfolded thread above it has too.
    AsAbove,
    /// Their text is the same, but not how one of them ends.
    Ending(EndingChange),
    /// The lines are still there in a later snapshot, and nothing near them has changed.
    Nothing,
    /// The thread is not on lines, its lines are lost, or no later snapshot is shown.
    Unknown,
}

impl<'a> ThreadView<'a> {
    /// This may replay and diff the thread's file, so call it only for a thread that is shown.
    pub fn new(view: &ReviewView, in_file: ThreadInFile<'a>) -> Self {
        let thread = in_file.thread;
        let location = view.locator.locate(thread);
        let shown_at = in_file.lines.filter(|lines| !lines.position.outdated);
        let lines = match shown_at {
            Some(lines) if view.step.is_some() => Some(lines),
            // The snapshot has lost these lines, but a comparison still shows them as removed.
            Some(lines) if lines.side == Side::Old && location.is_outdated() => Some(lines),
            _ => ThreadLines::at(thread, &location),
        };

        let mut messages = Vec::new();
        for message in iter::once(&thread.comment).chain(&thread.replies) {
            let is_editable = message.stamp.author.is(&view.reviewer.author) && !message.deleted;
            let is_draft = view.is_draft(message);
            messages.push(MessageView { message, is_draft, is_editable });
        }
        Self {
            thread,
            lines,
            shown_at,
            is_draft: thread.messages().all(|message| view.is_draft(message)),
            is_accepted_in_draft: thread.is_finding()
                && thread.messages_from_people().all(|message| view.is_draft(message)),
            starts_open: starts_open(view, thread),
            is_answered: view.is_answered(thread),
            awaits_agent: thread.awaits_answer(),
            messages,
            changed_here: changed_here(view, thread, &location),
        }
    }

    /// The same, for a thread that stands under those of `above`, which are in the order of the
    /// page. Several threads in one hunk then show its edit once.
    pub fn below(
        view: &ReviewView,
        in_file: ThreadInFile<'a>,
        above: impl DoubleEndedIterator<Item = ThreadInFile<'a>>,
    ) -> Self {
        let mut shown = Self::new(view, in_file);
        let ChangedHere::Edits(edits) = &shown.changed_here else { return shown };
        let Some(nearest) = above.rev().find(|other| starts_open(view, other.thread)) else {
            return shown;
        };
        let nearest = Self::new(view, nearest);
        let ChangedHere::Edits(theirs) = &nearest.changed_here else { return shown };
        let is_repeat = edits.hunks.iter().all(|hunk| theirs.hunks.contains(hunk))
            && edits.old.as_str() == theirs.old.as_str();
        if is_repeat && (nearest.unfolds_edits() || !shown.unfolds_edits()) {
            shown.changed_here = ChangedHere::AsAbove;
        }
        shown
    }

    /// Whether its lines are gone because the author has edited them.
    pub fn is_changed(&self) -> bool {
        let is_outdated = self.lines.is_some_and(|lines| lines.position.outdated);
        is_outdated && matches!(self.changed_here, ChangedHere::Edits(_) | ChangedHere::AsAbove)
    }

    /// Whether the edits at its lines are shown without being asked for.
    pub fn unfolds_edits(&self) -> bool {
        self.is_answered || self.is_changed()
    }
}

/// Whether a thread starts unfolded. One that the agent has answered does, and so does an active
/// one on a file. An active thread on the whole review does only if it has a message since the last
/// submission, because threads from earlier rounds would push the code down the page.
fn starts_open(view: &ReviewView, thread: &Thread) -> bool {
    if view.is_answered(thread) {
        return true;
    }
    if !view.is_active(thread) {
        return false;
    }
    if thread.target.path().is_some() {
        return true;
    }
    let last_submission = view.review().submissions.last();
    let submitted_at = last_submission.map_or(0, |submission| submission.stamp.clock);
    thread.messages().any(|message| message.stamp.clock > submitted_at)
}

fn changed_here(view: &ReviewView, thread: &Thread, location: &ThreadLocation) -> ChangedHere {
    let written_on = view.review().snapshot(thread.snapshot);
    if !written_on.is_some_and(|snapshot| view.is_later_than(snapshot)) {
        return ChangedHere::Unknown;
    }
    match view.locator.edits_at(thread) {
        Some(edits) if !edits.hunks.is_empty() => ChangedHere::Edits(edits),
        Some(Edits { ending: Some(change), .. }) => ChangedHere::Ending(change),
        _ if thread.target.anchor().is_some() && !location.is_outdated() => ChangedHere::Nothing,
        _ => ChangedHere::Unknown,
    }
}

/// The threads on the review as a whole.
pub fn discussion<'a>(view: &'a ReviewView) -> Vec<ThreadView<'a>> {
    let threads = view.threads_on(None).iter();
    threads.map(|thread| ThreadView::new(view, ThreadInFile { thread, lines: None })).collect()
}

/// Every thread with its file: those on the review first, and then by file and by line.
pub fn threads_in_page_order<'a>(view: &'a ReviewView) -> Vec<(Option<&'a RepoPath>, &'a Thread)> {
    let mut ordered = Vec::new();
    for (path, threads) in &view.threads {
        ordered.extend(threads.iter().map(|thread| (path.as_ref(), thread)));
    }
    ordered.sort_by_cached_key(|(path, thread)| {
        let last_line = view.locator.locate(thread).position.map(|position| position.end);
        (path.map(|path| page_order(view, path)), last_line)
    });
    ordered
}
