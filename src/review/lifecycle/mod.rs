//! A review from its start to its deletion, and the projects that hold reviews.

mod create;
mod delete;
mod detached;
mod document;
mod include;
mod locate;
mod policy;
mod projects;
mod selection;
mod start;
mod successor;
mod update;
mod worktree;

pub use create::{create, diff_source, resume_or_create, root_source, selection_source};
pub use delete::{delete, purge};
pub use document::{GivenDocument, create_document, update_document};
pub use include::{include_files, include_for_push};
pub(super) use locate::comment_not_found;
pub use locate::{locate_review, open, open_comment, open_deleted, open_to_read};
pub use policy::{default_policy, init_policy, review_policy};
pub use projects::{ProjectState, create_project, list_projects, open_project, remove_project};
pub use selection::{add_files, remove_files, set_files};
pub(super) use start::diff_review_of_branch;
pub use start::{StartRequest, existing_review, start};
pub(super) use update::{follow_source, refresh_or_warn};
pub use update::{refresh, rename, update};
pub(super) use worktree::find_worktree_review;
pub use worktree::{WorktreeReview, has_changes, worktree_review};
