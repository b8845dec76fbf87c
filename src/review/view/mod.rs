//! What a reader is shown: a review, its files and the board. Nothing here knows HTTP or HTML.
//!
//! A [`ViewSpec`] opens a [`ReviewView`]. Each function here then works out one part of it as plain
//! data, so a reader who asks for one file does not pay for the others.

mod board;
mod file_diff;
mod file_list;
mod files;
mod finish;
mod header;
mod history;
mod notices;
mod overview;
mod review_view;
mod reviewer;
mod search;
mod share;
mod spec;
mod threads;
mod verdicts;

pub use board::{BoardProject, BoardRow, Freshness, RowLimit, board, review_states};
pub use file_diff::{BinaryKind, BinarySide, FileDiff, FoldReason, LineEnding, binary_sides};
pub use file_list::{Inclusion, ListedFile, list_file, list_files};
pub use files::{image_type, side_bytes, side_text};
pub use finish::{DraftSummary, FinishForm, finish_form};
pub use header::{AgentState, Header, NewerContent, SharingState, header, newer_content, version};
pub use history::{CommitView, Commits, Rounds, commits, rounds};
pub use notices::{Notices, notices};
pub use overview::{FileOverview, Overview, overview};
pub use review_view::ReviewView;
pub use reviewer::Reviewer;
pub use search::{MOST_MATCHES, SearchMatch, search};
pub use share::{ShareForm, share_form};
pub use spec::{ResolvedSpec, Since, SnapshotRef, ViewSpec};
pub use threads::{
    ChangedHere, MessageView, ThreadInFile, ThreadLines, ThreadView, agent_replied_last,
    discussion, threads_in_page_order,
};
