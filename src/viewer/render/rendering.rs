//! A file in its rendered form: Markdown or a notebook, with what has changed in it marked.

use std::ops::Range;

use super::{
    address::image_address,
    markdown::{self, Block, BlockChange, BlockKind, Heading, Links, Unrenderable},
    notebook::{Addresses, Renderer},
    rows::Row,
};
use crate::{
    diff::notebook::Cell,
    model::{CellPlace, Side},
    review::{
        content::read_notebook,
        view::{FileDiff, ReviewView},
    },
};

/// A Markdown file of more bytes than this is shown only as source.
const LONGEST_MARKDOWN: usize = 1 << 20;

/// What the reader has asked to see of a notebook's unchanged cells. All counts from 0.
pub struct Unfolded<'a> {
    pub cells: &'a [Range<usize>],
    /// Lines of the file's new side.
    pub lines: Vec<Range<usize>>,
}

/// A kind of file that can be rendered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Markdown,
    Notebook,
}

pub struct Rendering {
    /// With those of the old side that are gone.
    pub blocks: Vec<Block>,
    pub headings: Vec<Heading>,
    /// Whether the file has changed in a way that no block shows.
    pub hides_change: bool,
}

impl Format {
    /// `None` for a file that can only be shown as lines.
    pub fn of(diff: &FileDiff) -> Option<Self> {
        let change = &diff.file.change;
        let bytes = diff.old.as_str().len().max(diff.new.as_str().len());
        // A notebook is rendered even when it is deleted, since nobody can read its JSON.
        if change.path.is_notebook() && bytes > 0 && !diff.is_binary {
            return change.new.or(change.old)?.is_regular().then_some(Self::Notebook);
        }
        if diff.new.len() == 0 || !change.new.is_some_and(|entry| entry.is_regular()) {
            return None;
        }
        match change.path.extension().as_str() {
            "md" | "markdown" | "mdown" if bytes <= LONGEST_MARKDOWN => Some(Self::Markdown),
            _ => None,
        }
    }
}

impl Rendering {
    pub fn new(
        view: &ReviewView,
        diff: &FileDiff,
        format: Format,
        unfolded: &Unfolded,
    ) -> Result<Self, Unrenderable> {
        let links = Links::in_file(view, &diff.file.change.path, diff.new.as_str());
        let blocks = match format {
            Format::Markdown => markdown_blocks(diff, &links)?,
            Format::Notebook => notebook_blocks(view, diff, links, unfolded)?,
        };
        let hides_change =
            diff.is_edited() && blocks.iter().all(|block| block.change == BlockChange::None);
        let headings =
            if format == Format::Markdown { markdown::headings(&diff.new) } else { Vec::new() };
        Ok(Self { blocks, headings, hides_change })
    }

    /// The index of the block that a thread on `place` stands under, if its cell is shown.
    pub fn block_at(&self, side: Side, place: CellPlace) -> Option<usize> {
        let last_line = place.lines().map_or(u32::MAX, |(_, end)| end);
        // A blank line of Markdown has no block, so this takes the last one that starts before it.
        self.blocks.iter().rposition(|block| {
            let is_on_side = (block.change == BlockChange::Removed) == (side == Side::Old);
            let Some(own) = block.cell.filter(|_| is_on_side) else { return false };
            let is_reached = match (side, own.lines()) {
                (Side::Old, _) => place.covers_part_of(own),
                (Side::New, lines) => lines.is_none_or(|(start, _)| start <= last_line),
            };
            own.number == place.number && own.output == place.output && is_reached
        })
    }

    /// A row for each block. Every line of the new side belongs to one, or a thread on a blank line
    /// would have no row to stand under. So each runs on until the next one in the file starts.
    pub fn rows(&self, line_count: usize) -> Vec<Row> {
        let is_new_side = |block: &&Block| block.change != BlockChange::Removed;
        let mut starts =
            Vec::from_iter(self.blocks.iter().filter(is_new_side).map(|block| block.lines.0));
        starts.sort_unstable();
        let mut rows = Vec::new();
        for (index, block) in self.blocks.iter().enumerate() {
            let (first, last) = block.lines;
            if !is_new_side(&block) {
                rows.push(Row::Prose(index, Side::Old, first - 1..last));
                continue;
            }
            let next = starts.get(starts.partition_point(|start| *start <= first));
            let start = if first == starts[0] { 0 } else { first - 1 };
            let end = next.map_or(line_count, |next| next - 1);
            let lines = if block.kind == BlockKind::Folded { start..start } else { start..end };
            rows.push(Row::Prose(index, Side::New, lines));
        }
        rows
    }
}

fn markdown_blocks(diff: &FileDiff, links: &Links) -> Result<Vec<Block>, Unrenderable> {
    if diff.new.len() == 1 && diff.new.line(0).trim_end().contains('\r') {
        return Err(Unrenderable::OnlyCarriageReturns);
    }
    let blocks = markdown::blocks(&diff.new, links)?;
    // All of an added file is new, so marking its blocks would say nothing.
    if !diff.is_edited() {
        return Ok(blocks);
    }
    let old = if diff.old.len() == 0 { Vec::new() } else { markdown::blocks(&diff.old, links)? };
    Ok(markdown::mark_changes(old, blocks))
}

fn notebook_blocks(
    view: &ReviewView,
    diff: &FileDiff,
    links: Links,
    unfolded: &Unfolded,
) -> Result<Vec<Block>, Unrenderable> {
    let change = &diff.file.change;
    let read = |side| match change.side(side) {
        Some(entry) if diff.text(side).len() > 0 => {
            let notebook = read_notebook(view.workspace(), entry, diff.text(side));
            notebook.map(Some).ok_or(Unrenderable::NotANotebook)
        }
        _ => Ok(None),
    };
    let old = read(Side::Old)?;
    let new = read(Side::New)?.unwrap_or_default();
    let threads = diff.threads.iter().filter_map(|in_file| in_file.lines);
    let threads = Vec::from_iter(threads.filter(|lines| lines.side == Side::New));
    let is_wanted = |place: CellPlace, cell: &Cell| {
        let (first, last) = cell.lines;
        let has_thread = threads.iter().any(|lines| match lines.position.cell {
            Some(other) => other.number == place.number,
            None => (first..=last).contains(&lines.position.end),
        });
        let is_in =
            |lines: &Range<usize>| lines.start < last as usize && first as usize <= lines.end;
        has_thread
            || unfolded.cells.iter().any(|cells| cells.contains(&(place.number as usize - 1)))
            || unfolded.lines.iter().any(is_in)
    };
    let addresses =
        Addresses { links, image: image_address(view.resolved(), &change.path, Side::New) };
    Renderer { old: old.as_deref(), new: &new, addresses, is_wanted: &is_wanted }.blocks()
}
