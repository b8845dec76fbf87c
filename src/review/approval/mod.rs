//! Whether a change is approved: in one review, at the gate, after it has landed, and in the notes.
//!
//! Nothing here decides that. It finds the change and the reviews to ask about, and calls
//! `model::assess` and `model::gate`.

mod earlier_vetoes;
mod gate;
mod judgement;
mod landing;
mod notes;
mod stack;
mod summary;

pub(super) use earlier_vetoes::vetoes_to_take_over;
pub(super) use gate::refuse_if_deletion_opens_gate;
pub use gate::{GateReport, Nearest, gate};
pub use judgement::{assess_current, current_checks, is_settled_elsewhere};
pub(super) use judgement::{assess_now, assess_vetoes, policy_of, version};
pub use landing::{AuditedCommit, Provenance, TracedCommit, audit, landed, why};
pub(super) use landing::{audit_between, catalogue};
pub use notes::rebuild_notes;
pub(super) use notes::{update_notes, write_notes_ahead};
pub use stack::{Stack, stack};
pub use summary::{Judgement, judge};
