//! Searching the change, including what is folded or not on the page, and the rest of the project.

use std::{collections::HashSet, ops::ControlFlow};

use regex::{Regex, RegexBuilder};

use super::{found::SearchMatch, mentions::mentions};
use crate::{
    diff::Whitespace,
    error::{ErrorCode, Result},
    git::Needle,
    model::{FileChange, RepoPath, Side},
    reading::Mention,
    review::{
        bulk, content,
        view::{
            files::{
                content::{decode_side, file_hunks, side_text},
                filter::Filter,
                list::list_files,
            },
            review_view::ReviewView,
        },
    },
};

/// The most lines that one search gives.
pub const MOST_MATCHES: usize = 5000;
const LONGEST_QUERY: usize = 1000;
/// How many bytes of a line are kept on each side of a match.
const MARGIN: usize = 80;

/// Where to look.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchPlace {
    /// Every line that the change's files have now.
    Change,
    /// The lines that it removes.
    Removed,
    /// The files that it leaves alone.
    Project,
}

/// The lines that have a name in them. Each list has those of the change first, but that local
/// variables come after all other definitions.
#[derive(Default)]
pub struct NameMatches {
    pub definitions: Vec<SearchMatch>,
    pub uses: Vec<SearchMatch>,
    /// Whether the name is too common for all of its lines to be looked at.
    pub is_partial: bool,
}

/// What is looked for, and in which files.
struct Search<'a> {
    view: &'a ReviewView<'a>,
    needle: Needle<'a>,
    pattern: Regex,
    filter: &'a Filter,
    /// It stops at one match more than this.
    limit: usize,
}

/// The lines that have `query`, in the files that pass `filter`. Case matters only if it has a
/// capital. There is one match more than `limit` if there are too many.
pub fn search(
    view: &ReviewView,
    query: &str,
    place: SearchPlace,
    filter: &Filter,
    limit: usize,
) -> Result<Vec<SearchMatch>> {
    let ignores_case = !query.contains(char::is_uppercase);
    let needle = Needle { text: query, ignores_case, is_whole_word: false };
    match Search::new(view, needle, filter, limit.min(MOST_MATCHES))? {
        Some(search) => search.run(place),
        None => Ok(Vec::new()),
    }
}

/// Why the unchanged files cannot be searched or opened in this clone, if they cannot.
pub fn missing_project(view: &ReviewView) -> Option<String> {
    content::missing_project(view.workspace(), view.change())
}

/// Looks for `name` as a whole word, in the change and in the rest of the project.
pub fn search_name(view: &ReviewView, name: &str) -> Result<NameMatches> {
    let mut matches = NameMatches::default();
    let needle = Needle { text: name, ignores_case: false, is_whole_word: true };
    let every_file = Filter::new("");
    let Some(search) = Search::new(view, needle, &every_file, MOST_MATCHES)? else {
        return Ok(matches);
    };
    let mut all = Vec::new();
    for place in [SearchPlace::Change, SearchPlace::Removed, SearchPlace::Project] {
        let found = search.run(place)?;
        matches.is_partial |= found.len() > MOST_MATCHES;
        all.extend(found);
    }
    // A reader who clicks a name seldom means a local variable, and many functions may have one.
    let mut local_variables = Vec::new();
    for (mention, found) in mentions(view, &search.files()?, &all).into_iter().zip(all) {
        match mention {
            Mention::Definition => matches.definitions.push(found),
            Mention::LocalVariable => local_variables.push(found),
            Mention::Use => matches.uses.push(found),
        }
    }
    matches.definitions.append(&mut local_variables);
    Ok(matches)
}

impl<'a> Search<'a> {
    /// `None` if no line can have `needle`.
    fn new(
        view: &'a ReviewView,
        needle: Needle<'a>,
        filter: &'a Filter,
        limit: usize,
    ) -> Result<Option<Self>> {
        // git would read a line break as "or".
        if needle.text.is_empty() || needle.text.contains(['\n', '\0']) {
            return Ok(None);
        }
        if needle.text.len() > LONGEST_QUERY {
            let message = format!("The text to find is over the limit of {LONGEST_QUERY} bytes");
            return Err(ErrorCode::TooLarge.error(message, "Search for a part of it."));
        }
        let mut pattern = regex::escape(needle.text);
        // `git grep -w` knows only ASCII letters. It finds too many lines, and this drops the rest.
        if needle.is_whole_word {
            pattern = format!(r"\b{{start-half}}{pattern}\b{{end-half}}");
        }
        let pattern = RegexBuilder::new(&pattern).case_insensitive(needle.ignores_case).build();
        let pattern = pattern.expect("a short text that is escaped is a valid pattern");
        Ok(Some(Self { view, needle, pattern, filter, limit }))
    }

    fn run(&self, place: SearchPlace) -> Result<Vec<SearchMatch>> {
        let mut matches = match place {
            SearchPlace::Change => self.in_change()?,
            SearchPlace::Removed => self.in_removed_lines()?,
            SearchPlace::Project => self.in_project()?,
        };
        matches.truncate(self.limit + 1);
        Ok(matches)
    }

    /// The files to search: those on the page first, then the rest of the whole change, which a
    /// comparison of rounds leaves out.
    fn files(&self) -> Result<Vec<FileChange>> {
        let mut files = Vec::new();
        for file in list_files(self.view)? {
            if !file.inclusion.is_outside_the_change() {
                files.push(file.change);
            }
        }
        let listed: HashSet<_> = files.iter().map(|file| file.path.clone()).collect();
        for file in self.view.change().files.iter().filter(|file| !listed.contains(&file.path)) {
            files.push(FileChange { old: file.new, ..file.clone() });
        }
        let is_unviewed = |file: &FileChange| !self.view.viewed().contains(&file.path);
        files
            .retain(|file| self.filter.matches(&[&file.path, file.base_path()], is_unviewed(file)));
        Ok(files)
    }

    fn in_change(&self) -> Result<Vec<SearchMatch>> {
        let files = self.files()?;
        // Reading the files takes most of the time, and few have a match. So find those few in
        // parallel.
        let pattern = &self.pattern;
        let change = self.view.change();
        let may_match = bulk::map(self.view.workspace(), &files, |workspace, file| {
            let decoding = content::decoding(workspace, change, &file.path);
            match decode_side(workspace, file, Side::New, decoding) {
                Ok(text) => text.is_some_and(|text| pattern.is_match(text.as_str())),
                // It is read again below, which reports the error.
                Err(_) => true,
            }
        })?;
        let mut matches = Vec::new();
        for (file, _) in files.iter().zip(may_match).filter(|(_, may_match)| *may_match) {
            let text = side_text(self.view, file, Side::New)?.unwrap_or_default();
            let lines = text.lines().enumerate();
            matches.extend(
                lines
                    .filter_map(|(index, line)| self.find(&file.path, Side::New, index + 1, line))
                    .take(self.limit + 1),
            );
            if matches.len() > self.limit {
                break;
            }
        }
        Ok(matches)
    }

    fn in_removed_lines(&self) -> Result<Vec<SearchMatch>> {
        let mut matches = Vec::new();
        for file in self.files()? {
            // A binary side has no lines. Looking at the text whole first saves diffing most files.
            let text = side_text(self.view, &file, Side::Old)?.unwrap_or_default();
            if !self.pattern.is_match(text.as_str()) {
                continue;
            }
            let hunks = file_hunks(self.view, &file, Whitespace::Compare)?;
            let removed = hunks.iter().flat_map(|hunk| hunk.old.clone());
            matches.extend(
                removed
                    .filter_map(|index| {
                        self.find(&file.path, Side::Old, index + 1, text.line(index))
                    })
                    .take(self.limit + 1),
            );
            if matches.len() > self.limit {
                break;
            }
        }
        Ok(matches)
    }

    fn in_project(&self) -> Result<Vec<SearchMatch>> {
        let mut matches = Vec::new();
        let workspace = self.view.workspace();
        let Some(commit) = content::project_commit(workspace, self.view.change()) else {
            return Ok(matches);
        };
        let files = self.view.change().files.iter();
        let touched: HashSet<_> = files.flat_map(|file| [&file.path, file.base_path()]).collect();
        workspace.repo().grep(commit, self.needle, |path, line, text| {
            if !touched.contains(&path) && self.filter.matches(&[&path], false) {
                matches.extend(self.find(&path, Side::New, line, text));
            }
            if matches.len() > self.limit {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })?;
        Ok(matches)
    }

    /// The first match in the line `number`, which has `text`.
    fn find(&self, path: &RepoPath, side: Side, number: usize, text: &str) -> Option<SearchMatch> {
        let found = self.pattern.find(text)?.range();
        let start = text.floor_char_boundary(found.start.saturating_sub(MARGIN));
        let end = text.ceil_char_boundary(found.end + MARGIN);
        Some(SearchMatch {
            path: path.clone(),
            side,
            line: number,
            column: found.start,
            before: text[start..found.start].to_owned(),
            after: text[found.end..end].to_owned(),
            matched: text[found].to_owned(),
        })
    }
}
