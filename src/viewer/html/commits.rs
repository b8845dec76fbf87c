//! A change commit by commit: the list, the picker, and the message of the one that is shown.

use maud::{Markup, html};

use super::layout::with_code;
use crate::{
    model::{CommitSummary, Step, count, shorten},
    review::view::{Commits, PickedStep, ResolvedSpec},
    viewer::render::{
        address::page_address,
        code::{spell_out, visible},
    },
};

const UNCOMMITTED_WORK: &str = "Uncommitted work";

/// The address of the page that shows `step`, or with `None` the whole change.
fn address(spec: ResolvedSpec, step: Option<Step>) -> String {
    page_address(ResolvedSpec { step, since: None, ..spec })
}

/// The commits of the shown snapshot, if it has or had any. It is unfolded if their messages changed.
pub fn list(commits: &Commits, spec: ResolvedSpec) -> Markup {
    let series = &commits.series;
    if commits.shown.is_some() || series.commits.is_empty() && commits.dropped.is_empty() {
        return Markup::default();
    }
    let first_subject = series.commits.first().map_or("", CommitSummary::subject);
    html! {
        details.fact.commits data-key={ "commits" (commits.have_changed()) }
            open[commits.have_changed()] {
            summary {
                strong {
                    (how_many(commits))
                    @if series.uncommitted { ", and uncommitted work" }
                }
                @if commits.have_changed() { span.badge.accent { "Messages changed" } }
                span.gist.when-closed { (visible(first_subject)) }
            }
            ol {
                @for commit in &commits.dropped {
                    li.dropped {
                        code { (commit.id.short()) }
                        div {
                            del { (visible(commit.subject())) } " " span.badge { "Gone" }
                            @if !commit.body().is_empty() { p { del { (spell_out(commit.body())) } } }
                        }
                    }
                }
                @for commit in &series.commits {
                    (list_item(commit, commits.added.contains(&commit.id), spec))
                }
                @if series.uncommitted {
                    li {
                        code { "·······" }
                        a href=(address(spec, Some(Step::Uncommitted))) { (UNCOMMITTED_WORK) }
                    }
                }
            }
        }
    }
}

fn how_many(commits: &Commits) -> String {
    let listed = commits.series.commits.len();
    match commits.unlisted {
        Some(0) => count(listed, "commit"),
        Some(unlisted) => {
            format!("The last {listed} of {} commits", with_commas(listed + unlisted))
        }
        None => format!("The last {listed} commits"),
    }
}

/// The number of the step at `index` of the list, among all the steps of the change.
fn step_number(commits: &Commits, index: usize) -> String {
    with_commas(commits.unlisted.unwrap_or(0) + index + 1)
}

/// A number as in "2,000".
fn with_commas(number: usize) -> String {
    if number < 1000 {
        return number.to_string();
    }
    format!("{},{:03}", with_commas(number / 1000), number % 1000)
}

fn list_item(commit: &CommitSummary, is_new: bool, spec: ResolvedSpec) -> Markup {
    html! {
        li {
            code { (commit.id.short()) }
            div {
                a href=(address(spec, Some(Step::Commit(commit.id)))) { (visible(commit.subject())) }
                " " span.meta { "· " (visible(&commit.author)) }
                @if is_new { " " span.badge.accent { "New" } }
                @if !commit.body().is_empty() { p { (spell_out(commit.body())) } }
            }
        }
    }
}

/// The toolbar's picker. Each option's value is an address.
pub fn picker(commits: &Commits, spec: ResolvedSpec) -> Markup {
    if commits.series.commits.is_empty() && commits.shown.is_none() {
        return Markup::default();
    }
    let steps = commits.series.steps();
    let label = |step: Step| match step {
        Step::Commit(id) => commits.series.commit(id).map_or("", CommitSummary::subject),
        Step::Uncommitted => UNCOMMITTED_WORK,
    };
    html! {
        select #commit aria-label="Commit" autocomplete="off" title="Commit by commit (, and .)" {
            option value=(address(spec, None)) selected[spec.step.is_none()] { "All commits" }
            @for (index, step) in steps.iter().enumerate() {
                option value=(address(spec, Some(*step))) selected[spec.step == Some(*step)] {
                    (step_number(commits, index)) ". " (visible(shorten(label(*step), 60)))
                }
            }
            @if spec.step.is_some_and(|step| !steps.contains(&step)) {
                option value=(address(spec, spec.step)) selected { "A rewritten commit" }
            }
        }
    }
}

/// What stands above the diff of one step: its message, and the ways to the others.
pub fn shown_step(commits: &Commits, spec: ResolvedSpec) -> Markup {
    let Some(PickedStep { step, commit, missing }) = &commits.shown else {
        return Markup::default();
    };
    let steps = commits.series.steps();
    let index = steps.iter().position(|other| other == step);
    let previous = index.and_then(|index| index.checked_sub(1)).map(|index| steps[index]);
    let next = index.and_then(|index| steps.get(index + 1).copied());
    html! {
        .step {
            .step-head {
                @match index {
                    Some(index) => span.meta {
                        (step_number(commits, index)) " of "
                        @if commits.unlisted.is_none() { "the last " }
                        (step_number(commits, steps.len() - 1))
                    },
                    None => span.badge.warn { "Since rewritten" },
                }
                @if let Some(commit) = commit {
                    code { (commit.id.short()) }
                    span.meta { (visible(&commit.author)) }
                    button.quiet data-action="comment-message" { "Comment on the message" }
                }
                nav aria-label="Commits" {
                    @if previous.is_some() { a href=(address(spec, previous)) { "← Previous" } }
                    @if next.is_some() { a href=(address(spec, next)) { "Next →" } }
                    a href=(address(spec, None)) { "All commits" }
                }
            }
            h2 { (visible(commit.as_ref().map_or(UNCOMMITTED_WORK, CommitSummary::subject))) }
            @if let Some(commit) = commit && !commit.body().is_empty() {
                p.step-body { (spell_out(commit.body())) }
            }
            @if let Some(missing) = missing {
                p.notice.warn { span { (with_code(&visible(missing))) } }
            }
        }
    }
}
