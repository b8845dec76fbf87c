//! Turning text into what a page draws: rows of a diff, syntax colours, and Markdown.

pub mod address;
pub mod code;
pub mod declaration;
pub mod diagram;
pub mod file_view;
pub mod folds;
pub mod gist;
pub mod highlight;
mod language;
pub mod markdown;
pub mod notebook;
pub mod notes;
pub mod prose;
pub mod rendering;
pub mod rows;
pub mod section;
pub mod settings;
