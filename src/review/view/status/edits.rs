//! What **Approve with my edits** would change, for the reviewer to see before they choose it.

use std::sync::Arc;

use crate::{
    diff::{Hunk, Text, Whitespace},
    error::Result,
    model::{Entry, FileChange, Oid},
    review::{
        content::{self, EditedChange, Suggestion},
        view::review_view::ReviewView,
    },
};

/// The effect of a reviewer's suggestions on the snapshot that is shown.
pub struct OwnEdits {
    pub files: Vec<EditPreview>,
    /// The submit names this, so that it approves no other edits than these.
    pub fingerprint: Oid,
}

/// One file before and after the edits.
pub struct EditPreview {
    /// Its change without the edits.
    pub shown: FileChange,
    pub is_undone: bool,
    pub before: Arc<Text>,
    pub after: Arc<Text>,
    pub hunks: Arc<Vec<Hunk>>,
}

/// It is an error if the suggestions cannot all be made.
pub(super) fn own_edits(view: &ReviewView, suggestions: &[Suggestion]) -> Result<OwnEdits> {
    let workspace = view.workspace();
    let EditedChange { files: edited, fingerprint, .. } =
        content::edited_change(workspace, view.review(), &view.locator, suggestions)?;
    let mut files = Vec::new();
    for file in edited {
        let path = &file.shown.path;
        let text = |entry: Option<Entry>| {
            entry.and_then(|it| view.locator.text(path, it)).unwrap_or_default()
        };
        let before = text(file.shown.new);
        let after = text(file.result);
        let decoding = view.locator.decoding(path);
        let hunks =
            workspace.store().hunks(file.shown.new, file.result, decoding, Whitespace::Compare)?;
        files.push(EditPreview {
            shown: file.shown,
            is_undone: file.is_undone,
            before,
            after,
            hunks,
        });
    }
    Ok(OwnEdits { files, fingerprint })
}
