//! The facts that `model::assess` asks for, gathered in one way for every caller.
//!
//! They are about a change and the [`Base`] that it would land on: the policy, the paths as they
//! would be merged, the authors of the commits, the signatures, and whether the change has landed.

mod arrival;
mod base;
mod gather;
mod matcher;
mod stack;

pub(super) use arrival::{Arrived, find_arrival, recorded_change, source_after_landed_base};
pub(super) use base::{Base, policy_version};
pub(super) use matcher::{Matcher, assess_alone};
pub(super) use stack::{reviews_below, tracked_base};
