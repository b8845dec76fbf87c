//! Which changed lines a reader has to read.

pub(super) mod reading;
mod still_used;
