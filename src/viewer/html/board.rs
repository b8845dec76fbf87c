//! The board: every project's reviews.

use maud::{Markup, html};

use super::layout::{self, age, dialog, form_end, with_code};
use crate::{
    error::Atom,
    model::{State, count},
    review::view::{BoardProject, BoardRow},
    viewer::render::{code::visible, settings::Settings},
};

/// Names what awaits the reviewer, so that a tab in the background shows it.
pub fn title(board: &[BoardProject]) -> String {
    let rows = board.iter().flat_map(|project| &project.rows);
    let summaries =
        rows.filter(|row| row.state == State::NeedsReview).map(|row| &row.listed.summary);
    let Some(latest) = summaries.max_by_key(|summary| summary.updated) else {
        return "Reviews · suikou".to_owned();
    };
    let awaiting: usize = board.iter().map(|project| project.awaiting).sum();
    format!("({awaiting}) Round {} · {} · suikou", latest.round, visible(&latest.name))
}

/// The whole page.
pub fn page(board: &[BoardProject], settings: Settings) -> Markup {
    let body = html! {
        header.bar {
            .bar-row {
                (layout::brand())
                h1 { "Reviews" }
                span.status {}
                button.primary data-action="create" { "New review" }
            }
        }
        main #board .board { (list(board)) }
        (dialog("create", "Start a review", &create_form()))
        (dialog("rename", "Rename the review", &rename_form()))
        (dialog("delete", "Delete the review", &delete_form()))
    };
    layout::page(&title(board), Some("board.js"), settings, &body)
}

/// The part of the page that a poll replaces.
pub fn list(board: &[BoardProject]) -> Markup {
    const FOR_PEOPLE: &str = "In a repository, `suikou diff` opens your working changes, and \
        `suikou diff main my-branch` a branch.";
    const FOR_AGENTS: &str =
        "An agent starts one with `suikou review --worktree`. It shows up here at once.";
    html! {
        @if board.iter().all(|project| project.rows.is_empty()) {
            .empty {
                h2 { "No reviews yet" }
                p { (with_code(FOR_PEOPLE)) }
                p { (with_code(FOR_AGENTS)) }
            }
        }
        @for project in board { (project_section(project)) }
    }
}

fn project_section(board_project: &BoardProject) -> Markup {
    let BoardProject { project, rows, total, unsent_deletions, problem, .. } = board_project;
    // The form that starts a review offers the projects that have this attribute.
    let usable_id = if problem.is_none() { Some(project.id) } else { None };
    let refusal = problem.as_ref().filter(|problem| problem.atom == Atom::UnsafeRepository);
    html! {
        section.project data-project=[usable_id] {
            .project-head {
                h2 { (visible(&project.name)) }
                span.meta { (visible(project.root().display())) }
            }
            @if *unsent_deletions > 0 {
                p.notice.warn {
                    "Not yet sent: the deletion of " (count(*unsent_deletions, "shared review")) "."
                }
            }
            @if let Some(refusal) = refusal {
                p.notice.warn { span { (visible(refusal.with_hint())) } }
            } @else if let Some(problem) = problem {
                @let remedy = format!("`suikou project remove {}` forgets it.", project.id);
                p.notice.warn {
                    span {
                        "This project is missing: " (visible(&problem.message)) ". "
                        (with_code(&remedy))
                    }
                }
            } @else if rows.is_empty() {
                p.meta { "No reviews." }
            } @else {
                ul.reviews {
                    @for row in rows { (review_row(row)) }
                }
                @if rows.len() < *total { a href="/?all" { "Show all " (total) } }
            }
        }
    }
}

fn review_row(row: &BoardRow) -> Markup {
    let id = row.listed.id;
    let summary = &row.listed.summary;
    let class = match row.state {
        State::NeedsReview => "accent",
        State::ChangesRequested => "bad",
        State::Approved => "good",
        State::Commented | State::WasApproved | State::Landed => "",
    };
    html! {
        li data-review=(id) data-name=(summary.name) {
            span class={ "badge " (class) } { (row.state.label()) }
            .review-name {
                a href={ "/reviews/" (id) } { (visible(&summary.name)) }
                span.meta {
                    (visible(&summary.source)) " · round " (summary.round)
                    @if summary.threads > 0 { " · " (count(summary.threads, "open thread")) }
                    @if row.shared { " · shared" }
                    " · " (age(summary.updated))
                }
            }
            @if row.unsent { span.badge.bad { "Not yet sent" } }
            @if row.agent_waiting { span.agent-state.on { "Agent is waiting" } }
            span.row-tools {
                button.quiet data-action="rename" { "Rename" }
                button.quiet data-action="delete" { "Delete" }
            }
        }
    }
}

fn create_form() -> Markup {
    let kinds = [
        ("worktree", "Working changes", "Commits on this branch, and everything uncommitted."),
        ("git_diff", "A branch", "Commits only."),
        ("file_selection", "Chosen files", "Whole files, as they are on disk."),
    ];
    html! {
        form {
            label.field { "Project" select name="project" required {} }
            fieldset.choices {
                legend { "What to review" }
                @for (value, label, meaning) in kinds {
                    label {
                        input type="radio" name="kind" value=(value) checked[value == "worktree"]
                            aria-label=(label);
                        strong { (label) }
                        span.meta { (meaning) }
                    }
                }
            }
            label.field data-for="git_diff" {
                "Branch"
                input name="head" placeholder="The one that is checked out";
            }
            label.field data-for="worktree git_diff" {
                "Base"
                input name="base" placeholder="The default branch";
            }
            label.field data-for="file_selection" {
                "Files and folders, one a line"
                textarea name="files" rows="3" placeholder="docs/plan.md" {}
            }
            label.field { "Name" input name="name" placeholder="Optional"; }
            p #existing .notice.accent role="status" hidden {
                span { "These changes already have a review, " strong {} ". It was left as it is." }
                a { "Open it" }
            }
            (form_end("Start review", "primary"))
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
