//! Every thread on one line, with its state.

use std::collections::BTreeMap;

use super::thread_view::{ThreadLines, threads_in_page_order};
use crate::{
    model::{RepoPath, Thread},
    review::view::review_view::ReviewView,
};

/// Where a thread stands. They are in the order in which a reviewer would look at them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ThreadStatus {
    /// The author's agent had the last word, and the reviewer has yet to deal with that.
    Answered,
    /// It holds a draft of this reviewer's.
    Draft,
    Open,
    /// It is a finding that nobody has accepted or set aside.
    Finding,
    Resolved,
    SetAside,
}

/// One line of the list.
pub struct ThreadRow<'a> {
    pub thread: &'a Thread,
    pub status: ThreadStatus,
    /// `None` for a thread on the review.
    pub path: Option<&'a RepoPath>,
    pub lines: Option<ThreadLines>,
}

/// The threads by their status, and within each in the order of the page.
pub fn thread_list<'a>(view: &'a ReviewView) -> Vec<ThreadRow<'a>> {
    let mut rows = Vec::new();
    for (path, thread) in threads_in_page_order(view) {
        let lines = ThreadLines::at(thread, &view.locator.locate(thread));
        rows.push(ThreadRow { thread, status: status(view, thread), path, lines });
    }
    rows.sort_by_key(|row| row.status);
    rows
}

/// How many threads have each status, if any does.
pub fn thread_counts(view: &ReviewView) -> BTreeMap<ThreadStatus, usize> {
    let mut counts = BTreeMap::new();
    for thread in view.threads.values().flatten() {
        *counts.entry(status(view, thread)).or_default() += 1;
    }
    counts
}

fn status(view: &ReviewView, thread: &Thread) -> ThreadStatus {
    if thread.messages().any(|message| view.is_draft(message)) {
        return ThreadStatus::Draft;
    }
    match (thread.is_open(), thread.is_unaccepted()) {
        (true, true) => ThreadStatus::Finding,
        (false, true) => ThreadStatus::SetAside,
        (_, false) if view.is_answered(thread) => ThreadStatus::Answered,
        (false, false) => ThreadStatus::Resolved,
        (true, false) => ThreadStatus::Open,
    }
}
