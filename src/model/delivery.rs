//! What an agent has yet to be told, given what it has been handed.

use std::collections::HashSet;

use uuid::Uuid;

use super::{CritiqueType, Message, MessageId, Review, Sent, Standing, SubmissionRecord, Thread};

/// The submissions and messages that a checkout has handed to its agent.
///
/// These are ids and not a count, because a merge can insert older records.
#[derive(Clone, Debug, Default)]
pub struct Delivered(pub HashSet<Uuid>);

impl Delivered {
    /// An answered message counts as delivered, so that a new clone replays no old questions.
    fn awaits(&self, message: &Message) -> bool {
        !message.answered && !self.0.contains(&message.id.0)
    }

    /// The messages that a reply in `thread` answers: those handed over, or all if none was.
    pub fn answered_in(&self, thread: &Thread) -> Vec<MessageId> {
        let (handed, others): (Vec<_>, Vec<_>) = thread
            .messages_from_people()
            .map(|message| message.id)
            .partition(|id| self.0.contains(&id.0));
        if handed.is_empty() { others } else { handed }
    }
}

/// The next thing to tell an agent that takes one event at a time.
#[derive(Debug)]
pub enum Pending<'a> {
    Message {
        thread: &'a Thread,
        message: &'a Message,
        question: bool,
    },
    /// `threads` are what the decision carries, and `delivers` the ids that it hands over.
    Decision {
        approved: bool,
        threads: Vec<&'a Thread>,
        delivers: Vec<Uuid>,
    },
}

impl Review {
    pub fn undelivered_submissions<'a>(
        &'a self,
        handed: &'a Delivered,
    ) -> impl Iterator<Item = &'a SubmissionRecord> {
        self.submissions.iter().filter(|submission| !handed.0.contains(&submission.id.0))
    }

    /// The summaries that the agent has not had. A later submit may already have resolved them.
    pub fn undelivered_summaries(&self, handed: &Delivered) -> Vec<MessageId> {
        let summaries = self.undelivered_submissions(handed).filter_map(|sent| sent.summary);
        summaries
            .filter(|id| self.message(*id).is_some_and(|summary| handed.awaits(summary)))
            .collect()
    }

    pub fn undelivered_questions<'a>(
        &'a self,
        handed: &'a Delivered,
    ) -> impl Iterator<Item = &'a Message> {
        let open = self.threads.iter().filter(|thread| thread.is_open());
        open.flat_map(Thread::messages_from_people)
            .filter(|message| message.sent == Sent::Ask && handed.awaits(message))
    }

    /// The oldest undelivered event. An approval comes last, and again for as long as it holds.
    pub fn next_event(&self, handed: &Delivered, standing: &Standing) -> Option<Pending<'_>> {
        let deciding: Vec<&SubmissionRecord> = if standing.approved {
            self.submissions
                .iter()
                .filter(|submission| standing.approvals.contains(&submission.id))
                .collect()
        } else {
            self.vetoes().into_iter().filter(|veto| !handed.0.contains(&veto.id.0)).collect()
        };
        let published: HashSet<_> =
            deciding.iter().flat_map(|submission| &submission.published).collect();
        let was_published = |message: &&Message| published.contains(&message.id);
        let threads: Vec<&Thread> = (self.threads.iter())
            .filter(|thread| match standing.approved {
                true => thread.messages().any(|message| was_published(&message)),
                false => thread.is_owed(),
            })
            .collect();
        let carried: HashSet<_> = threads
            .iter()
            .flat_map(|thread| thread.messages())
            .filter(was_published)
            .map(|message| message.id)
            .collect();

        let oldest = (self.threads.iter())
            .flat_map(|thread| thread.messages_from_people().map(move |message| (thread, message)))
            .filter(|(_, message)| handed.awaits(message) && !carried.contains(&message.id))
            .min_by_key(|(_, message)| (message.stamp.clock, message.id));
        let decision_first = |message: &Message| {
            !standing.approved
                && deciding.first().is_some_and(|veto| veto.stamp.clock < message.stamp.clock)
        };
        match oldest {
            Some((thread, message)) if !decision_first(message) => {
                let question = match message.sent {
                    Sent::Submit => thread.critique_type == CritiqueType::NeedsAnswer,
                    sent => sent == Sent::Ask,
                };
                Some(Pending::Message { thread, message, question })
            }
            _ if deciding.is_empty() => None,
            _ => {
                let delivers =
                    deciding.iter().map(|s| s.id.0).chain(carried.iter().map(|id| id.0)).collect();
                Some(Pending::Decision { approved: standing.approved, threads, delivers })
            }
        }
    }
}
