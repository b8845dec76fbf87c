//! A snapshot's change with a reviewer's edits made, which is what they approve with those edits.

use super::{
    locator::ThreadLocator,
    suggestion::{
        FileEdit, LineEdits, Suggestion, edit_conflict, edits_by_file, require_unchanged,
        require_undoable, with_remedy,
    },
};
use crate::{
    error::{ErrorCode, Result},
    model::{Changeset, Entry, FileChange, Oid, RepoPath, Review},
    review::workspace::Workspace,
};

/// A change with some edits made. Its new blobs are only staged.
pub struct EditedChange {
    pub change: Changeset,
    /// The files that the edits alter, by path.
    pub files: Vec<EditedFile>,
    /// Differs whenever the edits' effect does.
    pub fingerprint: Oid,
}

#[derive(Debug)]
pub struct EditedFile {
    /// Its change without the edits.
    pub shown: FileChange,
    /// The file with the edits made. If it is undone, this is the base's.
    pub result: Option<Entry>,
    pub is_undone: bool,
}

/// Makes `suggestions` in the content of `locator`.
pub fn edited_change(
    workspace: &Workspace,
    review: &Review,
    locator: &ThreadLocator,
    suggestions: &[Suggestion],
) -> Result<EditedChange> {
    let remedy = "Change or delete that suggestion, or request changes.";
    let files = edited_files(workspace, review, locator, suggestions)
        .map_err(|error| with_remedy(error, remedy))?;
    let mut change = locator.change().clone();
    for file in &mut change.files {
        if let Some(edited) = files.iter().find(|edited| edited.shown.path == file.path) {
            file.new = edited.result;
            file.old_path = file.old_path.take().filter(|_| !edited.is_undone);
        }
    }
    change.files.retain(|file| file.old != file.new || file.old_path.is_some());
    if files.is_empty() {
        return Err(
            ErrorCode::NoChanges.error("Your edits change nothing", "Approve without them.")
        );
    }
    if change.covered().next().is_none() {
        let message = "Your edits undo the whole change, which leaves nothing to approve";
        return Err(ErrorCode::NoChanges.error(message, "Request changes instead."));
    }
    change.untracked =
        change.untracked.iter().filter(|it| change.file(it).is_some()).cloned().collect();
    // No commit holds the result, so none may be given a note that says that it is approved.
    change.uncommitted = change.head_commit.is_some();
    let fingerprint = workspace.repo().hash_blob(format!("{files:?}").as_bytes())?;
    Ok(EditedChange { change, files, fingerprint })
}

fn edited_files(
    workspace: &Workspace,
    review: &Review,
    locator: &ThreadLocator,
    suggestions: &[Suggestion],
) -> Result<Vec<EditedFile>> {
    let mut files = Vec::new();
    for (path, edit) in edits_by_file(workspace, review, locator, suggestions)? {
        let Some(shown) = locator.change().file(&path).cloned() else {
            return Err(edit_conflict(format!("{path} is no longer a part of the change")));
        };
        match edit {
            FileEdit::Undo(seen) => {
                require_undoable(review, &shown)?;
                require_unchanged(workspace, &seen, &shown)?;
                require_room(locator.change(), &shown)?;
                files.push(EditedFile { result: shown.old, shown, is_undone: true });
            }
            FileEdit::Lines(edits) => {
                let result = Some(with_lines_replaced(workspace, review, locator, &shown, &edits)?);
                if result != shown.new {
                    files.push(EditedFile { shown, result, is_undone: false });
                }
            }
        }
    }
    Ok(files)
}

/// Fails if undoing `file` would bring it back where the change has put a folder, or under a file.
fn require_room(change: &Changeset, file: &FileChange) -> Result<()> {
    let path = file.base_path();
    let mut present = change.files.iter().filter(|it| it.new.is_some()).map(|it| &it.path);
    let clashes =
        |other: &&RepoPath| *other != path && (other.is_within(path) || path.is_within(other));
    match present.find(clashes).filter(|_| file.old.is_some()) {
        Some(other) => Err(edit_conflict(format!("{path} cannot come back, because of {other}"))),
        None => Ok(()),
    }
}

fn with_lines_replaced(
    workspace: &Workspace,
    review: &Review,
    locator: &ThreadLocator,
    file: &FileChange,
    edits: &LineEdits,
) -> Result<Entry> {
    let repo = workspace.repo();
    let Some(entry) = file.new.filter(|entry| entry.is_regular() && !file.oversized) else {
        return Err(edits.refusal("its lines have changed"));
    };
    if review.source.kind().is_a_change() && has_filter(workspace, &file.path)? {
        return Err(edits.refusal("git runs a filter on that file, so the result cannot be known"));
    }
    let bytes = edits.make(&repo.blob(entry.id)?, locator.decoding(&file.path))?;
    Ok(Entry { mode: entry.mode, id: repo.stage_blob(bytes)? })
}

fn has_filter(workspace: &Workspace, path: &RepoPath) -> Result<bool> {
    let repo = workspace.repo();
    if repo.is_bare() {
        return Ok(false);
    }
    let only = || [path].into_iter();
    Ok(!repo.with_filter_but_lfs(only())?.is_empty() || !repo.in_lfs(only())?.is_empty())
}
