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
    /// The banner's text, if there is newer content than the page shows.
    pub newer: Option<String>,
    /// By path, the files that have threads, a verdict or a viewed mark.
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
    /// Whether it is unresolved and an agent wrote its last reply.
    pub answered: bool,
}

/// The markup that a poll replaces. Each field is named after the id of its element.
#[derive(Debug, Serialize, JsonSchema)]
pub struct PageParts {
    /// The badges in the header.
    pub status: String,
    /// The notices above the files.
    pub notices: String,
    /// The threads on the whole review.
    pub discussion: String,
}

/// The answer to the board's poll, when the board has changed.
#[derive(Debug, Serialize, JsonSchema)]
pub struct BoardUpdate {
    /// Changes whenever `list` does.
    pub version: String,
    /// The title of the browser's tab.
    pub title: String,
    /// The markup of every project's reviews.
    pub list: String,
}
