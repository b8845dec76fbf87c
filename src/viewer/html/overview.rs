//! What stands above the files: notices, commits, and threads on the review as a whole.

use maud::{Markup, html};

use super::{layout::with_code, thread::thread};
use crate::{
    model::{Changeset, CommitSummary, LeftOutReason, count},
    review::content::CurrentContent,
    viewer::render::code::{spell_out, visible},
    viewer::view::View,
};

const MOST_LEFT_OUT: usize = 20;

pub fn notices(view: &View, present: &CurrentContent) -> Markup {
    let (handle, review) = (view.handle, view.handle.review());
    let plain = [
        crate::review::content::blind_spot(handle.workspace(), review, present),
        present.problem().map(|problem| {
            format!(
                "This is the last snapshot, since the files cannot be read now. {}",
                problem.with_hint()
            )
        }),
        crate::review::sync::share_status(handle.workspace(), handle.id())
            .unwrap_or_default()
            .failure,
    ];
    let is_shown = view.is_latest() && !present.is_new();
    html! {
        @for text in plain.iter().flatten() { p.notice.warn { (with_code(&visible(text))) } }
        @for damaged in &review.damaged {
            .notice.bad {
                span {
                    code { (visible(&damaged.path)) } " cannot be read: " (visible(&damaged.reason)) "."
                    @if damaged.blocking { " It might hold a veto, so it blocks approval." }
                }
                button data-action="dismiss" data-id=(damaged.path) { "Dismiss" }
            }
        }
        @for path in &view.reviewer.damaged_drafts {
            p.notice.bad { span { "A draft cannot be read, and will not be sent. What is left of it is in " code { (path.display()) } "." } }
        }
        (left_out(if is_shown { &present.change } else { view.locator.change() }))
    }
}

pub fn left_out(change: &Changeset) -> Markup {
    let reason = |reason| match reason {
        LeftOutReason::TooLarge => "too large",
        LeftOutReason::ReplyFile => "the agent's reply file",
        LeftOutReason::Unstaged => "not staged",
        LeftOutReason::NestedRepository => "a repository of its own",
        LeftOutReason::Other => "left out",
    };
    html! {
        @if !change.left_out.is_empty() {
            p.notice { span {
                "An approval does not cover "
                @for (index, file) in change.left_out.iter().take(MOST_LEFT_OUT).enumerate() {
                    @if index > 0 { ", " }
                    code { (visible(&file.path)) } " (" (reason(file.reason)) ")"
                }
                @if change.left_out.len() > MOST_LEFT_OUT { " and " (change.left_out.len() - MOST_LEFT_OUT) " more" }
                "."
            } }
        }
    }
}

pub fn discussion(view: &View) -> Markup {
    html! { @for shown in view.threads_on(None) { (thread(view, shown, None)) } }
}

pub fn commits(view: &View) -> Markup {
    let record = &view.snapshot.record;
    // By message, since a rebase gives every commit a new id.
    let is_new = |index: usize| {
        let message = &record.commits[index].message;
        let times =
            |all: &[CommitSummary]| all.iter().filter(|commit| commit.message == *message).count();
        view.since
            .is_some_and(|since| times(&record.commits[..=index]) > times(&since.record.commits))
    };
    html! {
        @if !record.commits.is_empty() {
            details.commits open[record.commits.len() <= 3] {
                summary { (count(record.commits.len(), "commit")) @if record.uncommitted { ", and uncommitted work" } }
                ol {
                    @for (index, commit) in record.commits.iter().enumerate() {
                        @let (subject, body) = commit.message.split_once('\n').unwrap_or((&commit.message, ""));
                        li {
                            code { (commit.id.short()) }
                            div {
                                strong { (visible(subject)) } " " span.meta { "· " (visible(&commit.author)) }
                                @if is_new(index) { " " span.badge.accent { "New" } }
                                @if !body.trim().is_empty() { p { (spell_out(body.trim())) } }
                            }
                        }
                    }
                }
            }
        }
    }
}
