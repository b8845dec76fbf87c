//! A review is a pure function of its set of records, whatever order they arrived in.

use std::collections::{BTreeSet, HashMap};

use super::{
    Author, Change, ChangeRecord, CheckRecord, CommentRecord, Damaged, Dismissal, DismissalNote,
    Dismissed, Guide, ImportRecord, MessageId, ReplyRecord, Review, ReviewRecord, RoundRecord,
    Signable, SignedBlobs, Snapshot, Stamp, SubmissionRecord, Thread, Verdict,
    import::ImportedMessages,
    review::{Description, Rewrite, latest_runs},
    withdrawal,
};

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
