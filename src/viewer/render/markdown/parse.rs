//! Parsing Markdown, unless rendering it would cost far more than its length.

use std::fmt;

use comrak::{Arena, Node, Options, arena_tree::NodeEdge};

use super::dollars;
use crate::diff::Text;

/// How deep elements may be nested. comrak itself stops nesting quotes and lists here, in silence.
const DEEPEST: usize = 100;
/// How many cells the tables may have beyond one for each byte of the source.
const FREE_CELLS: usize = 10_000;

/// Why a text is not rendered. It displays as a sentence for the reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unrenderable {
    TooDeep,
    TooManyCells,
    OnlyCarriageReturns,
    NotANotebook,
}

impl fmt::Display for Unrenderable {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let what = if *self == Self::NotANotebook { "file" } else { "Markdown" };
        write!(out, "This {what} is shown as source, because ")?;
        match self {
            Self::TooDeep => write!(out, "it is nested more than {DEEPEST} deep."),
            Self::TooManyCells => write!(out, "its tables leave out too many cells."),
            Self::OnlyCarriageReturns => {
                write!(out, "its lines end in carriage returns, so that to git it is one line.")
            }
            Self::NotANotebook => write!(out, "it is not a notebook in Jupyter's format 4."),
        }
    }
}

fn options() -> Options<'static> {
    let mut options = Options::default();
    options.extension.alerts = true;
    options.extension.autolink = true;
    options.extension.footnotes = true;
    options.extension.math_code = true;
    options.extension.strikethrough = true;
    options.extension.table = true;
    options.extension.tasklist = true;
    // Otherwise a definition that nothing uses would vanish, with whatever it says.
    options.parse.leave_footnote_definitions = true;
    options.parse.leave_link_reference_definitions = true;
    options
}

/// A file's text, ready for [`parse_document`].
pub(super) fn document_source(text: &Text) -> String {
    // A lone CR ends a line for Markdown but not for git, so the line numbers would drift apart.
    text.lines().map(|line| line.replace('\r', " ") + "\n").collect()
}

pub(super) fn parse_document<'a>(
    arena: &'a Arena<'a>,
    source: &str,
) -> Result<Node<'a>, Unrenderable> {
    let mut options = options();
    options.extension.front_matter_delimiter = Some("---".to_owned());
    parse(arena, source, options)
}

pub(super) fn parse_message<'a>(
    arena: &'a Arena<'a>,
    source: &str,
) -> Result<Node<'a>, Unrenderable> {
    parse(arena, source, options())
}

fn parse<'a>(
    arena: &'a Arena<'a>,
    source: &str,
    mut options: Options,
) -> Result<Node<'a>, Unrenderable> {
    if most_cells(source) > source.len() + FREE_CELLS {
        return Err(Unrenderable::TooManyCells);
    }
    let without_dollars = dollars::hide(source);
    options.extension.math_dollars = without_dollars.is_some();
    let root =
        comrak::parse_document(arena, without_dollars.as_deref().unwrap_or(source), &options);
    if without_dollars.is_some_and(|hidden| hidden != source) {
        dollars::restore(root);
    }
    if is_too_deep(root) {
        return Err(Unrenderable::TooDeep);
    }
    Ok(root)
}

fn is_too_deep(root: Node) -> bool {
    let mut depth = 0;
    for edge in root.traverse() {
        match edge {
            NodeEdge::Start(_) if depth > DEEPEST => return true,
            NodeEdge::Start(_) => depth += 1,
            NodeEdge::End(_) => depth -= 1,
        }
    }
    false
}

/// The most cells that the tables can have. A short row is filled up to the header's width, so 3 kB
/// can make half a million. It is the parser that makes them, so they are counted before it runs.
fn most_cells(source: &str) -> usize {
    let mut cells = 0;
    let mut columns = 0;
    for line in source.lines().flat_map(|line| line.split('\r')) {
        if line.trim_matches([' ', '\t']).is_empty() {
            columns = 0;
        } else if line.chars().all(|letter| letter.is_whitespace() || "|-:>".contains(letter)) {
            // This may be the line under a header.
            columns = columns.max(line.split('|').filter(|cell| cell.contains('-')).count());
        }
        cells += columns;
    }
    cells
}
