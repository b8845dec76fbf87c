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

/// Which wording of a message an agent has read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reading {
    Unread,
    /// The agent read the message, and it has been edited since.
    Earlier,
    Present,
    /// The message was read, but not known in which wording, as in the replies that release 0.1
    /// stored. This holds the last edit: a reply after that edit is taken to have read it.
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

    /// Whether it was written on a pull request, and not in suikou.
    pub fn is_from_forge(&self) -> bool {
        self.stamp.author.is_on_forge()
    }

    pub fn is_edited(&self) -> bool {
        !self.edits.is_empty()
    }

    /// The id of the present wording: that of the last edit, or else [`Message::first_wording`].
    pub fn wording(&self) -> Uuid {
        self.edits.last().map_or_else(|| self.first_wording(), |edit| edit.id.0)
    }

    /// The id of the wording that the message was published with. It differs from the message's own
    /// id, because release 0.1 recorded that id whichever wording was read.
    pub(super) fn first_wording(&self) -> Uuid {
        Uuid::new_v5(&self.id.0, b"first wording")
    }

    /// The ids that a delivery log or an agent's reply records to say that the message was read as
    /// it is now: the message's own id, and that of its present wording.
    pub fn read_marks(&self) -> [Uuid; 2] {
        [self.id.0, self.wording()]
    }

    /// The ids of every wording that the message has had, oldest first.
    pub fn wordings(&self) -> impl Iterator<Item = Uuid> {
        std::iter::once(self.first_wording()).chain(self.edits.iter().map(|edit| edit.id.0))
    }

    /// Which wording was read. `is_noted` says whether one of the [`Message::read_marks`] is
    /// recorded.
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

/// The id and clock of an edit, a deletion, a reopening or a dismissal. That is enough to deliver
/// it once, and in order.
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
