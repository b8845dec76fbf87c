//! Parsing, within limits.

use std::{
    iter,
    ops::{ControlFlow, Range},
};

use tree_sitter::{ParseOptions, ParseState, Parser, Tree, TreeCursor};

use super::language::{Language, Role};

/// The parser reports after every hundred of its steps, and real code takes about one step for a
/// byte. Text that takes this many times as long is given up, so that no file can stall a review.
const MOST_STEPS_PER_BYTE: usize = 20;

/// Whether a tree will do in which the parser has skipped or made up a part.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mistakes {
    Allow,
    Refuse,
}

/// The syntax tree of `text`. `None` if it is refused, or is too hard to parse.
pub(super) fn parse(language: Language, text: &str, mistakes: Mistakes) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&language.grammar()).expect("the grammars fit this tree-sitter");
    let is_strict = mistakes == Mistakes::Refuse;
    let mut steps = 0;
    let mut go_on = |state: &ParseState| {
        steps += 100;
        if is_strict && state.has_error() || steps > MOST_STEPS_PER_BYTE * (text.len() + 1000) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let options = ParseOptions::new().progress_callback(&mut go_on);
    let mut rest = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
    let tree = parser.parse_with_options(&mut rest, None, Some(options))?;
    (!is_strict || !tree.root_node().has_error()).then_some(tree)
}

/// A node of a syntax tree, with what we ask of each.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub raw: tree_sitter::Node<'a>,
    /// The grammar's name for it. That of a sign or a keyword is its text.
    pub kind: &'static str,
    pub role: Role,
    language: Language,
}

impl<'a> Node<'a> {
    pub fn new(raw: tree_sitter::Node<'a>, language: Language) -> Self {
        let (kind, role) = match language.kinds().get(usize::from(raw.kind_id())) {
            Some((kind, role)) => (kind.as_str(), *role),
            None => ("ERROR", Role::Other),
        };
        Self { raw, kind, role, language }
    }

    /// `cursor` may be anywhere in the same tree. It only saves making a new one.
    pub fn children(self, cursor: &mut TreeCursor<'a>) -> Vec<Self> {
        self.raw.children(cursor).map(|child| Self::new(child, self.language)).collect()
    }

    /// The nodes above it, from its parent up.
    pub fn ancestors(self, tree: &'a Tree) -> Vec<Self> {
        let down =
            iter::successors(Some(tree.root_node()), |node| node.child_with_descendant(self.raw));
        let above = down.take_while(|node| *node != self.raw);
        let mut ancestors: Vec<_> = above.map(|node| Self::new(node, self.language)).collect();
        ancestors.reverse();
        ancestors
    }

    /// The child that the grammar calls `name`.
    pub fn field(self, name: &str) -> Option<Self> {
        self.raw.child_by_field_name(name).map(|child| Self::new(child, self.language))
    }

    /// The first child that is more than a sign or a keyword.
    pub fn first_part(self) -> Option<Self> {
        self.raw.named_child(0).map(|child| Self::new(child, self.language))
    }

    /// Whether it is more than a sign, a keyword or a comment.
    pub fn is_part(self) -> bool {
        self.raw.is_named() && self.role != Role::Comment && self.kind != "line_continuation"
    }

    pub fn bytes(self) -> Range<usize> {
        self.raw.byte_range()
    }
}
