//! The dialogs of the review's page.

use maud::{Markup, html};

use super::{composer, layout::dialog, vetoes};

/// The shortcuts by group. Each has its keys, with spaces between them, and what they do.
const KEYS: [(&str, &[(&str, &str)]); 4] = [
    (
        "Move",
        &[
            ("j k", "Next, previous line"),
            ("J K", "Extend the selection"),
            ("h l", "Old side, new side"),
            ("] [", "Next, previous file"),
            ("n p", "Next, previous open thread"),
            ("a", "Next answered thread"),
            ("g", "Next flag"),
            ("i", "Next finding"),
            ("t", "List the threads"),
            (". ,", "Next, previous commit"),
            ("/", "Search the project"),
            ("f", "Filter files, or open any"),
        ],
    ),
    (
        "Write",
        &[
            ("c", "Comment on the lines, selected text or a flag"),
            ("C", "Comment on the file"),
            ("R", "Comment on the review"),
            ("r", "Reply"),
            ("e", "Resolve, set aside, tick off or reopen"),
            ("A", "Accept the finding"),
            ("v", "Mark the file viewed"),
            ("F", "Finish the review"),
        ],
    ),
    (
        "See",
        &[
            ("x", "Unfold the nearest context"),
            ("o", "Fold or unfold the file"),
            ("m", "Rendered or source"),
            ("d", "What is to read, or the plain diff"),
            ("s", "Split or unified"),
            ("w", "Hide whitespace changes"),
            ("z", "Wrap long lines"),
            ("y", "Copy a link"),
            ("E", "Open the line in your editor"),
        ],
    ),
    (
        "In a comment",
        &[
            ("Ctrl+Enter", "Add it to the review"),
            ("Ctrl+Shift+Enter", "Send it now"),
            ("Alt+Enter", "Ask the agent"),
            ("Esc", "Leave, keeping the text"),
        ],
    ),
];

/// Every dialog of a review's page, closed. The arguments are those of [`composer::form`].
pub fn for_review(has_editor: bool, has_base: bool) -> Markup {
    html! {
        (dialog("finish", "Finish your review", &html! { #finish-body {} }))
        (vetoes::dialog())
        (dialog("search", "Search the project", &search()))
        (dialog("help", "Keyboard shortcuts", &help()))
        (dialog("share", "Share this review", &html! { #share-body {} }))
        aside #names .names aria-label="Definitions and uses" hidden {
            .dialog-head {
                h2 {}
                button.quiet.icon data-action="close-names" aria-label="Close" { "×" }
            }
            .matches aria-live="polite" {}
        }
        #waiting {}
        template #composer { (composer::form(has_editor, has_base)) }
    }
}

fn search() -> Markup {
    html! {
        input #query type="search" placeholder="Text to find…" aria-label="Text to find"
            autocomplete="off" autofocus;
        #matches .matches aria-live="polite" {}
    }
}

fn help() -> Markup {
    html! {
        .keys tabindex="0" {
            @for (title, shortcuts) in KEYS {
                div {
                    h3 { (title) }
                    dl {
                        @for (keys, action) in shortcuts {
                            dt { @for key in keys.split(' ') { kbd { (key) } } }
                            dd { (action) }
                        }
                    }
                }
            }
        }
    }
}
