//! Where the names that a change replaces or removes are still used, in all of the project.

use std::{
    collections::{HashMap, HashSet},
    ops::ControlFlow,
};

use regex::Regex;

use crate::{
    error::Result,
    git::Needle,
    model::{Changeset, RepoPath, Side, Step},
    review::{
        content,
        to_read::{StillUsed, Use},
        view::files::content::decode_side,
        workspace::Workspace,
    },
};

const MOST_PLACES_OF_A_NAME: usize = 100;
/// The search ends after this many matching lines, as it would take long for a name like `new`.
const MOST_LINES: usize = 50_000;
/// In a project of more files, only those of the change are searched. The rest would take seconds.
const MOST_FILES: usize = 20_000;
/// How many bytes of a line are kept on each side of a name.
const MARGIN: usize = 80;

/// The uses of each name. The project is as `change` leaves it, or as it is after `step`.
pub fn still_used<'a>(
    workspace: &Workspace,
    change: &Changeset,
    step: Option<Step>,
    names: &[&'a str],
) -> HashMap<&'a str, StillUsed> {
    let Some(mut search) = Search::new(names) else { return HashMap::new() };
    // The reading is right all the same, and each list says that it may lack places.
    let is_complete = search.run(workspace, change, step).unwrap_or(false);
    search.found.values_mut().for_each(|used| used.is_partial |= !is_complete);
    search.found
}

struct Search<'a> {
    /// Matches any of the names, as a whole word.
    pattern: Regex,
    found: HashMap<&'a str, StillUsed>,
    lines: usize,
}

impl<'a> Search<'a> {
    /// `None` if there are no names, or they are too long to look for.
    fn new(names: &[&'a str]) -> Option<Self> {
        let mut escaped: Vec<_> = names.iter().map(|name| regex::escape(name)).collect();
        // The first that matches is taken, and `a::b` has to come before `a`.
        escaped.sort_by_key(|name| usize::MAX - name.len());
        let pattern = format!(r"\b{{start-half}}(?:{})\b{{end-half}}", escaped.join("|"));
        let pattern = Regex::new(&pattern).ok().filter(|_| !names.is_empty())?;
        let found = names.iter().map(|name| (*name, StillUsed::default())).collect();
        Some(Self { pattern, found, lines: 0 })
    }

    /// Returns whether all of the project was searched.
    fn run(
        &mut self,
        workspace: &Workspace,
        change: &Changeset,
        step: Option<Step>,
    ) -> Result<bool> {
        let mut touched = HashSet::new();
        let commit = if let Some(Step::Commit(commit)) = step {
            Some(commit)
        } else {
            for file in &change.files {
                touched.extend([&file.path, file.base_path()]);
                let decoding = content::decoding(workspace, change, &file.path);
                let text = decode_side(workspace, file, Side::New, decoding)?.unwrap_or_default();
                if self.pattern.is_match(text.as_str()) {
                    text.lines()
                        .enumerate()
                        .for_each(|(index, line)| self.add(&file.path, index, line));
                }
            }
            content::project_commit(workspace, change)
        };
        let Some(commit) = commit else {
            return Ok(content::missing_project(workspace, change).is_none());
        };
        if content::project_paths(workspace, change)?.len() > MOST_FILES {
            return Ok(false);
        }
        let names = self.found.keys().copied().collect::<Vec<_>>().join("\n");
        let needle = Needle { text: &names, ignores_case: false, is_whole_word: true };
        workspace.repo().grep(commit, needle, |path, number, line| {
            if !touched.contains(&path) {
                self.add(&path, number - 1, line);
            }
            self.lines += 1;
            if self.lines < MOST_LINES { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        Ok(self.lines < MOST_LINES)
    }

    fn add(&mut self, path: &RepoPath, line: usize, text: &str) {
        for name in self.pattern.find_iter(text) {
            let Some(used) = self.found.get_mut(name.as_str()) else { continue };
            if used.places.last().is_some_and(|last| last.line == line && last.path == *path) {
                continue;
            }
            if used.places.len() == MOST_PLACES_OF_A_NAME {
                used.is_partial = true;
                continue;
            }
            let start = text.floor_char_boundary(name.start().saturating_sub(MARGIN));
            let end = text.ceil_char_boundary(name.end() + MARGIN);
            let before = text[start..name.start()].to_owned();
            let after = text[name.end()..end].to_owned();
            used.places.push(Use { path: path.clone(), line, before, after });
        }
    }
}
