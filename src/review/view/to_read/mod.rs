//! Which changed lines a reader has to read.

mod evidence;
pub(super) mod folding;
mod leftover;
pub(super) mod reading;
pub(super) mod repeats;
mod still_used;
