//! Searching the whole change, including what is folded or not on the page.

use std::ops::Range;

use super::{file_list::list_files, files::side_text, review_view::ReviewView};
use crate::{
    diff::{Whitespace, hunks},
    error::Result,
    model::{RepoPath, Side},
};

/// How many matches are worth showing.
pub const MOST_MATCHES: usize = 200;
/// How many bytes of a line are kept on each side of a match.
const MARGIN: usize = 80;

/// The first match in one line.
pub struct SearchMatch {
    pub path: RepoPath,
    pub side: Side,
    /// Counted from 1.
    pub line: usize,
    /// The text that leads up to the match.
    pub before: String,
    pub matched: String,
    /// The text that follows the match.
    pub after: String,
}

/// Looks in every line of the new side, and in the removed lines. Case matters only if `query`
/// has a capital. There is one match more than [`MOST_MATCHES`] if there are too many.
pub fn search(view: &ReviewView, query: &str) -> Result<Vec<SearchMatch>> {
    let mut matches = Vec::new();
    if query.is_empty() {
        return Ok(matches);
    }
    for file in list_files(view)? {
        // A binary side has no lines to search.
        let old = side_text(view.workspace(), &file.change, Side::Old)?.unwrap_or_default();
        let new = side_text(view.workspace(), &file.change, Side::New)?.unwrap_or_default();

        // Most files have no match. Looking at each side whole first saves diffing those.
        let mut lines = Vec::new();
        if find(new.as_str(), query).is_some() {
            lines.extend((0..new.len()).map(|index| (Side::New, index, new.line(index))));
        }
        if find(old.as_str(), query).is_some() {
            for hunk in hunks(&old, &new, Whitespace::Compare) {
                lines.extend(hunk.old.map(|index| (Side::Old, index, old.line(index))));
            }
        }

        for (side, index, text) in lines {
            let Some(found) = find(text, query) else { continue };
            let start = text.floor_char_boundary(found.start.saturating_sub(MARGIN));
            let end = text.ceil_char_boundary(found.end + MARGIN);
            matches.push(SearchMatch {
                path: file.change.path.clone(),
                side,
                line: index + 1,
                before: text[start..found.start].trim_start().to_owned(),
                after: text[found.end..end].to_owned(),
                matched: text[found].to_owned(),
            });
            if matches.len() > MOST_MATCHES {
                return Ok(matches);
            }
        }
    }
    Ok(matches)
}

/// The bytes of the first match in `text`.
fn find(text: &str, query: &str) -> Option<Range<usize>> {
    let has_capital = query.bytes().any(|byte| byte.is_ascii_uppercase());
    let start = if has_capital { text.find(query) } else { text.to_ascii_lowercase().find(query) }?;
    Some(start..start + query.len())
}
