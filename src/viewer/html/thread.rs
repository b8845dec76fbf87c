//! A thread: its messages, what changed at its lines, and what can be done with it.

use maud::{Markup, html};

use super::{
    layout::{age, agent_name, with_code},
    prose::place_attribute,
};
use crate::{
    diff::Position,
    model::{Author, CommentedCommit, CritiqueType, RepoPath, Side, shorten},
    review::{
        content::EndingChange,
        view::{ChangedHere, MessageView, ThreadLines, ThreadView},
    },
    viewer::render::{
        code::{ExcerptKind, excerpt, indentation, spell_out, visible},
        gist::gist,
        prose::RenderedThread,
    },
};

/// The badge that says what a comment asks of the author.
pub fn type_badge(critique_type: CritiqueType) -> Markup {
    let class = match critique_type {
        CritiqueType::FixRequired => "bad",
        CritiqueType::NeedsAnswer => "accent",
        CritiqueType::Note => "",
    };
    html! { span class={ "badge " (class) } { (critique_type.label()) } }
}

/// A thread's lines in words, as in "old lines 3–5".
fn lines_label(lines: ThreadLines) -> String {
    let old = if lines.side == Side::Old { "old " } else { "" };
    let Position { start, end, cell, .. } = lines.position;
    if let Some(cell) = cell {
        return format!("{old}{cell}");
    }
    if start == end { format!("{old}line {start}") } else { format!("{old}lines {start}–{end}") }
}

/// Where a thread stands, in a few words for a list.
pub fn place_label(
    path: Option<&RepoPath>,
    lines: Option<ThreadLines>,
    commit: Option<&CommentedCommit>,
) -> Markup {
    html! {
        @match (path, commit) {
            (Some(path), None) => {
                (visible(path.file_name()))
                @if let Some(lines) = lines { ", " (lines_label(lines)) }
            },
            (Some(path), Some(commit)) => { (visible(path.file_name())) " in " (commit.id.short()) },
            (None, Some(commit)) => { "Message of " (commit.id.short()) },
            (None, None) => "Review",
        }
    }
}

/// Threads, one after another.
pub fn threads(threads: &[RenderedThread]) -> Markup {
    html! {
        @for rendered in threads { (thread(rendered)) }
    }
}

fn thread(RenderedThread { view: thread_view, bodies }: &RenderedThread) -> Markup {
    let thread = thread_view.thread;
    let seen: Vec<_> = thread.replies.iter().map(|reply| reply.id.to_string()).collect();
    let anchor = thread.target.anchor();
    let quote = anchor.map(|anchor| anchor.quote.as_str());
    let quoted_message = thread.context.commit.as_ref().and_then(|commit| commit.quote.as_deref());
    // What changed here starts with the lines as they were, so a quote would show them twice.
    let has_edits = matches!(thread_view.changed_here, ChangedHere::Edits(_));
    let is_shown = thread_view.shown_at.is_some() || has_edits && thread_view.is_changed();
    let shown_quote = if is_shown { None } else { quote.or(quoted_message) };
    let selection = anchor.and_then(|anchor| anchor.selection.as_ref());
    // The script looks for the selected phrase in these lines, and marks it there.
    let marked_lines = match thread_view.shown_at {
        Some(ThreadLines { side, position }) if selection.is_some() => {
            Some(format!("{} {} {}", side.name(), position.start, position.end))
        }
        _ => None,
    };
    let place = thread_view.shown_at.and_then(|lines| lines.position.cell).map(place_attribute);
    let draft_type = if thread_view.is_draft { Some(thread.critique_type.name()) } else { None };
    let is_finding = thread.is_unaccepted();
    html! {
        details.thread.resolved[!thread.is_open()].draft[thread_view.is_draft].finding[is_finding]
            data-comment-id=(thread.id()) data-key={ (thread.id()) (thread.is_open()) (is_finding) (thread_view.is_answered) }
            data-selection=[selection] data-selection-index=[anchor.and_then(|anchor| anchor.selection_index)]
            data-lines=[marked_lines] data-place=[place] data-type=[draft_type]
            data-seen=(seen.join(",")) data-quote=[quote] open[thread_view.starts_open] {
            (summary(thread_view))
            @if let Some(quote) = shown_quote { pre.quote { (spell_out(&unindent(quote))) } }
            @for (message_view, body) in thread_view.messages.iter().zip(bodies) { (message(message_view, body)) }
            (changed_here(thread_view))
            @if !thread_view.is_draft {
                .thread-foot {
                    button.reply data-action="reply" { "Reply" }
                    button.quiet data-action="copy-link" { "Copy link" }
                    @if thread.is_open() && is_finding {
                        button data-action="resolve" title="Set it aside (e)" { "Set aside" }
                        button.primary data-action="accept" title="Ask the agent to deal with it (A)" {
                            "Accept"
                        }
                    } @else if thread.is_open() && thread_view.is_accepted_in_draft {
                        button data-action="resolve" { "Set aside" }
                    } @else if thread.is_open() {
                        button data-action="resolve" { "Resolve" }
                    } @else {
                        button data-action="reopen" { "Reopen" }
                    }
                }
            }
        }
    }
}

fn summary(thread_view: &ThreadView) -> Markup {
    let thread = thread_view.thread;
    let commit = thread.context.commit.as_ref();
    let lines = thread_view.lines;
    // The lines of one commit were never in the whole change, so they have not gone from it.
    let is_outdated = commit.is_none() && lines.is_some_and(|lines| lines.position.outdated);
    let gist = with_code(&gist(&thread.comment.body, 90));
    html! {
        summary {
            @if let Some(resolution) = &thread.resolution {
                @if thread.is_unaccepted() {
                    span.badge { "Set aside" }
                } @else {
                    span.badge.good { "Resolved" }
                }
                span.gist { (gist) }
                span.meta { "by " (visible(&resolution.by.name)) " in round " (resolution.round) }
            } @else {
                @if thread.is_unaccepted() {
                    span.badge { "Finding" }
                    span.meta { (thread.critique_type.label()) }
                } @else {
                    (type_badge(thread.critique_type))
                }
                @if let Some(lines) = lines && !is_outdated { span.meta { (lines_label(lines)) } }
                @if let Some(selection) = thread.target.anchor().and_then(|anchor| anchor.selection.as_ref()) {
                    q.meta.selection dir="auto" { (visible(shorten(selection, 80))) }
                }
                @if !thread_view.starts_open {
                    span.gist.when-closed { (gist) }
                    span.meta.when-closed { (writer(&thread.comment.stamp.author)) }
                }
            }
            @if let Some(commit) = commit {
                span.badge title=(visible(&commit.subject)) {
                    @if commit.quote.is_some() { "Message of " } @else { "Only in " }
                    (commit.id.short())
                }
            }
            @if thread_view.is_changed() {
                span.badge.good { "Changed" }
            } @else if is_outdated {
                span.badge.warn { "Outdated" }
            }
            @if thread_view.is_answered && !thread.is_open() { span.badge.accent { "Answered since" } }
            @if thread_view.awaits_agent { span.awaiting { "Awaiting the agent's answer" } }
        }
    }
}

fn writer(author: &Author) -> String {
    if author.is_the_author_agent() { "Agent".to_owned() } else { visible(author.shown_name()) }
}

fn message(message_view: &MessageView, body: &Markup) -> Markup {
    let message = message_view.message;
    let source = if message_view.is_editable { Some(&message.body) } else { None };
    html! {
        .message.agent[!message.is_from_person()] data-draft[message_view.is_draft]
            data-message-id=(message.id) data-source=[source] {
            (byline(message_view))
            .markdown {
                @if message.deleted {
                    p.meta { "This comment was deleted." }
                } @else {
                    (body)
                }
            }
        }
    }
}

fn byline(message_view: &MessageView) -> Markup {
    let message = message_view.message;
    let author = &message.stamp.author;
    html! {
        .byline {
            @if author.is_on_forge() {
                strong { (visible(&author.name)) }
                span.meta {
                    "on the pull request"
                    @if !author.is_person() { ", a bot or not known to have write access" }
                    " ·"
                }
            } @else if author.is_person() {
                strong title=(author.email) { (visible(&author.name)) }
            } @else {
                (agent_name(author))
            }
            @if message_view.is_draft {
                span.badge.warn { "Draft" }
            } @else {
                span.meta {
                    "round " (message.round) " · " (age(message.stamp.time))
                    @if message.is_edited() { " · edited" }
                }
            }
            @if message_view.is_editable {
                span.message-tools {
                    button.quiet data-action="edit" { "Edit" }
                    button.quiet data-action="delete" { "Delete" }
                }
            }
        }
    }
}

fn changed_here(thread_view: &ThreadView) -> Markup {
    let id = thread_view.thread.id();
    let is_answered = thread_view.is_answered;
    match &thread_view.changed_here {
        ChangedHere::Edits(edits) => html! {
            details.changed data-key={ "changed" (id) (is_answered) } open[thread_view.unfolds_edits()] {
                summary { "What changed here" }
                (excerpt(&edits.old, &edits.new, &edits.hunks, ExcerptKind::Edits))
            }
        },
        ChangedHere::AsAbove => html! {
            p.changed.meta { "These lines are in the edit that the thread above shows." }
        },
        ChangedHere::Ending(change) => html! {
            p.changed.meta {
                @match change {
                    EndingChange::FinalNewlineAdded => "A newline was added at the end of the file.",
                    EndingChange::FinalNewlineRemoved => "The newline at the end of the file was removed.",
                    EndingChange::ToCrlf => "The line endings here changed from LF to CRLF.",
                    EndingChange::ToLf => "The line endings here changed from CRLF to LF.",
                }
            }
        },
        // The agent may have said that it made a fix, so the reviewer should know that it did not.
        ChangedHere::Nothing if is_answered => html! {
            p.changed.meta { "Nothing changed at these lines." }
        },
        ChangedHere::Nothing | ChangedHere::Unknown => Markup::default(),
    }
}

/// Removes the indentation that all the lines share.
fn unindent(quote: &str) -> String {
    let indent = |line: &str| indentation(line).len();
    let lines_with_text = quote.lines().filter(|line| !line.trim().is_empty());
    let shared = lines_with_text.map(indent).min().unwrap_or(0);
    let lines: Vec<_> = quote.lines().map(|line| &line[indent(line).min(shared)..]).collect();
    lines.join("\n")
}
