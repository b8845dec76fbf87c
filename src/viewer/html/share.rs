//! The form that shares a review.

use maud::{Markup, html};

use super::layout::form_end;
use crate::{
    model::count,
    review::{sync::Publication, view::ShareForm},
    viewer::render::code::visible,
};

/// The form. It is fetched when its dialog opens, so that it names the files as they are then.
pub fn form(form: &ShareForm) -> Markup {
    html! {
        form {
            p {
                "Everyone who can fetch from the remote gets the reviewed files of every round, "
                "committed or not, and all that is published here from now on. "
                "Drafts stay private."
            }
            (untracked_files(&form.publication))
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

/// The script sends this list back, and the push is refused if it would publish any other.
fn untracked_files(publication: &Publication) -> Markup {
    let untracked = &publication.untracked;
    html! {
        #share-files .notice.warn hidden[untracked.is_empty()] {
            div {
                "This publishes " (count(untracked.len(), "untracked file")) ": "
                ul.paths {
                    @for path in untracked {
                        li {
                            input type="hidden" name="untracked" value=(path);
                            code { (visible(path)) }
                            @if publication.ignored.contains(path) { strong { " ignored by git" } }
                        }
                    }
                }
            }
        }
    }
}
