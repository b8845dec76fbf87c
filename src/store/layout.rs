//! Where each record lives, and the form that it is stored in.

use std::fmt::Display;

use serde::Serialize;

use crate::{
    error::Result,
    git::Repo,
    model::{CheckId, Entry, Oid, PictureName, RepoPath, ReviewId, Signable},
};

pub const REVIEWS: &str = "refs/suikou/reviews/";
/// The prefix for reviews on a host that accepts only branches.
pub const REVIEW_BRANCHES: &str = "refs/heads/suikou/";

pub const HEADER: &str = "review.json";
pub const TOMBSTONE: &str = "purged.json";
/// The folder with an entry for each feature that suikou must know in order to open the review.
pub const REQUIRES: &str = "requires";
/// The feature of a review that took over vetoes. A reader that skipped them would approve wrongly.
pub const FOLLOW: &str = "follow";
/// The feature of a review with an approval with edits. A reader that lacked it would take the
/// edited snapshot for the author's work, and so call that approved.
pub const EDITS: &str = "edits";
/// The features that this version knows.
pub const FEATURES: [&str; 2] = [FOLLOW, EDITS];

pub const ROUNDS: &str = "rounds";
pub const SNAPSHOTS: &str = "snapshots";
pub const COMMENTS: &str = "comments";
pub const REPLIES: &str = "replies";
pub const SUBMISSIONS: &str = "submissions";
pub const CHANGES: &str = "changes";
pub const CHECKS: &str = "checks";
pub const IMPORTS: &str = "imports";
pub const SIGNATURES: &str = "signatures";
/// The unchanged files that comments are on.
const FILES: &str = "files";
const PICTURES: &str = "pictures";

/// The record in a snapshot's folder. Beside it, `OLD` and `NEW` hold the files before and after
/// the change.
pub const SNAPSHOT: &str = "snapshot.json";
pub const OLD: &str = "old";
pub const NEW: &str = "new";

/// The full name of a review's ref.
pub fn review_ref(id: ReviewId) -> String {
    format!("{REVIEWS}{id}")
}

/// The path of a record in its review's tree.
///
/// Most kinds are spread over folders named by the random end of the id. Each write then stores
/// one small tree anew, and not a list of every record.
pub fn record_path(folder: &str, id: impl Display) -> RepoPath {
    let id = id.to_string();
    RepoPath::from(match folder {
        SNAPSHOTS => format!("{folder}/{id}"),
        ROUNDS => format!("{folder}/{id}.json"),
        _ => format!("{folder}/{}/{id}.json", subfolder(&id)),
    })
}

/// Where the end of a check's output is kept.
pub fn check_output_path(id: CheckId) -> RepoPath {
    let id = id.to_string();
    RepoPath::from(format!("{CHECKS}/{}/{id}.log", subfolder(&id)))
}

/// The paths of a record and of its signature.
pub fn signed_paths(record: Signable) -> (RepoPath, RepoPath) {
    let (folder, id) = match record {
        Signable::Submission(id) => (SUBMISSIONS, id.to_string()),
        Signable::Change(id) => (CHANGES, id.to_string()),
    };
    let signature = format!("{SIGNATURES}/{}/{id}.sig", subfolder(&id));
    (record_path(folder, id), signature.into())
}

/// Where a review keeps an unchanged file that has a comment. It is named by its blob, so two
/// clones never write different bytes under one name.
pub fn kept_file_path(blob: Oid) -> RepoPath {
    let id = blob.to_string();
    RepoPath::from(format!("{FILES}/{}/{id}", subfolder(&id)))
}

/// Where a review keeps a picture that a message shows. It too is named by its content.
pub fn picture_path(name: &PictureName) -> RepoPath {
    RepoPath::from(format!("{PICTURES}/{}/{name}", subfolder(name.hash())))
}

/// The subfolder for a file that is named after `id`: the id's last two characters.
fn subfolder(id: &str) -> &str {
    &id[id.len() - 2..]
}

/// Stages a record as indented JSON, which reads well in `git show`.
pub fn stage_record(repo: &Repo, record: &impl Serialize) -> Result<Entry> {
    let mut json = serde_json::to_vec_pretty(record).expect("records have only string keys");
    json.push(b'\n');
    Ok(Entry::file(repo.stage_blob(json)?))
}
