//! A person's comments and replies: drafting, publishing, editing and deleting them.

use schemars::JsonSchema;
use serde::Deserialize;
use uuid::Uuid;

use super::{
    commit_target::{PickedInStep, place_in_step},
    pictures::publish_pictures,
    target::{Picked, Placed, find_target},
    undo::suggest_undoing,
};
use crate::{
    error::{Error, ErrorCode, Result},
    local::{Draft, DraftPlace},
    model::{
        ACCEPTANCE, Body, CellPlace, Change, CommentRecord, CritiqueType, Message, MessageId,
        PickedLines, ReplyRecord, RepoPath, Role, Sent, Side, SnapshotId, Target, shorten,
    },
    review::{lifecycle::comment_not_found, open_review::OpenReview, view::Reviewer},
    store::Transaction,
};

/// Without `path` it is on the review, and without `start_line` on the file.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct NewComment {
    /// Required, unless `undo` is set.
    pub body: Option<String>,
    /// Suggests the base's text, for the hunks at those lines or else for the whole file.
    #[serde(default)]
    pub undo: bool,
    pub path: Option<RepoPath>,
    pub start_line: Option<u32>,
    /// By default, `start_line`.
    pub end_line: Option<u32>,
    pub side: Option<Side>,
    /// In a notebook, the place within those lines that is meant. By default, all that they hold.
    pub cell: Option<CellPlace>,
    /// The phrase within those lines that the comment is about.
    pub selection: Option<String>,
    /// How many times the same phrase comes before it there. By default, none.
    pub selection_index: Option<u32>,
    /// By default `fix_required`, and `needs_answer` when asking.
    pub critique_type: Option<CritiqueType>,
    #[serde(default)]
    pub send: Send,
    /// The snapshot that was being looked at. By default, the latest.
    pub snapshot: Option<SnapshotId>,
    /// Set if the old side's lines are those of a comparison with this earlier snapshot.
    pub since: Option<SnapshotId>,
    /// The commit that was being looked at, by the start of its id, or `uncommitted`. The path and
    /// the lines are then those of its own diff. Without `path`, the comment is on its message.
    pub commit: Option<String>,
    /// A random name for this write. Sent again under the same name, it is made only once.
    pub request_id: Option<Uuid>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Send {
    /// Keep it private until the submit.
    #[default]
    Draft,
    Now,
    /// Publish it now, and wake an agent that takes questions.
    Ask,
}

/// Opens a thread.
pub fn comment(open: &mut OpenReview, comment: &NewComment) -> Result<MessageId> {
    let (Placed { snapshot, target, context }, body) = place_and_body(open, comment)?;
    let critique_type = comment.critique_type.unwrap_or(match comment.send {
        Send::Ask => CritiqueType::NeedsAnswer,
        Send::Draft | Send::Now => CritiqueType::FixRequired,
    });
    let place = DraftPlace::Comment { snapshot, target, critique_type, context };
    let draft = new_draft(open, comment.request_id, &body, place)?;
    save_or_publish(open, &draft, comment.send)
}

/// Replies in the thread of `comment`, which may itself be a draft.
pub fn reply(
    open: &mut OpenReview,
    comment: MessageId,
    body: &str,
    send: Send,
    request_id: Option<Uuid>,
) -> Result<MessageId> {
    let draft = new_draft(open, request_id, body, DraftPlace::Reply { comment })?;
    save_or_publish(open, &draft, send)
}

/// Accepts a finding, by replying to it. One that has a person's reply already gets no other.
pub fn accept(open: &mut OpenReview, finding: MessageId, send: Send) -> Result<MessageId> {
    let threads = Reviewer::of(open).threads(open);
    let thread = threads.iter().find(|thread| thread.id() == finding);
    let thread = thread.ok_or_else(|| comment_not_found(finding))?;
    if !thread.is_finding() {
        return Err(
            ErrorCode::InvalidPayload.error("That thread is not a finding", "Reply to it instead.")
        );
    }
    match thread.messages_from_people().next() {
        Some(accepted) if thread.is_open() => Ok(accepted.id),
        _ => reply(open, finding, ACCEPTANCE, send, None),
    }
}

/// Gives a draft, or a published message of one's own, another body. The draft of a comment can
/// also be given another type.
pub fn edit_message(
    open: &mut OpenReview,
    id: MessageId,
    body: &str,
    new_type: Option<CritiqueType>,
) -> Result<()> {
    let body = checked_body(open, body)?;
    open.write(Role::Human, |open, transaction| {
        let reviewer = Reviewer::of(open);
        if let Some(draft) = reviewer.draft(id) {
            let mut draft = draft.clone();
            draft.body.clone_from(&body);
            if let DraftPlace::Comment { critique_type, .. } = &mut draft.place {
                *critique_type = new_type.unwrap_or(*critique_type);
            }
            return open.workspace().drafts(open.id()).save(&draft);
        }
        let published_type = open.review().thread(id).map(|thread| thread.critique_type);
        if new_type.is_some() && new_type != published_type {
            let message = "Only the draft of a comment can be given another type";
            return Err(ErrorCode::InvalidPayload.error(message, "Leave out `critique_type`."));
        }
        if own_message(open, &reviewer, id)?.body == body {
            return Ok(());
        }
        publish_edit(open, transaction, reviewer.round(open), id, &body)
    })
}

fn publish_edit(
    open: &OpenReview,
    transaction: &mut Transaction,
    round: u32,
    message: MessageId,
    body: &str,
) -> Result<()> {
    transaction.describe("Edit a message");
    publish_pictures(open, transaction, body)?;
    transaction.add_change(round, Change::Edit { message, body: body.to_owned() })
}

/// Deletes a draft with the drafts that reply to it, or a published message of one's own.
pub fn delete_message(open: &mut OpenReview, id: MessageId) -> Result<()> {
    open.write(Role::Human, |open, transaction| {
        let reviewer = Reviewer::of(open);
        if reviewer.draft(id).is_some() {
            // Replies go first, so that a crash leaves none without its comment.
            for draft in reviewer.drafts.iter().rev() {
                if draft.id == id || draft.thread() == id {
                    open.workspace().drafts(open.id()).discard(draft.id)?;
                }
            }
            return Ok(());
        }
        own_message(open, &reviewer, id)?;
        transaction.describe("Delete a message");
        transaction.add_change(reviewer.round(open), Change::Delete { message: id })
    })
}

/// A draft that is not saved yet.
pub(super) fn new_draft(
    open: &OpenReview,
    request_id: Option<Uuid>,
    body: &str,
    place: DraftPlace,
) -> Result<Draft> {
    let body = checked_body(open, body)?;
    Ok(open.workspace().drafts(open.id()).draft(request_id, body, place))
}

/// Adds the record that a draft becomes. It keeps the draft's id.
pub(super) fn publish(
    open: &OpenReview,
    transaction: &mut Transaction,
    draft: &Draft,
    round: u32,
    sent: Sent,
) -> Result<()> {
    let Draft { id, body, place, .. } = draft.clone();
    publish_pictures(open, transaction, &body)?;
    let stamp = transaction.next_stamp();
    match place {
        DraftPlace::Comment { snapshot, target, critique_type, context } => {
            let record = CommentRecord {
                id,
                round,
                snapshot,
                target,
                context,
                critique_type,
                body,
                sent,
                stamp,
            };
            transaction.add_comment(record)
        }
        DraftPlace::Reply { comment } => {
            let answers = Vec::new();
            transaction.add_reply(ReplyRecord { id, comment, round, body, sent, answers, stamp })
        }
    }
}

/// Removes the file of a draft that has been published.
pub(super) fn discard_published(open: &OpenReview, id: MessageId) {
    // A file that stays behind is ignored from now on, since its id is among the records.
    let _ = open.workspace().drafts(open.id()).discard(id);
}

fn save_or_publish(open: &mut OpenReview, draft: &Draft, send: Send) -> Result<MessageId> {
    let published_drafts = open.write(Role::Human, |open, transaction| {
        let review = open.review();
        let reviewer = Reviewer::of(open);
        if let Some(first_body) = published_body(open, draft.id) {
            // This is a retry of a message that was published. The reviewer may have typed more,
            // believing that nothing was sent, so save the new text as an edit.
            let is_typed_on = first_body != draft.body
                && review.message(draft.id).is_some_and(|message| message.body != draft.body);
            if is_typed_on {
                publish_edit(open, transaction, reviewer.round(open), draft.id, &draft.body)?;
            }
            return Ok(Vec::new());
        }
        let drafted_comment = drafted_comment(open, &reviewer, draft)?;
        let (sent, verb) = match send {
            Send::Draft => {
                open.workspace().drafts(review.id).save(draft)?;
                return Ok(Vec::new());
            }
            Send::Now => (Sent::Now, "Comment"),
            Send::Ask => (Sent::Ask, "Ask"),
        };
        let round = match draft.place {
            DraftPlace::Comment { snapshot, .. } => {
                review.round_for(&reviewer.author, review.snapshot(snapshot))
            }
            DraftPlace::Reply { .. } => reviewer.round(open),
        };
        // If this replies to a comment that is still a draft, publish that comment too.
        if let Some(comment) = drafted_comment {
            publish(open, transaction, comment, round, Sent::Now)?;
        }
        publish(open, transaction, draft, round, sent)?;
        transaction.describe(format!("{verb}: {}", shorten(&draft.body, 60)));
        // An earlier try may have saved this very message as a draft.
        let saved = drafted_comment.into_iter().chain(reviewer.draft(draft.id));
        Ok(saved.map(|saved| saved.id).collect())
    })?;
    for id in published_drafts {
        discard_published(open, id);
    }
    Ok(draft.id)
}

/// The body that the message `id` was published with, even if it has been edited or deleted since.
fn published_body(open: &OpenReview, id: MessageId) -> Option<&str> {
    let records = open.records();
    if let Some(comment) = records.comments.iter().find(|comment| comment.id == id) {
        return Some(&comment.body);
    }
    records.replies.iter().find(|reply| reply.id == id).map(|reply| reply.body.as_str())
}

/// The comment that `draft` replies to, if that is still a draft too. It is an error if there is no
/// such comment at all.
fn drafted_comment<'a>(
    open: &OpenReview,
    reviewer: &'a Reviewer,
    draft: &Draft,
) -> Result<Option<&'a Draft>> {
    let DraftPlace::Reply { comment } = draft.place else { return Ok(None) };
    match reviewer.draft(comment) {
        Some(drafted) if matches!(drafted.place, DraftPlace::Comment { .. }) => Ok(Some(drafted)),
        _ if open.review().thread(comment).is_some() => Ok(None),
        _ => Err(comment_not_found(comment)),
    }
}

fn place_and_body(open: &OpenReview, comment: &NewComment) -> Result<(Placed, String)> {
    let mut placed = target_of(open, comment)?;
    if comment.undo {
        let (placed, text) = suggest_undoing(open, open.snapshot(comment.snapshot)?, &placed)?;
        let reason = comment.body.as_deref().unwrap_or_default().trim();
        return Ok((placed, if reason.is_empty() { text } else { format!("{reason}\n\n{text}") }));
    }
    add_selection(&mut placed.target, comment)?;
    let no_body = || ErrorCode::InvalidPayload.error("A comment needs `body`", "Add it.");
    Ok((placed, comment.body.clone().ok_or_else(no_body)?))
}

fn target_of(open: &OpenReview, comment: &NewComment) -> Result<Placed> {
    let snapshot = open.snapshot(comment.snapshot)?;
    let side = comment.side;
    let has_lines = comment.start_line.is_some() || comment.end_line.is_some();
    if has_lines && comment.path.is_none() && comment.commit.is_none() {
        return Err(incomplete("path"));
    }
    let lines = match (comment.start_line, comment.end_line) {
        (Some(start), end) => {
            Some(PickedLines { range: start..=end.unwrap_or(start), cell: comment.cell })
        }
        (None, None) if comment.cell.is_none() => None,
        (None, _) => return Err(incomplete("start_line")),
    };
    match (comment.commit.as_deref(), comment.path.as_ref()) {
        (Some(step), path) => {
            place_in_step(open, PickedInStep { snapshot, step, path, side, lines })
        }
        (None, Some(path)) => {
            find_target(open, Picked { path, side, lines, snapshot, since: comment.since })
        }
        (None, None) => Ok(Placed::ordinary(snapshot.record.id, Target::Review)),
    }
}

fn add_selection(target: &mut Target, comment: &NewComment) -> Result<()> {
    let selection = comment.selection.as_deref().unwrap_or_default().trim();
    if selection.is_empty() {
        return Ok(());
    }
    let Target::Located { anchor, .. } = target else { return Err(incomplete("start_line")) };
    // Rendered text can be a little longer than its source, as with a footnote's number, so leave
    // some slack.
    if selection.len() > 2 * anchor.quote.len() + 100 {
        let message = "The selection is longer than the lines that it is in";
        return Err(ErrorCode::InvalidRange.error(message, "Give all of its lines."));
    }
    anchor.selection = Some(selection.to_owned());
    anchor.selection_index = comment.selection_index.filter(|index| *index > 0);
    Ok(())
}

fn incomplete(missing: &str) -> Error {
    let message = format!("A comment on lines needs `{missing}`");
    ErrorCode::InvalidPayload.error(message, "Add it, or leave the lines out.")
}

fn checked_body(open: &OpenReview, text: &str) -> Result<String> {
    let limit = open.workspace().env().config.limits.comment_bytes;
    Ok(Body::new(text, limit)?.into())
}

fn own_message<'a>(
    open: &'a OpenReview,
    reviewer: &Reviewer,
    id: MessageId,
) -> Result<&'a Message> {
    let message = open.review().message(id).ok_or_else(|| comment_not_found(id))?;
    if !message.stamp.author.is(&reviewer.author) {
        let hint = "Reply to it instead.";
        return Err(
            ErrorCode::NotAuthor.error("Only its author can edit or delete a message", hint)
        );
    }
    // The agent would be told of other words than those that are approved.
    if open.review().is_pending_edit(id) {
        let hint =
            "Reply with another suggestion, or resolve the thread. Then finish the review again.";
        return Err(ErrorCode::EditConflict.error("You have approved with this edit", hint));
    }
    Ok(message)
}
