//! A Jupyter notebook as blocks: the cells that changed, each with its source and its outputs, and
//! one block for each run of the others.

mod addresses;
mod outputs;

use std::{collections::HashSet, ops::Range};

pub use addresses::Addresses;
use maud::html;

use super::{
    code::visible,
    markdown::{self, Block, BlockChange, BlockKind, Content, Fence, Unrenderable},
};
use crate::{
    diff::{
        edits,
        notebook::{Cell, FileLines, Notebook, earlier_cells},
    },
    model::{CellPlace, count, shorten},
};

/// What is needed to render one notebook.
pub struct Renderer<'a> {
    /// `None` if there is nothing to compare with. Nothing is then marked or folded.
    pub old: Option<&'a Notebook>,
    pub new: &'a Notebook,
    pub addresses: Addresses<'a>,
    /// Whether an unchanged cell is shown all the same.
    pub is_wanted: &'a dyn Fn(CellPlace, &Cell) -> bool,
}

/// A cell with its place in its own version of the notebook.
#[derive(Clone, Copy)]
struct Placed<'a> {
    cell: &'a Cell,
    place: CellPlace,
    language: &'a str,
}

impl<'a> Placed<'a> {
    fn at(notebook: &'a Notebook, index: usize) -> Self {
        let cell = &notebook.cells[index];
        let language = if cell.kind == "code" { notebook.language.as_str() } else { "" };
        Self { cell, place: CellPlace::of_cell(index), language }
    }
}

/// What has become of one cell, by its indexes in the two versions.
enum Step {
    Kept { old: usize, new: usize },
    Moved { old: usize, new: usize },
    Added(usize),
    Removed(usize),
}

impl Renderer<'_> {
    pub fn blocks(mut self) -> Result<Vec<Block>, Unrenderable> {
        let new = self.new;
        let mut blocks = Vec::new();
        let Some(old) = self.old else {
            for index in 0..new.cells.len() {
                blocks.extend(self.plain_cell(Placed::at(new, index), None)?);
            }
            blocks.extend(outputs::blocks(&self.addresses, None, &new.fields, None));
            return Ok(blocks);
        };

        let mut folded = 0..0;
        for step in steps(old, new) {
            if let Step::Kept { old: then, new: now } = step
                && old.cells[then].is_same_as(&new.cells[now])
                && !(self.is_wanted)(CellPlace::of_cell(now), &new.cells[now])
            {
                folded = if folded.is_empty() { now } else { folded.start }..now + 1;
                continue;
            }
            blocks.extend(fold(new, std::mem::take(&mut folded)));
            blocks.extend(self.step(old, step)?);
        }
        blocks.extend(fold(new, folded));
        blocks.extend(outputs::blocks(
            &self.addresses,
            Some((&old.fields, None)),
            &new.fields,
            None,
        ));
        Ok(blocks)
    }

    fn step(&mut self, old: &Notebook, step: Step) -> Result<Vec<Block>, Unrenderable> {
        let new = self.new;
        match step {
            Step::Kept { old: then, new: now } => {
                self.compared_cell(Placed::at(old, then), Placed::at(new, now), None)
            }
            Step::Moved { old: then, new: now } => {
                let remark = format!("Moved from cell {}", then + 1);
                let mut blocks =
                    self.compared_cell(Placed::at(old, then), Placed::at(new, now), Some(&remark))?;
                blocks[0].change = BlockChange::Reworded;
                Ok(blocks)
            }
            Step::Added(index) => {
                let mut blocks = self.plain_cell(Placed::at(new, index), Some("Added"))?;
                blocks.iter_mut().for_each(|block| block.change = BlockChange::Added);
                Ok(blocks)
            }
            Step::Removed(index) => {
                let mut blocks = self.plain_cell(Placed::at(old, index), Some("Removed"))?;
                blocks.iter_mut().for_each(|block| block.change = BlockChange::Removed);
                Ok(blocks)
            }
        }
    }

    fn plain_cell(
        &mut self,
        own: Placed,
        remark: Option<&str>,
    ) -> Result<Vec<Block>, Unrenderable> {
        let mut blocks = vec![caption(own, remark)];
        blocks.extend(self.source(own)?);
        blocks.extend(outputs::blocks(&self.addresses, None, &own.cell.outputs, Some(own.place)));
        blocks.extend(outputs::blocks(&self.addresses, None, &own.cell.fields, None));
        Ok(blocks)
    }

    fn compared_cell(
        &mut self,
        old: Placed,
        new: Placed,
        remark: Option<&str>,
    ) -> Result<Vec<Block>, Unrenderable> {
        let mut blocks = vec![caption(new, remark)];
        blocks.extend(markdown::mark_changes(self.source(old)?, self.source(new)?));
        let earlier = Some((&old.cell.outputs[..], Some(old.place)));
        blocks.extend(outputs::blocks(
            &self.addresses,
            earlier,
            &new.cell.outputs,
            Some(new.place),
        ));
        blocks.extend(outputs::blocks(
            &self.addresses,
            Some((&old.cell.fields, None)),
            &new.cell.fields,
            None,
        ));
        Ok(blocks)
    }

    fn source(
        &mut self,
        Placed { cell, place, language }: Placed,
    ) -> Result<Vec<Block>, Unrenderable> {
        let mut blocks = Vec::new();
        if cell.kind == "markdown" {
            let attached = cell.attachments.iter();
            self.addresses.links.attachments = attached
                .map(|(name, picture)| (name.clone(), self.addresses.of(picture)))
                .collect();
            blocks = markdown::blocks(&cell.source, &self.addresses.links)?;
        } else {
            let fence = Fence::new(language, cell.source.as_str());
            for (index, line) in cell.source.lines().enumerate() {
                let content = Content::Code(fence.clone(), index);
                let lines = (index + 1, index + 1);
                blocks.push(Block::new(lines, BlockKind::Code, content, line.to_owned()));
            }
        }
        for block in &mut blocks {
            let start = block.lines.0 as u32;
            let end = block.lines.1 as u32;
            block.cell = Some(place.with_lines(start, end));
            block.lines = widen(cell.file_lines(start, end).unwrap_or(cell.lines));
            // Blocks are compared by their source, which is the same if only the picture is another.
            if block.source.contains("attachment:") {
                for (name, picture) in &cell.attachments {
                    block.source += &format!("\n{name}: {}", picture.hash);
                }
            }
        }
        Ok(blocks)
    }
}

/// The cells of `new` in order, and among them those of `old` that are gone.
fn steps(old: &Notebook, new: &Notebook) -> Vec<Step> {
    let earlier = earlier_cells(old, new);
    let paired: HashSet<usize> = earlier.iter().flatten().copied().collect();
    // Each cell is named by its old index. The diff of the two orders then finds those that moved.
    let old_names = Vec::from_iter((0..old.cells.len()).map(|index| index.to_string()));
    let name = |index: &Option<usize>| index.map_or("", |index| old_names[index].as_str());
    let hunks = edits(
        &Vec::from_iter(old_names.iter().map(String::as_str)),
        &Vec::from_iter(earlier.iter().map(name)),
    );
    let kept =
        |cells: Range<usize>| cells.filter_map(|new| Some(Step::Kept { old: earlier[new]?, new }));
    let mut steps = Vec::new();
    let mut done = 0;
    for hunk in hunks {
        steps.extend(kept(done..hunk.new.start));
        done = hunk.new.end;
        steps.extend(hunk.old.filter(|index| !paired.contains(index)).map(Step::Removed));
        for new in hunk.new {
            steps.push(earlier[new].map_or(Step::Added(new), |old| Step::Moved { old, new }));
        }
    }
    steps.extend(kept(done..earlier.len()));
    steps
}

fn caption(Placed { cell, place, .. }: Placed, remark: Option<&str>) -> Block {
    let markup = html! {
        p {
            strong { "Cell " (place.number) }
            @if cell.kind != "code" && cell.kind != "markdown" { " · " (visible(&cell.kind)) }
            @if cell.source.len() == 0 { " · Empty" }
            @if let Some(remark) = remark { " · " (remark) }
        }
    };
    let line = cell.lines.0 as usize;
    let block = Block::new((line, line), BlockKind::Cell, Content::Html(markup.0), String::new());
    Block { cell: Some(place), ..block }
}

/// The block that stands for the cells with these indexes, if there are any.
fn fold(notebook: &Notebook, indexes: Range<usize>) -> Option<Block> {
    let cells = &notebook.cells[indexes.clone()];
    let lines = (cells.first()?.lines.0, cells.last()?.lines.1);
    // The last heading says which part of the notebook follows.
    let texts = cells.iter().filter(|cell| cell.kind == "markdown");
    let heading = texts.rev().find_map(|cell| markdown::headings(&cell.source).pop());
    let markup = html! {
        button data-unfold={ "c" (indexes.start + 1) "-" (indexes.end) } {
            "Show " (count(cells.len(), "unchanged cell"))
        }
        @if let Some(heading) = heading && indexes.end < notebook.cells.len() {
            span.heading { (visible(shorten(&heading.text, 120))) }
        }
    };
    Some(Block::new(widen(lines), BlockKind::Folded, Content::Html(markup.0), String::new()))
}

fn widen((first, last): FileLines) -> (usize, usize) {
    (first as usize, last as usize)
}
