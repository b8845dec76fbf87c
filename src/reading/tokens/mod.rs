//! One side of a file as tokens: by its syntax tree if it has one, and otherwise as plain text.

mod classes;
mod declarations;
mod definitions;
mod imports;
mod jsx;
mod language;
mod layout;
mod line_breaks;
mod plain;
mod source;
mod syntax;
mod token;
mod tree;
mod words;
mod writer;

pub use declarations::{Mention, Syntax};
pub use language::Language;
pub(super) use source::{ClauseKind, Definition, Source};
pub(super) use token::{Class, Context, Token, hash_of, mix};
pub(super) use tree::Mistakes;

pub(super) use self::{plain::plain_tokens, syntax::syntax_tokens};
pub use words::senses_of;
