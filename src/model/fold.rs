//! A review is a pure function of its set of records, whatever order they arrived in.

use std::collections::{BTreeSet, HashMap};

use super::{
    Author, Change, ChangeRecord, CheckoutId, CommentRecord, Message, MessageId, Oid, Rename,
    ReplyRecord, RepoPath, ReviewId, ReviewRecord, RoundRecord, SnapshotId, SnapshotRecord, Source,
    Stamp, SubmissionId, SubmissionRecord, Thread,
};

/// A snapshot's record, and the git tree of its folder.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub record: SnapshotRecord,
    pub tree: Oid,
}

/// A record that could not be read.
#[derive(Clone, Debug)]
pub struct Damaged {
    pub path: RepoPath,
    pub object: Oid,
    pub reason: String,
    /// Whether it might have held a veto, or otherwise bears on approval.
    pub blocking: bool,
}

/// All the records of one review, in any order.
#[derive(Clone, Debug)]
pub struct Records {
    pub review: ReviewRecord,
    pub rounds: Vec<RoundRecord>,
    pub snapshots: Vec<Snapshot>,
    pub comments: Vec<CommentRecord>,
    pub replies: Vec<ReplyRecord>,
    pub submissions: Vec<SubmissionRecord>,
    pub changes: Vec<ChangeRecord>,
    pub damaged: Vec<Damaged>,
}

impl Records {
    pub fn new(review: ReviewRecord) -> Self {
        Self {
            review,
            rounds: Vec::new(),
            snapshots: Vec::new(),
            comments: Vec::new(),
            replies: Vec::new(),
            submissions: Vec::new(),
            changes: Vec::new(),
            damaged: Vec::new(),
        }
    }

    pub fn stamps(&self) -> impl Iterator<Item = &Stamp> {
        std::iter::once(&self.review.stamp)
            .chain(self.rounds.iter().map(|round| &round.stamp))
            .chain(self.snapshots.iter().map(|snapshot| &snapshot.record.stamp))
            .chain(self.comments.iter().map(|comment| &comment.stamp))
            .chain(self.replies.iter().map(|reply| &reply.stamp))
            .chain(self.submissions.iter().map(|submission| &submission.stamp))
            .chain(self.changes.iter().map(|change| &change.stamp))
    }
}

/// A review's present state. Every list is in the order of (clock, id).
#[derive(Clone, Debug)]
pub struct Review {
    pub id: ReviewId,
    pub name: String,
    pub source: Source,
    pub home: CheckoutId,
    pub deleted: bool,
    /// The highest clock of any record.
    pub clock: u64,
    pub rounds: BTreeSet<u32>,
    pub snapshots: Vec<Snapshot>,
    pub threads: Vec<Thread>,
    pub submissions: Vec<SubmissionRecord>,
    /// The vetoes that were dismissed, and by whom.
    pub dismissed: HashMap<SubmissionId, Author>,
    /// The unreadable records that nobody has dismissed.
    pub damaged: Vec<Damaged>,
}

pub fn fold(records: &Records) -> Review {
    let first = &records.review;
    let mut review = Review {
        id: first.id,
        name: first.name.clone(),
        source: first.source.clone(),
        home: first.home,
        deleted: false,
        clock: records.stamps().map(|stamp| stamp.clock).max().unwrap_or_default(),
        rounds: records.rounds.iter().map(|round| round.number).chain([1]).collect(),
        snapshots: records.snapshots.clone(),
        threads: Vec::new(),
        submissions: records.submissions.clone(),
        dismissed: HashMap::new(),
        damaged: records.damaged.clone(),
    };
    review.snapshots.sort_by_key(|snapshot| (snapshot.record.stamp.clock, snapshot.record.id));
    review.submissions.sort_by_key(|submission| (submission.stamp.clock, submission.id));
    review.damaged.sort_by(|a, b| a.path.cmp(&b.path));
    review.rounds.extend(review.snapshots.iter().map(|snapshot| snapshot.record.round));
    review.rounds.extend(review.submissions.iter().map(|submission| submission.round));

    let changes = sorted(&records.changes, |record| (record.stamp.clock, record.id));
    for record in &changes {
        let by_person = record.stamp.author.is_person();
        match &record.change {
            Change::Rename { name } => review.name.clone_from(name),
            Change::Source { source } if source.kind() == review.source.kind() => {
                review.source = source.clone()
            }
            Change::Home { home } => review.home = *home,
            Change::DeleteReview => review.deleted = true,
            Change::Dismiss { submissions } if by_person => review
                .dismissed
                .extend(submissions.iter().map(|id| (*id, record.stamp.author.clone()))),
            Change::DismissRecord { path, object } if by_person => {
                review.damaged.retain(|damaged| (&damaged.path, &damaged.object) != (path, object));
            }
            _ => {}
        }
    }
    review.threads = fold_threads(records, &changes);
    review
}

fn sorted<T, K: Ord>(records: &[T], key: impl Fn(&T) -> K) -> Vec<&T> {
    let mut sorted: Vec<_> = records.iter().collect();
    sorted.sort_by_key(|record| key(record));
    sorted
}

fn fold_threads(records: &Records, changes: &[&ChangeRecord]) -> Vec<Thread> {
    let mut about: HashMap<MessageId, (Vec<&ReplyRecord>, Vec<&ChangeRecord>)> = HashMap::new();
    let mut thread_of = HashMap::new();
    for reply in sorted(&records.replies, |reply| (reply.stamp.clock, reply.id)) {
        about.entry(reply.comment).or_default().0.push(reply);
        thread_of.insert(reply.id, reply.comment);
    }
    for record in changes {
        let thread = match &record.change {
            Change::Resolve { comment, .. } | Change::Reopen { comment } => comment,
            Change::Edit { message, .. } | Change::Delete { message } => {
                thread_of.get(message).unwrap_or(message)
            }
            _ => continue,
        };
        about.entry(*thread).or_default().1.push(record);
    }
    sorted(&records.comments, |comment| (comment.stamp.clock, comment.id))
        .into_iter()
        .filter_map(|comment| {
            let (replies, changes) = about.remove(&comment.id).unwrap_or_default();
            Thread::fold(comment, &replies, &changes)
        })
        .collect()
}

impl Review {
    /// The round that is open now.
    pub fn round(&self) -> u32 {
        self.rounds.last().copied().unwrap_or(1)
    }

    /// The latest round with a submission, else 1.
    pub fn submitted_round(&self) -> u32 {
        self.submissions.iter().map(|submission| submission.round).max().unwrap_or(1)
    }

    /// The round that new content would belong to.
    pub fn round_for_content(&self) -> u32 {
        let round = self.round();
        let submitted = self.submissions.iter().any(|submission| submission.round == round);
        round.saturating_add(u32::from(submitted))
    }

    /// The round of what `person` writes next, looking at `snapshot`.
    pub fn round_for(&self, person: &Author, snapshot: Option<&Snapshot>) -> u32 {
        let last =
            self.submissions_by(person).map(|submission| submission.round).max().unwrap_or(0);
        last.saturating_add(1).max(snapshot.map_or(1, |snapshot| snapshot.record.round))
    }

    pub fn submissions_by<'a>(
        &'a self,
        person: &Author,
    ) -> impl DoubleEndedIterator<Item = &'a SubmissionRecord> {
        self.submissions.iter().filter(move |submission| submission.stamp.author.is(person))
    }

    pub fn latest_snapshot(&self) -> Option<&Snapshot> {
        self.snapshots.last()
    }

    pub fn snapshot(&self, id: SnapshotId) -> Option<&Snapshot> {
        self.snapshots.iter().find(|snapshot| snapshot.record.id == id)
    }

    /// The snapshot that a submission was about, if it is here with exactly that content.
    pub fn snapshot_of(&self, submission: &SubmissionRecord) -> Option<&Snapshot> {
        self.snapshot(submission.snapshot).filter(|snapshot| snapshot.tree == submission.tree)
    }

    /// The content of a round: what was last submitted in it, or else its latest snapshot.
    pub fn snapshot_in_round(&self, round: u32) -> Option<&Snapshot> {
        match self.submissions.iter().rfind(|submission| submission.round == round) {
            Some(submission) => self.snapshot_of(submission),
            None => self.snapshots.iter().rfind(|snapshot| snapshot.record.round == round),
        }
    }

    pub fn thread(&self, id: MessageId) -> Option<&Thread> {
        self.threads.iter().find(|thread| thread.id() == id)
    }

    pub fn message(&self, id: MessageId) -> Option<&Message> {
        self.threads.iter().flat_map(Thread::messages).find(|message| message.id == id)
    }

    /// The path in snapshot `to` of the file that snapshot `from` calls `path`.
    pub fn follow(&self, path: &RepoPath, from: SnapshotId, to: SnapshotId) -> RepoPath {
        let index = |id| self.snapshots.iter().position(|snapshot| snapshot.record.id == id);
        let (Some(from), Some(to)) = (index(from), index(to)) else { return path.clone() };
        let steps =
            self.snapshots[from.min(to) + 1..=from.max(to)].iter().map(|step| &step.record.moves);
        if from <= to {
            steps.fold(path, |path, moves| Rename::forward(moves, path)).clone()
        } else {
            steps.rev().fold(path, |path, moves| Rename::backward(moves, path)).clone()
        }
    }
}
