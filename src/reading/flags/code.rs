//! One side of a file, for finding patterns among its tokens. A token is named by its index.

use std::ops::Range;

use super::found::quote;
use crate::reading::{
    file::Version,
    tokens::{Context, Language, Token},
};

/// One side of a file in a language that has a syntax tree. If it was not parsed, it has no tokens.
#[derive(Clone, Copy)]
pub(super) struct Code<'a> {
    pub version: &'a Version<'a>,
    pub path: &'a str,
    pub language: Language,
    pub tokens: &'a [Token],
}

impl<'a> Code<'a> {
    pub fn new(version: &'a Version<'a>, path: &'a str) -> Option<Self> {
        let is_parsed = version.source.language.is_some();
        let tokens = if is_parsed { &version.source.tokens[..] } else { &[] };
        Some(Self { version, path, language: Language::of_path(path)?, tokens })
    }

    /// The text of a token of code. It is empty in a string, in a comment and past the end.
    pub fn text(&self, at: usize) -> &'a str {
        let token = self.tokens.get(at).filter(|token| token.context == Context::Code);
        token.map_or("", |token| self.version.text_of(token))
    }

    pub fn is_in(&self, at: usize, context: Context) -> bool {
        self.tokens.get(at).is_some_and(|token| token.context == context)
    }

    /// The next token that is in no comment.
    pub fn next(&self, at: usize) -> usize {
        let mut next = at + 1;
        while self.is_in(next, Context::Comment) {
            next += 1;
        }
        next
    }

    pub fn text_after(&self, at: usize) -> &'a str {
        self.text(self.next(at))
    }

    pub fn text_before(&self, at: usize) -> &'a str {
        at.checked_sub(1).map_or("", |before| self.text(before))
    }

    /// By how much a token changes the number of open brackets, with the braces of blocks.
    pub fn nesting(&self, at: usize) -> i32 {
        match self.text(at) {
            "" => 0,
            "{" => 1,
            "}" => -1,
            _ => self.tokens[at].nesting(),
        }
    }

    /// The bracket that closes the one at `at`. For any other token, it is that token.
    pub fn close_of(&self, at: usize) -> usize {
        let mut depth = 0;
        let closes = |&index: &usize| {
            depth += self.nesting(index);
            depth <= 0
        };
        (at..self.tokens.len()).find(closes).unwrap_or(self.tokens.len() - 1)
    }

    /// The tokens from `start` on, without those inside brackets and the brackets that close them.
    /// They end with the brackets that `start` is in.
    pub fn siblings(&self, start: usize) -> impl Iterator<Item = usize> {
        let is_within = |at: &usize| *at < self.tokens.len() && self.nesting(*at) >= 0;
        let first = Some(start).filter(is_within);
        std::iter::successors(first, move |&at| {
            Some(self.next(self.close_of(at))).filter(is_within)
        })
    }

    /// The last name of a path such as `a::b` or `a.b`, which starts at `at`.
    pub fn end_of_path(&self, mut at: usize) -> usize {
        while matches!(self.text(at + 1), "::" | ".") {
            at += 2;
        }
        at
    }

    /// The index of the clause that a token is in.
    pub fn clause_of(&self, at: usize) -> usize {
        self.version.source.clauses.partition_point(|clause| clause.tokens.end <= at)
    }

    /// The tokens of the clause that a token is in.
    pub fn clause_around(&self, at: usize) -> Range<usize> {
        self.version.source.clauses[self.clause_of(at)].tokens.clone()
    }

    pub fn line(&self, at: usize) -> usize {
        self.tokens[at].line as usize
    }

    /// The lines of some tokens, of which there has to be one.
    pub fn lines(&self, tokens: &Range<usize>) -> Range<usize> {
        self.line(tokens.start)..self.line(tokens.end - 1) + 1
    }

    /// The text from the first of some tokens to the last.
    pub fn source(&self, tokens: &Range<usize>) -> String {
        let first = self.tokens[tokens.start];
        let last = self.tokens[tokens.end - 1];
        let part_of = |number: usize| {
            let line = self.version.text.line(number);
            let start = if number == first.line as usize { first.start as usize } else { 0 };
            let end = if number == last.line as usize { last.end as usize } else { line.len() };
            line.get(start..end).unwrap_or_default()
        };
        Vec::from_iter(self.lines(tokens).map(part_of)).join("\n")
    }

    /// The same as one short line.
    pub fn quote(&self, tokens: &Range<usize>) -> String {
        quote(&self.source(tokens))
    }

    /// The keys of those of some tokens that are in no comment.
    pub fn keys(&self, tokens: &Range<usize>) -> impl Iterator<Item = u64> {
        let tokens = self.tokens[tokens.clone()].iter();
        tokens.filter(|token| token.context != Context::Comment).map(Token::key)
    }
}
