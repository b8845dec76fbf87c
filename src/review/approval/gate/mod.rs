//! The gate: is this very change approved, whole or in parts, and blocked in no review?
//!
//! Only this looks across reviews. It writes nothing but a cache.

mod candidates;
mod command;
mod deletion;
mod index;
mod nearest;
mod parts;

pub(super) use candidates::Gate;
pub use command::{GateReport, gate};
pub use deletion::refuse_if_deletion_opens_gate;
pub(super) use index::ReviewIndex;
pub use nearest::Nearest;
pub(super) use nearest::{approved_changes, differing_files};
