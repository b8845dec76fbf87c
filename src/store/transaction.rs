//! Adding records. Every action is one commit, which is either all there or not at all.

use serde::Serialize;
use uuid::Uuid;

use super::{
    layout::{self, record_path, stage_record},
    read::Stored,
    snapshot::{Origin, stage_snapshot},
    stamp::stamp_now,
    summary::Summary,
};
use crate::{
    error::Result,
    git::{Repo, WriteLock},
    model::{
        Change, ChangeId, ChangeRecord, Changeset, CheckRecord, CheckoutId, CommentRecord, Entry,
        FORMAT, ImportRecord, MessageId, Oid, Picture, Records, Rename, ReplyRecord, RepoPath,
        Review, ReviewId, ReviewRecord, Role, RoundId, RoundRecord, Sent, Signable, SignedBlobs,
        Snapshot, SnapshotId, Source, Stamp, SubmissionRecord, TombstoneRecord, fold, shorten,
    },
};

/// Records on their way into one commit. Dropping it writes nothing.
pub struct Transaction<'a> {
    repo: &'a Repo,
    lock: &'a WriteLock,
    parent: Option<Oid>,
    /// The earlier records, and those that were added.
    records: Records,
    added: Vec<(RepoPath, Entry)>,
    last_stamp: Stamp,
    subject: String,
    affects_verdict: bool,
    /// Whether a snapshot, a check or a question was added.
    awaits_response: bool,
    postable: Vec<Uuid>,
}

/// How soon other clones need a commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Urgency {
    /// Someone has to act on it: it has a verdict, a question or new content.
    Now,
    CanWait,
}

impl<'a> Transaction<'a> {
    /// Adds to a review, in the name of `role`.
    pub fn new(repo: &'a Repo, lock: &'a WriteLock, stored: &Stored, role: Role) -> Self {
        let stamp = stamp_now(repo, role, stored.review.clock);
        Self::after(repo, lock, Some(stored.tip), stored.records.clone(), stamp)
    }

    /// Begins a review, in the name of `role`.
    pub fn create(
        repo: &'a Repo,
        lock: &'a WriteLock,
        role: Role,
        id: ReviewId,
        name: String,
        source: Source,
        home: CheckoutId,
    ) -> Result<Self> {
        let stamp = stamp_now(repo, role, 1);
        let header = ReviewRecord { format: FORMAT, id, name, source, home, stamp: stamp.clone() };
        let entry = stage_record(repo, &header)?;
        let mut transaction = Self::after(repo, lock, None, Records::new(header), stamp);
        transaction.added.push((layout::HEADER.into(), entry));
        Ok(transaction)
    }

    fn after(
        repo: &'a Repo,
        lock: &'a WriteLock,
        parent: Option<Oid>,
        records: Records,
        last_stamp: Stamp,
    ) -> Self {
        Self {
            repo,
            lock,
            parent,
            records,
            added: Vec::new(),
            last_stamp,
            subject: String::new(),
            affects_verdict: false,
            awaits_response: false,
            postable: Vec::new(),
        }
    }

    /// Marks what is added with the name of an agent other than the author, if there is one.
    pub fn by_agent(mut self, name: Option<&str>) -> Self {
        self.last_stamp.author.agent = name.map(str::to_owned);
        self
    }

    /// The write lock, for private state that has to change together with the review.
    pub fn lock(&self) -> &'a WriteLock {
        self.lock
    }

    /// Sets the commit's subject.
    pub fn describe(&mut self, subject: impl AsRef<str>) {
        self.subject = shorten(subject.as_ref(), 100);
    }

    /// The review as it will be once this is committed.
    pub fn review(&self) -> Review {
        fold(&self.records)
    }

    /// The stamp for the next record. Each gets its own clock, so the records of one commit keep
    /// the order that they were added in.
    pub fn next_stamp(&mut self) -> Stamp {
        self.last_stamp.clock = self.last_stamp.clock.saturating_add(1);
        self.last_stamp.clone()
    }

    /// An id for a new comment or reply in this review.
    pub fn new_message_id(&self) -> MessageId {
        MessageId::within(self.records.review.id, Uuid::now_v7())
    }

    pub fn add_comment(&mut self, record: CommentRecord) -> Result<()> {
        self.add(layout::COMMENTS, record.id.0, &record)?;
        // A comment on an unchanged file keeps that file in the review. Its blob may be gone, if
        // the base was rewritten and `git gc` ran while the comment was a draft. The comment then
        // has only the lines that it quotes.
        if let Some(blob) = record.context.file.filter(|blob| self.repo.has(*blob)) {
            self.repo.keep_blobs([blob])?;
            self.added.push((layout::kept_file_path(blob), Entry::file(blob)));
        }
        self.awaits_response |= record.sent == Sent::Ask;
        self.postable.extend(record.stamp.author.is_person().then_some(record.id.0));
        self.records.comments.push(record);
        Ok(())
    }

    pub fn add_reply(&mut self, record: ReplyRecord) -> Result<()> {
        self.add(layout::REPLIES, record.id.0, &record)?;
        self.awaits_response |= record.sent == Sent::Ask;
        self.postable.push(record.id.0);
        self.records.replies.push(record);
        Ok(())
    }

    /// Stores a picture that a message shows, unless the review has it.
    pub fn add_picture(&mut self, picture: &Picture) -> Result<()> {
        let path = layout::picture_path(&picture.name);
        let is_added = self.added.iter().any(|(known, _)| *known == path);
        if !is_added && self.repo.lookup(self.repo.tree_of(self.parent)?, &path)?.is_none() {
            self.added.push((path, Entry::file(self.repo.stage_blob(picture.bytes.clone())?)));
        }
        Ok(())
    }

    pub fn add_import(&mut self, record: ImportRecord) -> Result<()> {
        self.add(layout::IMPORTS, record.id.0, &record)?;
        self.records.imports.push(record);
        Ok(())
    }

    /// Adds a check's result. Its output has to be staged already.
    pub fn add_check(&mut self, record: CheckRecord) -> Result<()> {
        self.add(layout::CHECKS, record.id.0, &record)?;
        self.added.push((layout::check_output_path(record.id), Entry::file(record.output)));
        self.awaits_response = true;
        self.records.checks.push(record);
        Ok(())
    }

    pub fn add_submission(&mut self, record: SubmissionRecord) -> Result<()> {
        self.open_round(record.round, record.snapshot)?;
        self.add(layout::SUBMISSIONS, record.id.0, &record)?;
        self.postable.push(record.id.0);
        self.records.submissions.push(record);
        self.affects_verdict = true;
        Ok(())
    }

    pub fn add_change(&mut self, round: u32, change: Change) -> Result<()> {
        self.affects_verdict |=
            matches!(change, Change::DeleteReview { .. } | Change::EditsMade { .. });
        if matches!(change, Change::Follow { .. }) {
            self.require(layout::FOLLOW)?;
        }
        self.add_change_as(ChangeId(Uuid::now_v7()), round, change)
    }

    /// Has a suikou that does not know `feature` refuse the review.
    fn require(&mut self, feature: &str) -> Result<()> {
        let path = RepoPath::from(layout::REQUIRES).join(feature.as_bytes());
        self.added.retain(|(known, _)| *known != path);
        self.added.push((path, Entry::file(self.repo.stage_blob(Vec::new())?)));
        Ok(())
    }

    /// Adds a change that dismisses something, and returns its id.
    pub fn add_dismissal(&mut self, round: u32, change: Change) -> Result<ChangeId> {
        self.affects_verdict = true;
        let id = ChangeId(Uuid::now_v7());
        self.add_change_as(id, round, change)?;
        Ok(id)
    }

    fn add_change_as(&mut self, id: ChangeId, round: u32, change: Change) -> Result<()> {
        let record = ChangeRecord { id, round, change, stamp: self.next_stamp() };
        self.add(layout::CHANGES, id.0, &record)?;
        if matches!(record.change, Change::Edit { .. } | Change::Delete { .. }) {
            self.postable.push(id.0);
        }
        self.records.changes.push(record);
        Ok(())
    }

    /// Signs the exact bytes of a record that this transaction adds, with the user's SSH key.
    pub fn sign(&mut self, id: Signable) -> Result<()> {
        let (record_path, signature_path) = layout::signed_paths(id);
        let added = self.added.iter().find(|(path, _)| *path == record_path);
        let (_, entry) = added.expect("a record is added before it is signed");
        let record = entry.id;
        let signature = self.repo.sign(&self.repo.blob(record)?)?;
        let signature = self.repo.stage_blob(signature)?;
        self.added.push((signature_path, Entry::file(signature)));
        self.records.signatures.insert(id, SignedBlobs { record, signature });
        Ok(())
    }

    /// Adds a snapshot of `change`. `moves` are the renames since the last snapshot.
    pub fn add_snapshot(
        &mut self,
        round: u32,
        change: &Changeset,
        moves: Vec<Rename>,
    ) -> Result<SnapshotId> {
        let id = self.add_snapshot_from(Origin::Work(moves), round, change)?.record.id;
        self.open_round(round, id)?;
        Ok(id)
    }

    /// Adds a snapshot of `change`, which is the snapshot `shown` with a reviewer's edits.
    pub fn add_edited_snapshot(
        &mut self,
        round: u32,
        change: &Changeset,
        shown: &Snapshot,
    ) -> Result<Snapshot> {
        self.require(layout::EDITS)?;
        self.add_snapshot_from(Origin::EditsTo(shown), round, change)
    }

    fn add_snapshot_from(
        &mut self,
        origin: Origin,
        round: u32,
        change: &Changeset,
    ) -> Result<Snapshot> {
        let snapshot = stage_snapshot(self.repo, change, round, origin, self.next_stamp())?;
        let path = record_path(layout::SNAPSHOTS, snapshot.record.id);
        self.added.push((path, Entry::folder(snapshot.tree)));
        self.awaits_response = true;
        self.records.snapshots.push(snapshot.clone());
        Ok(snapshot)
    }

    /// Adds the record of a round, unless there is one with that number.
    fn open_round(&mut self, number: u32, snapshot: SnapshotId) -> Result<()> {
        if self.records.rounds.iter().any(|round| round.number == number) {
            return Ok(());
        }
        let id = RoundId(Uuid::now_v7());
        let record = RoundRecord { id, number, snapshot, stamp: self.next_stamp() };
        self.add(layout::ROUNDS, id.0, &record)?;
        self.records.rounds.push(record);
        Ok(())
    }

    fn add(&mut self, folder: &str, id: Uuid, record: &impl Serialize) -> Result<()> {
        let entry = stage_record(self.repo, record)?;
        self.added.push((record_path(folder, id), entry));
        Ok(())
    }

    /// The ids of what was added that a pull request may get: what people wrote, and all replies.
    pub fn postable(&self) -> &[Uuid] {
        &self.postable
    }

    pub fn is_empty(&self) -> bool {
        self.added.is_empty()
    }

    /// Whether all that was added is replies.
    pub fn has_only_replies(&self) -> bool {
        self.added.iter().all(|(path, _)| path.is_within(&layout::REPLIES.into()))
    }

    /// Whether a record was added that gives a verdict or takes one away.
    pub fn affects_verdict(&self) -> bool {
        self.affects_verdict
    }

    /// How soon other clones need what was added.
    pub fn urgency(&self) -> Urgency {
        if self.affects_verdict || self.awaits_response { Urgency::Now } else { Urgency::CanWait }
    }

    /// Stages the commit. It is written once its `tip` is given to the store as a ref's target.
    pub fn stage(self) -> Result<Stored> {
        let base = self.repo.tree_of(self.parent)?;
        let additions = self.added.iter().map(|(path, entry)| (path, Some(*entry)));
        let tree = self.repo.edit_tree(Some(base), additions)?;
        let review = fold(&self.records);
        let message = Summary::of(&review, self.last_stamp.time).commit_message(&self.subject);
        let tip =
            self.repo.stage_commit(tree, self.parent.as_slice(), &self.last_stamp, &message)?;
        Ok(Stored { tip, records: self.records, review })
    }
}

/// Stages the commit that replaces a purged review. It has no parent, so the history goes too.
pub fn stage_tombstone(repo: &Repo, id: ReviewId) -> Result<Oid> {
    let record = TombstoneRecord { format: FORMAT, id, stamp: stamp_now(repo, Role::Agent, 1) };
    let entry = stage_record(repo, &record)?;
    let tree = repo.edit_tree(None, [(&layout::TOMBSTONE.into(), Some(entry))])?;
    repo.stage_commit(tree, &[], &record.stamp, "Purge the review\n")
}
