//! Whether a change is approved. This is the only place that decides, or makes a [`Blocker`].
//!
//! [`assess`] says what one review makes of a change, and [`gate`] what all that have seen it say
//! together. The critique, events, notes, the inbox, the page and the audit all show their results.

mod assess;
mod blocker;
mod checks;
mod gate;
mod outcome;
mod requirements;
#[cfg(test)]
mod tests;
mod votes;
mod wording;

pub use assess::assess;
pub use blocker::{Blocker, Cause, CheckResult, Doubt, NotCountedReason, Requirement, Veto};
pub use checks::{CheckState, check_states};
pub use gate::{Approval, Candidate, GateDecision, Landed, LandingState, Refusal, Sight, gate};
pub use outcome::{Assessment, Match, ReviewerState, Stance};
pub use wording::BlockerKind;
