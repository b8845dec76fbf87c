//! What a reader is shown: a review, its files and the inbox. Nothing here knows HTTP or HTML.
//!
//! A [`ViewSpec`] opens a [`ReviewView`]. Each function here then works out one part of it as plain
//! data, so a reader who asks for one file does not pay for the others.

mod binary;
mod checklist;
mod checks;
mod commits;
mod definition;
mod display;
mod file_diff;
mod file_list;
mod files;
mod filter;
mod finish;
mod header;
mod inbox;
mod inbox_row;
mod landed;
mod notices;
mod on_disk;
mod outline;
mod overview;
mod project;
mod references;
mod repositories;
mod review_view;
mod reviewer;
mod rounds;
mod search;
mod share;
mod spec;
mod step;
mod thread_list;
mod threads;
mod timeline;
mod verdicts;

pub use binary::{BinaryKind, BinarySide, binary_sides};
pub use checklist::{ChecklistItem, checklist};
pub use checks::{CheckView, check_output, checks};
pub use commits::{Commits, PickedStep, commits};
pub use file_diff::{Conversion, FileDiff, FoldReason, LineEnding, Textconv};
pub use file_list::{Inclusion, ListedFile, list_file, list_files};
pub use files::{file_bytes, image_bytes, image_type, side_text};
pub use filter::Filter;
pub use finish::{DraftSummary, FinishForm, finish_form};
pub use header::{AgentState, Header, NewerContent, SharingState, header, newer_content, version};
pub use inbox::{Inbox, review_states};
pub use inbox_row::{Freshness, InboxRow};
pub use landed::{history, recently_landed};
pub use notices::{Notices, notices};
pub use on_disk::{WorkingFile, working_file};
pub use outline::outline;
pub use overview::{FileOverview, Overview, overview};
pub use project::{MOST_PATHS, Whereabouts, unchanged_paths, whereabouts};
pub use references::{Reference, References};
pub use repositories::{ListedProject, all_review_tips};
pub use review_view::ReviewView;
pub use reviewer::Reviewer;
pub use rounds::{Rounds, rounds};
pub use search::{
    MOST_MATCHES, NameMatches, SearchMatch, SearchPlace, missing_project, search, search_name,
};
pub use share::{ShareForm, share_form};
pub use spec::{FileOrder, ResolvedSpec, Since, SnapshotRef, ViewSpec};
pub use thread_list::{ThreadRow, ThreadStatus, thread_counts, thread_list};
pub use threads::{
    ChangedHere, MessageView, ThreadInFile, ThreadLines, ThreadView, discussion, threads_in_file,
    threads_in_page_order,
};
pub use timeline::{Event, EventKind, Proof, timeline};
pub use verdicts::{Vetoes, vetoes_of_deleted};
