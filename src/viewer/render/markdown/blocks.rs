//! A document in blocks that can each be commented on.
//!
//! Every list item, table row and line of a fence is a block. So that it is still drawn inside its
//! lists and quotes, each block repeats their tags around itself.

use std::{ops::Range, sync::Arc};

use comrak::{
    Arena, Node,
    nodes::{ListType, NodeCodeBlock, NodeList, NodeValue},
};
use maud::html;

use super::{
    fence::Fence,
    fragment::{Renderer, alert_opening, alert_title, checkbox},
    links::Links,
    parse::{Unrenderable, document_source, parse_document},
    safe_html::wrappers_opened,
    table,
};
use crate::{diff::Text, model::CellPlace, viewer::render::code::spell_out};

/// What is nested deeper than this is one block, since each block repeats all that is around it.
const DEEPEST_SPLIT: usize = 12;

/// A part of a document, with a gutter of its own.
pub struct Block {
    /// Its first and last line, counted from 1.
    pub lines: (usize, usize),
    pub kind: BlockKind,
    /// The tags of what it stands in, and their ends.
    pub opening: String,
    pub closing: String,
    pub content: Content,
    /// What is compared with another version.
    pub source: String,
    pub change: BlockChange,
    /// What it shows of a notebook's cell.
    pub cell: Option<CellPlace>,
}

/// What a block is, as far as its spacing goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    Text,
    Heading,
    /// Text in a list.
    Item,
    TableRow,
    Diagram,
    /// The line that names a fence's language.
    Caption,
    Code,
    /// The line that names a notebook's cell.
    Cell,
    /// An output of a cell, or a field such as its metadata.
    Output,
    /// It stands for unchanged cells, and takes no comments.
    Folded,
}

pub enum Content {
    Html(String),
    /// One line of a fence, counted from 0. Its colours may come later.
    Code(Arc<Fence>, usize),
}

/// How a block differs from the document's earlier version.
#[derive(Debug, PartialEq, Eq)]
pub enum BlockChange {
    None,
    Added,
    /// It is a block of the earlier version, and its lines are that one's.
    Removed,
    /// The words that changed are marked in its HTML.
    Reworded,
    /// It is a line of code, in which these bytes have changed.
    CodeEdited(Vec<Range<usize>>),
    /// It reads the same, though its source was this.
    SourceWas(String),
}

impl Block {
    /// An unchanged block that stands in nothing else.
    pub fn new(lines: (usize, usize), kind: BlockKind, content: Content, source: String) -> Self {
        let change = BlockChange::None;
        Self {
            lines,
            kind,
            opening: String::new(),
            closing: String::new(),
            content,
            source,
            change,
            cell: None,
        }
    }
}

/// The blocks of a document, in order. Source that renders as nothing gets blocks too.
pub fn blocks(text: &Text, links: &Links) -> Result<Vec<Block>, Unrenderable> {
    let source = document_source(text);
    let arena = Arena::new();
    let root = parse_document(&arena, &source)?;
    // A fence that is no block of its own, as in `<details>`, has no later chance to get colours.
    let renderer = Renderer::new(root, &source, links, &|_| None);
    let mut splitter = Splitter { renderer, frames: Vec::new(), blocks: Vec::new(), next_line: 1 };
    splitter.split_children(root);
    splitter.show_skipped_lines(text.len() + 1);
    Ok(splitter.blocks)
}

/// A list item, a quote or the like, which the blocks inside it are drawn in.
struct Frame {
    /// For its first block, which has the bullet or the label.
    first_opening: Option<String>,
    opening: String,
    closing: &'static str,
}

struct Splitter<'a> {
    renderer: Renderer<'a>,
    frames: Vec<Frame>,
    blocks: Vec<Block>,
    /// The first line that no block accounts for yet.
    next_line: usize,
}

impl Splitter<'_> {
    fn split_children(&mut self, parent: Node) {
        let children: Vec<_> = parent.children().collect();
        let ends = ends_of_wrappers(&children);
        let mut index = 0;
        while index < children.len() {
            let last = ends[index];
            if last > index || self.frames.len() >= DEEPEST_SPLIT {
                self.add_whole(&children[index..=last]);
            } else {
                self.split(children[index]);
            }
            index = last + 1;
        }
    }

    fn split(&mut self, node: Node) {
        let (first, last) = lines_of(node);
        match &node.data.borrow().value {
            NodeValue::List(list) => {
                for (index, item) in node.children().enumerate() {
                    self.within(item_frame(list, index, item), item);
                }
            }
            NodeValue::BlockQuote => {
                let opening = r#"<blockquote dir="auto">"#.to_owned();
                self.within(Frame { first_opening: None, opening, closing: "</blockquote>" }, node);
            }
            NodeValue::Alert(alert) => {
                self.frames.push(Frame {
                    first_opening: None,
                    opening: alert_opening(alert),
                    closing: "</div>",
                });
                self.add_html((first, first), BlockKind::Item, alert_title(alert).0);
                self.split_children(node);
                self.frames.pop();
            }
            NodeValue::FootnoteDefinition(footnote) => {
                let opening = r#"<div class="footnote">"#.to_owned();
                let first_opening =
                    Some(opening.clone() + &self.renderer.footnote_label(&footnote.name).0);
                self.within(Frame { first_opening, opening, closing: "</div>" }, node);
            }
            NodeValue::Table(_) => self.split_table(node),
            NodeValue::CodeBlock(code) if !matches!(code.info.trim(), "math" | "mermaid") => {
                self.split_code(code, first);
                self.next_line = self.next_line.max(last + usize::from(code.closed));
            }
            _ => self.add_whole(&[node]),
        }
    }

    fn within(&mut self, frame: Frame, node: Node) {
        self.frames.push(frame);
        if node.first_child().is_none() {
            let (first, _) = lines_of(node);
            self.add_html((first, first), BlockKind::Item, String::new());
        }
        self.split_children(node);
        self.frames.pop();
    }

    fn split_table(&mut self, table: Node) {
        let opening = table::opening_for_one_row(table);
        self.frames.push(Frame { first_opening: None, opening, closing: "</table>" });
        for (index, row) in table.children().enumerate() {
            let (line, _) = lines_of(row);
            self.add_html((line, line), BlockKind::TableRow, self.renderer.render_row(row));
            if index == 0 {
                // The line under the header holds nothing but the columns' alignment.
                self.next_line += 1;
            }
        }
        self.frames.pop();
    }

    fn split_code(&mut self, code: &NodeCodeBlock, mut line: usize) {
        let info = code.info.trim();
        if code.fenced {
            self.add_html((line, line), BlockKind::Caption, html! { p { (spell_out(info)) } }.0);
            line += 1;
        }
        let fence = Fence::new(info, &code.literal);
        for index in 0..fence.text.len() {
            self.add(
                (line + index, line + index),
                BlockKind::Code,
                Content::Code(fence.clone(), index),
            );
        }
    }

    /// Adds one block for some nodes that follow each other.
    fn add_whole(&mut self, nodes: &[Node]) {
        let (first, _) = lines_of(nodes[0]);
        let (_, last) = lines_of(nodes[nodes.len() - 1]);
        let kind = match &nodes[0].data.borrow().value {
            NodeValue::CodeBlock(code) if code.info.trim() == "mermaid" => BlockKind::Diagram,
            NodeValue::Heading(_) => BlockKind::Heading,
            _ if self.frames.is_empty() => BlockKind::Text,
            _ => BlockKind::Item,
        };
        self.add_html((first, last), kind, self.renderer.render(nodes));
    }

    fn add_html(&mut self, lines: (usize, usize), kind: BlockKind, html: String) {
        self.add(lines, kind, Content::Html(html));
    }

    fn add(&mut self, (first, last): (usize, usize), kind: BlockKind, content: Content) {
        // The lines that the parser gives may end in blank ones, or pass the end of the file.
        let all = &self.renderer.lines;
        let first = first.clamp(1, all.len());
        let mut last = last.clamp(first, all.len());
        while last > first && all[last - 1].trim().is_empty() {
            last -= 1;
        }
        self.show_skipped_lines(first);
        self.next_line = self.next_line.max(last + 1);

        let mut block =
            Block::new((first, last), kind, content, self.renderer.source_of(first, last));
        for frame in &mut self.frames {
            block.opening += &frame.first_opening.take().unwrap_or_else(|| frame.opening.clone());
            block.closing.insert_str(0, frame.closing);
        }
        self.blocks.push(block);
    }

    /// Shows the source of any lines before `line` that have text, and that no block accounts for.
    fn show_skipped_lines(&mut self, line: usize) {
        let all = &self.renderer.lines;
        let has_text = |number: &usize| !all[number - 1].trim_matches([' ', '\t', '>']).is_empty();
        let mut skipped = (self.next_line..line).filter(has_text);
        let Some(first) = skipped.next() else { return };
        let last = skipped.next_back().unwrap_or(first);
        let source = self.renderer.source_of(first, last);
        let content = Content::Html(html! { pre.source { (spell_out(&source)) } }.0);
        self.blocks.push(Block::new((first, last), BlockKind::Text, content, source));
    }
}

fn lines_of(node: Node) -> (usize, usize) {
    let position = node.data.borrow().sourcepos;
    (position.start.line, position.end.line)
}

fn item_frame(list: &NodeList, index: usize, item: Node) -> Frame {
    let (list_opening, closing) = match list.list_type {
        ListType::Bullet => (r#"<ul dir="auto">"#.to_owned(), "</li></ul>"),
        ListType::Ordered => {
            (format!(r#"<ol dir="auto" start="{}">"#, list.start + index), "</li></ol>")
        }
    };
    let first = match &item.data.borrow().value {
        NodeValue::TaskItem(task) => {
            format!(r#"{list_opening}<li class="task">{}"#, checkbox(task.symbol.is_some()).0)
        }
        _ => format!("{list_opening}<li>"),
    };
    Frame {
        first_opening: Some(first),
        opening: format!(r#"{list_opening}<li class="more">"#),
        closing,
    }
}

/// For each node, the index of the last one that its HTML wraps, as `<details>` does what follows
/// it. That is its own index if it wraps none.
fn ends_of_wrappers(nodes: &[Node]) -> Vec<usize> {
    let mut ends = Vec::from_iter(0..nodes.len());
    let mut unclosed = Vec::new();
    for (index, node) in nodes.iter().enumerate() {
        let NodeValue::HtmlBlock(block) = &node.data.borrow().value else { continue };
        let opened = wrappers_opened(&block.literal);
        for _ in 0..opened {
            unclosed.push(index);
        }
        for _ in opened..0 {
            if let Some(opener) = unclosed.pop() {
                ends[opener] = index;
            }
        }
    }
    ends
}
