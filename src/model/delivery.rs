//! What is still to be delivered to an agent. `wait`, events and MCP are views of the same list.
//!
//! [`Undelivered`] lists what people have published and this checkout has not printed. A view picks
//! from it, prints that, and hands back the ids of exactly what it printed.
//!
//! The rule: once the agent has drained its feedback, the last thing that it was told of each
//! message is what the person now sees. So if a message was printed and is then edited or deleted,
//! that is delivered too.

use uuid::Uuid;

use super::{
    ACCEPTANCE, Act, Delivered, Message, Review, Sent, SubmissionRecord, Thread, Verdict,
    Withdrawal,
};

/// One thing that a person has published.
#[derive(Clone, Copy, Debug)]
pub enum Item<'a> {
    Message(&'a Thread, &'a Message),
    /// An edit of a message that the agent has already been given.
    Edit(&'a Thread, &'a Message),
    /// The note that says that a message which the agent has had is deleted.
    Withdrawal(&'a Thread, Withdrawal),
    /// A person reopened the thread, and it is still open.
    Reopening(&'a Thread, Act),
    /// A verdict, with those on single files.
    Submission(&'a SubmissionRecord),
    /// A dismissal of a veto or an unreadable record. It is delivered only along with an approval.
    Dismissal(Act),
}

impl<'a> Item<'a> {
    /// The ids to add to the delivery log once this item is printed.
    pub(super) fn marks(self) -> Vec<Uuid> {
        match self {
            Self::Message(_, message) | Self::Edit(_, message) => message.read_marks().into(),
            _ => vec![self.id()],
        }
    }

    pub(super) fn id(self) -> Uuid {
        match self {
            Self::Message(_, message) => message.id.0,
            Self::Edit(_, message) => message.wording(),
            Self::Withdrawal(_, withdrawal) => withdrawal.deletion.id.0,
            Self::Submission(submission) => submission.id.0,
            Self::Reopening(_, act) | Self::Dismissal(act) => act.id.0,
        }
    }

    pub(super) fn clock(self) -> u64 {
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

    /// Whether it is a part of a request for changes on a pull request. That is no veto, but the
    /// agent is to act on it as on one.
    pub fn is_request_from_forge(self) -> bool {
        let Self::Message(thread, message) = self else { return false };
        thread.is_open() && message.is_from_forge() && message.sent == Sent::Submit
    }

    /// Whether it corrects what the agent has been told, as an edit or a withdrawal does.
    pub fn is_correction(self) -> bool {
        self.corrected().is_some()
    }

    /// For an edit or a withdrawal, how the message was first published. `None` for other items.
    fn corrected(self) -> Option<Sent> {
        match self {
            Self::Edit(_, message) => Some(message.sent),
            Self::Withdrawal(_, withdrawal) => Some(withdrawal.sent),
            _ => None,
        }
    }
}

/// How `wait` reports an edit or a withdrawal: as it would a question, or a submission.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wake {
    /// The person is still reading, so the agent should answer and not yet edit.
    AsQuestion,
    AsSubmission,
}

/// Everything that people have published in a review and this checkout's agent has not been given.
pub struct Undelivered<'a> {
    pub(super) review: &'a Review,
    /// Oldest first.
    items: Vec<Item<'a>>,
}

impl<'a> Undelivered<'a> {
    /// Lists what `review` has and `delivered` lacks.
    pub fn of(review: &'a Review, delivered: &Delivered) -> Self {
        let mut items: Vec<_> = review.submissions.iter().map(Item::Submission).collect();
        for thread in &review.threads {
            for message in thread.messages_from_people() {
                // A person accepted a finding, and the thread was resolved before the agent was
                // told. The agent should not be asked to deal with it now.
                let is_taken_back =
                    !thread.is_open() && thread.is_finding() && message.body == ACCEPTANCE;
                if delivered.lacks_edit_of(message) {
                    items.push(Item::Edit(thread, message));
                } else if !message.answered && !is_taken_back {
                    // An answered message has been read, so a new clone replays no old questions.
                    items.push(Item::Message(thread, message));
                }
            }
            if thread.is_open()
                && !thread.is_unaccepted()
                && let Some(&reopening) = thread.reopenings.last()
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
            items.push(Item::Dismissal(Act { id: dismissal.id, clock: dismissal.stamp.clock }));
        }
        items.retain(|item| !delivered.handed.contains(&item.id()));
        items.sort_by_key(|item| (item.clock(), item.id()));
        Self { review, items }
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

    /// Whether an edit or a withdrawal is undelivered, and if so, how `wait` reports it. The agent
    /// may be acting on the old text, so these are not held back until the next submission.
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
                // Print the rest of the thread too, but only if a person's message is left in it.
                // Otherwise the note may have the thread's own id, and takes its place.
                let rest = self.review.thread(withdrawal.thread);
                let rest = rest.filter(|it| it.messages_from_people().next().is_some());
                std::iter::once(note).chain(rest).collect()
            }
            // A veto brings every open thread that a person wrote in. The clocks cannot narrow that
            // down, since the agent may have replied while the reviewer was still writing.
            Item::Submission(submission) if submission.verdict == Verdict::RequestChanges => {
                let raised = self.review.threads.iter().filter(|thread| thread.is_raised());
                raised.filter(|thread| !is_set_aside(self.review, thread)).collect()
            }
            Item::Submission(_) | Item::Dismissal(_) => Vec::new(),
        }
    }

    /// The ids to mark as delivered once a critique with `threads` is printed. The caller adds
    /// those of an approval.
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
}

/// Whether `thread` is on a file that has since been removed from the review's selection. A
/// critique leaves such a thread out unless it has something undelivered. A thread with an
/// unanswered question is never set aside.
pub fn is_set_aside(review: &Review, thread: &Thread) -> bool {
    let (Some(path), Some(latest)) = (thread.target.path(), review.latest_snapshot()) else {
        return false;
    };
    let path = review.follow(path, thread.snapshot, latest.record.id);
    let was_selected = thread.context.file.is_none();
    was_selected && review.source.deselects(&path) && !thread.awaits_answer()
}

/// How many threads `export --brief` prints. This ignores the delivery log, so it still counts
/// feedback that was printed but that the agent's host never passed on.
pub fn count_owed(review: &Review) -> usize {
    let owed = review.threads.iter().filter(|thread| thread.is_owed());
    owed.filter(|thread| !is_set_aside(review, thread)).count()
}
