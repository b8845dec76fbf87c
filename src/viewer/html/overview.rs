//! What stands above the files: notices and commits.

use maud::{Markup, html};

use super::layout::with_code;
use crate::{
    model::{LeftOut, LeftOutReason, count},
    review::view::{CommitView, Commits, Notices},
    viewer::render::code::{spell_out, visible},
};

const MOST_LEFT_OUT: usize = 20;
/// A longer list of commits starts out closed.
const MOST_COMMITS_OPEN: usize = 3;

/// Whatever is wrong with the review, or missing from it.
pub fn notices(notices: &Notices) -> Markup {
    html! {
        @for warning in &notices.warnings {
            p.notice.warn { span { (with_code(&visible(warning))) } }
        }
        @for record in notices.damaged_records {
            .notice.bad {
                span {
                    code { (visible(&record.path)) }
                    " cannot be read: " (visible(&record.reason)) "."
                    @if record.blocking { " It might hold a veto, so it blocks approval." }
                }
                button data-action="dismiss" data-id=(record.path) { "Dismiss" }
            }
        }
        @for path in notices.damaged_drafts {
            p.notice.bad {
                span {
                    "A draft cannot be read, and will not be sent. What is left of it is in "
                    code { (path.display()) } "."
                }
            }
        }
        (left_out(notices.left_out))
    }
}

/// The notice that names the files that an approval does not cover, if there are any.
pub fn left_out(files: &[LeftOut]) -> Markup {
    if files.is_empty() {
        return Markup::default();
    }
    html! {
        p.notice {
            span {
                "An approval does not cover "
                @for (index, file) in files.iter().take(MOST_LEFT_OUT).enumerate() {
                    @if index > 0 { ", " }
                    code { (visible(&file.path)) } " (" (reason_text(file.reason)) ")"
                }
                @if files.len() > MOST_LEFT_OUT { " and " (files.len() - MOST_LEFT_OUT) " more" }
                "."
            }
        }
    }
}

fn reason_text(reason: LeftOutReason) -> &'static str {
    match reason {
        LeftOutReason::TooLarge => "too large",
        LeftOutReason::ReplyFile => "the agent's reply file",
        LeftOutReason::Unstaged => "not staged",
        LeftOutReason::NestedRepository => "a repository of its own",
        LeftOutReason::HiddenVersion => "its staged or committed version, which differs",
        LeftOutReason::InvalidName => "a name that git refuses",
        LeftOutReason::Placeholder => "an empty read-only file, or a device",
        LeftOutReason::Other => "left out",
    }
}

/// The commits of the shown snapshot, if it has any.
pub fn commits(commits: &Commits) -> Markup {
    if commits.all.is_empty() {
        return Markup::default();
    }
    html! {
        details.commits open[commits.all.len() <= MOST_COMMITS_OPEN] {
            summary {
                (count(commits.all.len(), "commit"))
                @if commits.has_uncommitted_work { ", and uncommitted work" }
            }
            ol {
                @for commit_view in &commits.all { (commit(commit_view)) }
            }
        }
    }
}

fn commit(commit_view: &CommitView) -> Markup {
    let commit = commit_view.commit;
    let (subject, body) = commit.message.split_once('\n').unwrap_or((&commit.message, ""));
    html! {
        li {
            code { (commit.id.short()) }
            div {
                strong { (visible(subject)) } " "
                span.meta { "· " (visible(&commit.author)) }
                @if commit_view.is_new { " " span.badge.accent { "New" } }
                @if !body.trim().is_empty() { p { (spell_out(body.trim())) } }
            }
        }
    }
}
