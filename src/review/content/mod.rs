//! What a review shows: its content now, its snapshots, what changed between them, and where each
//! thread stands.

mod added_lines;
mod anchor;
mod attributes;
mod choose;
mod churn;
mod commits;
mod compare;
mod current;
mod edited;
mod file_verdict;
mod locator;
mod moves;
mod notebook;
mod patch;
mod project;
mod snapshot;
mod suggestion;
mod untracked;
mod warning;

pub(super) use added_lines::added_lines;
pub use anchor::quote;
pub(super) use anchor::{anchor, file_in, target_in};
pub use attributes::{attributes, decoding};
pub use choose::WorktreeOptions;
pub(super) use choose::{has_content, nothing_to_review, read_chosen, read_with, worktree_source};
pub(super) use commits::{current_series, path_at_the_end, step_change, step_trees};
pub use compare::{compare, round_snapshot};
pub use current::{CurrentContent, current};
pub(super) use current::{
    current_of_document, current_of_source, current_or_warn, note_mark, read_document, recorded,
};
pub(super) use edited::{EditedChange, edited_change};
pub use file_verdict::{FileVerdict, file_verdicts};
pub use locator::{Edits, EndingChange, LocatedThread, ThreadLocation, ThreadLocator};
pub use notebook::read_notebook;
pub use patch::{Part, Patch, patch};
pub(super) use project::{
    missing_project, project_commit, project_paths, touches, unchanged_entry,
};
pub(super) use snapshot::{add_snapshot, artifact_id, note_made_edits};
pub(super) use suggestion::{
    FileEdit, LineEdits, Suggestion, edit_conflict, edits_by_file, require_unchanged,
    require_undoable, with_remedy,
};
pub(super) use untracked::{allow_sharing, command_to_track, shareable_files, untracked_files};
pub(super) use warning::{source_warning, unseen_work_warning, warn_of_unseen_work};
