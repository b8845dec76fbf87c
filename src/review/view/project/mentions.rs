//! Telling the definitions of a name from its uses.

use std::sync::Arc;

use super::{found::SearchMatch, guess::guess};
use crate::{
    diff::Text,
    model::{FileChange, Side},
    reading::{Language, Mention, Syntax},
    review::view::review_view::ReviewView,
};

/// A click parses at most this many bytes, which takes about a fifth of a second.
const MOST_BYTES: usize = 1 << 20;

/// What each match is. The syntax tree of its file says so where there is one, and otherwise it is
/// guessed from the line. `files` are those of the change, and a file's matches come together.
pub fn mentions(view: &ReviewView, files: &[FileChange], matches: &[SearchMatch]) -> Vec<Mention> {
    let mut mentions: Vec<_> = matches.iter().map(|it| guess(&it.before, &it.after)).collect();
    let mut by_file = Vec::new();
    let mut start = 0;
    for run in matches.chunk_by(|a, b| (&a.path, a.side) == (&b.path, b.side)) {
        by_file.push(start..start + run.len());
        start += run.len();
    }
    // If not all files can be parsed, those that seem to have a definition matter most.
    by_file.sort_by_cached_key(|indices| mentions[indices.clone()].iter().min().copied());

    let mut bytes_left = MOST_BYTES;
    for indices in by_file {
        let first = &matches[indices.start];
        let Some(language) = Language::of_path(&first.path.file_name()) else { continue };
        let Some(text) = text_of(view, files, first) else { continue };
        let Some(left) = bytes_left.checked_sub(text.as_str().len()) else { break };
        bytes_left = left;
        let Some(syntax) = Syntax::parse(language, text.as_str()) else { continue };
        for index in indices {
            let SearchMatch { line, column, .. } = matches[index];
            mentions[index] = syntax.mention_at(line - 1, column).unwrap_or(mentions[index]);
        }
    }
    mentions
}

fn text_of(view: &ReviewView, files: &[FileChange], found: &SearchMatch) -> Option<Arc<Text>> {
    let entry = match files.iter().find(|file| file.path == found.path) {
        Some(file) => file.side(found.side),
        None => view.locator.entry(&found.path, Side::New),
    };
    view.locator.text(&found.path, entry?)
}
