//! What a checkout's agent has been told so far.

use std::collections::HashSet;

use uuid::Uuid;

use super::{Act, Message, MessageId, Review, Thread, Verdict, message::Reading};

/// What a checkout has printed for its agent.
///
/// These are ids and not a count, because a merge can insert older records. A message is noted by
/// its [`Message::read_marks`], which say what its words were at the time.
#[derive(Clone, Debug, Default)]
pub struct Delivered {
    /// The submissions, messages, deletions, reopenings and dismissals that were delivered, by
    /// `wait` or as an event.
    pub handed: HashSet<Uuid>,
    /// The messages that were printed by a call that delivers nothing, such as `export`.
    pub shown: HashSet<Uuid>,
    /// The messages that an event printed only as context, along with the rest of their thread. The
    /// agent is told if one is edited or deleted, but its reply does not count as answering them.
    pub quoted: HashSet<Uuid>,
}

impl Delivered {
    /// The read marks to store in the `answers` of an agent's reply in `thread`. An answered
    /// message is never delivered, so this must not name one that the agent has not read.
    pub fn answered_in(&self, thread: &Thread) -> Vec<MessageId> {
        let is_handed = |message| self.handed_reading(message) == Reading::Present;
        // A person can run `export` too, so `shown` does not prove that the agent read a message.
        // Rely on it only if no delivered message in the thread awaits an answer.
        let answers_a_delivery =
            thread.messages_from_people().any(|message| is_handed(message) && !message.answered);
        let is_read =
            |id| self.handed.contains(&id) || (!answers_a_delivery && self.shown.contains(&id));
        let mut marks = Vec::new();
        for message in thread.messages_from_people() {
            if is_handed(message) || message.reading(is_read) == Reading::Present {
                marks.extend(message.read_marks());
            } else if is_read(message.id.0) {
                // The agent read an earlier wording. Note that one, so that the edit stays
                // unanswered.
                let wording = message.wordings().filter(|id| is_read(*id)).last();
                marks.extend([message.id.0, wording.unwrap_or_else(|| message.first_wording())]);
            }
        }
        // The agent can reply to a thread that this checkout never printed, as when a person pasted
        // its id. Count only the first message as read, so that later ones are still delivered.
        if marks.is_empty()
            && let Some(first) = thread.messages_from_people().next()
        {
            marks.extend([first.id.0, first.first_wording()]);
        }
        marks.into_iter().map(MessageId).collect()
    }

    /// Whether an edit, a reopening or a request for changes has been handed over since the agent
    /// last replied in `thread`. Saying "Fixed" once more is then a new reply, and no retry.
    pub fn awaits_another_reply(&self, review: &Review, thread: &Thread) -> bool {
        let is_handed = |id| self.handed.contains(&id);
        let read = self.answered_in(thread);
        let mut unanswered = thread.messages_from_people().filter(|message| !message.answered);
        let has_edit =
            unanswered.any(|it| it.is_edited() && read.contains(&MessageId(it.wording())));
        let has_reopening =
            thread.is_reopened() && thread.reopenings.last().is_some_and(|it| is_handed(it.id.0));
        let veto = review.submissions.iter().rfind(|it| it.verdict == Verdict::RequestChanges);
        let has_veto = thread.is_part_of_veto && veto.is_some_and(|veto| is_handed(veto.id.0));
        has_edit || has_reopening || has_veto
    }

    /// Counts the messages that were merely printed, as by `export`, as delivered too.
    pub fn with_shown_as_handed(mut self) -> Self {
        self.handed.extend(&self.shown);
        self
    }

    /// Whether any call has printed this id.
    pub(super) fn has_printed(&self, id: Uuid) -> bool {
        self.handed.contains(&id) || self.shown.contains(&id) || self.quoted.contains(&id)
    }

    /// Whether the agent has had the message, and is yet to be told of its last edit.
    pub(super) fn lacks_edit_of(&self, message: &Message) -> bool {
        let reading = match self.handed_reading(message) {
            Reading::Unread => message.reading(|id| self.has_printed(id)),
            handed => handed,
        };
        matches!(reading, Reading::Earlier | Reading::Unknown(_))
    }

    /// Which wording of `message` was delivered, if any.
    fn handed_reading(&self, message: &Message) -> Reading {
        message.reading(|id| self.handed.contains(&id))
    }

    /// Whether an agent in another checkout has already replied after `reopening`. Without this
    /// test, a new clone would deliver every old reopening again.
    pub(super) fn was_answered_elsewhere(&self, thread: &Thread, reopening: Act) -> bool {
        let is_known_here = thread.messages().any(|message| self.handed.contains(&message.id.0));
        !is_known_here && thread.agent_replied_after(reopening.clock)
    }
}
