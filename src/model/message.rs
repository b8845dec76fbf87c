//! A comment or a reply, after its edits or its deletion.

use super::{Change, ChangeId, ChangeRecord, MessageId, Sent, Stamp};

/// A comment or a reply, as it reads now.
#[derive(Clone, Debug)]
pub struct Message {
    pub id: MessageId,
    pub round: u32,
    /// Empty once deleted.
    pub body: String,
    pub sent: Sent,
    pub stamp: Stamp,
    pub edited: bool,
    pub deleted: bool,
    /// Whether a reply by the author's agent names this message.
    pub answered: bool,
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
            edited: false,
            deleted: false,
            answered: false,
        }
    }

    /// Whether a person wrote it, and not an agent.
    pub fn is_from_person(&self) -> bool {
        self.stamp.author.is_person()
    }

    /// Applies an edit or a deletion, if it is about this message and comes from its author.
    pub(super) fn apply(&mut self, record: &ChangeRecord) {
        if self.deleted || !record.stamp.author.is(&self.stamp.author) {
            return;
        }
        match &record.change {
            Change::Edit { message, body } if *message == self.id => {
                self.body.clone_from(body);
                self.edited = true;
            }
            Change::Delete { message } if *message == self.id => {
                self.body.clear();
                self.deleted = true;
            }
            _ => {}
        }
    }
}

/// A reopening or a dismissal, which an agent is told of though it has no text.
#[derive(Clone, Copy, Debug)]
pub struct Act {
    pub id: ChangeId,
    pub clock: u64,
}

impl Act {
    pub(super) fn of(record: &ChangeRecord) -> Self {
        Self { id: record.id, clock: record.stamp.clock }
    }
}
