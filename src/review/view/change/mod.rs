//! The files of the change, and their diffs.

pub(super) mod binary;
pub(super) mod commits;
pub(super) mod display;
pub(super) mod file_diff;
pub(super) mod file_list;
pub(super) mod files;
pub(super) mod filter;
pub(super) mod on_disk;
pub(super) mod outline;
pub(super) mod overview;
pub(super) mod pictures;
pub(super) mod step;
