//! The list of all threads. Its lines are fetched only once it is unfolded.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::{layout::with_code, thread::place_label};
use crate::{
    model::count,
    review::view::{ThreadRow, ThreadStatus},
    viewer::render::gist::gist,
};

const MOST_ROWS: usize = 500;

/// The folded list. `counts` says how many threads have each status.
pub fn frame(counts: &BTreeMap<ThreadStatus, usize>) -> Markup {
    html! {
        details.fact #thread-list {
            summary {
                strong { "Threads" }
                span.gist #thread_counts { (summary(counts)) }
            }
            #thread-rows {}
        }
    }
}

/// The counts in words. It is empty if there is no thread, which hides the list.
pub fn summary(counts: &BTreeMap<ThreadStatus, usize>) -> Markup {
    html! {
        @for (index, (status, number)) in counts.iter().enumerate() {
            @if index > 0 { " · " }
            @match status {
                ThreadStatus::Draft => (count(*number, "draft")),
                ThreadStatus::Finding => (count(*number, "finding")),
                _ => { (number) " " (label(*status).to_lowercase()) },
            }
        }
    }
}

fn label(status: ThreadStatus) -> &'static str {
    match status {
        ThreadStatus::Answered => "Answered",
        ThreadStatus::Draft => "Draft",
        ThreadStatus::Open => "Open",
        ThreadStatus::Finding => "Finding",
        ThreadStatus::Resolved => "Resolved",
        ThreadStatus::SetAside => "Set aside",
    }
}

/// The lines of the list.
pub fn rows(rows: &[ThreadRow]) -> Markup {
    html! {
        @for thread_row in rows.iter().take(MOST_ROWS) { (row(thread_row)) }
        @if rows.len() > MOST_ROWS { p.meta { "and " (rows.len() - MOST_ROWS) " more" } }
    }
}

fn row(row: &ThreadRow) -> Markup {
    let thread = row.thread;
    let class = match row.status {
        ThreadStatus::Answered => "accent",
        ThreadStatus::Draft => "warn",
        ThreadStatus::Open if thread.requires_fix() => "bad",
        ThreadStatus::Resolved => "good",
        ThreadStatus::Open | ThreadStatus::Finding | ThreadStatus::SetAside => "",
    };
    let first_words = thread.messages().next().map_or("", |message| &message.body);
    html! {
        a href={ "#thread=" (thread.id()) } {
            span class={ "badge " (class) } { (label(row.status)) }
            span.gist { (with_code(&gist(first_words, 140))) }
            span.meta {
                (place_label(row.path, row.lines, thread.context.commit.as_ref()))
            }
        }
    }
}
