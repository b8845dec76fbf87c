//! The critique as `path:line: text`, which most editors can step through.

use std::path::Path;

use super::{
    critique::{Comment, CommentScope, Critique},
    markdown::speaker,
};
use crate::model::Side;

/// One line for each open thread. One on a whole file is at line 1, and one on the review at `.:1`.
/// `document` is the file that the review of a document follows.
pub fn to_quickfix(critique: &Critique, document: Option<&Path>) -> String {
    let mut lines = String::new();
    for artifact in &critique.artifacts {
        for comment in artifact.comments.iter().filter(|comment| !comment.resolved) {
            let path = match (&comment.scope, document) {
                (CommentScope::Review, _) => ".".to_owned(),
                (_, Some(file)) => file.display().to_string(),
                (_, None) => artifact.title.to_string(),
            };
            let line = comment.anchor.as_ref().map_or(1, |anchor| anchor.start_line.max(1));
            lines +=
                &format!("{}:{line}: {}\n", path.replace(char::is_control, "?"), text(comment));
        }
    }
    lines
}

fn text(comment: &Comment) -> String {
    let mut text = format!("[{}", comment.critique_type.label());
    if let Some(cell) = comment.anchor.as_ref().and_then(|anchor| anchor.cell) {
        text += &format!(", {cell}");
    }
    if comment.anchor.as_ref().is_some_and(|anchor| anchor.side == Side::Old) {
        text += ", on a line of the old file";
    } else if comment.outdated {
        text += ", outdated";
    }
    let name = speaker(comment.author, &comment.author_name, comment.agent_name.as_deref());
    text += &format!("] {name}: {}", comment.body);
    for reply in &comment.replies {
        let name = speaker(reply.author, &reply.author_name, reply.agent_name.as_deref());
        text += &format!(" | {name}: {}", reply.body);
    }
    let words = text.split(|letter: char| letter.is_whitespace() || letter.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}
