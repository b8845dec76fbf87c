//! The text between JSX tags, in which some white space is layout and some is not.

use super::{
    token::{Class, Context},
    writer::Writer,
};

/// Adds the text up to `end` as JSX renders it: the lines are trimmed where they meet, and those
/// that are left are joined by one space.
pub(super) fn text(out: &mut Writer, text: &str, end: usize) {
    let mut start = out.position.min(end);
    let last = text[start..end].matches('\n').count();
    let mut has_words = false;
    for (index, line) in text[start..end].split('\n').enumerate() {
        let trimmed = if index > 0 { line.trim_start_matches([' ', '\t']) } else { line };
        let first = start + line.len() - trimmed.len();
        let content = if index < last { trimmed.trim_end_matches([' ', '\t']) } else { trimmed };
        if !content.is_empty() {
            if has_words {
                out.token_as(" ", first..first, Class::Space, Context::String);
            }
            out.words(first..first + content.len(), Context::String);
            has_words = true;
        }
        start += line.len() + 1;
    }
    out.position = end;
}

/// Whether this is how a formatter keeps a space that would be trimmed.
pub(super) fn is_space(expression: &str) -> bool {
    matches!(expression, r#"{" "}"# | "{' '}")
}
