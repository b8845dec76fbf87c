//! The checks that suikou ran, each on one line that unfolds into its output.

use maud::{Markup, html};

use crate::{
    model::{CheckRecord, CheckState, Retry, ReviewId, list_paths},
    review::view::CheckView,
    viewer::render::code::{spell_out, visible},
};

/// The latest run of each check.
pub fn checks(review: ReviewId, checks: &[CheckView]) -> Markup {
    html! {
        @for check_view in checks { (check(review, check_view)) }
    }
}

fn check(review: ReviewId, view: &CheckView) -> Markup {
    let CheckState { record, is_current, retry } = &view.state;
    let (class, result) = match retry {
        _ if !record.passed() => ("bad", "Failed"),
        Some(Retry::OtherCommand) => ("warn", "Passed with another command"),
        Some(Retry::NoEdit) => ("warn", "Passed on a retry"),
        None if *is_current => ("good", "Passed"),
        None => ("", "Passed"),
    };
    let author = &record.stamp.author;
    html! {
        details.fact.run data-check=(record.name) data-key=(record.id) {
            summary {
                strong { (visible(&record.name)) }
                span class={ "badge " (class) } { (result) }
                @if !is_current { span.badge.warn { "Not current" } }
                @if !record.uncovered.is_empty() { span.badge.warn { "With unseen files" } }
                code.gist { (visible(&record.command)) }
                span.meta { (duration(record)) }
            }
            p.meta {
                "suikou ran this for " span title=(author.email) { (visible(author.shown_name())) }
                " on " (record.stamp.time.format("%-d %b %Y at %H:%M UTC"))
                ". It exited with " (record.exit_status) "."
                @if !is_current { " The change is no longer the one that it ran on." }
                @if !record.uncovered.is_empty() {
                    " This work was on disk, and is not in the review: "
                    (visible(list_paths(&record.uncovered))) "."
                }
                @if view.is_output_elsewhere {
                    " Its output stayed in the clone that ran it, since it had no "
                    code { "--share-output" } "."
                }
                @if view.has_more {
                    " "
                    a href={ "../reviews/" (review) "/check?id=" (record.id) } target="_blank" {
                        "Show all the output that was kept"
                    }
                }
            }
            pre.command { "$ " (spell_out(&record.command)) }
            @if !view.tail.is_empty() {
                .output tabindex="0" { pre { @if view.has_more { "…\n" } (spell_out(&view.tail)) } }
            }
        }
    }
}

fn duration(record: &CheckRecord) -> String {
    match record.duration_ms {
        milliseconds @ 0..1000 => format!("{milliseconds} ms"),
        milliseconds @ 1000..60_000 => format!("{:.1} s", milliseconds as f64 / 1000.0),
        milliseconds => format!("{} min {} s", milliseconds / 60_000, milliseconds / 1000 % 60),
    }
}

/// What to tell a reviewer of the checks that failed or are not current, as they finish.
pub fn warning(checks: &[CheckState]) -> Markup {
    if checks.is_empty() {
        return Markup::default();
    }
    html! {
        p.notice.warn {
            span {
                @for check in checks {
                    "The check " code { (visible(&check.record.name)) }
                    @match (check.record.passed(), check.is_current) {
                        (false, true) => " failed. ",
                        (false, false) => " failed, and is not current: it ran on another version. ",
                        (true, _) => " is not current: it passed on another version of the change. ",
                    }
                }
            }
        }
    }
}
