//! What a reader is shown: a review, its files and the board. Nothing here knows HTTP or HTML.

mod board;
mod files;
mod overview;
mod reviewer;

pub use board::{BoardProject, BoardRow, State, board, state_of};
pub use files::{file_bytes, file_hunks, file_text, is_generated};
pub use overview::{FileOverview, Overview, overview};
pub use reviewer::Reviewer;
