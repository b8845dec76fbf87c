//! The only code that knows gix or spawns `git`.

mod attributes;
mod cache_file;
mod command;
mod compare;
mod convert;
mod failure;
mod fetch;
mod first_parents;
mod freshen;
mod history;
mod index_file;
mod jj;
mod lineage;
mod merge_tree;
mod names;
mod notes;
mod objects;
mod persist;
mod prompts;
mod push;
mod ref_update;
mod refs;
mod repo;
mod staging;
mod status;
#[cfg(test)]
mod tests;
mod transfer;
mod tree;
mod tree_diff;
mod tree_source;
mod trust;
mod worktree;

pub use compare::merge_text;
pub use fetch::Fetch;
pub use jj::refuse_jj_without_git;
pub use merge_tree::MergeSides;
pub use notes::NotesEditor;
pub use push::{Push, PushOutcome};
pub use ref_update::{WriteLock, finish_ref_updates};
pub use repo::Repo;
pub use status::{Status, StatusEntry};
pub use transfer::Attendance;
pub use tree::Tree;
pub use worktree::OnDisk;
