//! The policy's checklist, and the stack that a review is in.

use maud::{Markup, html};

use super::layout::with_code;
use crate::{
    review::{approval::Stack, view::ChecklistItem},
    viewer::render::code::visible,
};

/// One line that says what is missing first, and unfolds into all that the policy asks for.
pub fn checklist(items: &[ChecklistItem]) -> Markup {
    if items.is_empty() {
        return Markup::default();
    }
    let met = items.iter().filter(|item| item.is_met).count();
    html! {
        details.fact.checklist data-key="policy" {
            summary {
                strong { "Policy" }
                @match items.iter().find(|item| !item.is_met) {
                    None => span.badge.good { "Met" },
                    Some(first) => {
                        span.badge.warn { (met) " of " (items.len()) }
                        span.gist.when-closed { (with_code(&visible(&first.text))) }
                    }
                }
            }
            ul {
                @for item in items {
                    li.met[item.is_met] {
                        span.outcome role="img" aria-label=(if item.is_met { "Met" } else { "Missing" }) {}
                        span {
                            (with_code(&visible(&item.text))) "."
                            @if !item.is_met { " " span.meta { (with_code(&visible(&item.hint))) } }
                        }
                    }
                }
            }
        }
    }
}

/// The chain from the root branch up to this review.
pub fn stack(stack: Option<&Stack>) -> Markup {
    let Some(stack @ Stack { below, restack }) = stack else { return Markup::default() };
    html! {
        nav.chain aria-label="Stack" {
            strong { "Stack" }
            @if let Some(lowest) = below.first() { code { (visible(&lowest.review.base)) } }
            @for lower in below.iter().map(|lower| &lower.review) {
                a href={ "../reviews/" (lower.id) } title=(lower.branch) { (visible(&lower.name)) }
            }
            span { "this review" }
        }
        @if let Some(restack) = restack {
            p.restack {
                span.badge.warn { "Needs restacking" } " " (with_code(&visible(restack.advice())))
            }
        }
        @if let Some(lower) = stack.holding_back() {
            @let name = format!("the review of `{}`", lower.review.branch);
            @let cause = lower.blockers[0].message().replace(&format!("review {}", lower.review.id), &name);
            p.restack { span.badge.warn { "Held back" } " " (with_code(&visible(cause))) "." }
        }
    }
}
