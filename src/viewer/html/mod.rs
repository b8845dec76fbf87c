//! The HTML. Templates take plain data, and read nothing themselves.
//!
//! maud escapes whatever it is given, so users' text stays text.

pub mod account;
pub mod checks;
pub mod commits;
mod composer;
pub mod deleted;
pub mod dialogs;
mod explanation;
pub mod file;
pub mod finish;
mod flags;
pub mod inbox;
pub mod layout;
pub mod lines;
pub mod matches;
mod media;
pub mod new_review;
pub mod overview;
mod policy;
mod prose;
pub mod repeats;
pub mod review;
pub mod share;
pub mod status;
pub mod thread;
pub mod thread_list;
pub mod timeline;
mod toolbar;
mod tree;
pub mod vetoes;
