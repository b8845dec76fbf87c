//! Pure text algorithms: decoding, line and word diffs, notebooks, and following lines through edits.

mod hunk;
mod landmarks;
mod lines;
mod moved;
pub mod notebook;
mod pieces;
mod replace;
mod suggestion;
#[cfg(test)]
mod tests;
mod text;
mod track;
mod words;

pub use hunk::{Hunk, old_line};
pub use lines::{Whitespace, differences, edits, hunks};
pub use moved::{ChangedLines, LineAt, MovedRun};
pub use replace::{Conflict, Replacement, replace_lines};
pub use suggestion::{fenced, suggestions};
pub use text::Text;
pub use track::{Position, Tracker};
pub use words::changed_words;
