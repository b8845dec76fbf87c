//! What stands among a file's rows besides threads: its flags, and the guide's words on its lines.

use std::ops::Range;

use super::rows::{CONTEXT, Row};
use crate::{
    model::{GuideSection, Side},
    reading::{FileReading, Flag, Reason},
    review::{
        evidence::LinesRun,
        view::{Flags, ListedFile, NamedLines, ReviewView, named_lines},
    },
};

/// The notes on one file. Each has the index of its row, or `None` if it stands at the file's top.
pub struct Notes<'a> {
    /// The flags of the whole view, which know the ticks.
    pub all_flags: &'a Flags,
    pub flags: Vec<(Option<usize>, &'a Flag)>,
    pub passages: Vec<(Option<usize>, Passage<'a>)>,
    /// `None` if no coverage report has the file.
    pub lines_run: Option<&'a LinesRun>,
}

/// Lines that a section of the guide names.
pub struct Passage<'a> {
    pub lines: NamedLines,
    pub title: &'a str,
    /// The section's text, unless that stands above the file or above earlier lines.
    pub body: Option<&'a str>,
    /// The lines that the guide names next, with the title of their section.
    pub next: Option<(&'a str, NamedLines)>,
}

impl<'a> Notes<'a> {
    /// They have no rows until they are [placed](Self::place).
    pub fn new(view: &'a ReviewView, file: &ListedFile) -> Self {
        let path = &file.change.path;
        Self {
            all_flags: view.flags(),
            flags: view.flags().on(path).map(|flag| (None, flag)).collect(),
            passages: passages(view, file).into_iter().map(|passage| (None, passage)).collect(),
            lines_run: view.flags().lines_run(path),
        }
    }

    /// The lines that must not be folded away. `reading` is set if the file goes by what is to read.
    pub fn wanted_lines(&self, reading: Option<&FileReading>) -> Vec<(Side, Range<usize>)> {
        let with_context = |line: usize| line.saturating_sub(CONTEXT)..line + 1 + CONTEXT;
        let run_at = |line| reading.and_then(|reading| reading.run_at(Side::New, line));
        let is_repeat = |line| run_at(line).is_some_and(|run| run.reason == Reason::Repeats);
        let mut wanted = Vec::new();
        for (_, flag) in &self.flags {
            if let Some(line) =
                flag.line.filter(|line| flag.kind.unfolds_a_repeat() || !is_repeat(*line))
            {
                wanted.push((flag.side, with_context(line)));
            }
        }
        let not_run = self.lines_run.iter().flat_map(|lines| &lines.not_run).copied();
        let not_run = Vec::from_iter(not_run.filter(|line| !is_repeat(*line)));
        for lines in not_run.chunk_by(|a, b| a + 1 == *b) {
            wanted.push((Side::New, lines[0]..lines[0] + lines.len()));
        }
        let named = self.passages.iter().map(|(_, passage)| &passage.lines);
        wanted.extend(named.map(|lines| (Side::New, lines.start - 1..lines.end)));
        wanted
    }

    /// Finds the row of each note.
    pub fn place(&mut self, rows: &[Row]) {
        let row_of = |side, line| rows.iter().position(|row| row.shows(side, line));
        for (row, flag) in &mut self.flags {
            *row = flag.line.and_then(|line| row_of(flag.side, line));
        }
        // A flag on a line that stays folded is left to the list above the files.
        self.flags.retain(|(row, flag)| {
            row.is_some() || flag.line.is_none() || flag.kind.unfolds_a_repeat()
        });
        for (row, passage) in &mut self.passages {
            // The lines that the first one replaces belong to the passage too.
            let is_removal = |row: &&Row| matches!(row, Row::Changed { new: None, .. });
            let first = row_of(Side::New, passage.lines.start - 1);
            *row = first
                .map(|first| first - rows[..first].iter().rev().take_while(is_removal).count());
        }
    }

    /// The flags at a row, or for `None` at the file's top.
    pub fn flags_at(&self, row: Option<usize>) -> impl Iterator<Item = &'a Flag> {
        self.flags.iter().filter(move |(at, _)| *at == row).map(|(_, flag)| *flag)
    }

    /// Whether the tests did not run a line of the new side.
    pub fn is_not_run(&self, line: usize) -> bool {
        self.lines_run.is_some_and(|lines| lines.not_run.contains(&line))
    }
}

fn passages<'a>(view: &'a ReviewView, file: &ListedFile) -> Vec<Passage<'a>> {
    if !view.guide_names_lines_of(&file.change.path) {
        return Vec::new();
    }
    let all = named_lines(view);
    let section_of =
        |lines: &NamedLines| -> &'a GuideSection { &view.guide_sections()[lines.section] };
    let mut passages = Vec::new();
    for (index, lines) in all.iter().enumerate().filter(|(_, it)| it.path == file.change.path) {
        let is_first_of_section = index == 0 || all[index - 1].section != lines.section;
        let has_body = is_first_of_section && file.section != Some(lines.section);
        passages.push(Passage {
            lines: lines.clone(),
            title: &section_of(lines).title,
            body: section_of(lines).body.as_deref().filter(|_| has_body),
            next: all.get(index + 1).map(|next| (section_of(next).title.as_str(), next.clone())),
        });
    }
    passages
}
