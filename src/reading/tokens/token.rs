//! The unit in which two sides are compared.

use std::{
    hash::{BuildHasher, RandomState},
    ops::Range,
    sync::LazyLock,
};

/// A word or a sign. It never spans lines.
#[derive(Clone, Copy, Debug)]
pub struct Token {
    /// A hash of its text.
    pub hash: u64,
    pub line: u32,
    /// Its columns, in bytes. A file with a line too long for these is not compared.
    pub start: u16,
    pub end: u16,
    /// The outermost function that it is in, counted from 1. It is 0 outside of functions.
    pub function: u32,
    pub class: Class,
    pub context: Context,
    /// Whether it names a field or a method, which no variable can clash with.
    pub is_member: bool,
    /// Whether it is in the part of an import that several names have in common.
    pub is_shared: bool,
}

/// What a token means for an edit that adds or removes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Name,
    /// A word of the language that decides nothing by itself, such as `pub` or `self`.
    Keyword,
    Open,
    Close,
    Comma,
    /// A sign that only joins or marks words, such as `.`, `::` or a quote.
    Punctuation,
    /// White space, where that is no mere layout.
    Space,
    /// An operator, a number, a boolean, a negation or a word of control flow, and any sign that is
    /// not known to be harmless. An edit of one is never a repeat.
    Logic,
}

/// What a token is a part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Context {
    Code,
    String,
    Comment,
}

impl Token {
    /// Two tokens are the same if this is. Code that is commented out is no longer the same, and nor
    /// is a `<` that has turned from a comparison into a bracket.
    pub fn key(&self) -> u64 {
        let is_bracket = self.nesting() != 0;
        self.hash.wrapping_add(2 * self.context as u64 + u64::from(is_bracket))
    }

    pub fn is_word(&self) -> bool {
        matches!(self.class, Class::Name | Class::Keyword)
    }

    /// Whether it only parts, joins or groups other tokens.
    pub fn is_separator(&self) -> bool {
        !self.is_word() && (self.class != Class::Logic || self.hash == hash_of(";"))
    }

    /// By how much it changes the number of open brackets.
    pub fn nesting(&self) -> i32 {
        match self.class {
            Class::Open => 1,
            Class::Close => -1,
            _ => 0,
        }
    }

    /// Its line, as a range.
    pub fn lines(&self) -> Range<usize> {
        self.line as usize..self.line as usize + 1
    }

    pub fn columns(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Hashes a text. Each process does so differently, so that nobody can write two texts that collide.
pub fn hash_of(text: &str) -> u64 {
    static STATE: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    STATE.hash_one(text)
}

/// The hash of a list that has `so_far` as its hash, with `next` added.
pub fn mix(so_far: u64, next: u64) -> u64 {
    let product = (so_far.rotate_left(23) ^ next).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ (product >> 29)
}
