//! A comment with its replies, after edits, deletions and resolutions.

use uuid::Uuid;

use super::{
    Act, ApprovedEdit, Author, Change, ChangeId, ChangeRecord, CommentContext, CommentRecord,
    CritiqueType, Message, MessageId, ReplyRecord, Sent, SnapshotId, SubmissionRecord, Target,
    Withdrawal,
};

/// The reply by which a person accepts a finding.
pub const ACCEPTANCE: &str = "Accepted. Please deal with this finding.";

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
    /// Whether a request for changes came after a person wrote here, and the agent has not replied
    /// since. An earlier answer, such as "I will fix that", does not settle the thread then.
    pub is_part_of_veto: bool,
    /// Set if this is no thread of the review, but the note that tells an agent of a deletion.
    pub withdrawal: Option<Withdrawal>,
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
            is_part_of_veto: false,
            withdrawal: None,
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

        for message in std::iter::once(&mut thread.comment).chain(&mut thread.replies) {
            for record in changes {
                message.apply(record);
            }
            message.answered = replies.iter().any(|reply| message.is_answered_by(reply));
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
        self.was_all_seen(seen, supersedes)
    }

    /// Resolves the thread in the name of `approval`, whose `edit` has been made, unless a person
    /// has added something that the approver had not seen.
    pub(super) fn resolve_as_made(&mut self, edit: &ApprovedEdit, approval: &SubmissionRecord) {
        if self.is_open() && self.was_all_seen(&edit.seen, &edit.supersedes) {
            let by = approval.stamp.author.clone();
            self.resolution =
                Some(Resolution { round: approval.round, by, seen: edit.seen.clone() });
        }
    }

    fn was_all_seen(&self, seen: &[MessageId], supersedes: &[ChangeId]) -> bool {
        let mut from_people = self.replies.iter().filter(|reply| reply.is_from_person());
        let saw_replies = from_people.all(|reply| seen.contains(&reply.id));
        let saw_reopenings =
            self.reopenings.iter().all(|reopening| supersedes.contains(&reopening.id));
        saw_replies && saw_reopenings
    }

    /// Sets `is_part_of_veto`, given the `clock` of the latest request for changes that still
    /// stands.
    pub(super) fn note_veto(&mut self, clock: u64) {
        let has_earlier_message = self.messages_from_people().any(|it| it.stamp.clock < clock);
        self.is_part_of_veto = has_earlier_message && !self.agent_replied_after(clock);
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

    /// Whether `id` is that of its comment or of one of its replies.
    pub fn has_message(&self, id: MessageId) -> bool {
        self.id() == id || self.replies.iter().any(|reply| reply.id == id)
    }

    /// The reply that only accepts the finding, if there is one.
    pub fn acceptance(&self) -> Option<&Message> {
        self.messages_from_people().find(|message| self.is_finding() && message.body == ACCEPTANCE)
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
        self.is_open() && !self.agent_replied_after(reopening.clock)
    }

    pub(super) fn agent_replied_after(&self, clock: u64) -> bool {
        let mut later = self.replies.iter().filter(|reply| reply.stamp.clock > clock);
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

    /// Whether the thread is open, and its comment asks for a fix. A request on a pull request does
    /// not count, since under a policy it would then block the change as a veto does.
    pub fn requires_fix(&self) -> bool {
        let asks_for_fix = self.critique_type == CritiqueType::FixRequired && !self.comment.deleted;
        self.is_open() && asks_for_fix && !self.is_unaccepted() && !self.comment.is_from_forge()
    }

    /// Whether the thread is open, and a person has written in it.
    pub fn is_raised(&self) -> bool {
        self.is_open() && self.messages_from_people().next().is_some()
    }

    /// Whether the agent has something to do here.
    pub fn is_owed(&self) -> bool {
        let awaits_reply = !self.is_answered() || self.is_reopened() || self.is_part_of_veto;
        self.is_raised() && (self.requires_fix() || awaits_reply)
    }

    /// The ids to add to the delivery log once the whole thread has been printed.
    pub fn read_marks(&self) -> Vec<Uuid> {
        match self.withdrawal {
            Some(withdrawal) => vec![withdrawal.deletion.id.0],
            None => self.messages_from_people().flat_map(Message::read_marks).collect(),
        }
    }

    /// The change that resolves this thread for someone who has read the replies `seen`.
    pub fn resolve(&self, seen: Vec<MessageId>) -> Change {
        let supersedes = self.reopenings.iter().map(|reopening| reopening.id).collect();
        Change::Resolve { comment: self.id(), seen, supersedes }
    }
}
