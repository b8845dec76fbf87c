//! The notices above the files.

use maud::{Markup, html};

use super::layout::with_code;
use crate::{
    model::{LeftOut, LeftOutReason},
    review::view::Notices,
    viewer::render::code::visible,
};

const MOST_LEFT_OUT: usize = 20;

/// Whatever is wrong with the review, or missing from it.
pub fn notices(notices: &Notices) -> Markup {
    html! {
        @for warning in &notices.warnings {
            p.notice.warn { span { (with_code(&visible(warning))) } }
        }
        @for record in &notices.damaged_records {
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
