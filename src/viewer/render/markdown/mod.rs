//! Markdown as HTML. Nothing in it can run or fetch, and nothing in its source is hidden.

mod blocks;
mod changes;
mod dollars;
mod fence;
mod fragment;
mod headings;
mod links;
mod math;
mod parse;
mod safe_html;
mod table;
#[cfg(test)]
mod tests;

pub use blocks::{Block, BlockChange, BlockKind, Content, blocks};
pub use changes::mark_changes;
pub use fence::Fence;
pub use fragment::message;
pub use headings::{Heading, headings};
pub use links::Links;
pub use parse::Unrenderable;
