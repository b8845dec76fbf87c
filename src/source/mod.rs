//! Reading a review's content from its source: commits, the worktree, or chosen files.
//!
//! Nothing here writes an object to the repository. What is read is only staged, and is stored
//! later if a snapshot needs it.

mod base;
mod capture;
mod detached;
mod document;
mod holders;
mod landing;
mod moves;
mod on_disk;
mod policy;
mod range;
mod reader;
mod replay;
mod selection;
mod stack;
mod state;
mod text_merge;
mod tracking;
mod upstream;
mod worktree;

pub use base::{
    choose_base, choose_head, default_branch, default_tip, default_tips, is_default_branch,
    published_default_tip, published_tip, tip_of, tips_of, upstream_of,
};
pub use capture::{Missing, Reading, capture, find_missing};
pub use detached::{branch_of_work, continues, read_mark, source_after_jj_detached};
pub use holders::{commits_of_landing, find_holders, has_ever_landed, landing_without_base};
pub use landing::{Landing, find_landing, landing_on, landing_on_branch, lands_by_being_committed};
pub use moves::{find_moves, find_successor, has_file};
pub use on_disk::{DiskComparison, compare_with_disk, differing_files, read_disk};
pub use policy::{MOST_POLICY_BYTES, ProjectPolicy, parse_policy, parse_signers, policy_version};
pub use range::{apply_change, between, compare_trees};
pub use reader::{Capture, Document, Reader, UntrackedFiles};
pub use replay::{PathFilter, Replay, replay, same_change, same_file};
pub use selection::{choose_paths, locate_paths};
pub use stack::source_after_landed_base;
pub use state::{SeenChanges, SourceState, is_being_rebased, read_state, state_of_reading};
pub use tracking::{missing_from, untracked_now};
pub use upstream::{last_commit_taken, moved_paths};
pub use worktree::differs_on_disk;
