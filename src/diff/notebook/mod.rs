//! A Jupyter notebook as cells, each of which knows where it stands in the file.
//!
//! A comment on a notebook has lines of the file, like any other, and also a place in a cell. Only
//! that is exact: Jupyter writes each line of a cell on a line of the file, but other programs put
//! a whole cell on one, or the whole notebook.

mod pairing;
mod places;
mod read;
mod replace;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use pairing::earlier_cells;

use super::Text;

/// The first and the last line that something takes in the notebook's file, counted from 1.
pub type FileLines = (u32, u32);

/// A notebook in Jupyter's format 4.
#[derive(Default)]
pub struct Notebook {
    pub cells: Vec<Cell>,
    /// That of the code cells.
    pub language: String,
    /// What else it has, such as its metadata.
    pub fields: Vec<Item>,
}

pub struct Cell {
    /// `code`, `markdown` or `raw`.
    pub kind: String,
    pub id: Option<String>,
    pub lines: FileLines,
    pub source: Arc<Text>,
    /// Where each line of the source is.
    source_lines: Vec<FileLines>,
    pub outputs: Vec<Item>,
    /// The pictures that its Markdown shows, by name.
    pub attachments: Vec<(String, Picture)>,
    /// What else it has, such as its metadata.
    pub fields: Vec<Item>,
}

/// An output, or a field such as the metadata.
pub struct Item {
    /// What a reader would call it, such as "Output" or "Error".
    pub name: String,
    pub lines: FileLines,
    /// A hash of all that it holds, but for what every run changes.
    pub hash: String,
    pub picture: Option<Picture>,
    /// The same content as text, in each form that it was saved in. Plain text comes first.
    pub forms: Vec<Form>,
}

/// One way to write an [`Item`].
#[derive(PartialEq, Eq)]
pub struct Form {
    /// A media type such as `text/html`, or `metadata`.
    pub name: String,
    pub text: String,
}

#[derive(PartialEq, Eq)]
pub struct Picture {
    pub media_type: &'static str,
    /// A hash of its content, by which a page asks for it.
    pub hash: String,
    /// As the notebook has it, which is in base64 unless it is an SVG output.
    data: String,
    /// Whether it says that it was drawn for a dark background.
    pub needs_dark: bool,
}

impl Notebook {
    /// The picture of an output or an attachment, by its hash.
    pub fn picture(&self, hash: &str) -> Option<&Picture> {
        let mut pictures = self.cells.iter().flat_map(|cell| {
            let outputs = cell.outputs.iter().filter_map(|output| output.picture.as_ref());
            outputs.chain(cell.attachments.iter().map(|(_, picture)| picture))
        });
        pictures.find(|picture| picture.hash == hash)
    }
}

impl Cell {
    /// Whether a reader would find no difference between the two.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.kind == other.kind
            && self.source.lines().eq(other.source.lines())
            && self.attachments == other.attachments
            && hashes(&self.outputs) == hashes(&other.outputs)
            && hashes(&self.fields) == hashes(&other.fields)
    }

    /// Where the lines `start` to `end` of the source are, counted from 1. `None` if it lacks them.
    pub fn file_lines(&self, start: u32, end: u32) -> Option<FileLines> {
        if start == 0 || start > end || end as usize > self.source.len() {
            return None;
        }
        Some((self.source_lines[start as usize - 1].0, self.source_lines[end as usize - 1].1))
    }
}

/// The hash of each item, for comparing two lists of them.
pub fn hashes(items: &[Item]) -> Vec<&str> {
    items.iter().map(|item| item.hash.as_str()).collect()
}
