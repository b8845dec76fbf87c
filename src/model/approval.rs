//! Whether a review approves a change. This is the only place that decides.
//!
//! The gate, the critique, events, notes, the inbox and the page all show the result of [`assess`].

mod assess;
mod outcome;
mod requirements;
#[cfg(test)]
mod tests;
mod votes;

pub use assess::assess;
pub use outcome::{
    Assessment, Blocker, CheckResult, Match, NotCountedReason, Requirement, ReviewerState, Stance,
    Unverified,
};
