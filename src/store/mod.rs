//! Reviews as git refs: reading them, adding to them, and merging two copies.

mod footprint;
mod layout;
mod merge;
mod notes;
mod read;
mod reviews;
mod snapshot;
mod stamp;
mod summary;
#[cfg(test)]
mod tests;
mod transaction;

pub use footprint::read_footprint;
pub use layout::{REVIEW_BRANCHES, REVIEWS, review_ref};
pub use merge::{is_tombstone, merge};
pub use notes::{DerivedNotes, Sections, tidy_notes, write_notes};
pub use read::{Stored, comment_ids, has_imports};
pub use reviews::{Caches, RefEdit, Store, review_deleted, review_not_found};
pub use snapshot::{embedded_files, read_series, snapshot_folders};
pub use summary::Summary;
pub use transaction::{Transaction, Urgency, stage_tombstone};
