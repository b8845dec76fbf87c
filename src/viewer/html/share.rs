//! The form that shares a review.

use maud::{Markup, html};

use super::layout::{form_end, with_code};
use crate::{model::count, review::view::ShareForm, viewer::render::code::visible};

/// The form. It is fetched when its dialog opens, so that it names the files as they are then.
pub fn form(form: &ShareForm) -> Markup {
    html! {
        form {
            p {
                "Everyone who can fetch from the remote gets the reviewed files of every round, "
                "committed or not, and all that is published here from now on. "
                "Drafts, and what checks print, stay private."
            }
            #share-files { (untracked_files(form)) (check_output(form)) }
            label.field {
                "Remote"
                select name="remote" {
                    @for remote in &form.remotes {
                        option selected[form.default_remote.as_ref() == Some(remote)] { (remote) }
                    }
                }
            }
            label.check {
                input type="checkbox" name="as_branches";
                "This host accepts only branches"
            }
            (form_end("Share", "primary"))
        }
    }
}

/// The review is shared whole or not at all, so each of these has to be ticked.
fn untracked_files(form: &ShareForm) -> Markup {
    if form.untracked.is_empty() {
        return Markup::default();
    }
    let remedies = format!(
        "Track what belongs to the work with {}. If a file must stay private, have git ignore it, \
         and start a fresh review. To publish them untracked, tick each.",
        form.command_to_track
    );
    html! {
        .notice.warn {
            div {
                strong { "This review holds " (count(form.untracked.len(), "file")) " that git does not track." }
                ul.paths.ticks {
                    @for path in &form.untracked {
                        li {
                            label {
                                input type="checkbox" name="include" value=(path) required;
                                code { (visible(path)) }
                                @if form.ignored.contains(path) { span.badge.bad { "Ignored by git" } }
                            }
                        }
                    }
                }
                (with_code(&remedies))
            }
        }
    }
}

fn check_output(form: &ShareForm) -> Markup {
    if form.checks_with_output.is_empty() {
        return Markup::default();
    }
    let names = Vec::from_iter(form.checks_with_output.iter().map(String::as_str)).join(", ");
    html! {
        .notice.warn {
            div {
                strong { "An earlier suikou stored what these checks printed: " (visible(names)) ". " }
                "If that must stay private, start a fresh review."
                .ticks {
                    label { input type="checkbox" name="share_output" required; "Publish their output" }
                }
            }
        }
    }
}
