//! A review's present state, and how to find things in it. `fold` works it out from the records.

use std::collections::{BTreeSet, HashMap};

use super::{
    Author, CheckId, CheckRecord, CheckoutId, Dismissal, EarlierVeto, Guide, Message, MessageId,
    Oid, Policy, Rename, RepoPath, ReviewId, Series, Signable, SignedBlobs, SnapshotId,
    SnapshotRecord, Source, Stamp, Step, SubmissionId, SubmissionRecord, Thread, Verdict,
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
    pub(super) guide: Option<(SnapshotId, Guide)>,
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

/// The runs of this name that no other supersedes.
pub(super) fn latest_runs(checks: &[CheckRecord], name: &str) -> Vec<CheckId> {
    let runs = checks.iter().filter(|run| run.name == name);
    let superseded: BTreeSet<_> = runs.clone().flat_map(|run| &run.supersedes).flatten().collect();
    runs.map(|run| run.id).filter(|id| !superseded.contains(id)).collect()
}
