//! A review is a pure function of its set of records, whatever order they arrived in.

use std::collections::{BTreeSet, HashMap};

use super::{
    Author, Change, ChangeRecord, CheckId, CheckRecord, CheckoutId, CommentRecord, Dismissal,
    DismissalNote, Dismissed, EarlierVeto, Guide, ImportRecord, Message, MessageId, Oid, Policy,
    Rename, ReplyRecord, RepoPath, ReviewId, ReviewRecord, RoundRecord, Series, Signable,
    SignedBlobs, SnapshotId, SnapshotRecord, Source, Stamp, Step, SubmissionId, SubmissionRecord,
    Thread, Verdict, import::ImportedMessages, withdrawal,
};
use crate::error::Result;

/// A snapshot's record, and the git tree of its folder.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub record: SnapshotRecord,
    pub tree: Oid,
}

/// The agent's account of its work.
#[derive(Clone, Debug)]
pub struct Description {
    pub body: String,
    pub stamp: Stamp,
}

/// New commits for a snapshot whose change stayed the same, as after a reword or a split.
#[derive(Clone, Debug)]
pub struct Rewrite {
    pub snapshot: SnapshotId,
    pub series: Series,
    pub stamp: Stamp,
}

/// A record that could not be read.
#[derive(Clone, Debug)]
pub struct Damaged {
    pub path: RepoPath,
    pub object: Oid,
    pub reason: String,
    pub bears_on: BearsOn,
}

/// What an unreadable record could have affected, going by the folder that it is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BearsOn {
    Verdicts,
    Threads,
    Checks,
    Nothing,
}

impl Damaged {
    /// Whether the record could have kept a change from being approved under `policy`.
    pub fn blocks(&self, policy: Option<&Policy>) -> bool {
        match self.bears_on {
            BearsOn::Verdicts => true,
            BearsOn::Threads => policy.is_some_and(|policy| policy.resolved),
            BearsOn::Checks => policy.is_some_and(|policy| !policy.checks.is_empty()),
            BearsOn::Nothing => false,
        }
    }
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
    pub checks: Vec<CheckRecord>,
    pub imports: Vec<ImportRecord>,
    pub signatures: HashMap<Signable, SignedBlobs>,
    pub damaged: Vec<Damaged>,
}

impl Records {
    /// The records of a review that has only just begun.
    pub fn new(review: ReviewRecord) -> Self {
        Self {
            review,
            rounds: Vec::new(),
            snapshots: Vec::new(),
            comments: Vec::new(),
            replies: Vec::new(),
            submissions: Vec::new(),
            changes: Vec::new(),
            checks: Vec::new(),
            imports: Vec::new(),
            signatures: HashMap::new(),
            damaged: Vec::new(),
        }
    }

    /// The stamp of every record.
    pub fn stamps(&self) -> impl Iterator<Item = &Stamp> {
        std::iter::once(&self.review.stamp)
            .chain(self.rounds.iter().map(|round| &round.stamp))
            .chain(self.snapshots.iter().map(|snapshot| &snapshot.record.stamp))
            .chain(self.comments.iter().map(|comment| &comment.stamp))
            .chain(self.replies.iter().map(|reply| &reply.stamp))
            .chain(self.submissions.iter().map(|submission| &submission.stamp))
            .chain(self.changes.iter().map(|change| &change.stamp))
            .chain(self.checks.iter().map(|check| &check.stamp))
            .chain(self.imports.iter().map(|import| &import.stamp))
    }
}

/// A review's present state. Every list is in the order of (clock, id).
#[derive(Clone, Debug)]
pub struct Review {
    pub id: ReviewId,
    pub name: String,
    pub creator: Author,
    pub source: Source,
    /// The checkout whose files and branches the review is about.
    pub home: CheckoutId,
    pub deleted: bool,
    pub deleted_by: Option<Author>,
    /// Whether the review has a veto that whoever deleted it had not seen, as when the two happened
    /// in different clones.
    pub deleted_despite_unseen_veto: bool,
    /// The highest clock of any record.
    pub clock: u64,
    /// The numbers of the rounds so far.
    pub rounds: BTreeSet<u32>,
    pub snapshots: Vec<Snapshot>,
    pub threads: Vec<Thread>,
    /// A note for each message that a person has deleted, in the order of the threads.
    pub withdrawals: Vec<Thread>,
    pub submissions: Vec<SubmissionRecord>,
    /// The approvals with edits whose edits some snapshot of the work has had.
    pub made_edits: BTreeSet<SubmissionId>,
    pub description: Option<Description>,
    /// The latest guide, with the snapshot that its paths refer to.
    guide: Option<(SnapshotId, Guide)>,
    pub rewrites: Vec<Rewrite>,
    /// Every run of every check.
    pub checks: Vec<CheckRecord>,
    pub dismissals: Vec<Dismissal>,
    /// The earlier reviews of the same work from which it took over vetoes.
    pub follows: BTreeSet<ReviewId>,
    pub inherited_vetoes: Vec<EarlierVeto>,
    pub signatures: HashMap<Signable, SignedBlobs>,
    /// The unreadable records, dismissed or not.
    pub damaged: Vec<Damaged>,
}

/// Works out the present state of a review from its records.
pub fn fold(records: &Records) -> Review {
    let mut snapshots = records.snapshots.clone();
    snapshots.sort_by_key(|snapshot| (snapshot.record.stamp.clock, snapshot.record.id));
    let mut submissions = records.submissions.clone();
    submissions.sort_by_key(|submission| (submission.stamp.clock, submission.id));
    let mut damaged = records.damaged.clone();
    damaged.sort_by(|a, b| a.path.cmp(&b.path));
    let changes = sorted(&records.changes, |record| (record.stamp.clock, record.id));
    let (threads, withdrawals) = fold_threads(records);

    let first = &records.review;
    let mut review = Review {
        id: first.id,
        name: first.name.clone(),
        creator: first.stamp.author.clone(),
        source: first.source.clone(),
        home: first.home,
        deleted: false,
        deleted_by: None,
        deleted_despite_unseen_veto: false,
        clock: records.stamps().map(|stamp| stamp.clock).max().unwrap_or(0),
        rounds: round_numbers(records),
        snapshots,
        threads,
        withdrawals,
        submissions,
        made_edits: BTreeSet::new(),
        description: None,
        guide: None,
        rewrites: Vec::new(),
        checks: fold_checks(records),
        signatures: records.signatures.clone(),
        dismissals: Vec::new(),
        follows: BTreeSet::new(),
        inherited_vetoes: Vec::new(),
        damaged,
    };
    for record in changes {
        apply_change(&mut review, record);
    }
    if let Some(clock) = latest_veto_clock(&review) {
        for thread in &mut review.threads {
            thread.note_veto(clock);
        }
    }
    review
}

/// The clock of the latest request for changes that is neither dismissed nor followed by its
/// author's approval. This only chooses the threads to print. What blocks is for `assess` to say.
fn latest_veto_clock(review: &Review) -> Option<u64> {
    let mut approvers: Vec<&Author> = Vec::new();
    for submission in review.submissions.iter().rev() {
        let author = &submission.stamp.author;
        let dismisses = |dismissal: &Dismissal| matches!(&dismissal.subject, Dismissed::Vetoes(ids) if ids.contains(&submission.id));
        match submission.verdict {
            Verdict::Approve => approvers.push(author),
            Verdict::Comment => {}
            Verdict::RequestChanges => {
                let is_lifted = approvers.iter().any(|approver| approver.is(author));
                if !is_lifted && !review.dismissals.iter().any(dismisses) {
                    return Some(submission.stamp.clock);
                }
            }
        }
    }
    None
}

/// Sorts the runs of checks, and fills in `supersedes` where a record lacks it. Such a run is taken
/// to supersede all earlier runs of its name.
fn fold_checks(records: &Records) -> Vec<CheckRecord> {
    let mut checks: Vec<CheckRecord> = Vec::new();
    for record in sorted(&records.checks, |check| (check.stamp.clock, check.id)) {
        let mut run = record.clone();
        run.supersedes.get_or_insert_with(|| latest_runs(&checks, &record.name));
        checks.push(run);
    }
    checks
}

/// The runs of this name that no other supersedes.
fn latest_runs(checks: &[CheckRecord], name: &str) -> Vec<CheckId> {
    let runs = checks.iter().filter(|run| run.name == name);
    let superseded: BTreeSet<_> = runs.clone().flat_map(|run| &run.supersedes).flatten().collect();
    runs.map(|run| run.id).filter(|id| !superseded.contains(id)).collect()
}

/// Round 1, and every round that a round's record, a snapshot or a submission names.
fn round_numbers(records: &Records) -> BTreeSet<u32> {
    let mut rounds = BTreeSet::from([1]);
    rounds.extend(records.rounds.iter().map(|round| round.number));
    rounds.extend(records.snapshots.iter().map(|snapshot| snapshot.record.round));
    rounds.extend(records.submissions.iter().map(|submission| submission.round));
    rounds
}

/// Applies a change to the review as a whole. Changes to threads are left to [`Thread::fold`].
fn apply_change(review: &mut Review, record: &ChangeRecord) {
    match &record.change {
        Change::Rename { name } => review.name.clone_from(name),
        Change::Source { source } if source.kind() == review.source.kind() => {
            review.source = source.clone();
        }
        Change::Home { home } => review.home = *home,
        Change::DeleteReview { seen } => {
            let is_unseen_veto = |submission: &SubmissionRecord| {
                submission.verdict == Verdict::RequestChanges
                    && seen.as_ref().is_some_and(|seen| !seen.contains(&submission.id))
            };
            review.deleted_despite_unseen_veto |= review.submissions.iter().any(is_unseen_veto);
            review.deleted = true;
            review.deleted_by = Some(record.stamp.author.clone());
        }
        Change::Describe { body } => {
            review.description =
                Some(Description { body: body.clone(), stamp: record.stamp.clone() });
        }
        Change::Guide { snapshot, sections } => {
            review.guide = Some((*snapshot, Guide { sections: sections.clone() }));
        }
        Change::Commits { snapshot, series } => {
            let stamp = record.stamp.clone();
            review.rewrites.push(Rewrite { snapshot: *snapshot, series: series.clone(), stamp });
        }
        Change::Follow { review: earlier, vetoes } => {
            review.follows.insert(*earlier);
            for veto in vetoes {
                if review.inherited_vetoes.iter().all(|known| known.id != veto.id) {
                    review.inherited_vetoes.push(veto.clone());
                }
            }
        }
        Change::EditsMade { approval } => review.note_edits_made(*approval),
        Change::Dismiss { submissions, note } => {
            add_dismissal(review, record, Dismissed::Vetoes(submissions.clone()), note);
        }
        Change::DismissRecord { path, object, note } => {
            let subject = Dismissed::Record { path: path.clone(), object: *object };
            add_dismissal(review, record, subject, note);
        }
        _ => {}
    }
}

fn add_dismissal(
    review: &mut Review,
    record: &ChangeRecord,
    subject: Dismissed,
    note: &DismissalNote,
) {
    // Only a person may dismiss, or an agent could lift what blocks its own work.
    if record.stamp.author.is_person() && note.review.is_none_or(|id| id == review.id) {
        let reason = note.reason.clone();
        let stamp = record.stamp.clone();
        review.dismissals.push(Dismissal { id: record.id, subject, reason, stamp });
    }
}

fn sorted<'a, T, K: Ord>(
    records: impl IntoIterator<Item = &'a T>,
    key: impl Fn(&T) -> K,
) -> Vec<&'a T> {
    let mut sorted = Vec::from_iter(records);
    sorted.sort_by_key(|record| key(record));
    sorted
}

/// The records that follow one comment, each list in order.
#[derive(Default)]
struct ThreadRecords<'a> {
    replies: Vec<&'a ReplyRecord>,
    changes: Vec<&'a ChangeRecord>,
}

/// The threads, and the notes about the messages that were deleted from them.
fn fold_threads(records: &Records) -> (Vec<Thread>, Vec<Thread>) {
    let imported = ImportedMessages::of(records.review.id, &records.imports, &records.replies);
    let comments = records.comments.iter().chain(&imported.comments);
    let replies = records.replies.iter().chain(&imported.replies);
    let changes = records.changes.iter().chain(&imported.changes);

    let mut by_thread: HashMap<MessageId, ThreadRecords> = HashMap::new();
    let mut thread_of_reply = HashMap::new();
    for reply in sorted(replies, |reply| (reply.stamp.clock, reply.id)) {
        by_thread.entry(reply.comment).or_default().replies.push(reply);
        thread_of_reply.insert(reply.id, reply.comment);
    }
    for record in sorted(changes, |record| (record.stamp.clock, record.id)) {
        let thread = match &record.change {
            Change::Resolve { comment, .. } | Change::Reopen { comment } => comment,
            // A message that is no reply is a comment, and its thread has its id.
            Change::Edit { message, .. } | Change::Delete { message } => {
                thread_of_reply.get(message).unwrap_or(message)
            }
            _ => continue,
        };
        by_thread.entry(*thread).or_default().changes.push(record);
    }

    let mut threads = Vec::new();
    let mut withdrawals = Vec::new();
    for comment in sorted(comments, |comment| (comment.stamp.clock, comment.id)) {
        let ThreadRecords { replies, changes } = by_thread.remove(&comment.id).unwrap_or_default();
        let mut thread = Thread::fold(comment, &replies, &changes);
        if let Some(thread) = &mut thread {
            thread.comment.answered |= imported.bare_approvals.contains(&comment.id);
        }
        let review = records.review.id;
        withdrawals.extend(withdrawal::notes(review, comment, &replies, &changes, thread.as_ref()));
        threads.extend(thread);
    }
    (threads, withdrawals)
}

impl Review {
    /// Whether the vetoes of this review still block once it is deleted. Anyone can write the record
    /// that deletes a review, so under a policy that record lifts nothing.
    pub fn vetoes_outlive_deletion(&self, has_policy: bool) -> bool {
        has_policy || self.deleted_despite_unseen_veto
    }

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
        if submitted { round.saturating_add(1) } else { round }
    }

    /// The round of the next thing that `person` writes: the one after their last submission, or
    /// that of the `snapshot` they are looking at if it is later.
    pub fn round_for(&self, person: &Author, snapshot: Option<&Snapshot>) -> u32 {
        let submitted = self.submissions_by(person).map(|submission| submission.round);
        let next = submitted.max().unwrap_or(0).saturating_add(1);
        match snapshot {
            Some(snapshot) => next.max(snapshot.record.round),
            None => next,
        }
    }

    /// The submissions of one reviewer, oldest first.
    pub fn submissions_by<'a>(
        &'a self,
        person: &Author,
    ) -> impl DoubleEndedIterator<Item = &'a SubmissionRecord> {
        self.submissions.iter().filter(move |submission| submission.stamp.author.is(person))
    }

    /// The submission with this id.
    pub fn submission(&self, id: SubmissionId) -> Option<&SubmissionRecord> {
        self.submissions.iter().find(|submission| submission.id == id)
    }

    /// Whether anyone has ever given this verdict, whether or not it still counts.
    pub fn has_verdict(&self, verdict: Verdict) -> bool {
        self.submissions.iter().any(|submission| submission.verdict == verdict)
    }

    /// The snapshot that was last taken of the work.
    pub fn latest_snapshot(&self) -> Option<&Snapshot> {
        self.snapshots_of_work().next_back()
    }

    /// The snapshot with this id, if it is here.
    pub fn snapshot(&self, id: SnapshotId) -> Option<&Snapshot> {
        self.snapshots.iter().find(|snapshot| snapshot.record.id == id)
    }

    /// The snapshot that a submission was about, if it is here with exactly that content.
    pub fn snapshot_of(&self, submission: &SubmissionRecord) -> Option<&Snapshot> {
        let snapshot = self.snapshot(submission.snapshot);
        snapshot.filter(|snapshot| snapshot.tree == submission.tree)
    }

    /// Whether the snapshot that a check ran on is here, with exactly that content.
    pub fn has_snapshot_of(&self, check: &CheckRecord) -> bool {
        self.snapshot(check.snapshot).is_some_and(|snapshot| snapshot.tree == check.tree)
    }

    /// The content of a round: what was last submitted in it, or else its latest snapshot.
    pub fn snapshot_in_round(&self, round: u32) -> Option<&Snapshot> {
        match self.submissions.iter().rfind(|submission| submission.round == round) {
            Some(submission) => self.snapshot_reviewed_in(submission),
            None => self.snapshots_of_work().rfind(|snapshot| snapshot.record.round == round),
        }
    }

    /// The guide, with the paths that its files have in `snapshot`.
    pub fn guide_in(&self, snapshot: SnapshotId) -> Option<Guide> {
        let (written_on, guide) = self.guide.as_ref()?;
        if guide.sections.is_empty() {
            return None;
        }
        Some(guide.with_paths(|path| self.follow(path, *written_on, snapshot)))
    }

    /// The snapshot whose lines the guide names.
    pub fn guide_snapshot(&self) -> Option<SnapshotId> {
        self.guide.as_ref().map(|(snapshot, _)| *snapshot)
    }

    /// The runs of the check `name` that a new run would supersede.
    pub fn latest_runs(&self, name: &str) -> Vec<CheckId> {
        latest_runs(&self.checks, name)
    }

    /// The commits that hold a snapshot's change, as last recorded.
    pub fn series(&self, snapshot: &Snapshot) -> Series {
        self.series_until(snapshot, u64::MAX)
    }

    /// The commits that held a snapshot's change at `clock`, ignoring later rewrites.
    pub fn series_until(&self, snapshot: &Snapshot, clock: u64) -> Series {
        let record = &snapshot.record;
        let mut rewrites = self.rewrites.iter().filter(|rewrite| rewrite.snapshot == record.id);
        match rewrites.rfind(|rewrite| rewrite.stamp.clock <= clock) {
            Some(rewrite) => rewrite.series.clone(),
            None => Series {
                base_commit: record.base_commit,
                head_commit: record.head_commit,
                uncommitted: record.uncommitted,
                commits: record.commits.clone(),
            },
        }
    }

    /// Finds the step of `snapshot` that `name` stands for, and the series that has it. Series from
    /// before a reword or a rebase are searched too, since a reader may still have one open.
    pub fn find_step(&self, snapshot: &Snapshot, name: &str) -> Result<(Series, Step)> {
        let latest = self.series(snapshot);
        let error = match latest.find(name) {
            Ok(step) => return Ok((latest, step)),
            Err(error) => error,
        };
        for rewrite in self.rewrites.iter().rev().filter(|it| it.snapshot == snapshot.record.id) {
            let before = self.series_until(snapshot, rewrite.stamp.clock.saturating_sub(1));
            if let Ok(step) = before.find(name) {
                return Ok((before, step));
            }
        }
        Err(error)
    }

    /// The thread that the comment `id` opened.
    pub fn thread(&self, id: MessageId) -> Option<&Thread> {
        self.threads.iter().find(|thread| thread.id() == id)
    }

    /// The thread that has the comment or the reply `id`.
    pub fn thread_of(&self, id: MessageId) -> Option<&Thread> {
        self.threads.iter().find(|thread| thread.has_message(id))
    }

    /// The thread that an agent's reply to `id` goes into. `id` may be that of a withdrawal's note.
    /// If nothing is left of the thread, the note of its comment stands in for it.
    pub fn thread_to_reply_in(&self, id: MessageId) -> Option<&Thread> {
        let note = |id| self.withdrawals.iter().find(|note| note.id() == id);
        let id = note(id).and_then(|note| note.withdrawal).map_or(id, |it| it.thread);
        self.thread(id).or_else(|| note(id))
    }

    /// The comment or reply with this id, unless it was deleted.
    pub fn message(&self, id: MessageId) -> Option<&Message> {
        self.threads.iter().flat_map(Thread::messages).find(|message| message.id == id)
    }

    /// The path in snapshot `to` of the file that snapshot `from` calls `path`.
    pub fn follow(&self, path: &RepoPath, from: SnapshotId, to: SnapshotId) -> RepoPath {
        let Some(from) = self.snapshot_index(from) else { return path.clone() };
        let Some(to) = self.snapshot_index(to) else { return path.clone() };
        // A snapshot's `moves` are those since the snapshot before it. So skip the moves of the
        // earlier of the two snapshots.
        let mut path = path;
        if from <= to {
            for snapshot in &self.snapshots[from + 1..=to] {
                path = Rename::forward(&snapshot.record.moves, path);
            }
        } else {
            for snapshot in self.snapshots[to + 1..=from].iter().rev() {
                path = Rename::backward(&snapshot.record.moves, path);
            }
        }
        path.clone()
    }

    fn snapshot_index(&self, id: SnapshotId) -> Option<usize> {
        // A reviewer's edits move no file, whatever the author had moved by then.
        let id = self.snapshot(id)?.record.edited_from.unwrap_or(id);
        self.snapshots.iter().position(|snapshot| snapshot.record.id == id)
    }
}
