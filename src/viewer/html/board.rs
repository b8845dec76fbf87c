//! The board: every project's reviews.

use maud::{Markup, html};

use super::layout::{self, age, dialog, form_end, with_code};
use crate::{
    model::count,
    review::view::{BoardProject, BoardRow, State},
    viewer::render::code::visible,
    viewer::view::Settings,
};

const MOST_ROWS: usize = 30;

/// Names what awaits the reviewer, so that a tab in the background shows it.
pub fn title(board: &[BoardProject]) -> String {
    let waiting: Vec<_> = board
        .iter()
        .flat_map(|project| &project.rows)
        .filter(|row| row.state == State::NeedsReview)
        .collect();
    match waiting.iter().map(|row| &row.listed.summary).max_by_key(|summary| summary.updated) {
        Some(latest) => format!(
            "({}) Round {} · {} · suikou",
            waiting.len(),
            latest.round,
            visible(&latest.name)
        ),
        None => "Reviews · suikou".to_owned(),
    }
}

pub fn page(board: &[BoardProject], all: bool, settings: Settings) -> Markup {
    let rename = html! { form { label.field { "Name" input name="name" required autofocus; } (form_end("Rename", "primary")) } };
    let delete = html! { form { p { "Delete " strong #doomed {} " with all its comments and verdicts? A shared review is deleted for everyone." } (form_end("Delete", "danger")) } };
    let body = html! {
        header.bar { .bar-row { (layout::brand()) h1 { "Reviews" } span.status {} button.primary data-action="create" { "New review" } } }
        main #board .board { (list(board, all)) }
        (dialog("create", "Start a review", &create_form()))
        (dialog("rename", "Rename the review", &rename))
        (dialog("delete", "Delete the review", &delete))
    };
    layout::page(&title(board), Some("board.js"), settings, &body)
}

pub fn list(board: &[BoardProject], all: bool) -> Markup {
    html! {
        @if board.iter().all(|project| project.rows.is_empty()) {
            .empty {
                h2 { "No reviews yet" }
                p { (with_code("In a repository, `suikou diff` opens your working changes, and `suikou diff main my-branch` a branch.")) }
                p { (with_code("An agent starts one with `suikou review --worktree`. It shows up here at once.")) }
            }
        }
        @for BoardProject { project, rows, problem } in board {
            section.project data-project=[problem.is_none().then_some(project.id)] {
                .project-head { h2 { (visible(&project.name)) } span.meta { (visible(project.root().display())) } }
                @if let Some(problem) = problem {
                    p.notice.warn { span { "This project is missing: " (visible(&problem.message)) ". " (with_code(&format!("`suikou project remove {}` forgets it.", project.id))) } }
                } @else if rows.is_empty() {
                    p.meta { "No reviews." }
                } @else {
                    ul.reviews { @for shown in rows.iter().take(if all { usize::MAX } else { MOST_ROWS }) { (row(shown)) } }
                    @if !all && rows.len() > MOST_ROWS { a href="/?all" { "Show all " (rows.len()) } }
                }
            }
        }
    }
}

fn row(row: &BoardRow) -> Markup {
    let (id, summary) = (row.listed.id, &row.listed.summary);
    let class = match row.state {
        State::NeedsReview => "accent",
        State::ChangesRequested => "bad",
        State::Approved => "good",
        State::Commented | State::WasApproved => "",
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
            @if row.agent_waiting { span.agent-state.on { "Agent is waiting" } }
            span.row-tools { button.quiet data-action="rename" { "Rename" } button.quiet data-action="delete" { "Delete" } }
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
                    label { input type="radio" name="kind" value=(value) checked[value == "worktree"] aria-label=(label); strong { (label) } span.meta { (meaning) } }
                }
            }
            label.field data-for="git_diff" { "Branch" input name="head" placeholder="The one that is checked out"; }
            label.field data-for="worktree git_diff" { "Base" input name="base" placeholder="The default branch"; }
            label.field data-for="file_selection" { "Files and folders, one a line" textarea name="files" rows="3" placeholder="docs/plan.md" {} }
            label.field { "Name" input name="name" placeholder="Optional"; }
            (form_end("Start review", "primary"))
        }
    }
}
