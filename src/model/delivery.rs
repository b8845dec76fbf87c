//! The one account of what an agent has not had. `wait`, events and MCP are views of it.
//!
//! An [`Account`] lists what people have published and this checkout has not printed. A view picks
//! from it, prints that, and hands back the ids of exactly what it printed.
//!
//! The rule: once the agent has drained its feedback, the last thing that it was told of each
//! message is what the person now sees. So if a message was printed and is then edited or deleted,
//! that is delivered too.

use std::collections::HashSet;

use uuid::Uuid;

use super::{
    ACCEPTANCE, Act, CritiqueType, Delivered, Message, MessageId, Review, Sent, SubmissionRecord,
    Terms, Thread, Verdict, Withdrawal,
    approval::{Assessment, Match, assess},
};

/// One thing that a person has published.
#[derive(Clone, Copy, Debug)]
pub enum Item<'a> {
    Message(&'a Thread, &'a Message),
    /// The agent has had this message with other words.
    Edit(&'a Thread, &'a Message),
    /// The note that says that a message which the agent has had is deleted.
    Withdrawal(&'a Thread, Withdrawal),
    /// The thread is still open.
    Reopening(&'a Thread, Act),
    /// A verdict, with those on single files.
    Submission(&'a SubmissionRecord),
    /// It is news only once the review is approved.
    Dismissal(Act),
}

impl<'a> Item<'a> {
    /// What marks it as delivered.
    fn marks(self) -> Vec<Uuid> {
        match self {
            Self::Message(_, message) | Self::Edit(_, message) => message.read_marks().into(),
            _ => vec![self.id()],
        }
    }

    fn id(self) -> Uuid {
        match self {
            Self::Message(_, message) => message.id.0,
            Self::Edit(_, message) => message.wording(),
            Self::Withdrawal(_, withdrawal) => withdrawal.deletion.id.0,
            Self::Submission(submission) => submission.id.0,
            Self::Reopening(_, act) | Self::Dismissal(act) => act.id.0,
        }
    }

    fn clock(self) -> u64 {
        match self {
            Self::Message(_, message) => message.stamp.clock,
            Self::Edit(_, message) => message.edits.last().map_or(0, |edit| edit.clock),
            Self::Withdrawal(_, withdrawal) => withdrawal.deletion.clock,
            Self::Submission(submission) => submission.stamp.clock,
            Self::Reopening(_, act) | Self::Dismissal(act) => act.clock,
        }
    }

    /// Whether a person has asked this, and still awaits the answer.
    pub fn is_open_question(self) -> bool {
        matches!(self, Self::Message(thread, message) if thread.is_open() && message.sent == Sent::Ask)
    }

    /// Whether it corrects what the agent has been told, as an edit or a withdrawal does.
    pub fn is_correction(self) -> bool {
        self.corrected().is_some()
    }

    /// For a correction, how its message had been published.
    fn corrected(self) -> Option<Sent> {
        match self {
            Self::Edit(_, message) => Some(message.sent),
            Self::Withdrawal(_, withdrawal) => Some(withdrawal.sent),
            _ => None,
        }
    }
}

/// What a correction that ends a `wait` amounts to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wake {
    /// The person is still reading, so the agent should answer and not yet edit.
    AsQuestion,
    AsSubmission,
}

/// The next thing to tell an agent that takes one event at a time.
#[derive(Debug)]
pub enum Pending<'a> {
    Question(&'a Thread, &'a Message),
    Remark(&'a Thread, &'a Message),
    /// The note about a deleted message, and what is left of that message's thread.
    Withdrawal(&'a Thread, Option<&'a Thread>),
    Reopening(&'a Thread),
    /// The verdicts on single files of a submission that no decision carries.
    FileVerdicts(&'a SubmissionRecord),
    /// The threads that the agent owes, and the submissions that are new to it.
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
    /// The messages that make up the `body` of a thread in a decision: those that it delivers, and
    /// the latest from a person. An agent may read nothing but `body`.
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
            for message in thread.messages_from_people() {
                // The person has changed their mind before the agent heard of the finding.
                let is_taken_back =
                    !thread.is_open() && thread.is_finding() && message.body == ACCEPTANCE;
                if delivered.lacks_edit_of(review, message) {
                    items.push(Item::Edit(thread, message));
                } else if !message.answered && !is_taken_back {
                    // An answered message has been read, so a new clone replays no old questions.
                    items.push(Item::Message(thread, message));
                }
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
        for note in &review.withdrawals {
            if let Some(withdrawal) = note.withdrawal
                && delivered.has_printed(withdrawal.message.0)
            {
                items.push(Item::Withdrawal(note, withdrawal));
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

    /// Whether there is a correction, and if so, how it ends a `wait`. The agent may be acting on
    /// the old words, so it is not held back until the next submission.
    pub fn corrections(&self) -> Option<Wake> {
        let corrected: Vec<_> = self.items().filter_map(Item::corrected).collect();
        if corrected.is_empty() {
            None
        } else if self.review.submissions.is_empty() || corrected.iter().all(|it| *it == Sent::Ask)
        {
            Some(Wake::AsQuestion)
        } else {
            Some(Wake::AsSubmission)
        }
    }

    /// The threads that a critique has to print in order to deliver `item`.
    pub fn threads_of(&self, item: Item<'a>) -> Vec<&'a Thread> {
        match item {
            Item::Message(thread, _) | Item::Edit(thread, _) | Item::Reopening(thread, _) => {
                vec![thread]
            }
            Item::Withdrawal(note, withdrawal) => {
                // A note that has its thread's id takes that thread's place.
                let rest = self.review.thread(withdrawal.thread);
                let rest = rest.filter(|it| it.messages_from_people().next().is_some());
                std::iter::once(note).chain(rest).collect()
            }
            // The clocks cannot say what a veto brings, since the agent may have replied meanwhile.
            Item::Submission(submission) if submission.verdict == Verdict::RequestChanges => {
                let raised = self.review.threads.iter().filter(|thread| thread.is_raised());
                raised.filter(|thread| !is_set_aside(self.review, thread)).collect()
            }
            Item::Submission(_) | Item::Dismissal(_) => Vec::new(),
        }
    }

    /// What a critique that prints `threads` delivers, apart from an approval.
    pub fn delivered_with<'t>(&self, threads: impl Iterator<Item = &'t Thread>) -> Vec<Uuid> {
        let mut ids: Vec<_> = self.submissions().map(|submission| submission.id.0).collect();
        for thread in threads {
            ids.extend(thread.read_marks());
            if thread.is_open() {
                ids.extend(thread.reopenings.last().map(|reopening| reopening.id.0));
            }
        }
        ids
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
                Item::Submission(submission)
                    if !submission.files.is_empty() && item.clock() > self.release_1_clock =>
                {
                    Pending::FileVerdicts(submission)
                }
                Item::Submission(_) | Item::Dismissal(_) => continue,
            };
            return Some(NextEvent { pending, delivers: item.marks() });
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
            let published_here: Vec<_> =
                thread.messages().filter(|it| published.contains(&it.id)).collect();
            if !published_here.is_empty() {
                threads.push(thread);
                delivers.extend(published_here.into_iter().flat_map(Message::read_marks));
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
        if let Item::Edit(thread, message) = item {
            return !vetoes.is_empty() && came_in_decline(thread, message, vetoes);
        }
        let follows_veto = vetoes.iter().any(|veto| veto.stamp.clock < item.clock());
        if !follows_veto || item.clock() <= self.release_1_clock {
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
