//! Turning text into what a page draws: rows of a diff, syntax colours, and Markdown.

pub mod code;
pub mod highlight;
pub mod links;
pub mod markdown;
pub mod rows;
