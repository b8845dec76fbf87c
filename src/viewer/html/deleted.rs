//! The page at the address of a review that is gone.

use maud::{Markup, html};

use super::{layout, vetoes};
use crate::{
    error::Error,
    model::Review,
    review::view::Vetoes,
    viewer::render::{code::visible, settings::Settings},
};

/// Says why the review `id` cannot be opened. The hint of `error` says where its drafts are kept.
pub fn gone(id: &str, error: &Error, settings: Settings) -> Markup {
    let content = html! {
        h1 { (error.message) }
        p { (layout::with_code(&error.hint)) }
    };
    page(id, &content, settings)
}

/// All that is shown of a deleted review whose vetoes still stop its change.
pub fn with_vetoes(review: &Review, vetoes: &Vetoes, error: &Error, settings: Settings) -> Markup {
    let content = html! {
        h1 { (visible(&review.name)) }
        p { "This review was deleted. It still stops its change at the gate." }
        p { (layout::with_code(&error.hint)) }
        (vetoes::notices(vetoes))
        @for path in &vetoes.unreadable {
            .notice.bad {
                span { code { (visible(path)) } " cannot be read, and might hold a veto." }
                @if vetoes.may_dismiss {
                    button type="button" data-action="dismiss-veto" data-id=(path) { "Dismiss" }
                }
            }
        }
    };
    page(&review.id.to_string(), &content, settings)
}

fn page(id: &str, content: &Markup, settings: Settings) -> Markup {
    let body = html! {
        (layout::plain_bar(layout::Root::REVIEW))
        main.empty #deleted data-review=(id) {
            (content)
            // Only the browser has this text, so the script fills it in.
            section #typed hidden { p { "You had typed this here, and not yet sent it:" } }
            a.button href="../" { "Back to the inbox" }
        }
        (vetoes::dialog())
    };
    layout::page(layout::Root::REVIEW, "suikou", Some("deleted.js"), settings, &body)
}
