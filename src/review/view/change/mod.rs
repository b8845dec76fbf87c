//! What has changed: diffs, commits, sizes and pictures.

pub(super) mod binary;
pub(super) mod commits;
pub(super) mod display;
pub(super) mod file_diff;
pub(super) mod on_disk;
pub(super) mod outline;
pub(super) mod overview;
pub(super) mod pictures;
pub(super) mod step;
