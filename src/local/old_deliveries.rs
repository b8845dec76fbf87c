//! Filling in what the delivery logs of earlier releases left out, so that old news is not delivered
//! again. The rest of the code knows only complete logs.

use std::collections::HashSet;

use uuid::Uuid;

use crate::model::{Review, Thread, Verdict};

/// Release 0.1 noted a message, but not which of its wordings was printed. If the same call printed
/// something newer than the message's last edit, the agent has read that edit.
///
/// `batches` are the ids in `handed`, grouped by the call that printed them.
pub fn add_wordings(handed: &mut HashSet<Uuid>, review: &Review, batches: &[Vec<Uuid>]) {
    for message in review.threads.iter().flat_map(Thread::messages) {
        if let Some(edit) = message.edits.last()
            && !message.wordings().any(|wording| handed.contains(&wording))
            && let Some(batch) = batches.iter().find(|batch| batch.contains(&message.id.0))
            && newest_clock(review, batch) > edit.clock
        {
            handed.insert(message.wording());
        }
    }
}

/// The oldest logs have no reopenings, no dismissals, and no submissions that decided nothing. Those
/// up to the newest record in `noted` count as delivered.
pub fn add_unnoted_records(handed: &mut HashSet<Uuid>, review: &Review, noted: &[Uuid]) {
    let mut until = newest_clock(review, noted);
    for submission in &review.submissions {
        if submission.published.iter().any(|id| noted.contains(&id.0)) {
            until = until.max(submission.stamp.clock);
        }
    }
    let reopenings = review.threads.iter().flat_map(|thread| &thread.reopenings);
    let undecided = review.submissions.iter().filter(|it| it.verdict == Verdict::Comment);
    let mut records: Vec<_> = reopenings.map(|it| (it.id.0, it.clock)).collect();
    records.extend(review.dismissals.iter().map(|it| (it.id.0, it.stamp.clock)));
    records.extend(undecided.map(|it| (it.id.0, it.stamp.clock)));
    handed.extend(records.into_iter().filter(|(_, clock)| *clock <= until).map(|(id, _)| id));
}

/// The highest clock of the submissions and messages among `ids`, or 0.
fn newest_clock(review: &Review, ids: &[Uuid]) -> u64 {
    let submissions = review.submissions.iter().map(|it| (it.id.0, it.stamp.clock));
    let messages = review.threads.iter().flat_map(Thread::messages);
    let records = submissions.chain(messages.map(|it| (it.id.0, it.stamp.clock)));
    records.filter(|(id, _)| ids.contains(id)).map(|(_, clock)| clock).max().unwrap_or(0)
}
