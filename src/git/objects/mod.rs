//! Blobs, trees and commits: reading and comparing them, staging new ones in memory, and storing those.

mod compare;
mod database;
mod freshen;
mod grep;
mod merge_tree;
mod names;
mod notes;
mod pack;
pub(super) mod persist;
mod staged_files;
pub(super) mod staging;
mod tree;
mod tree_diff;
mod tree_source;
mod tree_walk;

pub use compare::merge_without_time_limit;
pub use grep::Needle;
pub use merge_tree::MergeSides;
pub use notes::NotesEditor;
pub use tree::Tree;
pub use tree_walk::TreeWalk;
