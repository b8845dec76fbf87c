//! What an agent has yet to be told, given what it has been handed.

use std::collections::HashSet;

use uuid::Uuid;

use super::{
    CritiqueType, Message, MessageId, Review, Sent, SubmissionRecord, Thread,
    approval::{Assessment, Match, assess},
};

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

pub fn undelivered_submissions<'a>(
    review: &'a Review,
    delivered: &Delivered,
) -> Vec<&'a SubmissionRecord> {
    review.submissions.iter().filter(|submission| !delivered.0.contains(&submission.id.0)).collect()
}

/// The summaries that the agent has not had. A later submit may already have resolved them.
pub fn undelivered_summaries(review: &Review, delivered: &Delivered) -> Vec<MessageId> {
    let submissions = undelivered_submissions(review, delivered);
    let summaries =
        submissions.into_iter().filter_map(|submission| review.message(submission.summary?));
    summaries.filter(|summary| delivered.awaits(summary)).map(|summary| summary.id).collect()
}

pub fn undelivered_questions<'a>(review: &'a Review, delivered: &Delivered) -> Vec<&'a Message> {
    let open = review.threads.iter().filter(|thread| thread.is_open());
    let messages = open.flat_map(Thread::messages_from_people);
    messages.filter(|message| message.sent == Sent::Ask && delivered.awaits(message)).collect()
}

/// Whether there is an event whatever the content is: a message, or a veto that stands.
pub fn has_undelivered(review: &Review, delivered: &Delivered) -> bool {
    next_pending(review, delivered, &assess(review, |_| Match::Different)).is_some()
}

/// The oldest undelivered event. An approval comes last, and again for as long as it holds.
pub fn next_pending<'a>(
    review: &'a Review,
    delivered: &Delivered,
    assessment: &Assessment,
) -> Option<Pending<'a>> {
    let approved = assessment.is_approved();
    let deciding: Vec<_> = if approved {
        assessment.approvals.clone()
    } else {
        assessment.vetoes().filter(|veto| !delivered.0.contains(&veto.0)).collect()
    };
    let deciding: Vec<_> = deciding.into_iter().filter_map(|id| review.submission(id)).collect();
    let published: HashSet<_> =
        deciding.iter().flat_map(|submission| &submission.published).collect();

    let mut threads = Vec::new();
    let mut carried = HashSet::new();
    for thread in &review.threads {
        let ids = thread.messages().map(|message| message.id);
        let published_here: Vec<_> = ids.filter(|id| published.contains(id)).collect();
        let is_carried = if approved { !published_here.is_empty() } else { thread.is_owed() };
        if is_carried {
            threads.push(thread);
            carried.extend(published_here);
        }
    }

    let oldest = review
        .threads
        .iter()
        .flat_map(|thread| thread.messages_from_people().map(move |message| (thread, message)))
        .filter(|(_, message)| delivered.awaits(message) && !carried.contains(&message.id))
        .min_by_key(|(_, message)| (message.stamp.clock, message.id));
    if let Some((thread, message)) = oldest {
        let follows_veto = !approved
            && deciding.first().is_some_and(|veto| veto.stamp.clock < message.stamp.clock);
        if !follows_veto {
            return Some(Pending::Message {
                thread,
                message,
                question: is_question(thread, message),
            });
        }
    }
    if deciding.is_empty() {
        return None;
    }
    let mut delivers: Vec<_> = deciding.iter().map(|submission| submission.id.0).collect();
    delivers.extend(carried.iter().map(|id| id.0));
    Some(Pending::Decision { approved, threads, delivers })
}

fn is_question(thread: &Thread, message: &Message) -> bool {
    match message.sent {
        Sent::Ask => true,
        Sent::Submit => thread.critique_type == CritiqueType::NeedsAnswer,
        Sent::Now => false,
    }
}
