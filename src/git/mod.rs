//! The only code that knows gix or spawns `git`.

mod cache_file;
mod command;
mod display;
mod failure;
mod gix_types;
mod history;
mod objects;
mod patterns;
mod prompts;
mod refs;
mod remote;
mod repo;
mod signing;
#[cfg(test)]
mod tests;
mod trust;
mod worktree;

pub use display::DisplayAttributes;
pub use history::Origin;
pub use objects::{MergeSides, Needle, NotesEditor, Tree, TreeWalk, merge_without_time_limit};
pub use patterns::PathPatterns;
pub use refs::{WriteLock, finish_ref_updates};
pub use remote::{Attendance, Depth, Fetch, FetchTarget, KnownRef, Push, PushOutcome};
pub use repo::Repo;
pub use worktree::{
    FileReader, OnDisk, Purpose, Speller, Status, StatusEntry, refuse_jj_without_git,
};
