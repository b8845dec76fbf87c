//! Searching the change, including what is folded or not on the page, and the rest of the project.

use std::{
    collections::HashSet,
    ops::{ControlFlow, Range},
};

use super::{
    definition::{is_definition, is_in_name},
    file_list::list_files,
    files::{file_hunks, side_text},
    review_view::ReviewView,
};
use crate::{
    diff::Whitespace,
    error::Result,
    git::Needle,
    model::{FileChange, RepoPath, Side},
    review::content,
};

/// How many matches are worth showing.
pub const MOST_MATCHES: usize = 200;
/// Among how many lines with a name its definitions are looked for.
const MOST_LINES_WITH_A_NAME: usize = 5000;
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

/// The lines that have a name in them. Each list has those of the change first.
#[derive(Default)]
pub struct NameMatches {
    pub definitions: Vec<SearchMatch>,
    pub uses: Vec<SearchMatch>,
    /// Whether the name is too common for all of its lines to be looked at.
    pub is_partial: bool,
}

/// Is given each match, with the text before and after it in the line, until it has had enough.
type Visitor<'a> = &'a mut dyn FnMut(SearchMatch, &str, &str) -> ControlFlow<()>;

/// Looks in every line of the change's files, and in the removed lines. Case matters only if `query`
/// has a capital. There is one match more than [`MOST_MATCHES`] if there are too many.
pub fn search_change(view: &ReviewView, query: &str) -> Result<Vec<SearchMatch>> {
    first_matches(view, query, visit_change)
}

/// The same, in the files that the change leaves alone.
pub fn search_project(view: &ReviewView, query: &str) -> Result<Vec<SearchMatch>> {
    first_matches(view, query, visit_project)
}

/// Why the unchanged files cannot be searched or opened in this clone, if they cannot.
pub fn missing_project(view: &ReviewView) -> Option<String> {
    content::missing_project(view.workspace(), view.change())
}

/// Looks for `name` as a whole word, in the change and in the rest of the project.
pub fn search_name(view: &ReviewView, name: &str) -> Result<NameMatches> {
    let mut matches = NameMatches::default();
    if name.is_empty() || name.contains(['\n', '\0']) {
        return Ok(matches);
    }
    let mut visitor = |found: SearchMatch, before: &str, after: &str| {
        if is_definition(before, after) {
            matches.definitions.push(found);
        } else {
            matches.uses.push(found);
        }
        matches.is_partial =
            matches.definitions.len() + matches.uses.len() >= MOST_LINES_WITH_A_NAME;
        if matches.is_partial { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let needle = Needle { text: name, ignores_case: false, is_whole_word: true };
    visit_change(view, needle, &mut visitor)?;
    visit_project(view, needle, &mut visitor)?;
    Ok(matches)
}

fn first_matches(
    view: &ReviewView,
    query: &str,
    visit: fn(&ReviewView, Needle, Visitor) -> Result<()>,
) -> Result<Vec<SearchMatch>> {
    let mut matches = Vec::new();
    // No line of text has these in it, and git would read a line break as "or".
    if query.is_empty() || query.contains(['\n', '\0']) {
        return Ok(matches);
    }
    let ignores_case = !query.bytes().any(|byte| byte.is_ascii_uppercase());
    visit(view, Needle { text: query, ignores_case, is_whole_word: false }, &mut |found, _, _| {
        matches.push(found);
        if matches.len() > MOST_MATCHES {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })?;
    Ok(matches)
}

/// The files on the page come first, and then those of the whole change that it leaves out.
fn visit_change(view: &ReviewView, needle: Needle, visitor: Visitor) -> Result<()> {
    let mut files = Vec::new();
    for file in list_files(view)? {
        if !file.inclusion.is_outside_the_change() {
            files.push(file.change);
        }
    }
    let listed: HashSet<_> = files.iter().map(|file| file.path.clone()).collect();
    for file in view.change().files.iter().filter(|file| !listed.contains(&file.path)) {
        files.push(FileChange { old: file.new, ..file.clone() });
    }

    for file in &files {
        // A binary side has no lines to search.
        let old = side_text(view.workspace(), file, Side::Old)?.unwrap_or_default();
        let new = side_text(view.workspace(), file, Side::New)?.unwrap_or_default();

        // Most files have no match. Looking at each side whole first saves diffing those.
        let mut lines = Vec::new();
        if find(new.as_str(), needle).is_some() {
            lines.extend((0..new.len()).map(|index| (Side::New, index, new.line(index))));
        }
        if find(old.as_str(), needle).is_some() {
            for hunk in file_hunks(view.workspace(), file, Whitespace::Compare)?.iter() {
                lines.extend(hunk.old.clone().map(|index| (Side::Old, index, old.line(index))));
            }
        }
        for (side, index, text) in lines {
            if visit_line(&file.path, side, index + 1, text, needle, visitor).is_break() {
                return Ok(());
            }
        }
    }
    Ok(())
}

fn visit_project(view: &ReviewView, needle: Needle, visitor: Visitor) -> Result<()> {
    let Some(commit) = content::project_commit(view.workspace(), view.change()) else {
        return Ok(());
    };
    let files = view.change().files.iter();
    let touched: HashSet<_> = files.flat_map(|file| [&file.path, file.base_path()]).collect();
    view.workspace().repo().grep(commit, needle, |path, line, text| {
        if touched.contains(&path) {
            return ControlFlow::Continue(());
        }
        visit_line(&path, Side::New, line, text, needle, visitor)
    })
}

fn visit_line(
    path: &RepoPath,
    side: Side,
    line: usize,
    text: &str,
    needle: Needle,
    visitor: Visitor,
) -> ControlFlow<()> {
    let Some(found) = find(text, needle) else { return ControlFlow::Continue(()) };
    let start = text.floor_char_boundary(found.start.saturating_sub(MARGIN));
    let end = text.ceil_char_boundary(found.end + MARGIN);
    let search_match = SearchMatch {
        path: path.clone(),
        side,
        line,
        before: text[start..found.start].trim_start().to_owned(),
        matched: text[found.clone()].to_owned(),
        after: text[found.end..end].to_owned(),
    };
    visitor(search_match, &text[..found.start], &text[found.end..])
}

/// The bytes of the first match in `text`.
fn find(text: &str, needle: Needle) -> Option<Range<usize>> {
    let lowered;
    let mut text = text;
    if needle.ignores_case {
        lowered = text.to_ascii_lowercase();
        text = &lowered;
    }
    let stands_alone = |found: &Range<usize>| {
        !text[..found.start].ends_with(is_in_name) && !text[found.end..].starts_with(is_in_name)
    };
    let starts = text.match_indices(needle.text);
    let mut matches = starts.map(|(start, matched)| start..start + matched.len());
    matches.find(|found| !needle.is_whole_word || stands_alone(found))
}
