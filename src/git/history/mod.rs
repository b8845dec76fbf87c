//! Revisions, merge bases and walks through commits.

mod blame;
mod first_parents;
pub(super) mod lineage;
mod revisions;

pub use blame::Origin;
