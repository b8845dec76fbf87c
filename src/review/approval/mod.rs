//! Whether a change is approved: in one review, at the gate, and in the notes on commits.
//!
//! Nothing here decides that. It finds the change to ask about, calls `model::assess`, and puts
//! the answer into words.

mod candidates;
mod catalogue;
mod checks;
mod deletion;
mod division;
mod gate;
mod judgement;
mod nearest;
mod note_text;
mod notes;
mod opinion;
mod panel;
mod reason;
mod reason_kind;
mod requirement;
mod unreviewed;
mod why;

pub(super) use catalogue::catalogue;
pub use checks::CheckState;
pub(super) use deletion::keep_gate_shut;
pub use gate::{GateDecision, Refusal, gate};
pub use judgement::{Judgement, assess_current, current_checks, judge};
pub(super) use judgement::{assess_now, assess_snapshot, assess_vetoes};
pub use notes::rebuild_notes;
pub(super) use notes::{update_notes, write_notes_ahead};
pub use opinion::Approval;
pub(super) use reason::explain;
pub use reason_kind::{Reason, ReasonKind};
pub(super) use requirement::describe;
pub(super) use unreviewed::unreviewed_commits;
pub use why::{Provenance, TracedCommit, why};
