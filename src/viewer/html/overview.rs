//! The notices above the files.

use maud::{Markup, html};

use super::layout::with_code;
use crate::{
    model::{LeftOut, LeftOutReason, count},
    review::view::Notices,
    viewer::render::code::visible,
};

const MOST_LEFT_OUT: usize = 20;
/// How many of the files that a shared review keeps back are named.
pub const MOST_WITHHELD: usize = 200;

/// Whatever is wrong with the review, or missing from it.
pub fn notices(notices: &Notices) -> Markup {
    html! {
        @for warning in &notices.warnings {
            p.notice.warn { span { (with_code(&visible(warning))) } }
        }
        @for (review, text) in &notices.from_other_reviews {
            .notice.bad {
                span { (with_code(&visible(text))) }
                a.button href={ "../reviews/" (review) } { "Open that review" }
            }
        }
        @for (record, blocks) in &notices.damaged_records {
            .notice.bad {
                span {
                    code { (visible(&record.path)) }
                    " cannot be read: " (visible(&record.reason)) "."
                    @if *blocks { " It might hold a veto or a failure, so it blocks approval." }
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
        (withheld(notices))
        (left_out(notices.left_out.iter().filter(|file| !file.reason.is_withheld())))
    }
}

/// The notice that names the files which a shared review keeps on its author's machine.
fn withheld(notices: &Notices) -> Markup {
    let files = Vec::from_iter(notices.left_out.iter().filter(|file| file.reason.is_withheld()));
    if files.is_empty() {
        return Markup::default();
    }
    let who = if notices.can_include { "Track" } else { "The author can track" };
    let other_way =
        if notices.can_include { "tick it here" } else { "run `suikou push --include <path>`" };
    let remedies = format!(
        "{who} what belongs to the work with {}, and have git ignore the rest. To publish a file \
         untracked, {other_way}.",
        notices.command_to_track
    );
    html! {
        form #withheld .notice.warn {
            div {
                strong { "This shared review leaves out " (count(files.len(), "file")) " that git does not track." }
                ul.paths.ticks[notices.can_include] {
                    @for file in files.iter().take(MOST_WITHHELD) {
                        li {
                            @if notices.can_include {
                                label {
                                    input type="checkbox" name="include" value=(file.path);
                                    (withheld_name(file))
                                }
                            } @else {
                                (withheld_name(file))
                            }
                        }
                    }
                    @if files.len() > MOST_WITHHELD { li { "and " (files.len() - MOST_WITHHELD) " more" } }
                }
                (with_code(&remedies))
            }
            @if notices.can_include {
                button type="button" data-action="include" { "Publish the ticked files" }
            }
        }
    }
}

fn withheld_name(file: &LeftOut) -> Markup {
    html! {
        code { (visible(&file.path)) }
        @if file.reason == LeftOutReason::Ignored { " (" (reason_text(file.reason)) ")" }
    }
}

/// The notice that names the files that an approval does not cover, if there are any.
pub fn left_out<'a>(files: impl Iterator<Item = &'a LeftOut>) -> Markup {
    let files = Vec::from_iter(files);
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
        LeftOutReason::HiddenEdit => "an edit that git is told to overlook",
        LeftOutReason::InvalidName => "a name that git refuses",
        LeftOutReason::Placeholder => "an empty read-only file, or a device",
        LeftOutReason::Untracked => "not tracked by git",
        LeftOutReason::Ignored => "ignored by git",
        LeftOutReason::Other => "left out",
    }
}
