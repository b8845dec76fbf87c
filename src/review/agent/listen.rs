//! Waiting on all of a conversation's reviews, while its agent is idle.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

use uuid::Uuid;

use super::{
    block::WaitLimit,
    conversation::open_owned,
    wait::{WaitOptions, delivered_or, wait_for_news},
};
use crate::{
    error::Result,
    local::{ConversationFile, OwnedReview},
    model::{ReviewId, Verdict},
    platform,
    review::{
        approval,
        env::{Env, Process},
    },
};

/// How often a hook that waits looks whether its host still wants it to.
pub(super) const HOST_POLL: Duration = Duration::from_millis(250);

/// Blocks until one of the conversation's reviews has a verdict or a question, and returns that
/// review. It delivers nothing.
///
/// `None` if there is nothing left to wait for, the conversation or its host has ended, or another
/// `listener` has taken over.
pub fn listen(env: &Env, conversation: &str, listener: Uuid) -> Option<ReviewId> {
    let env = &env.for_process(Process::AboutToSync);
    let file = ConversationFile::new(&env.dirs, conversation);
    let reviews = file.read()?.reviews;
    let is_wanted = || {
        let conversation = file.read().filter(|it| it.listener == Some(listener));
        conversation.is_some_and(|it| platform::is_running(it.process))
    };
    let waits: Vec<_> = reviews.iter().map(|it| (it, Arc::new(AtomicBool::new(false)))).collect();
    let (sender, woken) = mpsc::channel();
    thread::scope(|scope| {
        for (owned, cancelled) in &waits {
            let sender = sender.clone();
            scope.spawn(move || {
                if env.or_warn(has_news(env, owned, cancelled.clone())) == Some(true) {
                    // The receiver outlives this thread.
                    let _ = sender.send(owned.id);
                }
            });
        }
        drop(sender);
        let found = loop {
            match woken.recv_timeout(HOST_POLL) {
                _ if !is_wanted() => break None,
                Ok(review) if file.owns(review) => break Some(review),
                Err(RecvTimeoutError::Disconnected) => break None,
                Ok(_) | Err(RecvTimeoutError::Timeout) => {}
            }
            for (_, cancelled) in waits.iter().filter(|(owned, _)| !file.owns(owned.id)) {
                cancelled.store(true, Ordering::Relaxed);
            }
        };
        waits.iter().for_each(|(_, cancelled)| cancelled.store(true, Ordering::Relaxed));
        found
    })
}

fn has_news(env: &Env, owned: &OwnedReview, cancelled: Arc<AtomicBool>) -> Result<bool> {
    let mut open = open_owned(env, owned)?;
    let review = open.review();
    // An approval ends the loop. It is looked at once, in case it has only just come.
    let is_approved = review.has_verdict(Verdict::Approve)
        && approval::assess_now(open.workspace(), review)?.is_approved();
    let timeout = is_approved.then_some(Duration::ZERO);
    let options = WaitOptions::for_hook(WaitLimit { timeout, cancelled: Some(cancelled) });
    let delivered = delivered_or(&open, &owned.told);
    Ok(wait_for_news(&mut open, &delivered, &options)?.is_some())
}
