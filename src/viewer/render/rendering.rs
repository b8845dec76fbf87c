//! A file in its rendered form: Markdown or a notebook, with what has changed in it marked.

use super::{
    address::image_address,
    markdown::{self, Block, BlockChange, Heading, Links, Unrenderable},
    notebook,
    rows::Row,
};
use crate::{
    model::Side,
    review::view::{FileDiff, ReviewView},
};

/// A Markdown file of more bytes than this is shown only as source.
const LONGEST_MARKDOWN: usize = 1 << 20;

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
        if diff.new.len() == 0 || !change.new.is_some_and(|entry| entry.is_regular()) {
            return None;
        }
        match change.path.extension().as_str() {
            "md" | "markdown" | "mdown" if bytes <= LONGEST_MARKDOWN => Some(Self::Markdown),
            "ipynb" => Some(Self::Notebook),
            _ => None,
        }
    }
}

impl Rendering {
    pub fn new(view: &ReviewView, diff: &FileDiff, format: Format) -> Result<Self, Unrenderable> {
        let is_one_line = diff.new.len() == 1 && diff.new.line(0).trim_end().contains('\r');
        if format == Format::Markdown && is_one_line {
            return Err(Unrenderable::OnlyCarriageReturns);
        }
        let path = &diff.file.change.path;
        let links = Links::in_file(view, path, diff.new.as_str());
        let blocks_of = |side| match format {
            Format::Markdown => markdown::blocks(diff.text(side), &links),
            Format::Notebook => notebook::blocks(
                diff.text(side),
                &links,
                &image_address(view.resolved(), path, side),
            ),
        };
        let mut blocks = blocks_of(Side::New)?;
        // All of an added file is new, so marking its blocks would say nothing.
        if diff.is_edited() {
            let old = if diff.old.len() == 0 { Vec::new() } else { blocks_of(Side::Old)? };
            blocks = markdown::mark_changes(old, blocks);
        }
        let hides_change =
            diff.is_edited() && blocks.iter().all(|block| block.change == BlockChange::None);
        let headings =
            if format == Format::Markdown { markdown::headings(&diff.new) } else { Vec::new() };
        Ok(Self { blocks, headings, hides_change })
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
            rows.push(Row::Prose(index, Side::New, start..end));
        }
        rows
    }
}
