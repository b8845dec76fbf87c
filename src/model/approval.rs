//! Whether a change is approved. This is the only place that decides, or makes a [`Blocker`].
//!
//! [`assess`] answers for one review. [`gate`] combines the assessments of all the reviews that
//! have seen the change. The critique, events, notes, the inbox, the page and the audit all show
//! the results of these two.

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
