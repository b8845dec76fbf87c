//! Turning text into what a page draws: rows of a diff, syntax colours, and Markdown.

pub mod address;
pub mod code;
pub mod declaration;
pub mod file_view;
pub mod highlight;
mod links;
pub mod markdown;
pub mod markdown_limits;
pub mod rows;
pub mod section;
pub mod settings;
