//! Vetoes and their dismissal: in a review's last dialog, and on the page of a deleted one.

use maud::{Markup, html};

use super::layout::{self, form_end};
use crate::{
    model::Review,
    review::view::Vetoes,
    viewer::render::{code::visible, settings::Settings},
};

/// A notice for each veto, with a way to dismiss it if the policy allows that.
pub fn notices(vetoes: &Vetoes) -> Markup {
    html! {
        @for veto in &vetoes.list {
            .notice.bad {
                span {
                    (visible(&veto.author.name)) " requested changes in round " (veto.round)
                    ". While that veto stands, the change is not approved."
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

/// All that is shown of a deleted review whose vetoes still stop its change.
pub fn deleted_review(review: &Review, vetoes: &Vetoes, settings: Settings) -> Markup {
    let body = html! {
        (layout::plain_bar(layout::Root::REVIEW))
        main.empty #deleted data-review=(review.id) {
            h1 { (visible(&review.name)) }
            p { "This review was deleted. Under the project's policy, it still stops its change at the gate." }
            (notices(vetoes))
            @for path in &vetoes.unreadable {
                .notice.bad {
                    span { code { (visible(path)) } " cannot be read, and might hold a veto." }
                    @if vetoes.may_dismiss {
                        button type="button" data-action="dismiss-veto" data-id=(path) { "Dismiss" }
                    }
                }
            }
            a.button href="../" { "Back to the inbox" }
        }
        (dialog())
    };
    layout::page(layout::Root::REVIEW, "suikou", Some("deleted.js"), settings, &body)
}
