//! From a commit to a review. What is unknown is skipped, and what is unreadable is reported.

use std::collections::HashMap;

use serde::{Deserialize, de::DeserializeOwned};
use uuid::Uuid;

use super::layout::{self, REVIEWS, record_path};
use crate::{
    error::{Error, ErrorCode, Result},
    git::{Repo, Tree, TreeWalk},
    model::{
        Author, BearsOn, ChangeRecord, CheckRecord, CommentRecord, Damaged, Entry, FORMAT,
        ImportRecord, Kind, MessageId, Oid, Records, ReplyRecord, RepoPath, Review, ReviewId,
        ReviewRecord, RoundRecord, Signable, SignedBlobs, Snapshot, SnapshotRecord,
        SubmissionRecord, TombstoneRecord, fold,
    },
};

const MISNAMED: &str = "its id does not match its name";

/// A review, with its records and the commit that they were read from.
#[derive(Clone, Debug)]
pub struct Stored {
    pub tip: Oid,
    pub records: Records,
    pub review: Review,
}

impl Stored {
    /// Reads every record in the commit `tip`. `None` if the review was purged.
    pub(super) fn read(repo: &Repo, id: ReviewId, tip: Oid) -> Result<Option<Self>> {
        let root = root_folder(repo, tip).map_err(|error| damaged_review(id, &error.message))?;
        if root.contains_key(layout::TOMBSTONE.as_bytes()) {
            return Ok(None);
        }
        let mut records = Records::new(read_header(repo, id, &root)?);
        let walk = TreeWalk::of_records(repo);
        let mut reader =
            RecordReader { repo, walk, root: &root, files: HashMap::new(), damaged: Vec::new() };
        records.rounds = reader.records(layout::ROUNDS, |round: &RoundRecord| Ok(round.id.0));
        records.comments =
            reader.records(layout::COMMENTS, |comment: &CommentRecord| Ok(comment.id.0));
        records.replies = reader.records(layout::REPLIES, |reply: &ReplyRecord| Ok(reply.id.0));
        records.changes = reader.records(layout::CHANGES, |change: &ChangeRecord| Ok(change.id.0));
        records.submissions =
            reader.records(layout::SUBMISSIONS, |submission| check_submission(submission, id));
        records.checks = reader.records(layout::CHECKS, |check: &CheckRecord| Ok(check.id.0));
        records.imports = reader.records(layout::IMPORTS, |import: &ImportRecord| Ok(import.id.0));
        records.snapshots = reader.snapshots();
        records.signatures = reader.signatures(&records);
        records.damaged = reader.damaged;
        Ok(Some(Self { tip, review: fold(&records), records }))
    }
}

/// Who purged the review whose commit is `tip`. `None` if its tombstone cannot be read.
pub(super) fn purged_by(repo: &Repo, tip: Oid) -> Option<Author> {
    // The name only improves an error message, so a failure to read it is not reported.
    let root = root_folder(repo, tip).unwrap_or_default();
    let tombstone = parse::<TombstoneRecord>(repo, root.get(layout::TOMBSTONE.as_bytes())?);
    tombstone.ok().map(|tombstone| tombstone.stamp.author)
}

/// The top folder of a review's commit.
pub(super) fn root_folder(repo: &Repo, tip: Oid) -> Result<Tree> {
    repo.tree(repo.commit(tip)?.tree)
}

/// The comments whose ids end in the two characters `pair`. This reads one folder and no record.
pub fn comment_ids(repo: &Repo, tip: Oid, pair: &str) -> Result<Vec<MessageId>> {
    let path = RepoPath::from(format!("{}/{pair}", layout::COMMENTS));
    let folder = repo.lookup(repo.commit(tip)?.tree, &path)?;
    let mut ids = Vec::new();
    for name in repo.folder(folder.as_ref())?.keys() {
        if let Some(stem) = name.strip_suffix(b".json")
            && let Ok(id) = Uuid::try_parse_ascii(stem)
        {
            ids.push(MessageId(id));
        }
    }
    Ok(ids)
}

/// Whether the review has anything from a pull request. This reads no record.
pub fn has_imports(repo: &Repo, tip: Oid) -> Result<bool> {
    Ok(root_folder(repo, tip)?.contains_key(layout::IMPORTS.as_bytes()))
}

/// Reads `review.json`, and refuses a review that this version would misread.
pub(super) fn read_header(repo: &Repo, id: ReviewId, root: &Tree) -> Result<ReviewRecord> {
    /// The part of the header that every format has.
    #[derive(Deserialize)]
    struct Version {
        format: u64,
        kind: Option<String>,
    }
    let newer = |what: String| {
        ErrorCode::NewerFormat.error(format!("Review {id} {what}"), "Upgrade suikou to open it.")
    };
    let unreadable = |reason: String| damaged_review(id, &format!("review.json: {reason}"));

    let Some(entry) = root.get(layout::HEADER.as_bytes()) else {
        return Err(damaged_review(id, "it has no review.json"));
    };
    let Version { format, kind } = parse(repo, entry).map_err(unreadable)?;
    if format != u64::from(FORMAT) {
        return Err(newer(format!("is in format {format}, and this suikou reads format {FORMAT}")));
    }
    let required = repo.folder(root.get(layout::REQUIRES.as_bytes()))?;
    let is_known = |name: &[u8]| layout::FEATURES.iter().any(|known| known.as_bytes() == name);
    if let Some(feature) = required.into_keys().find(|name| !is_known(name)) {
        let feature = RepoPath::from_bytes(feature).to_string();
        return Err(newer(format!("requires the feature {feature:?}")));
    }
    if let Some(kind) = kind
        && serde_json::from_value::<Kind>(kind.as_str().into()).is_err()
    {
        return Err(newer(format!("is of the unknown kind {kind:?}")));
    }
    let header: ReviewRecord = parse(repo, entry).map_err(unreadable)?;
    if header.id != id {
        return Err(unreadable(format!("it is that of {}", header.id)));
    }
    Ok(header)
}

fn damaged_review(id: ReviewId, reason: &str) -> Error {
    ErrorCode::DamagedReview.error(
        format!("Review {id} cannot be read: {reason}"),
        format!(
            "`git log {REVIEWS}{id}` shows its history. Move the ref back to a sound commit, or \
             fetch it again."
        ),
    )
}

/// An approval that was copied from another review, or written by an agent, must not count.
fn check_submission(submission: &SubmissionRecord, review: ReviewId) -> Result<Uuid, String> {
    if submission.review != review {
        return Err("it belongs to another review".to_owned());
    }
    if !submission.stamp.author.is_person() {
        return Err("only a person can submit".to_owned());
    }
    Ok(submission.id.0)
}

/// Reads one record. The error is the reason why it is damaged.
fn parse<T: DeserializeOwned>(repo: &Repo, entry: &Entry) -> Result<T, String> {
    let bytes = repo.blob(entry.id).map_err(|error| error.message)?;
    serde_json::from_slice(&bytes).map_err(|cause| cause.to_string())
}

fn parse_snapshot(
    repo: &Repo,
    walk: &TreeWalk,
    path: &RepoPath,
    entry: Entry,
) -> Result<Snapshot, String> {
    let folder = walk.tree(entry.id).map_err(|error| error.message)?;
    let file = folder.get(layout::SNAPSHOT.as_bytes()).ok_or("it has no snapshot.json")?;
    let record: SnapshotRecord = parse(repo, file)?;
    if record_path(layout::SNAPSHOTS, record.id) != *path {
        return Err(MISNAMED.to_owned());
    }
    Ok(Snapshot { record, tree: entry.id })
}

/// Reads the folders of one review, and collects what is damaged on the way.
struct RecordReader<'a> {
    repo: &'a Repo,
    walk: TreeWalk<'a>,
    root: &'a Tree,
    /// The files of the submissions and changes that were read, for pairing them with their
    /// signatures. They are kept because `walk` limits reading a folder twice.
    files: HashMap<RepoPath, Entry>,
    damaged: Vec<Damaged>,
}

impl RecordReader<'_> {
    /// The sound records in `folder`. `check` returns a record's id, or why it must not count.
    fn records<T: DeserializeOwned>(
        &mut self,
        folder: &str,
        check: impl Fn(&T) -> Result<Uuid, String>,
    ) -> Vec<T> {
        let mut records = Vec::new();
        for (path, entry) in self.record_files(folder) {
            let record = parse(self.repo, &entry).and_then(|record| {
                let is_in_place = record_path(folder, check(&record)?) == path;
                if is_in_place { Ok(record) } else { Err(MISNAMED.to_owned()) }
            });
            match record {
                Ok(record) => {
                    records.push(record);
                    if matches!(folder, layout::SUBMISSIONS | layout::CHANGES) {
                        self.files.insert(path, entry);
                    }
                }
                Err(reason) => self.report(path, entry, reason),
            }
        }
        records
    }

    fn snapshots(&mut self) -> Vec<Snapshot> {
        let mut snapshots = Vec::new();
        for (path, entry) in self.top_entries(layout::SNAPSHOTS) {
            if !entry.is_folder() {
                continue;
            }
            match parse_snapshot(self.repo, &self.walk, &path, entry) {
                Ok(snapshot) => snapshots.push(snapshot),
                Err(reason) => self.report(path, entry, reason),
            }
        }
        snapshots
    }

    /// The blobs of each signed record and of its signature. Signatures are not verified here,
    /// since that needs a policy's list of signers.
    fn signatures(&mut self, records: &Records) -> HashMap<Signable, SignedBlobs> {
        let mut signed = HashMap::new();
        if !self.root.contains_key(layout::SIGNATURES.as_bytes()) {
            return signed;
        }
        let mut files = std::mem::take(&mut self.files);
        for (path, entry) in self.top_entries(layout::SIGNATURES) {
            files.extend(self.entries(path, entry));
        }

        let submissions = records.submissions.iter().map(|record| Signable::Submission(record.id));
        let changes = records.changes.iter().map(|record| Signable::Change(record.id));
        for id in submissions.chain(changes) {
            let (record, signature) = layout::signed_paths(id);
            // A signature that is not a plain file is ignored. Anyone who can push could add one,
            // and that must not make the review unreadable.
            if let (Some(record), Some(signature)) = (files.get(&record), files.get(&signature))
                && *signature == Entry::file(signature.id)
            {
                signed.insert(id, SignedBlobs { record: record.id, signature: signature.id });
            }
        }
        signed
    }

    /// The JSON files of one kind of record. All kinds but rounds are spread over subfolders.
    fn record_files(&mut self, folder: &str) -> Vec<(RepoPath, Entry)> {
        let mut files = Vec::new();
        for (path, entry) in self.top_entries(folder) {
            if folder == layout::ROUNDS {
                files.push((path, entry));
            } else {
                files.extend(self.entries(path, entry));
            }
        }
        files.retain(|(path, _)| path.as_bytes().ends_with(b".json"));
        files
    }

    fn top_entries(&mut self, folder: &str) -> Vec<(RepoPath, Entry)> {
        match self.root.get(folder.as_bytes()) {
            Some(entry) => self.entries(folder.into(), *entry),
            None => Vec::new(),
        }
    }

    /// The entries of a folder. If `entry` is a file, it is returned itself, so that a misplaced
    /// record is reported as damaged.
    fn entries(&mut self, path: RepoPath, entry: Entry) -> Vec<(RepoPath, Entry)> {
        if !entry.is_folder() {
            return vec![(path, entry)];
        }
        match self.walk.tree(entry.id) {
            Ok(tree) => tree.into_iter().map(|(name, entry)| (path.join(&name), entry)).collect(),
            Err(error) => {
                self.report(path, entry, error.message);
                Vec::new()
            }
        }
    }

    fn report(&mut self, path: RepoPath, entry: Entry, reason: String) {
        let is_in = |folders: &[&str]| folders.iter().any(|it| path.is_within(&(*it).into()));
        let bears_on = if is_in(&[layout::SNAPSHOTS, layout::SUBMISSIONS, layout::CHANGES]) {
            BearsOn::Verdicts
        } else if is_in(&[layout::COMMENTS, layout::REPLIES]) {
            BearsOn::Threads
        } else if is_in(&[layout::CHECKS]) {
            BearsOn::Checks
        } else {
            BearsOn::Nothing
        };
        self.damaged.push(Damaged { path, object: entry.id, reason, bears_on });
    }
}
