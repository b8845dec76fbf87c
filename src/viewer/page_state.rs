//! What the server tells the scripts of a page, as plain data.
//!
//! `schema/page/` and the scripts' types in `assets/types/page-state.js` are generated from these
//! structs, so `tsc` fails if a script reads a field that the server does not send.

use schemars::JsonSchema;
use serde::Serialize;

use crate::model::{MessageId, RepoPath};

/// What a review's page knows about the review. It comes with the page, and again with each poll.
#[derive(Debug, Serialize, JsonSchema)]
pub struct PageState {
    /// Changes whenever anything that the page shows does, apart from the files on disk.
    pub version: String,
    /// The review's name.
    pub name: String,
    /// The title of the browser's tab.
    pub title: String,
    /// How many drafts this reviewer has.
    pub drafts: usize,
    /// The most bytes that a picture in a message may have.
    pub picture_bytes: u64,
    /// The banner's text, if there is newer content than the page shows.
    pub newer: Option<String>,
    /// Whether an agent in plan mode needs a verdict on the latest version before it can go on.
    pub is_plan: bool,
    /// Changes whenever the guide does. A page keeps the order that it was loaded with.
    pub guide: String,
    /// Whether other commits hold the same change now. A `refresh` then records them.
    pub has_new_commits: bool,
    /// By path, the files that have threads, a verdict, a viewed mark, flags or coverage.
    pub files: Vec<(String, FileState)>,
    /// In the order of the page.
    pub threads: Vec<ThreadState>,
    /// Sent only in answer to a poll, since a new page has this markup already.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parts: Option<PageParts>,
}

impl PageState {
    /// The state as the page's `data-state` attribute holds it.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("the state has only string keys")
    }
}

/// The threads and the viewed mark of one file.
#[derive(Debug, Serialize, JsonSchema)]
pub struct FileState {
    /// Changes whenever the file has to be drawn again.
    pub mark: String,
    /// How many of its threads are open.
    pub open: usize,
    /// How many of its findings nobody has accepted or set aside.
    pub findings: usize,
    /// Whether the reviewer has marked it as viewed.
    pub viewed: bool,
    /// Whether its threads call for a section, even if the file is not in the comparison.
    pub needed: bool,
}

/// What the page needs in order to find a thread that is not drawn.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ThreadState {
    /// The id of its comment.
    pub id: MessageId,
    /// Null for a thread on the whole review.
    pub path: Option<RepoPath>,
    /// Whether it is unresolved, or has a draft in it.
    pub open: bool,
    /// Whether the author's agent wrote its last reply, and the reviewer has yet to deal with that.
    pub answered: bool,
    /// Whether it is a finding that nobody has accepted or set aside.
    pub finding: bool,
}

/// The markup that a poll replaces. Each field is named after the id of its element.
#[derive(Debug, Serialize, JsonSchema)]
pub struct PageParts {
    /// The badges in the header.
    pub status: String,
    /// The toolbar's choice of rounds.
    pub rounds: String,
    /// The toolbar's picker of commits.
    pub picker: String,
    /// The notices above the files.
    pub notices: String,
    /// The message of the one commit that is shown.
    pub step: String,
    /// How many of the new lines ran.
    pub coverage: String,
    /// The list "Look here".
    pub flags: String,
    /// The agent's description.
    pub description: String,
    /// The reviews that this one is stacked on.
    pub stack: String,
    /// The policy's checklist.
    pub policy: String,
    /// The latest run of each check.
    pub checks: String,
    /// The list of commits.
    pub commits: String,
    /// How many threads have each status.
    pub thread_counts: String,
    /// What has happened in the review.
    pub timeline: String,
    /// The threads on the whole review.
    pub discussion: String,
}

/// What takes a diff of every file to know.
#[derive(Debug, Serialize, JsonSchema)]
pub struct PageOutline {
    /// The files that changed.
    pub files: Vec<FileOutline>,
    /// Whether some are left out, because the change is too large or they cannot be read.
    pub is_partial: bool,
}

/// The size of one file's change, and its moved lines.
#[derive(Debug, Serialize, JsonSchema)]
pub struct FileOutline {
    /// As the page has it.
    pub path: RepoPath,
    /// How many lines were added.
    pub added: usize,
    /// How many lines were removed.
    pub removed: usize,
    /// Those of them that only moved.
    pub moved: Vec<MovedLines>,
}

/// A run of lines that was removed in one place, and added in another.
#[derive(Debug, Serialize, JsonSchema)]
pub struct MovedLines {
    /// `old` where it was removed, and `new` where it was added.
    pub side: &'static str,
    /// The number of its first line.
    pub line: usize,
    /// How many lines it has.
    pub length: usize,
    /// The index, in the outline, of the file with its other end.
    pub other_file: usize,
    /// The number of the first line there.
    pub other_line: usize,
}

/// Where a file is that the page does not show.
#[derive(Debug, Serialize, JsonSchema)]
pub struct FoundFile {
    /// False if it is a file of the project that the change leaves alone.
    pub is_in_change: bool,
}

/// The answer to the inbox's poll, when the inbox has changed.
#[derive(Debug, Serialize, JsonSchema)]
pub struct BoardUpdate {
    /// The options of the form's choice of a project.
    pub projects: String,
    /// Changes whenever `list` or `projects` does.
    pub version: String,
    /// The title of the browser's tab.
    pub title: String,
    /// The markup of every project's reviews.
    pub list: String,
}
