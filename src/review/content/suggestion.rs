//! From the suggestions in threads to the edits that they ask for in each file.
//!
//! An approval with edits and `review apply` both start here, so they arrive at the same bytes.

use std::collections::BTreeMap;

use super::{locator::ThreadLocator, notebook::read_notebook};
use crate::{
    diff::{self, Conflict, Replacement},
    error::{Error, ErrorCode, Result},
    model::{FileChange, Message, RepoPath, Review, Side, Thread},
    review::workspace::Workspace,
    source::same_file,
    text::Decoding,
};

/// A message that suggests new text for its thread's lines, or that its file be undone.
#[derive(Clone, Copy)]
pub struct Suggestion<'a> {
    pub thread: &'a Thread,
    pub message: &'a Message,
}

impl<'a> Suggestion<'a> {
    /// The last suggestion in `thread`, among the messages that `counts`.
    pub fn last_in(thread: &'a Thread, counts: impl Fn(&Message) -> bool) -> Option<Self> {
        let suggests = |message: &Message| match thread.target.anchor() {
            Some(_) => !diff::suggestions(&message.body).is_empty(),
            None => thread.context.undo && message.id == thread.id(),
        };
        let message = thread.messages().rfind(|message| counts(message) && suggests(message))?;
        Some(Self { thread, message })
    }

    /// Where it was written, as in `src/a.rs:3-5`.
    fn place(&self) -> String {
        let path = self.thread.target.path().map(RepoPath::to_string).unwrap_or_default();
        match self.thread.target.anchor() {
            None => path,
            Some(at) if at.start_line == at.end_line => format!("{path}:{}", at.start_line),
            Some(at) => format!("{path}:{}-{}", at.start_line, at.end_line),
        }
    }

    fn refusal(&self, reason: &str) -> Error {
        edit_conflict(format!("The edit at {} cannot be made, because {reason}", self.place()))
    }

    fn overlap(&self, other: &Self) -> Error {
        edit_conflict(format!("The edits at {} and {} overlap", self.place(), other.place()))
    }
}

/// The error for edits that cannot be made. The caller knows the remedy, and adds it.
pub fn edit_conflict(message: String) -> Error {
    ErrorCode::EditConflict.error(message, "")
}

/// Gives an [`edit_conflict`] its remedy. Any other error has one already.
pub fn with_remedy(error: Error, remedy: &str) -> Error {
    if error.code != ErrorCode::EditConflict {
        return error;
    }
    Error { hint: remedy.to_owned(), ..error }
}

/// What some suggestions ask for in one file.
pub enum FileEdit<'a> {
    /// To put it back as it is in the base. This is its change, as the reviewer saw it.
    Undo(FileChange),
    Lines(LineEdits<'a>),
}

/// Suggestions on the lines of one file, each with its replacement.
pub struct LineEdits<'a> {
    suggestions: Vec<Suggestion<'a>>,
    replacements: Vec<Replacement>,
}

impl LineEdits<'_> {
    /// `bytes`, which are a version of the file, with the edits made.
    pub fn make(&self, bytes: &[u8], decoding: Decoding) -> Result<Vec<u8>> {
        let all = &self.suggestions;
        diff::replace_lines(bytes, decoding, &self.replacements).map_err(
            |conflict| match conflict {
                Conflict::Changed(index) => all[index].refusal("its lines have changed"),
                Conflict::Overlap(one, other) => all[one].overlap(&all[other]),
                Conflict::Encoding(index) => {
                    all[index].refusal("it does not fit the file's encoding")
                }
            },
        )
    }

    /// The error for a file in which none of them can be made.
    pub fn refusal(&self, reason: &str) -> Error {
        self.suggestions[0].refusal(reason)
    }
}

/// The edits that `suggestions` ask for, by the path that each file has for `locator`.
pub fn edits_by_file<'a>(
    workspace: &Workspace,
    review: &Review,
    locator: &ThreadLocator,
    suggestions: &[Suggestion<'a>],
) -> Result<BTreeMap<RepoPath, FileEdit<'a>>> {
    let mut by_path: BTreeMap<RepoPath, Vec<Suggestion>> = BTreeMap::new();
    for suggestion in suggestions {
        if let Some(path) = locator.path(suggestion.thread) {
            by_path.entry(path).or_default().push(*suggestion);
        }
    }
    let mut edits = BTreeMap::new();
    for (path, in_file) in by_path {
        let (undoing, on_lines): (Vec<_>, Vec<_>) =
            in_file.into_iter().partition(|it| it.thread.target.anchor().is_none());
        let edit = match (undoing.last(), on_lines.first()) {
            (Some(undo), Some(other)) => return Err(undo.overlap(other)),
            (Some(undo), None) => FileEdit::Undo(file_as_seen(workspace, review, undo)?),
            (None, _) => {
                let replacements =
                    on_lines.iter().map(|it| replacement(workspace, review, locator, it));
                let replacements = replacements.collect::<Result<_>>()?;
                FileEdit::Lines(LineEdits { suggestions: on_lines, replacements })
            }
        };
        edits.insert(path, edit);
    }
    Ok(edits)
}

/// The change to a suggestion's file, in the snapshot that it was written on.
fn file_as_seen(
    workspace: &Workspace,
    review: &Review,
    suggestion: &Suggestion,
) -> Result<FileChange> {
    let thread = suggestion.thread;
    let Some(snapshot) =
        review.snapshot(thread.snapshot).filter(|_| thread.context.commit.is_none())
    else {
        return Err(suggestion.refusal("it is on lines that the whole change does not have"));
    };
    let change = workspace.store().changeset(snapshot)?;
    let file = thread.target.path().and_then(|path| change.file(path));
    file.cloned().ok_or_else(|| suggestion.refusal("that is not a file of the change"))
}

fn replacement(
    workspace: &Workspace,
    review: &Review,
    locator: &ThreadLocator,
    suggestion: &Suggestion,
) -> Result<Replacement> {
    let file = file_as_seen(workspace, review, suggestion)?;
    let Some(anchor) = suggestion.thread.target.anchor().filter(|it| it.side == Side::New) else {
        return Err(suggestion.refusal("it is on the old side"));
    };
    let [text] = &diff::suggestions(&suggestion.message.body)[..] else {
        return Err(suggestion.refusal("its message has several suggestions"));
    };
    let no_text = || suggestion.refusal("that is no ordinary text file");
    let entry = file.new.filter(|entry| entry.is_regular()).ok_or_else(no_text)?;
    let written_on = locator.text(&file.path, entry).ok_or_else(no_text)?;
    let Some(quote) = written_on.quote(anchor.start_line, anchor.end_line) else {
        return Err(suggestion.refusal("the file has no such lines"));
    };
    let lines = anchor.start_line as usize - 1..anchor.end_line as usize;
    let text = text.lines().map(str::to_owned).collect();
    let replacement = Replacement { written_on, lines, text };

    let Some(place) = anchor.cell else {
        // A long quote of a notebook's JSON is cut short, and so would be the text that replaces it.
        let is_whole = quote == anchor.quote;
        return if is_whole {
            Ok(replacement)
        } else {
            Err(suggestion.refusal("it quotes only a part of its lines"))
        };
    };
    let notebook = read_notebook(workspace, entry, &replacement.written_on);
    let in_file = notebook.and_then(|notebook| notebook.replacement_in_file(place, replacement));
    in_file.ok_or_else(|| {
        suggestion.refusal("it is not on a cell's text, saved line by line as Jupyter does")
    })
}

/// Fails unless the change to `file` is one that writing and removing ordinary files can undo.
pub fn require_undoable(review: &Review, file: &FileChange) -> Result<()> {
    let reason = if !review.source.kind().is_a_change() {
        "this review has no base"
    } else if file.oversized {
        "it is too large to be in the review"
    } else if ![file.old, file.new].iter().flatten().all(|entry| entry.is_regular()) {
        "it is a link or a submodule"
    } else {
        return Ok(());
    };
    Err(edit_conflict(format!("{} cannot be undone, because {reason}", file.path)))
}

/// Fails unless `now` is still the change to a file that was `seen`, so that undoing it throws no
/// later work away.
pub fn require_unchanged(workspace: &Workspace, seen: &FileChange, now: &FileChange) -> Result<()> {
    if same_file(workspace.repo(), seen, now)? {
        return Ok(());
    }
    Err(edit_conflict(format!("{} cannot be undone, because it has changed since", now.path)))
}
