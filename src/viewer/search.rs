//! Searching the whole change, including what is folded or not on the page.

use super::view::View;
use crate::{
    diff::{Whitespace, hunks},
    error::Result,
    model::{Entry, RepoPath, Side},
};

pub const MOST_MATCHES: usize = 200;
/// How much of a line is kept on each side of a match.
const MARGIN: usize = 80;

pub struct Match {
    pub path: RepoPath,
    pub side: Side,
    /// Counted from 1.
    pub line: usize,
    /// Before the match, the match, and after it.
    pub text: [String; 3],
}

/// Looks in every line of the new side, and in the removed lines. Case matters only if `query`
/// has a capital. There is one match more than [`MOST_MATCHES`] if there are too many.
pub fn search(view: &View, query: &str) -> Result<Vec<Match>> {
    let exact = query.bytes().any(|byte| byte.is_ascii_uppercase());
    let find =
        |text: &str| if exact { text.find(query) } else { text.to_ascii_lowercase().find(query) };
    let mut matches = Vec::new();
    for item in view.items(None)?.iter().filter(|item| !item.file.oversized && !query.is_empty()) {
        let text = |entry: Option<Entry>| {
            entry
                .map_or(Ok(None), |entry| {
                    crate::review::view::file_text(view.handle.workspace(), entry)
                })
                .map(Option::unwrap_or_default)
        };
        let (old, new) = (text(item.file.old)?, text(item.file.new)?);
        let removed =
            find(old.as_str()).map(|_| hunks(&old, &new, Whitespace::Compare)).unwrap_or_default();
        let removed = removed
            .into_iter()
            .flat_map(|hunk| hunk.old)
            .map(|line| (Side::Old, line, old.line(line)));
        let kept = (0..find(new.as_str()).map_or(0, |_| new.len()))
            .map(|line| (Side::New, line, new.line(line)));
        for (side, line, text) in kept.chain(removed) {
            let Some(start) = find(text) else { continue };
            let end = start + query.len();
            let (from, to) = (
                text.floor_char_boundary(start.saturating_sub(MARGIN)),
                text.ceil_char_boundary(end + MARGIN),
            );
            let text = [text[from..start].trim_start(), &text[start..end], &text[end..to]]
                .map(str::to_owned);
            matches.push(Match { path: item.file.path.clone(), side, line: line + 1, text });
            if matches.len() > MOST_MATCHES {
                return Ok(matches);
            }
        }
    }
    Ok(matches)
}
