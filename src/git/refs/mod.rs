//! Reading and moving refs, safely even while git packs them.

pub(super) mod read;
mod update;

pub use update::{WriteLock, finish_ref_updates};
