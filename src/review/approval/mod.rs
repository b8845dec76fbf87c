//! Whether a change is approved: in one review, at the gate, and in the notes on commits.
//!
//! Nothing here decides that. It finds the change to ask about, calls `model::assess`, and puts
//! the answer into words.

mod candidates;
mod catalogue;
mod checks;
mod gate;
mod judgement;
mod nearest;
mod note_text;
mod notes;
mod opinion;
mod reason;

pub(super) use catalogue::catalogue;
pub use checks::CheckState;
pub use gate::{GateDecision, Refusal, gate};
pub(super) use gate::{keep_gate_shut, unreviewed_commits};
pub use judgement::{Judgement, assess_current, current_checks, judge};
pub use notes::rebuild_notes;
pub(super) use notes::{update_notes, write_notes_ahead};
pub use reason::{Reason, ReasonKind};
