//! The HTML. Templates take plain data, and read nothing themselves.
//!
//! maud escapes whatever it is given, so users' text stays text.

pub mod board;
pub mod dialogs;
pub mod file;
pub mod finish;
pub mod layout;
pub mod lines;
mod media;
pub mod overview;
pub mod review;
pub mod share;
pub mod status;
pub mod thread;
mod toolbar;
mod tree;
