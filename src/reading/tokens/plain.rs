//! The tokens of a file that has no syntax tree. Nothing in it is taken for layout.

use std::ops::Range;

use super::{
    source::{ClauseKind, Source},
    token::{Class, Context, Token, hash_of},
    words::{self, is_in_word},
};
use crate::diff::Text;

/// Makes a clause of each line.
pub fn plain_tokens(text: &Text) -> Source {
    let mut source = Source::default();
    for (index, line) in text.lines().enumerate() {
        source.start_clause(ClauseKind::Start, 0);
        let mut push = |columns: Range<usize>, class, context| {
            source.push(Token {
                hash: hash_of(&line[columns.clone()]),
                line: index as u32,
                start: columns.start as u16,
                end: columns.end as u16,
                function: 0,
                class,
                context,
                is_member: false,
                is_shared: false,
            });
        };
        if line.is_empty() {
            push(0..0, Class::Logic, Context::Code);
        }
        let mut string_end = 0;
        for (columns, class) in words::split(line, Context::Code) {
            if columns.start >= string_end {
                string_end = end_of_string(line, columns.start).unwrap_or(0);
            }
            let context = if columns.start < string_end { Context::String } else { Context::Code };
            // Indentation may mean anything here, as it does in YAML or a makefile.
            let is_indentation = class == Class::Space && columns.start == 0;
            push(columns, if is_indentation { Class::Logic } else { class }, context);
        }
        if text.is_unterminated(index) {
            push(line.len()..line.len(), Class::Logic, Context::Code);
        }
    }
    source
}

/// If a quote at `start` seems to open a string, where that ends. An apostrophe opens none.
fn end_of_string(line: &str, start: usize) -> Option<usize> {
    let quote = line[start..].chars().next().filter(|letter| matches!(letter, '"' | '\''))?;
    if line[..start].ends_with(is_in_word) {
        return None;
    }
    line[start + 1..].find(quote).map(|length| start + length + 2)
}
