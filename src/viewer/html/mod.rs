//! The HTML. maud escapes whatever it is given, so users' text stays text.

pub mod board;
pub mod dialogs;
pub mod file;
pub mod finish;
pub mod layout;
mod lines;
pub mod media;
pub mod overview;
pub mod review;
pub mod status;
pub mod thread;
mod tree;
