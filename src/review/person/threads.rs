//! Resolving and reopening threads.

use crate::{
    error::Result,
    model::{ACCEPTANCE, Change, MessageId, Role},
    review::{lifecycle::comment_not_found, open_review::OpenReview, view::Reviewer},
};

/// Resolves a thread, for someone who has read the replies `seen`, or by default all of them.
///
/// For a finding, this takes back an acceptance that is still a draft.
pub fn resolve(open: &mut OpenReview, id: MessageId, seen: Option<&[MessageId]>) -> Result<()> {
    open.write(Role::Human, |open, transaction| {
        let thread = open.review().thread(id).ok_or_else(|| comment_not_found(id))?;
        let reviewer = Reviewer::of(open);
        let mut own_drafts = Vec::new();
        for draft in reviewer.drafts.iter().filter(|draft| draft.thread() == id) {
            if thread.is_finding() && draft.body == ACCEPTANCE {
                open.workspace().drafts(open.id()).discard(draft.id)?;
            } else {
                own_drafts.push(draft.id);
            }
        }
        if !thread.is_open() && own_drafts.is_empty() {
            return Ok(());
        }
        let mut read: Vec<_> = thread.replies.iter().map(|reply| reply.id).collect();
        if let Some(seen) = seen {
            read.retain(|reply| seen.contains(reply));
        }
        // Count the reviewer's own drafts as seen. Otherwise publishing them would reopen the
        // thread.
        read.extend(own_drafts);
        transaction.describe(format!("Resolve: {}", thread.comment.body));
        transaction.add_change(reviewer.round(open), thread.resolve(read))
    })
}

pub fn reopen(open: &mut OpenReview, id: MessageId) -> Result<()> {
    open.write(Role::Human, |open, transaction| {
        let thread = open.review().thread(id).ok_or_else(|| comment_not_found(id))?;
        if thread.is_open() {
            return Ok(());
        }
        transaction.describe(format!("Reopen: {}", thread.comment.body));
        transaction.add_change(Reviewer::of(open).round(open), Change::Reopen { comment: id })
    })
}
