//! Replaying a change on another base, which tells the author's edits from upstream's.
//!
//! Patch ids would not do, since they ignore where a hunk lands.

mod change;
mod edits;
mod file;
mod path_filter;
mod shortcuts;
#[cfg(test)]
mod tests;

pub use change::same_change;
pub(super) use change::same_edits;
pub(super) use edits::{Edit, Edits, file_at};
pub use file::{Replay, replay, same_file};
pub use path_filter::PathFilter;
pub(super) use shortcuts::has_foreign_line;
