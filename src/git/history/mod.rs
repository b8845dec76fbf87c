//! Revisions, merge bases and walks through commits.

mod blame;
pub(super) mod chain;
mod first_parents;
mod revisions;

pub use blame::Origin;
