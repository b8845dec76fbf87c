//! A comment with its replies, after edits, deletions and resolutions.

use std::collections::HashSet;

use super::{
    Act, Author, Change, ChangeRecord, CommentContext, CommentRecord, CritiqueType, Message,
    MessageId, ReplyRecord, Sent, SnapshotId, Target,
};

/// Who resolved a thread, and in which round.
#[derive(Clone, Debug)]
pub struct Resolution {
    pub round: u32,
    pub by: Author,
    /// The replies that they had read.
    pub seen: Vec<MessageId>,
}

/// A comment and the replies to it.
#[derive(Clone, Debug)]
pub struct Thread {
    /// A deleted comment stays, as a stub, while it has replies.
    pub comment: Message,
    pub replies: Vec<Message>,
    /// The snapshot that `target` refers to.
    pub snapshot: SnapshotId,
    pub target: Target,
    pub context: CommentContext,
    pub critique_type: CritiqueType,
    /// `None` while the thread is open.
    pub resolution: Option<Resolution>,
    /// The changes by which people have reopened it.
    pub reopenings: Vec<Act>,
}

impl Thread {
    /// An open thread with no replies.
    pub fn new(
        comment: Message,
        snapshot: SnapshotId,
        target: Target,
        critique_type: CritiqueType,
    ) -> Self {
        Self {
            comment,
            replies: Vec::new(),
            snapshot,
            target,
            context: CommentContext::default(),
            critique_type,
            resolution: None,
            reopenings: Vec::new(),
        }
    }

    /// Folds the records about one thread, each list in order. `None` if nothing of it is left.
    pub(super) fn fold(
        comment: &CommentRecord,
        replies: &[&ReplyRecord],
        changes: &[&ChangeRecord],
    ) -> Option<Self> {
        let first =
            Message::new(comment.id, comment.round, &comment.body, comment.sent, &comment.stamp);
        let mut thread =
            Self::new(first, comment.snapshot, comment.target.clone(), comment.critique_type);
        thread.context = comment.context.clone();
        for reply in replies {
            let message =
                Message::new(reply.id, reply.round, &reply.body, reply.sent, &reply.stamp);
            thread.replies.push(message);
        }

        let answered = answered_by_agent(replies);
        for message in std::iter::once(&mut thread.comment).chain(&mut thread.replies) {
            message.answered = answered.contains(&message.id);
            for record in changes {
                message.apply(record);
            }
        }
        thread.replies.retain(|reply| !reply.deleted);
        if thread.comment.deleted && thread.replies.is_empty() {
            return None;
        }

        thread.fold_resolution(changes);
        Some(thread)
    }

    /// Works out whether the thread is resolved. Only a person can resolve or reopen it.
    fn fold_resolution(&mut self, changes: &[&ChangeRecord]) {
        let mut by_people = changes.iter().filter(|record| record.stamp.author.is_person());
        for record in by_people.clone() {
            if matches!(record.change, Change::Reopen { .. }) {
                self.reopenings.push(Act::of(record));
            }
        }
        if let Some(record) = by_people.find(|record| self.is_resolved_by(&record.change))
            && let Change::Resolve { seen, .. } = &record.change
        {
            let by = record.stamp.author.clone();
            self.resolution = Some(Resolution { round: record.round, by, seen: seen.clone() });
        }
    }

    /// Whether `change` resolves the thread, having seen every person's reply and every reopening.
    ///
    /// The record has to name what was seen. By the clocks alone, it would also close a reply that
    /// was written in another clone at the same time, and that nobody has read.
    fn is_resolved_by(&self, change: &Change) -> bool {
        let Change::Resolve { seen, supersedes, .. } = change else { return false };
        let mut from_people = self.replies.iter().filter(|reply| reply.is_from_person());
        let saw_replies = from_people.all(|reply| seen.contains(&reply.id));
        let saw_reopenings =
            self.reopenings.iter().all(|reopening| supersedes.contains(&reopening.id));
        saw_replies && saw_reopenings
    }

    /// The thread's id, which is that of its comment.
    pub fn id(&self) -> MessageId {
        self.comment.id
    }

    /// Whether the thread is unresolved.
    pub fn is_open(&self) -> bool {
        self.resolution.is_none()
    }

    /// The comment, unless it was deleted, then the replies.
    pub fn messages(&self) -> impl DoubleEndedIterator<Item = &Message> {
        std::iter::once(&self.comment).filter(|comment| !comment.deleted).chain(&self.replies)
    }

    /// Those of [`Thread::messages`] that people wrote.
    pub fn messages_from_people(&self) -> impl DoubleEndedIterator<Item = &Message> {
        self.messages().filter(|message| message.is_from_person())
    }

    /// Whether no person's message awaits the agent.
    pub fn is_answered(&self) -> bool {
        self.messages_from_people().all(|message| message.answered)
    }

    /// Whether the thread is open, and has a question that the agent has yet to answer.
    pub fn awaits_answer(&self) -> bool {
        let is_unanswered = |message: &Message| message.sent == Sent::Ask && !message.answered;
        self.is_open() && self.messages_from_people().any(is_unanswered)
    }

    /// Whether a person has reopened the thread, and no agent has replied since.
    pub fn is_reopened(&self) -> bool {
        let Some(&reopening) = self.reopenings.last() else { return false };
        self.is_open() && !self.agent_replied_after(reopening)
    }

    pub(super) fn agent_replied_after(&self, act: Act) -> bool {
        let mut later = self.replies.iter().filter(|reply| reply.stamp.clock > act.clock);
        later.any(|reply| reply.stamp.author.is_the_author_agent())
    }

    /// Whether an agent's finding opened the thread.
    pub fn is_finding(&self) -> bool {
        self.context.finding && !self.comment.is_from_person()
    }

    /// Whether it is a finding that no person has accepted, by replying to it. It then binds nobody.
    pub fn is_unaccepted(&self) -> bool {
        self.is_finding() && self.messages_from_people().next().is_none()
    }

    /// Whether it is a finding that nobody has accepted or set aside.
    pub fn is_undecided(&self) -> bool {
        self.is_open() && self.is_unaccepted()
    }

    /// Whether the thread is open, and its comment asks for a fix.
    pub fn requires_fix(&self) -> bool {
        let asks_for_fix = self.critique_type == CritiqueType::FixRequired && !self.comment.deleted;
        self.is_open() && asks_for_fix && !self.is_unaccepted()
    }

    /// Whether the agent has something to do here.
    pub fn is_owed(&self) -> bool {
        let person_has_written = self.messages_from_people().next().is_some();
        if !self.is_open() || !person_has_written {
            return false;
        }
        self.requires_fix() || !self.is_answered() || self.is_reopened()
    }

    /// The change that resolves this thread for someone who has read the replies `seen`.
    pub fn resolve(&self, seen: Vec<MessageId>) -> Change {
        let supersedes = self.reopenings.iter().map(|reopening| reopening.id).collect();
        Change::Resolve { comment: self.id(), seen, supersedes }
    }
}

/// The messages that the author's agent says that it answers.
fn answered_by_agent(replies: &[&ReplyRecord]) -> HashSet<MessageId> {
    let from_agent = replies.iter().filter(|reply| reply.stamp.author.is_the_author_agent());
    from_agent.flat_map(|reply| &reply.answers).copied().collect()
}
