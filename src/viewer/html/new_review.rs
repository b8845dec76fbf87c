//! The form that starts a review.

use maud::{Markup, html};

use super::layout::{form_end, with_code};
use crate::{model::ProjectId, review::view::Inbox, viewer::render::code::visible};

const NO_PROJECT: &str = "There is no project yet. To add one, run `suikou project create` in its \
    repository. It then shows up here.";

/// `current` is the project that is chosen at first.
pub fn form(inbox: &Inbox, current: Option<ProjectId>) -> Markup {
    let kinds = [
        ("worktree", "Working changes", "Commits on this branch, and everything uncommitted."),
        ("git_diff", "A branch", "Commits only."),
        ("file_selection", "Chosen files", "Whole files, as they are on disk."),
    ];
    html! {
        form {
            // The styles show this in place of the rest while there is no project to choose.
            p.no-project { (with_code(NO_PROJECT)) }
            label.field { "Project" select name="project" required { (project_options(inbox, current)) } }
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
                span { "This work already has a review, " strong {} ". It was left as it is." }
                a { "Open it" }
            }
            (form_end("Start review", "primary"))
        }
    }
}

/// The projects that can be read. Those that share a name are told apart by their folders.
pub fn project_options(inbox: &Inbox, current: Option<ProjectId>) -> Markup {
    let usable = inbox.projects().iter().filter(|listed| listed.problem.is_none());
    let projects: Vec<_> = usable.map(|listed| &listed.project).collect();
    html! {
        @for project in &projects {
            option value=(project.id) selected[Some(project.id) == current] {
                (visible(&project.name))
                @if projects.iter().filter(|other| other.name == project.name).count() > 1 {
                    " (" (visible(project.root().display())) ")"
                }
            }
        }
    }
}
