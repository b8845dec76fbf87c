//! What only a person may do: comment, resolve, dismiss and submit. Each is all done or not at all.
//!
//! The viewer alone imports this module. No command and no MCP tool can reach it.

mod commit_target;
mod dismiss;
mod edits;
mod messages;
mod pictures;
mod signing;
mod submit;
mod target;
mod threads;
mod ticks;
mod undo;
mod viewed;

pub use dismiss::dismiss;
pub use messages::{NewComment, Send, accept, comment, delete_message, edit_message, reply};
pub use pictures::draft_picture;
pub use submit::{Submission, submit};
pub use threads::{reopen, resolve};
pub use ticks::tick_flags;
pub use viewed::{mark_viewed, unmark_viewed};
