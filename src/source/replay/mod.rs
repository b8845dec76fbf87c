//! Replaying a change on another base, which tells the author's edits from upstream's.
//!
//! Patch ids would not do, since they ignore where a hunk lands.

mod change;
mod edits;
mod file;
mod shortcuts;
mod sieve;
#[cfg(test)]
mod tests;

pub use change::same_change;
pub(super) use change::same_edits;
pub(super) use edits::{Edit, Edits, file_at};
pub use file::{Replay, replay, same_file};
pub(super) use shortcuts::has_foreign_line;
pub use sieve::Sieve;
