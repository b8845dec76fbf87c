//! The only code that knows gix or spawns `git`.

mod attributes;
mod command;
mod compare;
mod convert;
mod failure;
mod history;
mod merge_tree;
mod objects;
mod persist;
mod ref_update;
mod refs;
mod remote;
mod repo;
mod staging;
mod status;
#[cfg(test)]
mod tests;
mod tree;
mod tree_diff;
mod tree_source;
mod worktree;

pub use compare::merge_text;
pub use merge_tree::MergeSides;
pub use ref_update::{WriteLock, finish_ref_updates};
pub use remote::{Attendance, Push, PushOutcome};
pub use repo::Repo;
pub use status::{Status, StatusEntry};
pub use tree::Tree;
pub use worktree::OnDisk;
