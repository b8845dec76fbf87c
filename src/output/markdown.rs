//! The critique as Markdown, for pasting.

use super::{
    attachment::Attachment,
    critique::{Comment, CommentScope, Critique, Reply},
};
use crate::model::{Anchor, BlockerKind, Role, Side, Verdict};

pub fn to_markdown(critique: &Critique) -> String {
    let mut blocks = vec![format!("# {}", critique.name), verdict_line(critique)];
    if !critique.uncovered.is_empty() {
        let paths = critique.uncovered.iter().map(|path| code_span(&path.to_string()));
        blocks.push(format!("Not covered: {}.", Vec::from_iter(paths).join(", ")));
    }
    for check in &critique.checks {
        let result = if check.passed { "passed" } else { "failed" };
        let when = if check.current { "" } else { " on other content" };
        blocks.push(format!("Check {}: {} {result}{when}.", check.name, code_span(&check.command)));
    }
    for artifact in &critique.artifacts {
        let path = code_span(&artifact.title.to_string());
        for given in &artifact.file_verdicts {
            blocks.push(format!("{path}: {} {}.", given.author_name, given.verdict.past_tense()));
        }
    }
    let is_on_review = |comment: &&Comment| comment.scope == CommentScope::Review;
    let all = critique.artifacts.iter().flat_map(|artifact| &artifact.comments);
    add_section(&mut blocks, "The review as a whole", all.filter(is_on_review).collect());
    for artifact in &critique.artifacts {
        let comments = artifact.comments.iter().filter(|comment| !is_on_review(comment));
        add_section(&mut blocks, &code_span(&artifact.title.to_string()), comments.collect());
    }
    blocks.join("\n\n") + "\n"
}

fn verdict_line(critique: &Critique) -> String {
    let verdict = match critique.verdict {
        Some(Verdict::Approve) => "approved",
        Some(Verdict::RequestChanges) => "changes requested",
        Some(Verdict::Comment) => "commented",
        None => "no verdict",
    };
    let mut line = format!("Round {}: {verdict}.", critique.round);
    if critique.blockers.iter().any(|blocker| blocker.kind == BlockerKind::EditsPending) {
        line.push_str(" The reviewer approves once exactly their suggested edits are made.");
    }
    if critique.stale {
        line.push_str(" The content has changed since the last submission.");
    }
    line
}

fn add_section(blocks: &mut Vec<String>, title: &str, comments: Vec<&Comment>) {
    if comments.is_empty() {
        return;
    }
    blocks.push(format!("## {title}"));
    for comment in comments {
        add_thread(blocks, comment);
    }
}

fn add_thread(blocks: &mut Vec<String>, comment: &Comment) {
    blocks.push(heading(comment));
    if let Some(commit) = &comment.commit {
        blocks.push(format!("On commit {}, {}:", commit.id.short(), code_span(&commit.subject)));
    }
    let quoted_lines = comment.anchor.as_ref().map(|anchor| &anchor.quote);
    if let Some(quote) = quoted_lines.or(comment.quote.as_ref()) {
        let fence = "`".repeat(longest_backtick_run(quote).max(2) + 1);
        blocks.push(format!("{fence}\n{quote}\n{fence}"));
    }
    if let Some(selection) = comment.anchor.as_ref().and_then(|anchor| anchor.selection.as_ref()) {
        blocks.push(format!("On the words {}.", code_span(selection)));
    }
    let author = speaker(comment.author, &comment.author_name, comment.agent_name.as_deref());
    let round = comment.original_round;
    let id = comment.id;
    let edited = edited_mark(comment.edited);
    blocks.push(format!("**{author}**, round {round}, comment `{id}`{edited}:"));
    let body = if comment.deleted { "*Deleted.*" } else { comment.body.trim_end() };
    blocks.push(with_paths(body, &comment.attachments));
    blocks.extend(comment.replies.iter().map(quoted_reply));
}

fn heading(comment: &Comment) -> String {
    let mut heading = format!("### {}", comment.critique_type.label());
    if let Some(Anchor { start_line, end_line, side, cell, .. }) = &comment.anchor {
        heading.push_str(if *side == Side::Old { ", old " } else { ", " });
        if let Some(cell) = cell {
            heading.push_str(&cell.to_string());
        } else if start_line == end_line {
            heading.push_str(&format!("line {start_line}"));
        } else {
            heading.push_str(&format!("lines {start_line}-{end_line}"));
        }
    }
    if comment.outdated {
        heading.push_str(" (outdated)");
    }
    if comment.resolved {
        heading.push_str(" (resolved)");
    }
    heading
}

fn quoted_reply(reply: &Reply) -> String {
    let author = speaker(reply.author, &reply.author_name, reply.agent_name.as_deref());
    let body = with_paths(reply.body.trim_end(), &reply.attachments);
    let text = format!("**{author}**{}:\n\n{body}", edited_mark(reply.edited));
    let lines: Vec<_> =
        text.lines().map(|line| format!("> {line}").trim_end().to_owned()).collect();
    lines.join("\n")
}

/// `body`, followed by where each of its pictures can be opened.
fn with_paths(body: &str, attachments: &[Attachment]) -> String {
    let paths =
        attachments.iter().map(|it| format!("\n\nPicture: {}", code_span(&it.path.to_string())));
    format!("{body}{}", String::from_iter(paths))
}

fn edited_mark(is_edited: bool) -> &'static str {
    if is_edited { " (edited)" } else { "" }
}

/// The name to show for the author of a message. An agent borrows the user's git identity, so
/// showing that name would pass the agent off as the user.
pub(super) fn speaker(role: Role, name: &str, agent_name: Option<&str>) -> String {
    match (role, agent_name) {
        (Role::Agent, Some(agent)) => format!("Agent {agent}"),
        (Role::Agent, None) => "Agent".to_owned(),
        (Role::Human, _) => name.to_owned(),
    }
}

pub(super) fn code_span(text: &str) -> String {
    let text = text.replace(['\n', '\r'], " ");
    match longest_backtick_run(&text) {
        0 => format!("`{text}`"),
        run => format!("{0} {text} {0}", "`".repeat(run + 1)),
    }
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0)
}
