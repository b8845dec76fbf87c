//! The one account of what an agent has not had. `wait`, events and MCP are views of it.
//!
//! An [`Account`] lists what people have published and this checkout has not printed. A view picks
//! from it, prints that, and hands back the ids of exactly what it printed.

use std::collections::HashSet;

use uuid::Uuid;

use super::{
    Act, CritiqueType, Delivered, Message, MessageId, Review, Sent, SubmissionRecord, Terms,
    Thread, Verdict,
    approval::{Assessment, Match, assess},
};

/// One thing that a person has published.
#[derive(Clone, Copy, Debug)]
pub enum Item<'a> {
    Message(&'a Thread, &'a Message),
    /// The thread is still open.
    Reopening(&'a Thread, Act),
    /// A verdict, with those on single files.
    Submission(&'a SubmissionRecord),
    /// It is news only once the review is approved.
    Dismissal(Act),
}

impl<'a> Item<'a> {
    /// What marks it as delivered.
    pub fn id(self) -> Uuid {
        match self {
            Self::Message(_, message) => message.id.0,
            Self::Submission(submission) => submission.id.0,
            Self::Reopening(_, act) | Self::Dismissal(act) => act.id.0,
        }
    }

    fn clock(self) -> u64 {
        match self {
            Self::Message(_, message) => message.stamp.clock,
            Self::Submission(submission) => submission.stamp.clock,
            Self::Reopening(_, act) | Self::Dismissal(act) => act.clock,
        }
    }

    /// The thread that has to be printed to deliver it.
    pub fn thread(self) -> Option<&'a Thread> {
        match self {
            Self::Message(thread, _) | Self::Reopening(thread, _) => Some(thread),
            Self::Submission(_) | Self::Dismissal(_) => None,
        }
    }

    /// Whether a person has asked this, and still awaits the answer.
    pub fn is_open_question(self) -> bool {
        matches!(self, Self::Message(thread, message) if thread.is_open() && message.sent == Sent::Ask)
    }
}

/// The next thing to tell an agent that takes one event at a time.
#[derive(Debug)]
pub enum Pending<'a> {
    Question(&'a Thread, &'a Message),
    Remark(&'a Thread, &'a Message),
    Reopening(&'a Thread),
    /// The verdicts on single files of a submission that no decision carries.
    FileVerdicts(&'a SubmissionRecord),
    /// The threads that the agent owes, and the submissions that are new to it.
    Declined(Vec<&'a Thread>, Vec<&'a SubmissionRecord>),
    /// The threads that were published with the approval.
    Approved(Vec<&'a Thread>),
}

/// An event, and the ids that printing it hands over.
#[derive(Debug)]
pub struct NextEvent<'a> {
    pub pending: Pending<'a>,
    pub delivers: Vec<Uuid>,
}

/// All that the agent has not had.
pub struct Account<'a> {
    review: &'a Review,
    /// Oldest first.
    items: Vec<Item<'a>>,
    /// What release 1 left unmarked up to this clock is old, and wakes nobody.
    release_1_clock: u64,
}

impl<'a> Account<'a> {
    /// Lists what `review` has and `delivered` lacks.
    pub fn of(review: &'a Review, delivered: &Delivered) -> Self {
        let release_1_clock = delivered.release_1_clock(review);
        let mut items: Vec<_> = review.submissions.iter().map(Item::Submission).collect();
        for thread in &review.threads {
            // An answered message has been read, so a new clone replays no old questions.
            for message in thread.messages_from_people().filter(|message| !message.answered) {
                items.push(Item::Message(thread, message));
            }
            if thread.is_open()
                && !thread.is_unaccepted()
                && let Some(&reopening) = thread.reopenings.last()
                && reopening.clock > release_1_clock
                && !delivered.was_answered_elsewhere(thread, reopening)
            {
                items.push(Item::Reopening(thread, reopening));
            }
        }
        for dismissal in &review.dismissals {
            let clock = dismissal.stamp.clock;
            if clock > release_1_clock {
                items.push(Item::Dismissal(Act { id: dismissal.id, clock }));
            }
        }
        items.retain(|item| !delivered.handed.contains(&item.id()));
        items.sort_by_key(|item| (item.clock(), item.id()));
        Self { review, items, release_1_clock }
    }

    /// Everything, oldest first.
    pub fn items(&self) -> impl Iterator<Item = Item<'a>> {
        self.items.iter().copied()
    }

    /// The submissions among the items.
    pub fn submissions(&self) -> impl Iterator<Item = &'a SubmissionRecord> {
        self.items().filter_map(|item| match item {
            Item::Submission(submission) => Some(submission),
            _ => None,
        })
    }

    /// The ids of the dismissals among the items.
    pub fn dismissals(&self) -> impl Iterator<Item = Uuid> {
        self.items().filter(|item| matches!(item, Item::Dismissal(_))).map(Item::id)
    }

    /// The oldest event. An approval comes last, and again for as long as it holds.
    pub fn next_event(&self, assessment: &Assessment) -> Option<NextEvent<'a>> {
        if assessment.is_approved() {
            let approval = self.approval(assessment);
            let earlier = self.first_alone(&approval.delivers, u64::MAX);
            return Some(earlier.unwrap_or(approval));
        }
        let vetoes: Vec<_> =
            assessment.vetoes().filter_map(|id| self.review.submission(id)).collect();
        let causes: Vec<_> = self.items().filter(|item| self.declines(*item, &vetoes)).collect();
        let Some(first) = causes.first() else { return self.first_alone(&[], u64::MAX) };
        let decline = self.decline(&causes);
        let earlier = self.first_alone(&decline.delivers, first.clock());
        Some(earlier.unwrap_or(decline))
    }

    /// The oldest item up to the clock `until` that is an event of its own, and is not `carried`.
    fn first_alone(&self, carried: &[Uuid], until: u64) -> Option<NextEvent<'a>> {
        for item in self.items().take_while(|item| item.clock() <= until) {
            let pending = match item {
                _ if carried.contains(&item.id()) => continue,
                Item::Message(thread, message) if is_question(thread, message) => {
                    Pending::Question(thread, message)
                }
                Item::Message(thread, message) => Pending::Remark(thread, message),
                Item::Reopening(thread, _) => Pending::Reopening(thread),
                Item::Submission(submission)
                    if !submission.files.is_empty() && item.clock() > self.release_1_clock =>
                {
                    Pending::FileVerdicts(submission)
                }
                Item::Submission(_) | Item::Dismissal(_) => continue,
            };
            return Some(NextEvent { pending, delivers: vec![item.id()] });
        }
        None
    }

    fn approval(&self, assessment: &Assessment) -> NextEvent<'a> {
        let mut delivers: Vec<_> = self.dismissals().chain(assessment.policy_met).collect();
        let mut published: HashSet<MessageId> = HashSet::new();
        for approval in assessment.approvals.iter().filter_map(|id| self.review.submission(*id)) {
            delivers.push(approval.id.0);
            published.extend(&approval.published);
        }
        let mut threads = Vec::new();
        for thread in &self.review.threads {
            let ids = thread.messages().map(|message| message.id);
            let published_here: Vec<_> = ids.filter(|id| published.contains(id)).collect();
            if !published_here.is_empty() {
                threads.push(thread);
                delivers.extend(published_here.iter().map(|id| id.0));
            }
        }
        NextEvent { pending: Pending::Approved(threads), delivers }
    }

    /// Whether `item` is one of the blocking `vetoes`, or says that one still awaits its fix. As a
    /// mere remark, that would leave the agent and the reviewer each waiting for the other.
    fn declines(&self, item: Item, vetoes: &[&SubmissionRecord]) -> bool {
        if vetoes.iter().any(|veto| veto.id.0 == item.id()) {
            return true;
        }
        let follows_veto = vetoes.iter().any(|veto| veto.stamp.clock < item.clock());
        if !follows_veto || item.clock() <= self.release_1_clock {
            return false;
        }
        match item {
            Item::Reopening(thread, _) => thread.requires_fix() && thread.is_owed(),
            Item::Submission(submission) => self.insists(submission, vetoes),
            Item::Message(..) | Item::Dismissal(_) => false,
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
        let mut delivers: Vec<_> = submissions.iter().map(|submission| submission.id.0).collect();
        for item in self.items() {
            let is_carried = match item {
                Item::Message(thread, message) => {
                    thread.is_owed() && published.contains(&message.id)
                }
                Item::Reopening(thread, _) => thread.is_owed(),
                Item::Submission(_) | Item::Dismissal(_) => false,
            };
            if is_carried {
                delivers.push(item.id());
            }
        }
        let threads = self.review.threads.iter().filter(|thread| thread.is_owed()).collect();
        NextEvent { pending: Pending::Declined(threads, submissions), delivers }
    }
}

/// Whether there is an event whatever the content is, and without regard to a policy.
pub fn has_undelivered(review: &Review, delivered: &Delivered) -> bool {
    let assessment = assess(review, &Terms::default(), |_| Match::Different);
    Account::of(review, delivered).next_event(&assessment).is_some()
}

/// Whether a critique leaves `thread` out, unless it is undelivered, because its file was
/// deselected. A question stays until it is answered.
pub fn is_set_aside(review: &Review, thread: &Thread) -> bool {
    let (Some(path), Some(latest)) = (thread.target.path(), review.latest_snapshot()) else {
        return false;
    };
    let path = review.follow(path, thread.snapshot, latest.record.id);
    let was_selected = thread.context.file.is_none();
    was_selected && review.source.deselects(&path) && !thread.awaits_answer()
}

/// How many threads `export --brief` prints. It ignores what was delivered, so it still tells of
/// an answer that the agent's host dropped.
pub fn count_owed(review: &Review) -> usize {
    let owed = review.threads.iter().filter(|thread| thread.is_owed());
    owed.filter(|thread| !is_set_aside(review, thread)).count()
}

fn is_question(thread: &Thread, message: &Message) -> bool {
    match message.sent {
        Sent::Ask => true,
        Sent::Submit => thread.critique_type == CritiqueType::NeedsAnswer,
        Sent::Now => false,
    }
}
