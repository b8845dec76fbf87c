//! One file laid out: its rows in blocks, and the row that each thread stands under.
//!
//! The page holds only the blocks near the viewport, and asks for each by its number.

use std::ops::Range;

use super::{
    folds::Explained,
    markdown::Unrenderable,
    notes::Notes,
    rendering::{Format, Rendering, Unfolded},
    rows::{CONTEXT, Layout, Row, lay_out},
    settings::Settings,
};
use crate::{
    error::Result,
    model::{MessageId, Side},
    reading::{FileReading, Reason, Run},
    review::to_read::ChangeReading,
    review::view::{FileDiff, ListedFile, ResolvedSpec, ReviewView, Textconv, ThreadInFile},
};

const BLOCK_ROWS: usize = 50;
/// In a very long file the blocks grow instead, since each is an element even when it is empty.
const MOST_BLOCKS: usize = 1500;

/// What the reviewer has opened, closed or jumped to in one file. Lines are counted from 0.
#[derive(Debug, Default)]
pub struct FileChoices {
    /// `None` leaves it to the file, as does `None` for `rendered`.
    pub folded: Option<bool>,
    pub rendered: Option<bool>,
    /// Lines of context that were unfolded.
    pub unfolded: Vec<(Side, Range<usize>)>,
    /// Unchanged cells of a notebook that were unfolded.
    pub unfolded_cells: Vec<Range<usize>>,
    /// Lines in which the changes were unfolded that need not be read.
    pub opened: Vec<(Side, Range<usize>)>,
    /// The thread to jump to.
    pub thread: Option<MessageId>,
    /// The line to jump to.
    pub line: Option<(Side, usize)>,
}

/// What a file's rows are made of.
pub enum Presentation {
    /// Lines of a file that has no other form.
    Code,
    /// Lines of a file that could be rendered instead.
    Source,
    /// Lines of a file that was to be rendered, but is past a limit.
    Unrenderable(Unrenderable),
    /// At least one block of a rendered file.
    Rendered(Rendering),
}

/// A file's diff as rows. It is plain data: nothing in it reads the repository.
pub struct FileView<'a> {
    pub diff: FileDiff<'a>,
    pub spec: ResolvedSpec,
    /// Unified for a file with only one side to show, whatever the settings say.
    pub layout: Layout,
    pub is_folded: bool,
    pub presentation: Presentation,
    pub rows: Vec<Row>,
    /// What is to read in the whole view, if the view goes by that.
    pub folds: Option<&'a ChangeReading>,
    /// The same for these lines. `None` if they are drawn as in the plain diff.
    pub reading: Option<&'a FileReading>,
    pub notes: Notes<'a>,
    /// The threads that have no row to stand under.
    pub threads_at_top: Vec<ThreadInFile<'a>>,
    /// The other threads, each with the index of its row, from the top down.
    pub threads_under_rows: Vec<(usize, ThreadInFile<'a>)>,
}

impl<'a> FileView<'a> {
    /// Reads one file and lays it out.
    pub fn new(
        view: &'a ReviewView,
        file: ListedFile,
        settings: Settings,
        choices: &FileChoices,
    ) -> Result<Self> {
        let textconv = if choices.rendered == Some(false) { Textconv::Skip } else { Textconv::Run };
        let diff = FileDiff::new(view, file, settings.whitespace, textconv)?;
        let presentation = present(view, &diff, choices);
        let can_split = diff.has_two_sides() && !matches!(presentation, Presentation::Rendered(_));
        let layout = if can_split { settings.layout } else { Layout::Unified };
        let reading = reading_of(view, &diff);
        let mut notes = Notes::new(view, &diff.file);
        let wanted = [wanted_lines(&diff, choices), notes.wanted_lines(reading)].concat();
        // Whoever unfolds a file that has nothing to read wants to see its changes.
        let shows_all = diff.file.to_read == Some(0) && choices.folded == Some(false);
        let rows = match (&presentation, reading) {
            (Presentation::Rendered(rendering), _) => rendering.rows(diff.new.len()),
            (_, Some(reading)) if !shows_all => {
                let file =
                    Explained { old: &diff.old, new: &diff.new, hunks: &diff.hunks, reading };
                file.lay_out(&wanted, &choices.opened, layout)
            }
            _ => lay_out(&diff.hunks, diff.new.len(), &wanted, layout),
        };
        // What a textconv command prints has other lines than the file.
        if !diff.is_converted() {
            notes.place(&rows);
        }

        let mut threads_at_top = Vec::new();
        let mut threads_under_rows = Vec::new();
        for &in_file in &diff.threads {
            match row_of_thread(&presentation, &rows, in_file) {
                Some(row) => threads_under_rows.push((row, in_file)),
                None => threads_at_top.push(ThreadInFile { lines: None, ..in_file }),
            }
        }
        threads_under_rows.sort_by_key(|(row, _)| *row);
        Ok(Self {
            spec: view.resolved(),
            layout,
            is_folded: choices.folded.unwrap_or(diff.fold_reason.is_some()),
            presentation,
            rows,
            folds: view.folds(),
            reading,
            notes,
            threads_at_top,
            threads_under_rows,
            diff,
        })
    }

    /// Whether the rows are the blocks of a rendered file.
    pub fn is_rendered(&self) -> bool {
        matches!(self.presentation, Presentation::Rendered(_))
    }

    /// What is known of a changed line, if the file is drawn by what is to read.
    pub fn run_at(&self, side: Side, line: usize) -> Option<&'a Run> {
        self.reading?.run_at(side, line)
    }

    /// The rows of each block.
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = Range<usize>> + use<> {
        let size = self.block_rows();
        let row_count = self.rows.len();
        (0..row_count).step_by(size).map(move |start| start..row_count.min(start + size))
    }

    /// The number of the block that holds a row.
    pub fn block_of(&self, row: usize) -> usize {
        row / self.block_rows()
    }

    /// The block that holds the thread to jump to, or else the line.
    pub fn block_to_jump_to(&self, choices: &FileChoices) -> Option<usize> {
        let mut threads = self.diff.threads.iter();
        let row = match threads.find(|in_file| Some(in_file.thread.id()) == choices.thread) {
            Some(in_file) => row_of_thread(&self.presentation, &self.rows, *in_file)?,
            None => {
                let (side, line) = choices.line?;
                row_of_line(&self.rows, side, line)?
            }
        };
        Some(self.block_of(row))
    }

    fn block_rows(&self) -> usize {
        let usual = if self.is_rendered() { BLOCK_ROWS / 2 } else { BLOCK_ROWS };
        usual.max(self.rows.len().div_ceil(MOST_BLOCKS))
    }
}

/// `None` if nothing in the file is explained, or the lines that are shown are not its own.
fn reading_of<'a>(view: &'a ReviewView, diff: &FileDiff) -> Option<&'a FileReading> {
    let lines = &view.folds()?.file(&diff.file.change)?.lines;
    let mut runs = lines.old.iter().chain(&lines.new);
    let has_explanation = runs.any(|run| run.reason != Reason::ToRead || !run.repeats.is_empty());
    (has_explanation && !diff.is_converted() && !diff.is_binary).then_some(lines)
}

fn present(view: &ReviewView, diff: &FileDiff, choices: &FileChoices) -> Presentation {
    // What a textconv command prints is no longer in the format that the file's name promises.
    if diff.is_converted() {
        return Presentation::Code;
    }
    let Some(format) = Format::of(diff) else { return Presentation::Code };
    // An edit to the project's Markdown starts as a diff. A file that the review adds is read
    // rendered, and stays so in later rounds.
    let change = &diff.file.change;
    let is_added = view.change().file(&change.path).unwrap_or(change).old.is_none();
    if !choices.rendered.unwrap_or(is_added || format == Format::Notebook) {
        return Presentation::Source;
    }
    let jumped_to = choices.line.map(|(side, line)| (side, line..line + 1));
    let lines = choices.unfolded.iter().cloned().chain(jumped_to);
    let lines = lines.filter(|(side, _)| *side == Side::New).map(|(_, lines)| lines).collect();
    match Rendering::new(view, diff, format, &Unfolded { cells: &choices.unfolded_cells, lines }) {
        // A file of blank lines renders as nothing, which would leave no row to comment on.
        Ok(rendering) if rendering.blocks.is_empty() => Presentation::Source,
        Ok(rendering) => Presentation::Rendered(rendering),
        Err(reason) => Presentation::Unrenderable(reason),
    }
}

/// The lines that must not be folded away.
fn wanted_lines(diff: &FileDiff, choices: &FileChoices) -> Vec<(Side, Range<usize>)> {
    let with_context = |start: usize, end: usize| start.saturating_sub(CONTEXT)..end + CONTEXT;
    let mut wanted = choices.unfolded.clone();
    for lines in diff.threads.iter().filter_map(|in_file| in_file.lines) {
        let start = lines.position.start as usize - 1;
        wanted.push((lines.side, with_context(start, lines.position.end as usize)));
    }
    if let Some((side, line)) = choices.line {
        wanted.push((side, with_context(line, line + 1)));
    }
    wanted
}

/// A thread stands under the last of its lines.
fn row_of_thread(
    presentation: &Presentation,
    rows: &[Row],
    in_file: ThreadInFile,
) -> Option<usize> {
    let lines = in_file.lines?;
    if let (Presentation::Rendered(rendering), Some(cell)) = (presentation, lines.position.cell) {
        return rendering.block_at(lines.side, cell);
    }
    row_of_line(rows, lines.side, lines.position.end as usize - 1)
}

fn row_of_line(rows: &[Row], side: Side, line: usize) -> Option<usize> {
    rows.iter().position(|row| row.shows(side, line))
}
