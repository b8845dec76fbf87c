//! What has landed, and whether it was approved: for one review, for all, for a range and for a line.

mod audit;
mod catalogue;
mod landed;
mod traces;
mod why;

pub use audit::{AuditedCommit, audit, audit_between};
pub use catalogue::catalogue;
pub use landed::landed;
pub use why::{Provenance, TracedCommit, why};
