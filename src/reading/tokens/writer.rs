//! Collecting tokens into clauses, from the start of a text to its end.

use std::ops::Range;

use super::{
    source::{ClauseKind, Source},
    token::{Class, Context, Token, hash_of, mix},
    words,
};

/// Turns ranges of a text into tokens. They have to come in order.
pub(super) struct Writer<'a> {
    pub source: Source,
    text: &'a str,
    /// All text before this byte has been dealt with.
    pub position: usize,
    /// The line that the last token is on, and its bytes with its line break.
    line: u32,
    line_bytes: Range<usize>,
    /// The kind of the clause that the next token starts. `None` if it goes on with the last one.
    next_clause: Option<ClauseKind>,
    /// What new clauses and tokens are given.
    pub depth: u32,
    pub function: u32,
    /// A hash of the code that the innermost statement has so far, without the statements in it.
    pub statement_hash: u64,
}

impl<'a> Writer<'a> {
    /// `text` has to end with a line break.
    pub fn new(text: &'a str) -> Self {
        Self {
            source: Source::default(),
            text,
            position: 0,
            line: 0,
            line_bytes: 0..text.find('\n').map_or(0, |end| end + 1),
            next_clause: Some(ClauseKind::Start),
            depth: 0,
            function: 0,
            statement_hash: 0,
        }
    }

    /// Has the next token start a clause of this kind.
    pub fn start_clause(&mut self, kind: ClauseKind) {
        self.next_clause = Some(kind);
    }

    /// Has the next token start a clause, which goes on with the statement unless one was due.
    pub fn end_clause(&mut self) {
        self.next_clause.get_or_insert(ClauseKind::Rest);
    }

    pub fn is_in_clause(&self) -> bool {
        self.next_clause.is_none()
    }

    /// Adds the text at `bytes`, which lie within one line, as a token.
    pub fn token(&mut self, bytes: Range<usize>, class: Class, context: Context) {
        self.token_as(&self.text[bytes.clone()], bytes, class, context);
    }

    /// Adds a token that is at `bytes`, and is compared as if it were `text`.
    pub fn token_as(&mut self, text: &str, bytes: Range<usize>, class: Class, context: Context) {
        while bytes.start >= self.line_bytes.end
            && let Some(length) = self.text[self.line_bytes.end..].find('\n')
        {
            self.line += 1;
            self.line_bytes = self.line_bytes.end..self.line_bytes.end + length + 1;
        }
        if let Some(kind) = self.next_clause.take() {
            self.source.start_clause(kind, self.depth);
        }
        let column =
            |byte: usize| (byte.min(self.line_bytes.end - 1) - self.line_bytes.start) as u16;
        let token = Token {
            hash: hash_of(text),
            line: self.line,
            start: column(bytes.start),
            end: column(bytes.end),
            function: self.function,
            class,
            context,
            is_member: false,
            is_shared: false,
        };
        if context != Context::Comment {
            self.statement_hash = mix(self.statement_hash, token.key());
        }
        self.source.push(token);
        self.position = bytes.end;
    }

    /// Adds the text from here to `end`. All of it counts, also its spaces and line breaks.
    pub fn exact_text(&mut self, end: usize, context: Context) {
        let text = self.text;
        for line in text[self.position.min(end)..end].split_inclusive('\n') {
            let content = line.trim_end_matches('\n');
            self.words(self.position..self.position + content.len(), context);
            if content.len() < line.len() {
                self.token(self.position..self.position + 1, Class::Logic, context);
                self.end_clause();
            }
        }
    }

    /// Adds a comment. The white space around each of its lines is layout.
    pub fn comment(&mut self, bytes: Range<usize>, stands_alone: bool) {
        let text = self.text;
        let interrupted = self.next_clause;
        let before = text[..bytes.start].trim_end_matches([' ', '\t']);
        let mut is_trailing = !before.is_empty() && !before.ends_with('\n');
        let mut start = bytes.start;
        for line in text[bytes.clone()].split_inclusive('\n') {
            if stands_alone {
                let kind =
                    if is_trailing { ClauseKind::TrailingComment } else { ClauseKind::Comment };
                self.start_clause(kind);
            }
            let indentation = line.len() - line.trim_start_matches([' ', '\t']).len();
            let content = line[indentation..].trim_end_matches([' ', '\t', '\n']);
            self.words(start + indentation..start + indentation + content.len(), Context::Comment);
            start += line.len();
            is_trailing = false;
        }
        if stands_alone {
            self.start_clause(interrupted.unwrap_or(ClauseKind::Rest));
        }
        self.position = bytes.end;
    }

    /// Adds the words, signs and spaces at `bytes`, which lie within one line.
    pub fn words(&mut self, bytes: Range<usize>, context: Context) {
        let text = self.text;
        for (word, class) in words::split(&text[bytes.clone()], context) {
            self.token(bytes.start + word.start..bytes.start + word.end, class, context);
        }
    }
}
