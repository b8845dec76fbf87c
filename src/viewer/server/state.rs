//! Gathering what a review's page tells its scripts.

use std::collections::BTreeSet;

use crate::{
    error::Result,
    review::{
        OpenReview,
        content::CurrentContent,
        view::{self, ReviewView},
    },
    viewer::{
        fingerprint::fingerprint,
        html::{self, review::LiveParts},
        page_state::{FileState, PageState, ThreadState},
        render::{prose::Prose, section},
    },
};

/// The state of the page that shows `view`, without the markup that only a poll needs.
pub fn page_state(view: &ReviewView, content: &CurrentContent, version: String) -> PageState {
    let mut files = Vec::new();
    let paths = view.paths_with_threads().chain(view.viewed()).chain(view.judged_paths());
    for path in BTreeSet::from_iter(paths.chain(view.flags().paths())) {
        let file = FileState {
            mark: section::mark(view, path),
            open: view.active_threads_on(path),
            findings: view
                .threads_on(Some(path))
                .iter()
                .filter(|thread| thread.is_undecided())
                .count(),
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
            answered: view.is_answered(thread),
            finding: thread.is_undecided(),
        });
    }
    let newer = view::newer_content(view, content);
    PageState {
        version,
        name: view.review().name.clone(),
        title: html::review::title(view.review(), newer),
        drafts: view.draft_count(),
        picture_bytes: view.workspace().env().config.limits.picture_bytes,
        newer: newer.map(html::status::newer_text),
        is_plan: view.is_plan(),
        guide: fingerprint(view.review().guide_in(view.resolved().snapshot)),
        has_new_commits: content.has_new_commits(view.review()),
        files,
        threads,
        parts: None,
    }
}

/// What a page shows that can change while it is open.
pub fn live_parts<'a>(
    open: &'a OpenReview,
    view: &'a ReviewView,
    content: &'a CurrentContent,
    prose: &Prose<'a>,
) -> Result<LiveParts<'a>> {
    let header = view::header(open, content)?;
    let assessment = &header.judgement.assessment;
    Ok(LiveParts {
        rounds: view::rounds(view),
        notices: view::notices(view, content, assessment)?,
        checklist: view::checklist(assessment, &open.me()),
        description: prose.description(),
        flags: view.flags(),
        checks: view::checks(view, content),
        commits: view::commits(view, content)?,
        thread_counts: view::thread_counts(view),
        timeline: view::timeline(open, &assessment.facts),
        discussion: view::discussion(view).into_iter().map(|thread| prose.thread(thread)).collect(),
        header,
    })
}
