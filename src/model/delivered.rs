//! What a checkout's agent has been told so far.

use std::collections::HashSet;

use uuid::Uuid;

use super::{Act, Message, MessageId, Review, Thread};

/// What a checkout has printed for its agent.
///
/// These are ids and not a count, because a merge can insert older records.
#[derive(Clone, Debug, Default)]
pub struct Delivered {
    /// The submissions, messages, reopenings and dismissals that were handed over.
    pub handed: HashSet<Uuid>,
    /// Those of them that release 1 handed over. It kept no note of reopenings, dismissals, or
    /// submissions that decided nothing.
    pub by_release_1: HashSet<Uuid>,
    /// The messages that were printed by a call that delivers nothing, such as `export`.
    pub shown: HashSet<Uuid>,
}

impl Delivered {
    /// The messages that a reply in `thread` answers. An answered message is never delivered, so
    /// this must not name one that the agent has not read.
    pub fn answered_in(&self, thread: &Thread) -> Vec<MessageId> {
        let is_handed = |message: &Message| self.handed.contains(&message.id.0);
        // A person can run `export` too, so what was handed over is the better evidence.
        let answers_a_delivery =
            thread.messages_from_people().any(|message| is_handed(message) && !message.answered);
        let mut read = Vec::new();
        for message in thread.messages_from_people() {
            if is_handed(message) || (!answers_a_delivery && self.shown.contains(&message.id.0)) {
                read.push(message.id);
            }
        }
        // The agent has the thread's id from elsewhere. That vouches for its first message alone.
        if read.is_empty() {
            read.extend(thread.messages_from_people().next().map(|message| message.id));
        }
        read
    }

    /// The clock of the last record that release 1 handed over, or 0.
    pub(super) fn release_1_clock(&self, review: &Review) -> u64 {
        let mut clock = 0;
        for message in review.threads.iter().flat_map(Thread::messages) {
            if self.by_release_1.contains(&message.id.0) {
                clock = clock.max(message.stamp.clock);
            }
        }
        for submission in &review.submissions {
            let has_begun = submission.published.iter().any(|id| self.by_release_1.contains(&id.0));
            if has_begun || self.by_release_1.contains(&submission.id.0) {
                clock = clock.max(submission.stamp.clock);
            }
        }
        clock
    }

    /// Whether an agent in another checkout has dealt with a reopening. A new clone would otherwise
    /// replay them all.
    pub(super) fn was_answered_elsewhere(&self, thread: &Thread, reopening: Act) -> bool {
        let is_known_here = thread.messages().any(|message| self.handed.contains(&message.id.0));
        !is_known_here && thread.agent_replied_after(reopening)
    }
}
