//! The notes on reviewed commits, which are derived from the records and decide nothing.

mod text;
mod write;

pub(super) use text::commits_holding;
pub use write::{rebuild_notes, update_notes, write_notes_ahead};
