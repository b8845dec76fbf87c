//! The note that tells an agent that a person has deleted a message.
//!
//! The note has the shape of a resolved thread, because an agent's instructions may describe no
//! other shape. It has the deleted message's file and lines, and never repeats its text.

use super::{
    Act, Change, ChangeRecord, CommentRecord, CritiqueType, Message, MessageId, ReplyRecord,
    ReviewId, Sent, Stamp, Thread, Withdrawal, thread::Resolution,
};

/// A note for each message that a person has deleted from one thread. `rest` is what remains of the
/// thread, if anything.
pub(super) fn notes(
    review: ReviewId,
    comment: &CommentRecord,
    replies: &[&ReplyRecord],
    changes: &[&ChangeRecord],
    rest: Option<&Thread>,
) -> Vec<Thread> {
    let mut messages = vec![(comment.id, comment.sent, &comment.stamp)];
    messages.extend(replies.iter().map(|reply| (reply.id, reply.sent, &reply.stamp)));
    let goes_on = rest.is_some_and(|thread| thread.messages_from_people().next().is_some());

    let mut notes = Vec::new();
    for (message, sent, stamp) in messages {
        let Some(record) = deletion_by_author(message, stamp, changes) else { continue };
        // A note takes the id of the deleted message. But a comment's id is also its thread's, so
        // if the thread goes on, the note needs another.
        let is_id_taken = message == comment.id && goes_on;
        let id = if is_id_taken { MessageId::within(review, record.id.0) } else { message };
        let withdrawal =
            Withdrawal { message, thread: comment.id, sent, deletion: Act::of(record) };
        let body = notice(withdrawal, goes_on);
        let mut first = Message::new(id, record.round, &body, Sent::Now, &record.stamp);
        first.answered = true;
        let by = record.stamp.author.clone();
        notes.push(Thread {
            context: comment.context.clone(),
            resolution: Some(Resolution { round: record.round, by, seen: Vec::new() }),
            withdrawal: Some(withdrawal),
            ..Thread::new(first, comment.snapshot, comment.target.clone(), CritiqueType::Note)
        });
    }
    notes
}

fn deletion_by_author<'a>(
    id: MessageId,
    written: &Stamp,
    changes: &[&'a ChangeRecord],
) -> Option<&'a ChangeRecord> {
    changes.iter().copied().find(|record| {
        let is_deletion = matches!(record.change, Change::Delete { message } if message == id);
        is_deletion && written.author.is_person() && record.stamp.author.is(&written.author)
    })
}

fn notice(Withdrawal { message, thread, .. }: Withdrawal, goes_on: bool) -> String {
    let subject = if message == thread {
        format!("The comment {message}")
    } else {
        format!("The reply {message} in the thread {thread}")
    };
    let rest = if goes_on { " The rest of the thread stands." } else { "" };
    format!("{subject} was withdrawn by its author. Do not act on it.{rest}")
}
