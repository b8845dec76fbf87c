//! `review apply`: making reviewers' suggestions in the working files. The index and HEAD stay.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use super::write_files::{FileContent, FileWrite, write_files};
use crate::{
    error::{At, Error, ErrorCode, FileAction, Result},
    git::Repo,
    model::{
        Counted, Entry, FileChange, IdQuery, Kind, Message, MessageId, Mode, RepoPath, Review,
        Role, Thread, Verdict,
    },
    platform,
    review::{
        approval,
        content::{self, CurrentContent, FileEdit, LineEdits, Suggestion, ThreadLocator},
        lifecycle::{self, comment_not_found},
        open_review::OpenReview,
    },
    source::SourceState,
};

pub struct Applied {
    /// The threads whose suggestions the files now have.
    pub threads: Vec<MessageId>,
    /// The files that had to be written or removed for that.
    pub files: Vec<RepoPath>,
}

/// Makes the suggestions of the threads `only`, or by default all that are waiting.
pub fn apply(open: &OpenReview, only: &[IdQuery]) -> Result<Applied> {
    let suggestions = choose(open.review(), only)?;
    let content = content::current(open.workspace(), open.review())?;
    require_work_here(open, &content)?;
    let remedy = "Nothing was written. Make that edit by hand, and name the others with --comment.";
    let planned =
        plan(open, &content, &suggestions).map_err(|error| content::with_remedy(error, remedy))?;
    let (files, writes): (Vec<_>, Vec<_>) = planned.into_iter().unzip();
    write_files(&writes)?;
    let threads = suggestions.iter().map(|suggestion| suggestion.thread.id()).collect();
    Ok(Applied { threads, files })
}

/// Takes a snapshot of work that has been found approved, if that is by edits which no snapshot has
/// yet. Other clones then learn that the edits are made.
pub(super) fn show_made_edits(open: &mut OpenReview) -> Result<()> {
    let is_author = open.workspace().env().agent_name().is_none();
    if is_author && !open.review().approvals_awaiting_edits().is_empty() {
        lifecycle::refresh_or_warn(open)?;
        let noted = note_landed_edits(open);
        open.workspace().env().or_warn(noted);
    }
    Ok(())
}

/// Work that has landed gets no more snapshots, so none would say that it has the edits.
fn note_landed_edits(open: &mut OpenReview) -> Result<()> {
    if !open.is_home() || open.review().approvals_awaiting_edits().is_empty() {
        return Ok(());
    }
    let content = content::current(open.workspace(), open.review())?;
    let holding = approval::assess_current(open.review(), &content).approvals;
    open.write(Role::Agent, |open, transaction| {
        content::note_made_edits(transaction, open.review(), |it| holding.contains(&it.id))
    })
}

fn choose<'a>(review: &'a Review, only: &[IdQuery]) -> Result<Vec<Suggestion<'a>>> {
    if !only.is_empty() {
        return only.iter().map(|query| named_suggestion(review, query)).collect();
    }
    // Any other suggestion would spoil the result that was approved.
    let mut suggestions = approved_edits(review);
    if suggestions.is_empty() {
        suggestions
            .extend(review.threads.iter().filter(|it| it.is_open()).filter_map(suggestion_in));
    }
    if suggestions.is_empty() {
        let hint = "Make the changes that the comments ask for by hand.";
        return Err(ErrorCode::NoChanges.error("No open thread has a suggestion", hint));
    }
    Ok(suggestions)
}

/// If the last decision is an approval with edits, the edits that anyone approved that snapshot with.
fn approved_edits(review: &Review) -> Vec<Suggestion<'_>> {
    let last = review.submissions.iter().rfind(|it| it.verdict != Verdict::Comment);
    let Some(last) = last.filter(|last| last.edits.is_some()) else { return Vec::new() };
    let mut approvals = Counted::all(review).approvals_with_edits();
    approvals.retain(|it| review.snapshot_shown_for(it) == review.snapshot_shown_for(last));
    let edits = approvals.into_iter().flat_map(|it| &it.edits).flat_map(|it| &it.threads);
    edits
        .filter_map(|edit| {
            Suggestion::last_in(review.thread(edit.comment)?, |it| it.id == edit.suggestion)
        })
        .collect()
}

/// The last suggestion in a thread by a person, or in a finding that a person has accepted.
fn suggestion_in(thread: &Thread) -> Option<Suggestion<'_>> {
    let is_accepted_finding = thread.is_finding() && !thread.is_unaccepted();
    let counts =
        |it: &Message| it.is_from_person() || (is_accepted_finding && it.id == thread.id());
    Suggestion::last_in(thread, counts)
}

fn named_suggestion<'a>(review: &'a Review, query: &IdQuery) -> Result<Suggestion<'a>> {
    let ids = review.threads.iter().map(Thread::id).filter(|id| query.matches(id.0));
    let thread = query.only(ids.collect())?.and_then(|id| review.thread(id));
    let thread = thread.ok_or_else(|| comment_not_found(query))?;
    suggestion_in(thread).ok_or_else(|| {
        let message = format!("Comment {query} has no suggestion that a person made or accepted");
        ErrorCode::NoChanges.error(message, "Leave it out.")
    })
}

/// Fails unless the files on disk are the ones that the review follows.
fn require_work_here(open: &OpenReview, content: &CurrentContent) -> Result<()> {
    if !open.is_home() {
        let hint = format!(
            "Run this in its home, or move that here with `suikou review update {}`.",
            open.id()
        );
        return Err(ErrorCode::ContentDiffers.error("This review follows another checkout", hint));
    }
    if let Some(problem) = content.problem() {
        return Err(problem.clone());
    }
    let is_live = matches!(content.state, SourceState::Unchanged(_) | SourceState::Edited(_));
    let is_on_other_commit = content.source.kind() == Kind::GitDiff
        && content.change.head_commit != open.workspace().repo().read_ref("HEAD")?;
    if !is_live || is_on_other_commit {
        let message = "The work of this review is not checked out";
        return Err(
            ErrorCode::ContentDiffers.error(message, "Check it out, and finish any rebase.")
        );
    }
    Ok(())
}

/// What has to be written. Only a file of the change, as this checkout has just read it, is among that.
fn plan(
    open: &OpenReview,
    content: &CurrentContent,
    suggestions: &[Suggestion],
) -> Result<Vec<(RepoPath, FileWrite)>> {
    let workspace = open.workspace();
    let review = open.review();
    let locator = ThreadLocator::for_current(workspace, review, content);
    let mut writes = Vec::new();
    for (path, edit) in content::edits_by_file(workspace, review, &locator, suggestions)? {
        match (edit, content.change.file(&path)) {
            (FileEdit::Lines(edits), file) => {
                let Some(write) = replace_lines(open, &locator, &path, &edits)? else { continue };
                if file.is_none() {
                    return Err(edits.refusal("that is no longer a file of the change"));
                }
                writes.push((path.without_document_folder(), write));
            }
            (FileEdit::Undo(seen), Some(file)) => {
                content::require_undoable(review, file)?;
                content::require_unchanged(workspace, &seen, file)?;
                writes.extend(undo(open, file)?);
            }
            // It has been undone already.
            (FileEdit::Undo(_), None) => {}
        }
    }
    Ok(writes)
}

/// `None` if the file has the edits already.
fn replace_lines(
    open: &OpenReview,
    locator: &ThreadLocator,
    path: &RepoPath,
    edits: &LineEdits,
) -> Result<Option<FileWrite>> {
    let on_disk = place_on_disk(open, path)?;
    let present = read(open, &on_disk)?.ok_or_else(|| edits.refusal("that file is gone"))?;
    let mut decoding = locator.decoding(path);
    if open.review().source.kind().is_a_change() {
        decoding.encoding =
            open.workspace().repo().working_tree_encoding(path)?.or(decoding.encoding);
    }
    let bytes = edits.make(&present.bytes, decoding)?;
    if bytes == present.bytes {
        return Ok(None);
    }
    Ok(Some(FileWrite { path: on_disk, content: Some(FileContent { bytes, ..present }) }))
}

/// The writes that put `file` back as it is in the base.
fn undo(open: &OpenReview, file: &FileChange) -> Result<Vec<(RepoPath, FileWrite)>> {
    let steps = match &file.old_path {
        Some(old_path) => vec![(old_path, None, file.old), (&file.path, file.new, None)],
        None => vec![(&file.path, file.new, file.old)],
    };
    let mut writes = Vec::new();
    for (path, reviewed, wanted) in steps {
        writes.extend(restore(open, path, reviewed, wanted)?.map(|write| (path.clone(), write)));
    }
    Ok(writes)
}

/// The write that turns the file at `path` from `reviewed` into `wanted`. `None` if it is that already.
fn restore(
    open: &OpenReview,
    path: &RepoPath,
    reviewed: Option<Entry>,
    wanted: Option<Entry>,
) -> Result<Option<FileWrite>> {
    let repo = open.workspace().repo();
    let on_disk = place_on_disk(open, path)?;
    let present = read(open, &on_disk)?;
    let mut blob = None;
    if present.is_some() {
        blob = repo.stage_converted(&[(path, wanted)])?.remove(path);
    }
    let is_executable = wanted.is_some_and(|entry| entry.mode == Mode::Executable);
    let has_wanted_content = blob == wanted.map(|entry| entry.id);
    if has_wanted_content && present.is_none_or(|it| it.is_executable == is_executable) {
        return Ok(None);
    }
    // In a review of commits, the file on disk may hold work that no snapshot or commit has.
    if !has_wanted_content && blob != reviewed.map(|entry| entry.id) {
        let message = format!("{path} cannot be undone, because it has changed on disk");
        return Err(content::edit_conflict(message));
    }
    let bytes = wanted.map(|entry| repo.checked_out(path, entry.id)).transpose()?;
    let content = bytes.map(|bytes| FileContent { bytes, is_executable });
    Ok(Some(FileWrite { path: on_disk, content }))
}

/// Where the reviewed file `path` is. It is an error if a link in the checkout leads there.
fn place_on_disk(open: &OpenReview, path: &RepoPath) -> Result<PathBuf> {
    if open.review().source.kind() == Kind::Document {
        let message = "The document was given as text, so there is no file to write";
        let hint = "Make the edits in your own copy, and put that up.";
        return open.document_file().ok_or_else(|| ErrorCode::FileNotFound.error(message, hint));
    }
    let repo = open.workspace().repo();
    let on_disk = repo.disk_path(path)?;
    let mut folders = on_disk.ancestors().skip(1).take(path.components().count() - 1);
    if !Repo::is_valid_path(path) || folders.any(Path::is_symlink) {
        return Err(content::edit_conflict(format!(
            "{path} is behind a link, or outside the checkout"
        )));
    }
    Ok(on_disk)
}

/// `None` if nothing is at `path`. It is an error if that is a link, or anything but a file.
fn read(open: &OpenReview, path: &Path) -> Result<Option<FileContent>> {
    let metadata = match fs::symlink_metadata(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
        found => found.at(FileAction::Read, path)?,
    };
    if !metadata.is_file() {
        return Err(content::edit_conflict(format!(
            "{} is a link, or no ordinary file",
            path.display()
        )));
    }
    let limit = open.workspace().env().config.limits.file_bytes;
    if metadata.len() > limit {
        return Err(Error::too_large(
            &format!("The size of {}", path.display()),
            limit,
            "file_bytes",
        ));
    }
    let bytes = fs::read(path).at(FileAction::Read, path)?;
    Ok(Some(FileContent { bytes, is_executable: platform::is_executable(&metadata) }))
}
