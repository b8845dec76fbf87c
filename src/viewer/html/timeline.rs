//! What has happened in the review, one line for each thing.

use maud::{Markup, html};

use super::layout::age;
use crate::{
    model::{Author, count},
    review::view::{Event, EventKind, Proof},
    viewer::render::code::visible,
};

const MOST_EVENTS: usize = 100;

/// The events, oldest first. Nothing is shown until the review has a submission.
pub fn timeline(events: &[Event]) -> Markup {
    let is_submission = |event: &&Event| matches!(event.kind, EventKind::Submission { .. });
    let Some(last_submission) = events.iter().rfind(is_submission) else {
        return Markup::default();
    };
    let left_out = events.len().saturating_sub(MOST_EVENTS);
    html! {
        details.fact.timeline data-key="timeline" {
            summary {
                strong { "Timeline" }
                span.gist.when-closed { (sentence(last_submission)) }
            }
            ol {
                @if left_out > 0 { li.meta { (count(left_out, "earlier event")) } }
                @for event in &events[left_out..] {
                    li {
                        span.meta { (age(event.stamp.time)) }
                        span { (sentence(event)) (details(event)) }
                    }
                }
            }
        }
    }
}

fn actor(author: &Author) -> String {
    if author.is_the_author_agent() { "The agent".to_owned() } else { visible(author.shown_name()) }
}

fn sentence(event: &Event) -> String {
    let who = actor(&event.stamp.author);
    match event.kind {
        // A person's page may be the first to notice the agent's work, so these name nobody.
        EventKind::Snapshot(round) => format!("Round {round} got new content"),
        EventKind::Rewrite => "The commits changed, and the content stayed".to_owned(),
        EventKind::Description => format!("{who} described the change"),
        EventKind::Check { name, passed: true } => format!("The check {} passed", visible(name)),
        EventKind::Check { name, passed: false } => format!("The check {} failed", visible(name)),
        EventKind::Submission { has_edits: true, round, .. } => {
            format!("{who} approved with edits in round {round}")
        }
        EventKind::Submission { verdict, round, .. } => {
            format!("{who} {} in round {round}", verdict.past_tense())
        }
        EventKind::Dismissal { of: Some(reviewer), .. } => {
            format!("{who} dismissed the veto of {}", visible(&reviewer.name))
        }
        EventKind::Dismissal { of: None, .. } => format!("{who} dismissed an unreadable record"),
    }
}

fn details(event: &Event) -> Markup {
    match event.kind {
        EventKind::Submission { messages, summary, proof, .. } => html! {
            (proof_badge(proof))
            @if messages > 0 { span.meta { " · " (count(messages, "message")) } }
            @if let Some(summary) = summary { " · " a href={ "#thread=" (summary) } { "Summary" } }
        },
        EventKind::Dismissal { reason, proof, is_by_an_author, .. } => html! {
            @if let Some(reason) = reason { ": " q { (visible(reason.replace('\n', " "))) } }
            (proof_badge(proof))
            @if is_by_an_author { span.meta { " · An author's dismissal does not count" } }
        },
        _ => Markup::default(),
    }
}

fn proof_badge(proof: Proof) -> Markup {
    html! {
        @match proof {
            Proof::NotAsked => {},
            Proof::Verified => { " " span.badge.good { "Verified" } },
            Proof::Unverified => { " " span.badge.warn { "Not verified" } },
        }
    }
}
