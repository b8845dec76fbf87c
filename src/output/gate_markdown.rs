//! The gate's decision as Markdown, for the summary of a CI job.

use super::markdown::code_span;
use crate::{
    model::{Approval, Blocker, RepoPath, ReviewerState},
    review::approval::{GateReport, Nearest},
};

/// The most paths shown in a list. CI hosts cut off a summary that is too long.
const MOST_PATHS: usize = 20;

pub fn gate_as_markdown(report: &GateReport) -> String {
    match report {
        GateReport::Passed { approvals, uncovered } => passed(approvals, uncovered),
        GateReport::Refused { blockers, nearest, .. } => refused(blockers, nearest.as_ref()),
    }
}

fn passed(approvals: &[Approval], uncovered: &[RepoPath]) -> String {
    let mut text = "## suikou: approved\n\n".to_owned();
    for approval in approvals {
        let people: Vec<_> = approval.approvers.iter().map(person).collect();
        let name = escape(&approval.review_name);
        let id = approval.review_id;
        text += &format!("- {name} (review `{id}`), approved by {}\n", people.join(", "));
    }
    if !uncovered.is_empty() {
        text += &format!("\nThe approval leaves out this work on disk:\n\n{}", list(uncovered));
    }
    text
}

fn refused(blockers: &[Blocker], nearest: Option<&Nearest>) -> String {
    let mut text = "## suikou: not approved\n\n".to_owned();
    for blocker in blockers {
        text += &format!("- {}. {}\n", prose(&blocker.message()), prose(&blocker.hint()));
    }
    if let Some(nearest) = nearest
        && !nearest.files.is_empty()
    {
        let id = nearest.review_id;
        text += &format!("\nThe most alike approved review, `{id}`, differs in these files:\n\n");
        text += &list(&nearest.files);
    }
    text
}

fn person(reviewer: &ReviewerState) -> String {
    let signed = if reviewer.is_verified { ", signed" } else { "" };
    format!("{} ({}{signed})", escape(&reviewer.author.name), code_span(&reviewer.author.email))
}

fn list(paths: &[RepoPath]) -> String {
    let mut text = String::new();
    for path in paths.iter().take(MOST_PATHS) {
        text += &format!("- {}\n", code_span(&path.to_string()));
    }
    if paths.len() > MOST_PATHS {
        text += &format!("- and {} more\n", paths.len() - MOST_PATHS);
    }
    text
}

/// Escapes a blocker's message as Markdown, keeping what is between backticks as code. The message
/// may quote names and paths, which must not be read as markup.
fn prose(message: &str) -> String {
    let mut text = String::new();
    let mut rest = message;
    while let Some((before, after)) = rest.split_once('`')
        && let Some((code, after)) = after.split_once('`')
    {
        text += &escape(before);
        // Two spans with nothing between them would run together.
        if before.is_empty() && !text.is_empty() {
            text.push(' ');
        }
        if !code.is_empty() {
            text += &code_span(code);
        }
        rest = after;
    }
    text + &escape(rest)
}

/// Keeps text from being read as markup, or from ending its line.
fn escape(plain: &str) -> String {
    let mut text = String::new();
    for letter in plain.chars() {
        if "\\`*_[]<>&|~#!$".contains(letter) {
            text.push('\\');
        }
        text.push(if letter.is_control() { ' ' } else { letter });
    }
    text
}
