//! Which part of what is [`Undelivered`] an agent gets next, if it takes one event at a time.

use std::collections::HashSet;

use uuid::Uuid;

use super::{
    CritiqueType, Delivered, Facts, Item, Message, MessageId, Review, Sent, SubmissionRecord,
    Thread, Undelivered, Verdict,
    approval::{Assessment, Match, assess},
};

/// The next thing to tell an agent that takes one event at a time.
#[derive(Debug)]
pub enum Pending<'a> {
    Question(&'a Thread, &'a Message),
    Remark(&'a Thread, &'a Message),
    /// The note about a deleted message, and what is left of that message's thread.
    Withdrawal(&'a Thread, Option<&'a Thread>),
    Reopening(&'a Thread),
    /// A submission's verdicts on single files, when no approval or decline delivers the
    /// submission.
    FileVerdicts(&'a SubmissionRecord),
    /// Changes are requested. Holds the threads that the agent has to deal with, and the
    /// submissions that are new to it.
    Declined(Vec<&'a Thread>, Vec<&'a SubmissionRecord>),
    /// The threads that were published with the approval.
    Approved(Vec<&'a Thread>),
}

impl<'a> Pending<'a> {
    /// The threads whose messages the event prints.
    pub fn threads(&self) -> Vec<&'a Thread> {
        match self {
            Self::Question(thread, _) | Self::Remark(thread, _) | Self::Reopening(thread) => {
                vec![thread]
            }
            Self::Withdrawal(_, rest) => rest.iter().copied().collect(),
            Self::FileVerdicts(_) => Vec::new(),
            Self::Declined(threads, _) | Self::Approved(threads) => threads.clone(),
        }
    }
}

/// An event, and the ids that printing it hands over.
#[derive(Debug)]
pub struct NextEvent<'a> {
    pub pending: Pending<'a>,
    pub delivers: Vec<Uuid>,
}

impl NextEvent<'_> {
    /// The messages to print as the `body` of `thread` in an approval or a decline: those that this
    /// event delivers, and the latest from a person. An agent may read nothing but `body`.
    pub fn body_of<'t>(&self, thread: &'t Thread) -> Vec<&'t Message> {
        let latest = thread.messages_from_people().next_back().map(|message| message.id);
        let is_told = |it: &&Message| Some(it.id) == latest || self.delivers.contains(&it.id.0);
        thread.messages_from_people().filter(is_told).collect()
    }

    /// The read marks of every message that the event prints, whether or not it delivers it.
    pub fn quotes(&self) -> Vec<Uuid> {
        self.pending.threads().into_iter().flat_map(Thread::read_marks).collect()
    }
}

impl<'a> Undelivered<'a> {
    /// The oldest undelivered event. An approval comes last, and is repeated for as long as it
    /// holds.
    pub fn next_event(&self, assessment: &Assessment) -> Option<NextEvent<'a>> {
        if assessment.is_approved() && !self.items().any(Item::is_request_from_forge) {
            let approval = self.approval(assessment);
            let earlier = self.first_single_event(&approval.delivers, u64::MAX);
            return Some(earlier.unwrap_or(approval));
        }
        let vetoes: Vec<_> =
            assessment.vetoes().filter_map(|veto| self.review.submission(veto.id)).collect();
        let causes: Vec<_> = self.items().filter(|item| self.declines(*item, &vetoes)).collect();
        let Some(first) = causes.first() else { return self.first_single_event(&[], u64::MAX) };
        let decline = self.decline(&causes);
        let earlier = self.first_single_event(&decline.delivers, first.clock());
        Some(earlier.unwrap_or(decline))
    }

    /// The oldest item, up to the clock `until`, that makes an event by itself. Items in `carried`
    /// are skipped, because a coming approval or decline delivers them.
    fn first_single_event(&self, carried: &[Uuid], until: u64) -> Option<NextEvent<'a>> {
        for item in self.items().take_while(|item| item.clock() <= until) {
            let pending = match item {
                _ if carried.contains(&item.id()) => continue,
                Item::Message(thread, message) | Item::Edit(thread, message) => {
                    if is_question(thread, message) {
                        Pending::Question(thread, message)
                    } else {
                        Pending::Remark(thread, message)
                    }
                }
                Item::Withdrawal(note, withdrawal) => {
                    Pending::Withdrawal(note, self.review.thread(withdrawal.thread))
                }
                Item::Reopening(thread, _) => Pending::Reopening(thread),
                Item::Submission(submission) if !submission.files.is_empty() => {
                    Pending::FileVerdicts(submission)
                }
                Item::Submission(_) | Item::Dismissal(_) => continue,
            };
            return Some(NextEvent { pending, delivers: item.marks() });
        }
        None
    }

    fn approval(&self, assessment: &Assessment) -> NextEvent<'a> {
        let mut delivers: Vec<_> = self.dismissals().chain(assessment.approval_mark).collect();
        let mut published: HashSet<MessageId> = HashSet::new();
        for approval in assessment.approvals.iter().filter_map(|id| self.review.submission(*id)) {
            delivers.push(approval.id.0);
            published.extend(&approval.published);
        }
        let mut threads = Vec::new();
        for thread in &self.review.threads {
            let published_here: Vec<_> =
                thread.messages().filter(|it| published.contains(&it.id)).collect();
            if !published_here.is_empty() {
                threads.push(thread);
                delivers.extend(published_here.into_iter().flat_map(Message::read_marks));
            }
        }
        NextEvent { pending: Pending::Approved(threads), delivers }
    }

    /// Whether `item` is delivered as a decline: it is one of the blocking `vetoes`, or shows that
    /// one still awaits its fix. A mere remark tells the agent not to edit yet, so the agent and
    /// the reviewer would each wait for the other.
    fn declines(&self, item: Item, vetoes: &[&SubmissionRecord]) -> bool {
        if item.is_request_from_forge() || vetoes.iter().any(|veto| veto.id.0 == item.id()) {
            return true;
        }
        if let Item::Edit(thread, message) = item {
            return !vetoes.is_empty() && came_in_decline(thread, message, vetoes);
        }
        let follows_veto = vetoes.iter().any(|veto| veto.stamp.clock < item.clock());
        if !follows_veto {
            return false;
        }
        match item {
            Item::Reopening(thread, _) => thread.requires_fix() && thread.is_owed(),
            Item::Submission(submission) => self.insists(submission, vetoes),
            Item::Message(..) | Item::Edit(..) | Item::Withdrawal(..) | Item::Dismissal(_) => false,
        }
    }

    /// Whether a submission asks for a fix, or keeps up its author's veto with more than questions.
    fn insists(&self, submission: &SubmissionRecord, vetoes: &[&SubmissionRecord]) -> bool {
        if submission.files.values().any(|verdict| *verdict == Verdict::RequestChanges) {
            return true;
        }
        let mut questions = 0;
        for thread in &self.review.threads {
            for message in thread.messages().filter(|one| submission.published.contains(&one.id)) {
                if thread.requires_fix() {
                    return true;
                }
                if message.id == thread.id() && is_question(thread, message) {
                    questions += 1;
                }
            }
        }
        let only_asks = questions > 0 && questions == submission.published.len();
        let has_vetoed = vetoes.iter().any(|veto| veto.stamp.author.is(&submission.stamp.author));
        submission.verdict == Verdict::Comment && has_vetoed && !only_asks
    }

    fn decline(&self, causes: &[Item<'a>]) -> NextEvent<'a> {
        let mut submissions = Vec::new();
        for cause in causes {
            if let Item::Submission(submission) = cause {
                submissions.push(*submission);
            }
        }
        let published: HashSet<_> = submissions.iter().flat_map(|one| &one.published).collect();
        let brought = causes.iter().flat_map(|cause| self.threads_of(*cause));
        let brought: HashSet<_> = brought.map(Thread::id).collect();
        let is_printed = |thread: &Thread| thread.is_owed() || brought.contains(&thread.id());
        let mut delivers: Vec<_> = causes.iter().flat_map(|cause| cause.marks()).collect();
        for item in self.items() {
            let is_carried = match item {
                Item::Message(thread, message) => {
                    is_printed(thread) && published.contains(&message.id)
                }
                Item::Reopening(thread, _) => is_printed(thread),
                _ => false,
            };
            if is_carried {
                delivers.extend(item.marks());
            }
        }
        let threads = self.review.threads.iter().filter(|thread| is_printed(thread)).collect();
        NextEvent { pending: Pending::Declined(threads, submissions), delivers }
    }
}

/// Whether any event is undelivered, other than an approval. This reads neither the content nor the
/// policy, and takes the change to differ from every snapshot.
pub fn has_undelivered(review: &Review, delivered: &Delivered) -> bool {
    let assessment = assess(review, &Facts::default(), |_| Match::Different);
    Undelivered::of(review, delivered).next_event(&assessment).is_some()
}

/// Whether the agent was to act on `message` because of one of the standing `vetoes`. An edit of it
/// is then another decline, since a mere remark tells the agent not to edit yet.
fn came_in_decline(thread: &Thread, message: &Message, vetoes: &[&SubmissionRecord]) -> bool {
    let precedes_veto = vetoes.iter().any(|veto| message.stamp.clock < veto.stamp.clock);
    let renewed_veto = message.sent == Sent::Submit && thread.requires_fix();
    thread.is_owed() && message.sent != Sent::Ask && (precedes_veto || renewed_veto)
}

fn is_question(thread: &Thread, message: &Message) -> bool {
    match message.sent {
        Sent::Ask => true,
        Sent::Submit => thread.critique_type == CritiqueType::NeedsAnswer,
        Sent::Now => false,
    }
}
