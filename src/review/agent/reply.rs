//! An agent's reply.

use std::{fs, path::Path};

use crate::{
    error::{ErrorCode, Result},
    git::{Repo, Speller},
    model::{
        Body, Delivered, MessageId, ReplyRecord, RepoPath, Review, Role, Sent, Thread, shorten,
    },
    review::{
        content, lifecycle::comment_not_found, open_review::OpenReview, pull_request,
        workspace::Workspace,
    },
    store::Transaction,
};

pub struct Replied {
    pub id: MessageId,
    /// Why the review cannot show the fix, and what to do about it.
    pub warning: Option<String>,
}

/// Replies in the thread of `comment`. Doing so twice with the same body writes it once.
///
/// The comment may have been deleted meanwhile. The reply is stored all the same, under the
/// placeholder that a deleted comment leaves.
pub fn reply(open: &mut OpenReview, comment: MessageId, body: &Body) -> Result<Replied> {
    let id = open.write(Role::Agent, |open, transaction| {
        let review = open.review();
        let thread =
            review.thread_to_reply_in(comment).ok_or_else(|| comment_not_found(comment))?;
        let agent = open.workspace().env().agent_name();
        let delivered = open.workspace().delivery_log(review.id).delivered(review);
        let bodies = std::slice::from_ref(body);
        if let Some(id) = find_identical_reply(review, thread, &delivered, bodies, agent) {
            return Ok(id);
        }
        transaction.describe(format!("Reply: {}", shorten(body.as_str(), 60)));
        add_reply(transaction, thread, &delivered, review.round(), body)
    })?;
    pull_request::catch_up(open);
    Ok(Replied { id, warning: content::warn_of_unseen_work(open.workspace(), open.review()) })
}

/// Detects a retry: the id of the thread's last message, if it ends in these very replies by
/// this very `agent`, which has heard nothing new there since.
pub(super) fn find_identical_reply(
    review: &Review,
    thread: &Thread,
    delivered: &Delivered,
    bodies: &[Body],
    agent: Option<&str>,
) -> Option<MessageId> {
    if agent.is_none() && delivered.awaits_another_reply(review, thread) {
        return None;
    }
    let start = thread.replies.len().checked_sub(bodies.len())?;
    let last_replies = &thread.replies[start..];
    for (reply, body) in last_replies.iter().zip(bodies) {
        let is_own = !reply.is_from_person() && reply.stamp.author.agent.as_deref() == agent;
        if !is_own || reply.body != body.as_str() {
            return None;
        }
    }
    last_replies.last().map(|reply| reply.id)
}

pub(super) fn add_reply(
    transaction: &mut Transaction,
    thread: &Thread,
    delivered: &Delivered,
    round: u32,
    body: &Body,
) -> Result<MessageId> {
    let id = transaction.new_message_id();
    let stamp = transaction.next_stamp();
    // Only the author's reply marks messages as answered. After a second agent's, they are still owed.
    let is_author = stamp.author.is_the_author_agent();
    let answers = if is_author { delivered.answered_in(thread) } else { Vec::new() };
    for picture in body.pictures() {
        transaction.add_picture(picture)?;
    }
    transaction.add_reply(ReplyRecord {
        id,
        comment: thread.id(),
        round,
        body: body.as_str().to_owned(),
        sent: Sent::Now,
        answers,
        stamp,
    })?;
    Ok(id)
}

/// Refuses to take a message from a file that git ignores, such as `.env`, or from one in `.git`,
/// if the agent's host ran this command without asking. A shared review would publish it at once.
pub fn ensure_publishable(workspace: &Workspace, file: &Path) -> Result<()> {
    if workspace.env().confined_to().is_none() {
        return Ok(());
    }
    if let Some(path) = path_in_checkout(workspace, file)
        && workspace.repo().ignored_files(&[&path])?.is_empty()
    {
        return Ok(());
    }
    Err(ErrorCode::PathOutsideProject.error(
        format!("git ignores {}, and nobody was asked about publishing it", file.display()),
        "Write the text to a file that git does not ignore, or send it to the standard input.",
    ))
}

/// Notes that the agent wrote `file` only to pass a text to suikou, as with `--body-file`. While it
/// has these bytes it is no part of the work, and stays out of snapshots.
pub fn note_reply_file(workspace: &Workspace, file: &Path, bytes: &[u8]) {
    let Some(path) = path_in_checkout(workspace, file) else { return };
    let repo = workspace.repo();
    // If the note cannot be written, neither can the reply, and that failure will say why.
    let _ = repo.lock_for_writing().and_then(|lock| {
        let content = repo.hash_blob(bytes)?;
        workspace.checkout().note_reply_file(&lock, path, content)
    });
}

/// `None` for the standard input, a pipe, or any file that no snapshot could hold.
pub(super) fn path_in_checkout(workspace: &Workspace, file: &Path) -> Option<RepoPath> {
    let (Ok(file), Ok(root)) = (fs::canonicalize(file), workspace.workdir()) else { return None };
    let Ok(inside) = file.strip_prefix(root) else { return None };
    let path = RepoPath::from_bytes(inside.as_os_str().as_encoded_bytes());
    Some(Speller::new(workspace.repo()).spell(&path)).filter(Repo::is_valid_path)
}
