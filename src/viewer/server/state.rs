//! Gathering what a review's page tells its scripts.

use crate::{
    review::{
        content::CurrentContent,
        view::{self, ReviewView},
    },
    viewer::{
        html,
        page_state::{FileState, PageState, ThreadState},
        render::section,
    },
};

/// The state of the page that shows `view`, without the markup that only a poll needs.
pub fn page_state(view: &ReviewView, content: &CurrentContent, version: String) -> PageState {
    let mut files = Vec::new();
    for path in view.paths_with_threads().chain(view.viewed()).chain(view.judged_paths()) {
        let file = FileState {
            mark: section::mark(view, path),
            open: view.active_threads_on(path),
            viewed: view.viewed().contains(path),
            needed: view.has_threads_to_show(path),
        };
        files.push((path.to_string(), file));
    }
    let mut threads = Vec::new();
    for (path, thread) in view::threads_in_page_order(view) {
        threads.push(ThreadState {
            id: thread.id(),
            path: path.cloned(),
            open: view.is_active(thread),
            answered: view::agent_replied_last(thread),
        });
    }
    let newer = view::newer_content(view, content);
    PageState {
        version,
        name: view.review().name.clone(),
        title: html::review::title(view.review(), newer),
        drafts: view.draft_count(),
        newer: newer.map(html::status::newer_text),
        files,
        threads,
        parts: None,
    }
}
