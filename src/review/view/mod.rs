//! What a reader is shown: a review, its files and the inbox. Nothing here knows HTTP or HTML.
//!
//! A [`ViewSpec`] opens a [`ReviewView`]. Each function here then works out one part of it as plain
//! data, so a reader who asks for one file does not pay for the others.

mod change;
mod files;
mod flags;
mod inbox;
mod project;
mod review_view;
mod reviewer;
mod spec;
mod status;
mod threads;
mod to_read;

pub use change::{
    binary::{BinaryKind, BinarySide, binary_sides},
    commits::{Commits, PickedStep, commits},
    file_diff::{Conversion, FileDiff, FoldReason, LineEnding, Textconv},
    on_disk::{WorkingFile, working_file},
    outline::outline,
    overview::{FileOverview, Overview, overview},
    pictures::picture_on_disk,
};
pub use files::{
    content::{file_bytes, image_bytes, side_text},
    filter::Filter,
    list::{Inclusion, ListedFile, list_file, list_files},
    named_lines::{NamedLines, named_lines},
    order::{FileGroup, is_in_path_order},
};
pub use flags::Flags;
pub use inbox::{
    ahead::read_ahead,
    history::{history, recently_landed},
    repositories::{ListedProject, all_review_tips},
    row::{Freshness, InboxRow},
    under_way::{Inbox, review_states},
};
pub use project::{
    found::SearchMatch,
    paths::{MOST_PATHS, Whereabouts, unchanged_paths, whereabouts},
    search::{MOST_MATCHES, NameMatches, SearchPlace, missing_project, search, search_name},
};
pub use review_view::ReviewView;
pub use reviewer::Reviewer;
pub use spec::{FileOrder, ResolvedSpec, Since, SnapshotRef, ViewSpec};
pub use status::{
    checklist::{ChecklistItem, checklist},
    checks::{CheckView, check_output, checks},
    edits::EditPreview,
    finish::{DraftSummary, FinishForm, finish_form},
    header::{AgentState, Header, NewerContent, SharingState, header, newer_content, version},
    notices::{Notices, notices},
    rounds::{Rounds, rounds},
    share::{ShareForm, share_form},
    verdicts::{Vetoes, vetoes_of_deleted},
};
pub use threads::{
    list::{ThreadRow, ThreadStatus, thread_counts, thread_list},
    pictures::attached_picture,
    references::{Reference, References},
    thread_view::{
        ChangedHere, MessageView, ThreadInFile, ThreadLines, ThreadView, discussion,
        threads_in_file, threads_in_page_order,
    },
    timeline::{Event, EventKind, Proof, timeline},
};
pub use to_read::{
    folding::{Folds, add_flags, fold, folds, folds_within},
    reading::current_reading,
    repeats::{RepeatView, Snippet, places, repeats, uses},
};
