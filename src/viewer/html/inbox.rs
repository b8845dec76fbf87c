//! The inbox and the history.

use chrono::{DateTime, Utc};
use maud::{Markup, html};

use super::{
    layout::{self, Root, age, dialog, form_end, with_code},
    new_review, status,
};
use crate::{
    error::ErrorCode,
    model::{LandingState, ProjectId, State, count},
    review::view::{AgentState, Inbox, InboxRow, ListedProject},
    viewer::render::{address::query, code::visible, settings::Settings},
};

/// Names what needs the reviewer, so that a tab in the background shows it.
pub fn title(inbox: &Inbox) -> String {
    let needed: Vec<_> = inbox.rows.iter().filter(|row| row.state() == State::NeedsYou).collect();
    let Some(first) = needed.first() else { return "Inbox · suikou".to_owned() };
    let summary = &first.standing.summary;
    format!("({}) Round {} · {} · suikou", needed.len(), summary.round, visible(&summary.name))
}

/// The whole page. `current` is the project that a new review is of by default.
pub fn page(inbox: &Inbox, current: Option<ProjectId>, settings: Settings) -> Markup {
    let body = html! {
        header.bar {
            .bar-row {
                (layout::brand(Root::TOP))
                h1 { "Inbox" }
                a.tab href="history" { "History" }
                span.status {
                    button.quiet data-action="allow-calls" hidden { "Notify me" }
                }
                button.primary data-action="create" { "New review" }
            }
        }
        main #board .board { (list(inbox)) }
        (dialog("create", "Start a review", &new_review::form(inbox, current)))
        (dialog("rename", "Rename the review", &rename_form()))
        (dialog("delete", "Delete the review", &delete_form()))
    };
    layout::page(Root::TOP, &title(inbox), Some("board.js"), settings, &body)
}

/// The part of the page that a poll replaces.
pub fn list(inbox: &Inbox) -> Markup {
    const FOR_PEOPLE: &str = "In a repository, `suikou diff` opens your working changes, and \
        `suikou diff main my-branch` a branch.";
    const FOR_AGENTS: &str = "After `suikou setup`, ask your agent to put its work up for review. It shows up here at once.";
    let has_history = inbox.landed > 0 || !inbox.rows.is_empty();
    html! {
        @for project in inbox.projects() { (problem(project)) }
        @for failure in inbox.sync_failures() {
            p.notice.warn { span { (with_code(&visible(failure))) } }
        }
        @if inbox.unsent_deletions > 0 {
            p.notice.warn {
                "Not yet sent: the deletion of " (count(inbox.unsent_deletions, "shared review")) "."
            }
        }
        @if inbox.unfinished().next().is_none() {
            .empty {
                h2 { @if has_history { "No review is under way" } @else { "No reviews yet" } }
                p { (with_code(FOR_PEOPLE)) }
                p { (with_code(FOR_AGENTS)) }
            }
        } @else {
            ul.reviews {
                @for row in inbox.unfinished() { (review_row(row, &row_tools())) }
            }
            p.meta.key-hints {
                kbd { "j" } " " kbd { "k" } " move · " kbd { "Enter" } " open · "
                kbd { "n" } " new review · " kbd { "/" } " search the history"
            }
        }
    }
}

/// The page of the finished reviews that match `words`. `rows` has more than `limit` if there are more.
pub fn history(rows: &[InboxRow], words: &str, limit: usize, settings: Settings) -> Markup {
    let more = query(&[("q", words), ("limit", &limit.saturating_mul(4).to_string())]);
    let body = html! {
        header.bar {
            .bar-row {
                (layout::brand(Root::TOP))
                a.tab href="./" { "Inbox" }
                h1 { "History" }
            }
        }
        main.board {
            form role="search" {
                input #words type="search" name="q" value=(words) aria-label="Search the history"
                    placeholder="Search by name, project, id, path, person or comment…" autofocus[words.is_empty()];
            }
            @if rows.is_empty() {
                p.empty {
                    @if words.is_empty() { "Reviews come here once they have landed." } @else { "No review matches." }
                }
            } @else {
                ul.reviews {
                    @for row in rows.iter().take(limit) { (review_row(row, &Markup::default())) }
                }
            }
            @if rows.len() > limit { a href={ "?" (more) } { "Show more" } }
        }
    };
    layout::page(Root::TOP, "History · suikou", Some("history.js"), settings, &body)
}

fn problem(ListedProject { project, problem }: &ListedProject) -> Markup {
    let Some(problem) = problem else { return Markup::default() };
    html! {
        p.notice.warn {
            span {
                strong { (visible(&project.name)) } ": "
                @if problem.code == ErrorCode::UnsafeRepository {
                    (visible(problem.with_hint()))
                } @else {
                    "This project is missing: " (visible(&problem.message)) ". "
                    (with_code(&format!("`suikou project remove {}` forgets it.", project.id)))
                }
            }
        }
    }
}

fn review_row(row: &InboxRow, tools: &Markup) -> Markup {
    let standing = &row.standing;
    let summary = &standing.summary;
    let (class, label) = match (standing.landed.map(|landed| landed.state), row.state()) {
        (Some(state @ LandingState::Approved), _) => ("good", state.label()),
        (Some(state), _) => ("bad", state.label()),
        (None, state @ State::NeedsYou) => ("accent", state.label()),
        (None, State::Approved) if standing.is_held_back => ("warn", "Held back"),
        (None, state @ State::Approved) => ("good", state.label()),
        (None, state) => ("", state.label()),
    };
    html! {
        li data-review=(row.id) data-name=(summary.name) {
            span class={ "badge state " (class) } { (label) }
            .review-name {
                a href={ "reviews/" (row.id) } title=(visible(&summary.source)) { (visible(&summary.name)) }
                span.meta { (facts(row)) }
            }
            .turn {
                @if let Some(since) = row.waiting_since {
                    span.agent-state.on { "Agent is waiting" (wait(since)) }
                } @else if row.state() < State::Approved && row.absent_owner.is_some() {
                    @let state = if row.is_agent_working() { AgentState::Working } else { AgentState::Absent };
                    (status::agent(state, row.resume_command(), &format!("resume-{}", row.id)))
                }
                span.meta {
                    @if standing.turn.changes_requested { span.failed { "Changes requested" } " · " }
                    (visible(&standing.turn.reason))
                }
                @if row.unsent { span.badge.bad { "Not yet sent" } }
            }
            (tools)
        }
    }
}

fn facts(row: &InboxRow) -> Markup {
    let standing = &row.standing;
    let summary = &standing.summary;
    html! {
        (visible(row.place()))
        @if let Some(author) = &standing.author { " · " span title=(author.email) { (visible(&author.name)) } }
        " · " (count(row.new_lines.map_or(standing.files, |lines| lines.files), "file"))
        @if let Some(lines) = row.new_lines.or(row.lines) {
            " " span.added { "+" (lines.added) }
            @if lines.removed > 0 { " " span.removed { "−" (lines.removed) } }
        }
        @if row.new_lines.is_some() { " since your review" }
        @if let Some(lines) = row.to_read { ", " strong { (lines) " to read" } }
        " · round " (summary.round)
        @if summary.threads > 0 { " · " (count(summary.threads, "open thread")) }
        @for check in &standing.checks {
            @let class = if !check.passed { "failed" } else if check.is_current { "passed" } else { "" };
            " · " span class=(class) { (visible(&check.name)) " " (check.result()) }
        }
        " · " (age(row.time))
    }
}

/// How long an agent has waited, once that is a minute.
fn wait(since: DateTime<Utc>) -> String {
    match (Utc::now() - since).num_minutes() {
        ..1 => String::new(),
        minutes @ 1..120 => format!(", {minutes} min"),
        minutes => format!(", {} h", minutes / 60),
    }
}

fn row_tools() -> Markup {
    html! {
        span.row-tools {
            button.quiet data-action="rename" { "Rename" }
            button.quiet data-action="delete" { "Delete" }
        }
    }
}

fn rename_form() -> Markup {
    html! {
        form {
            label.field { "Name" input name="name" required autofocus; }
            (form_end("Rename", "primary"))
        }
    }
}

fn delete_form() -> Markup {
    html! {
        form {
            p {
                "Delete " strong #doomed {} " with all its comments and verdicts? "
                "A shared review is deleted for everyone."
            }
            (form_end("Delete", "danger"))
        }
    }
}
