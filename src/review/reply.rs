//! An agent's reply.

use std::{fs, path::Path};

use schemars::JsonSchema;
use serde::Serialize;

use super::{Env, Handle, locate::comment_not_found};
use crate::{
    error::Result,
    git::Repo,
    local::Checkout,
    model::{Body, Delivered, MessageId, ReplyRecord, RepoPath, Role, Sent, Thread, shorten},
    store::Transaction,
};

#[derive(Serialize, JsonSchema)]
pub struct Replied {
    pub reply_id: MessageId,
    /// Why the review cannot show the fix, and what to do about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
}

impl Handle<'_> {
    pub fn reply(&mut self, comment: MessageId, body: &Body) -> Result<Replied> {
        let reply_id = self.write(Role::Agent, |handle, transaction, _| {
            let thread =
                handle.review().thread(comment).ok_or_else(|| comment_not_found(comment))?;
            if let Some(id) = already_said(thread, &[body]) {
                return Ok(id);
            }
            transaction.describe(format!("Reply: {}", shorten(body.as_str(), 60)));
            add_reply(transaction, thread, &handle.cursor().handed(), handle.review().round(), body)
        })?;
        self.send_if_shared();
        Ok(Replied { reply_id, warning: self.warn_of_blind_spot() })
    }
}

/// Detects a retry: the id of the thread's last message, if it ends in these very replies.
pub(super) fn already_said(thread: &Thread, bodies: &[&Body]) -> Option<MessageId> {
    let last = thread.replies.get(thread.replies.len().checked_sub(bodies.len())?..)?;
    let same = last
        .iter()
        .zip(bodies)
        .all(|(reply, body)| !reply.is_from_person() && reply.body == body.as_str());
    last.last().filter(|_| same).map(|reply| reply.id)
}

pub(super) fn add_reply(
    transaction: &mut Transaction,
    thread: &Thread,
    handed: &Delivered,
    round: u32,
    body: &Body,
) -> Result<MessageId> {
    let (id, stamp, answers) =
        (transaction.message_id(), transaction.stamp(), handed.answered_in(thread));
    let body = body.as_str().to_owned();
    transaction.add_reply(ReplyRecord {
        id,
        comment: thread.id(),
        round,
        body,
        sent: Sent::Now,
        answers,
        stamp,
    })?;
    Ok(id)
}

impl Env {
    /// Notes that `file` only carried these bytes to suikou, so that it stays out of snapshots.
    pub fn note_reply_file(&self, repo: &Repo, file: &Path, bytes: &[u8]) {
        let inside = fs::canonicalize(file).ok().and_then(|file| {
            Some(RepoPath::from_bytes(
                file.strip_prefix(repo.workdir().ok()?).ok()?.as_os_str().as_encoded_bytes(),
            ))
        });
        if let Some(path) = inside.filter(Repo::is_valid_path) {
            // If this cannot be written, neither can the reply, and that will say why.
            let _ = repo.lock_for_writing().and_then(|lock| {
                Checkout(repo).note_reply_file(&lock, path, repo.hash_blob(bytes)?)
            });
        }
    }
}
