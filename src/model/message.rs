//! A comment or a reply, after its edits or its deletion.

use uuid::Uuid;

use super::{Change, ChangeId, ChangeRecord, MessageId, ReplyRecord, Sent, Stamp};

/// A comment or a reply, as it reads now.
#[derive(Clone, Debug)]
pub struct Message {
    pub id: MessageId,
    pub round: u32,
    /// Empty once deleted.
    pub body: String,
    pub sent: Sent,
    pub stamp: Stamp,
    /// Oldest first.
    pub edits: Vec<Act>,
    pub deleted: bool,
    /// Whether a reply by the author's agent answers this message as it reads now.
    pub answered: bool,
}

/// Which words of a message an agent has read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reading {
    Unread,
    /// It has been edited since.
    Earlier,
    Present,
    /// Only the message is noted and not its wording, as in the replies that release 0.1 stored.
    /// Any reading after this last edit was of the present words.
    Unknown(Act),
}

impl Message {
    /// A message as it was first written.
    pub fn new(id: MessageId, round: u32, body: &str, sent: Sent, stamp: &Stamp) -> Self {
        Self {
            id,
            round,
            body: body.to_owned(),
            sent,
            stamp: stamp.clone(),
            edits: Vec::new(),
            deleted: false,
            answered: false,
        }
    }

    /// Whether a person wrote it, and not an agent.
    pub fn is_from_person(&self) -> bool {
        self.stamp.author.is_person()
    }

    pub fn is_edited(&self) -> bool {
        !self.edits.is_empty()
    }

    /// The id of the words that it has now, which is that of its last edit if it has one.
    pub fn wording(&self) -> Uuid {
        self.edits.last().map_or_else(|| self.first_wording(), |edit| edit.id.0)
    }

    /// The id of the words that it was published with. It differs from the message's own id, which
    /// release 0.1 noted for any wording.
    pub(super) fn first_wording(&self) -> Uuid {
        Uuid::new_v5(&self.id.0, b"first wording")
    }

    /// What a delivery log or an agent's reply notes, to say that the present words were read.
    pub fn read_marks(&self) -> [Uuid; 2] {
        [self.id.0, self.wording()]
    }

    /// The ids of all the words that it has had, oldest first.
    pub fn wordings(&self) -> impl Iterator<Item = Uuid> {
        std::iter::once(self.first_wording()).chain(self.edits.iter().map(|edit| edit.id.0))
    }

    /// Which words were read, by the [`Message::read_marks`] that are noted.
    pub(super) fn reading(&self, is_noted: impl Fn(Uuid) -> bool) -> Reading {
        if !is_noted(self.id.0) {
            return Reading::Unread;
        }
        match self.edits.last() {
            None => Reading::Present,
            Some(edit) if is_noted(edit.id.0) => Reading::Present,
            Some(_) if self.wordings().any(is_noted) => Reading::Earlier,
            Some(edit) => Reading::Unknown(*edit),
        }
    }

    /// Whether `reply` comes from the author's agent, and answers the present words.
    pub(super) fn is_answered_by(&self, reply: &ReplyRecord) -> bool {
        match self.reading(|id| reply.answers.contains(&MessageId(id))) {
            _ if !reply.stamp.author.is_the_author_agent() => false,
            Reading::Present => true,
            Reading::Unknown(edit) => reply.stamp.clock > edit.clock,
            Reading::Unread | Reading::Earlier => false,
        }
    }

    /// Applies an edit or a deletion, if it is about this message and comes from its author.
    pub(super) fn apply(&mut self, record: &ChangeRecord) {
        if self.deleted || !record.stamp.author.is(&self.stamp.author) {
            return;
        }
        match &record.change {
            Change::Edit { message, body } if *message == self.id => {
                self.body.clone_from(body);
                self.edits.push(Act::of(record));
            }
            Change::Delete { message } if *message == self.id => {
                self.body.clear();
                self.deleted = true;
            }
            _ => {}
        }
    }
}

/// An edit, a deletion, a reopening or a dismissal, each of which an agent is told of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Act {
    pub id: ChangeId,
    pub clock: u64,
}

impl Act {
    pub(super) fn of(record: &ChangeRecord) -> Self {
        Self { id: record.id, clock: record.stamp.clock }
    }
}

/// A person's deletion of a published message.
#[derive(Clone, Copy, Debug)]
pub struct Withdrawal {
    /// The comment or reply that was deleted.
    pub message: MessageId,
    /// The thread that it was in. Nothing may be left of that.
    pub thread: MessageId,
    /// How the message had been published.
    pub sent: Sent,
    pub deletion: Act,
}
