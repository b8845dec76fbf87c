//! One side of a file, as the comparison sees it.

use std::ops::Range;

use super::{
    language::Language,
    token::{Class, Token, mix},
};

/// The tokens of a text, and how they are grouped.
#[derive(Default)]
pub struct Source {
    /// `None` for plain tokens.
    pub language: Option<Language>,
    pub tokens: Vec<Token>,
    /// In order. Each token is in exactly one.
    pub clauses: Vec<Clause>,
    /// In order, with each before those inside it.
    pub definitions: Vec<Definition>,
}

/// A statement, or a part of one that lies between the statements inside it. It is what a line
/// would be if no line were ever wrapped: `if a { b(); }` has the clauses `if a {`, `b();` and `}`.
/// In plain text, a comment or a string, each line is a clause.
pub struct Clause {
    /// Never empty.
    pub tokens: Range<usize>,
    pub kind: ClauseKind,
    /// How many statements it is inside of. That is all that Python's indentation leaves.
    pub depth: u32,
    /// A hash of its kind and its tokens.
    pub hash: u64,
}

/// Only clauses of the same kind and depth are ever paired.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClauseKind {
    /// The start of a statement. So a line break that ends a statement is never mere layout.
    Start,
    /// A later part of a statement.
    Rest,
    /// One imported name with its whole path. The names of one statement have the same number.
    Import { statement: u32 },
    /// A comment on a line of its own.
    Comment,
    /// A comment after code.
    TrailingComment,
}

/// A function, a type or a test.
pub struct Definition {
    /// With its attributes, and the comments right above it.
    pub clauses: Range<usize>,
    /// The clause that has its name.
    pub header: usize,
    /// A hash of its name.
    pub name: u64,
    /// A hash of all that encloses it, such as a class, an `if` or a `#[cfg]`.
    pub conditions: u64,
}

impl Source {
    /// The tokens of the clause with this index.
    pub fn tokens_of(&self, clause: usize) -> &[Token] {
        &self.tokens[self.clauses[clause].tokens.clone()]
    }

    /// The lines from the first token of these clauses to their last.
    pub fn lines_of(&self, clauses: Range<usize>) -> Range<usize> {
        let first = self.tokens[self.clauses[clauses.start].tokens.start];
        let last = self.tokens[self.clauses[clauses.end - 1].tokens.end - 1];
        first.line as usize..last.line as usize + 1
    }

    /// Whether a clause has nothing but brackets and the like, as `});` has.
    pub fn is_bare(&self, clause: usize) -> bool {
        self.language.is_some() && !self.tokens_of(clause).iter().any(Token::is_word)
    }

    /// A hash of a clause that leaves out what its names are.
    pub fn shape_of(&self, clause: usize) -> u64 {
        let key = |token: &Token| if token.class == Class::Name { 1 } else { token.key() };
        self.tokens_of(clause).iter().map(key).fold(0, mix)
    }

    /// Starts a clause. A token has to follow.
    pub(super) fn start_clause(&mut self, kind: ClauseKind, depth: u32) {
        let start = self.tokens.len();
        let hash = match kind {
            ClauseKind::Start => 1,
            ClauseKind::Rest => 2,
            ClauseKind::Import { .. } => 3,
            ClauseKind::Comment => 4,
            ClauseKind::TrailingComment => 5,
        };
        self.clauses.push(Clause { tokens: start..start, kind, depth, hash: mix(0, hash) });
    }

    /// Adds a token to the last clause.
    pub(super) fn push(&mut self, token: Token) {
        let clause = self.clauses.last_mut().expect("a clause was started");
        clause.tokens.end += 1;
        clause.hash = mix(clause.hash, token.key());
        self.tokens.push(token);
    }
}

impl Clause {
    pub fn is_import(&self) -> bool {
        matches!(self.kind, ClauseKind::Import { .. })
    }

    /// Its depth below `base`. A comment has none, since grammars attach comments as they please.
    pub fn depth_below(&self, base: u32) -> u32 {
        match self.kind {
            ClauseKind::Comment | ClauseKind::TrailingComment => 0,
            _ => self.depth.wrapping_sub(base),
        }
    }
}
