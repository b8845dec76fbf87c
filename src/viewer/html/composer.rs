//! The form for writing a comment, a reply or an edit. The page's script makes copies of it.
//!
//! Most comments ask for a fix and go out with the verdict, so that takes one button. The other
//! types are in a list, and the other ways to send are in a menu beside that button.

use maud::{Markup, html};

use crate::model::CritiqueType;

const TYPES: [CritiqueType; 3] =
    [CritiqueType::FixRequired, CritiqueType::NeedsAnswer, CritiqueType::Note];

/// The form. `has_editor` says whether the configuration has a link to an editor, and `has_base`
/// whether the review is of a change, which can be undone.
pub fn form(has_editor: bool, has_base: bool) -> Markup {
    html! {
        form.composer {
            .composer-head {
                select.types name="type" aria-label="Type" {
                    @for critique_type in TYPES {
                        option value=(critique_type.name()) { (critique_type.label()) }
                    }
                }
                span.meta.where {}
                span.composer-tools {
                    button.quiet type="button" data-action="restore" hidden { "Restore text" }
                    button.quiet type="button" data-action="suggest" { "Suggest" }
                    @if has_base {
                        button.quiet type="button" data-action="undo-change"
                            title="Suggest the base's text" { "Undo change" }
                    }
                    button.quiet type="button" data-action="preview" aria-pressed="false" {
                        "Preview"
                    }
                }
            }
            pre.quote hidden {}
            textarea name="body" rows="3" aria-label="Comment"
                placeholder="Write in Markdown, or paste a picture. Ctrl+Enter adds it to your review." {}
            .markdown.preview hidden {}
            p.error role="alert" hidden {}
            .buttons {
                button.quiet type="button" data-action="discard" { "Cancel" }
                .send {
                    button.primary type="submit" value="draft" { "Add to review" }
                    button.primary.more type="button" aria-label="More ways to send"
                        title="More ways to send" {}
                    (menu(has_editor))
                }
            }
        }
    }
}

fn menu(has_editor: bool) -> Markup {
    html! {
        .menu popover {
            (way_to_send("ask", "Ask agent", "Alt+Enter", "Send it now, and wake the agent."))
            (way_to_send("now", "Comment now", "Ctrl+Shift+Enter", "Send it now, without a verdict."))
            .on-lines {
                hr;
                button type="button" data-action="link-lines" { "Copy link" }
                @if has_editor { button type="button" data-action="editor" { "Open in editor" } }
            }
        }
    }
}

fn way_to_send(value: &str, label: &str, keys: &str, effect: &str) -> Markup {
    html! {
        button type="submit" value=(value) {
            (label) " "
            span.meta.shortcut { (keys) }
            span.meta.effect { (effect) }
        }
    }
}
