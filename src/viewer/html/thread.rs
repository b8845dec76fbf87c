//! A thread: its messages, what changed at its lines, and what can be done with it.

use maud::{Markup, html};

use super::layout::age;
use crate::{
    diff::Position,
    model::{CritiqueType, Message, Sent, Side, Thread, shorten},
    viewer::render::code::{ExcerptKind, excerpt, spell_out, visible},
    viewer::{render::markdown, view::View},
};

/// Whether the thread is open and the agent has had the last word in answer to a person.
pub fn is_answered(thread: &Thread) -> bool {
    thread.is_open() && thread.replies.last().is_some_and(|last| !last.is_from_person())
}

pub fn type_badge(critique_type: CritiqueType) -> Markup {
    let class = match critique_type {
        CritiqueType::FixRequired => "bad",
        CritiqueType::NeedsAnswer => "accent",
        CritiqueType::Note => "",
    };
    html! { span class={ "badge " (class) } { (critique_type.label()) } }
}

pub fn lines_label(side: Side, start: u32, end: u32) -> String {
    let old = if side == Side::Old { "old " } else { "" };
    if start == end { format!("{old}line {start}") } else { format!("{old}lines {start}–{end}") }
}

/// `at` is where it stands among the lines on the page, if it does.
pub fn thread(view: &View, thread: &Thread, at: Option<(Side, Position)>) -> Markup {
    let (place, anchor, id) = (view.locator.locate(thread), thread.target.anchor(), thread.id());
    let is_draft = |message: &Message| view.reviewer.draft(message.id).is_some();
    let awaits = thread.is_open()
        && thread
            .messages_from_people()
            .any(|message| message.sent == Sent::Ask && !message.answered);
    let seen: Vec<_> = thread.replies.iter().map(|reply| reply.id.to_string()).collect();
    let quote = anchor.map(|anchor| anchor.quote.as_str());
    let lines = match at {
        Some((Side::Old, at)) if place.is_outdated() && !at.outdated => Some((Side::Old, at)),
        _ => anchor.map(|anchor| anchor.side).zip(place.position),
    };
    let is_outdated = lines.is_some_and(|(_, at)| at.outdated);
    html! {
        details.thread.resolved[!thread.is_open()].draft[is_draft(&thread.comment)] data-comment-id=(id)
            data-key={ (id) (thread.is_open()) } data-seen=(seen.join(",")) data-quote=[quote] open[view.is_live(thread)] {
            summary {
                @if let Some(resolution) = &thread.resolution {
                    span.badge.good { "Resolved" } span.gist { (visible(shorten(&thread.comment.body, 90))) }
                    span.meta { "by " (visible(&resolution.by.name)) " in round " (resolution.round) }
                } @else {
                    (type_badge(thread.critique_type))
                    @if let Some((side, at)) = lines.filter(|_| !is_outdated) { span.meta { (lines_label(side, at.start, at.end)) } }
                }
                @if is_outdated { span.badge.warn { "Outdated" } }
                @if awaits { span.awaiting { "Awaiting the agent's answer" } }
            }
            @if let Some(quote) = quote.filter(|_| at.is_none_or(|(_, at)| at.outdated)) { pre.quote { (spell_out(&unindent(quote))) } }
            @for shown in std::iter::once(&thread.comment).chain(&thread.replies) { (message(view, shown, quote)) }
            (what_changed(view, thread))
            @if !is_draft(&thread.comment) {
                .thread-foot {
                    button.reply data-action="reply" { "Reply" }
                    button.quiet data-action="copy-link" { "Copy link" }
                    @if thread.is_open() { button data-action="resolve" { "Resolve" } } @else { button data-action="reopen" { "Reopen" } }
                }
            }
        }
    }
}

fn message(view: &View, message: &Message, quote: Option<&str>) -> Markup {
    let author = &message.stamp.author;
    let is_own = author.is(&view.reviewer.author) && !message.deleted;
    html! {
        .message.agent[!author.is_person()] data-draft[view.reviewer.draft(message.id).is_some()] data-message-id=(message.id) data-source=[is_own.then_some(&message.body)] {
            .byline {
                @if author.is_person() { strong title=(author.email) { (visible(&author.name)) } }
                @else { strong.agent-name { "Agent" } span.meta { "for " (visible(&author.name)) " ·" } }
                @if view.reviewer.draft(message.id).is_some() { span.badge.warn { "Draft" } }
                @else { span.meta { "round " (message.round) " · " (age(message.stamp.time)) @if message.edited { " · edited" } } }
                @if is_own {
                    span.message-tools {
                        button.quiet data-action="edit" { "Edit" }
                        button.quiet data-action="delete" { "Delete" }
                    }
                }
            }
            .markdown { @if message.deleted { p.meta { "This comment was deleted." } } @else { (markdown::message(&message.body, quote)) } }
        }
    }
}

fn what_changed(view: &View, thread: &Thread) -> Markup {
    let is_later = view
        .handle
        .review()
        .snapshot(thread.snapshot)
        .is_some_and(|then| then.record.stamp.clock < view.snapshot.record.stamp.clock);
    let edits = is_later
        .then(|| view.locator.edits_at(thread))
        .flatten()
        .filter(|edits| !edits.hunks.is_empty());
    let stands = thread.target.anchor().is_some() && !view.locator.locate(thread).is_outdated();
    html! {
        @if let Some(edits) = edits {
            details.changed data-key={ "changed" (thread.id()) (is_answered(thread)) } open[is_answered(thread)] {
                summary { "What changed here" }
                (excerpt(&edits.old, &edits.new, &edits.hunks, ExcerptKind::Edits))
            }
        } @else if is_later && stands && is_answered(thread) {
            p.changed.meta { "Nothing changed at these lines." }
        }
    }
}

fn unindent(quote: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let shared =
        quote.lines().filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    quote.lines().map(|line| &line[indent(line).min(shared)..]).collect::<Vec<_>>().join("\n")
}
