//! Vetoes and their dismissal: in a review's last dialog, and on the page of a deleted one.

use maud::{Markup, html};

use super::layout::{self, form_end};
use crate::{review::view::Vetoes, viewer::render::code::visible};

/// A notice for each veto, with a way to dismiss it if the policy allows that.
pub fn notices(vetoes: &Vetoes) -> Markup {
    html! {
        @for veto in &vetoes.list {
            .notice.bad {
                span {
                    (visible(&veto.author.name))
                    @if veto.awaits_edits {
                        " approved with edits. Until those are made, that is a veto on what you see."
                    } @else {
                        " requested changes in round " (veto.round)
                        ". While that veto stands, the change is not approved."
                    }
                    @if !vetoes.may_dismiss { " As one of its authors, you cannot dismiss it." }
                }
                @if vetoes.may_dismiss {
                    button type="button" data-action="dismiss-veto" data-id=(veto.id) { "Dismiss veto" }
                }
            }
        }
    }
}

/// The dialog that asks for the reason.
pub fn dialog() -> Markup {
    let form = html! {
        form {
            label.field {
                "Reason"
                textarea name="reason" rows="3" required autofocus
                    placeholder="Why should this veto no longer count? Everyone can read this." {}
            }
            (form_end("Dismiss", "primary"))
        }
    };
    layout::dialog("dismissal", "Dismiss this veto", &form)
}
