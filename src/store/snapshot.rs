//! A snapshot's folder: `snapshot.json`, with the reviewed files beside it in `old/` and `new/`.

use std::collections::BTreeSet;

use uuid::Uuid;

use super::{
    layout::{self, stage_record},
    read::root_folder,
};
use crate::{
    error::{ErrorCode, Result},
    git::Repo,
    model::{
        Changeset, CommitSummary, FileChange, Mode, Oid, OversizedFile, Rename, RepoPath, Series,
        Snapshot, SnapshotId, SnapshotRecord, Stamp,
    },
};

/// The most files that are listed from a snapshot. It is far above `limits.files`, and only stops a
/// hostile tree that repeats its folders, which would take for ever to list.
const MOST_FILES: usize = 1_000_000;
const LONGEST_COMMIT_MESSAGE: usize = 8000;

/// Where the content of a snapshot comes from.
pub(super) enum Origin<'a> {
    /// It is the author's work. These are the renames since the last snapshot.
    Work(Vec<Rename>),
    /// It is this snapshot, with a reviewer's edits.
    EditsTo(&'a Snapshot),
}

/// Stages the folder for a snapshot of `change`.
///
/// The change's commits are named as data and never made parents. That would publish unpushed
/// history, and break shallow clones.
pub(super) fn stage_snapshot(
    repo: &Repo,
    change: &Changeset,
    round: u32,
    origin: Origin,
    stamp: Stamp,
) -> Result<Snapshot> {
    let mut contents = Vec::new();
    let mut renames = Vec::new();
    let mut oversized = Vec::new();
    for file in &change.files {
        if file.oversized {
            let FileChange { path, old_path, old, new, .. } = file.clone();
            oversized.push(OversizedFile { path, old_path, old, new });
            continue;
        }
        contents.push((RepoPath::from(layout::OLD).join(file.base_path().as_bytes()), file.old));
        contents.push((RepoPath::from(layout::NEW).join(file.path.as_bytes()), file.new));
        if let Some(from) = &file.old_path {
            renames.push(Rename { from: from.clone(), to: file.path.clone() });
        }
    }
    let entries = contents.iter().filter_map(|(_, entry)| *entry);
    let blobs = entries.filter(|entry| entry.mode != Mode::Submodule);
    repo.keep_blobs(blobs.map(|entry| entry.id))?;

    let (commits, moves, edited_from) = match origin {
        Origin::Work(moves) => (summarise_commits(repo, change)?, moves, None),
        // A reviewer's clone may lack the commits.
        Origin::EditsTo(shown) => (shown.record.commits.clone(), Vec::new(), Some(shown.record.id)),
    };
    let record = SnapshotRecord {
        id: SnapshotId(Uuid::now_v7()),
        round,
        base_commit: change.base_commit,
        head_commit: change.head_commit,
        uncommitted: change.uncommitted,
        commits,
        renames,
        moves,
        oversized,
        left_out: change.left_out.clone(),
        untracked: change.untracked.clone(),
        unfiltered: change.unfiltered.clone(),
        project_commit: change.project_commit,
        edited_from,
        stamp,
    };
    contents.push((layout::SNAPSHOT.into(), Some(stage_record(repo, &record)?)));
    let tree = repo.edit_tree(None, contents.iter().map(|(path, entry)| (path, *entry)))?;
    Ok(Snapshot { record, tree })
}

/// Describes the commits of `change`, for a record. They must all be in this repository.
pub fn read_series(repo: &Repo, change: &Changeset) -> Result<Series> {
    Ok(Series {
        base_commit: change.base_commit,
        head_commit: change.head_commit,
        uncommitted: change.uncommitted,
        commits: summarise_commits(repo, change)?,
    })
}

fn summarise_commits(repo: &Repo, change: &Changeset) -> Result<Vec<CommitSummary>> {
    let mut summaries = Vec::new();
    if let Some(head) = change.head_commit
        && change.base_commit != Some(head)
    {
        for id in repo.commits_between(change.base_commit, head, Series::MOST_COMMITS)? {
            let commit = repo.commit(id)?;
            let message = commit.message.trim_end().chars().take(LONGEST_COMMIT_MESSAGE).collect();
            let author_email = Some(commit.author_email);
            summaries.push(CommitSummary { id, author: commit.author, author_email, message });
        }
    }
    Ok(summaries)
}

/// The content of a snapshot.
pub(super) fn read_changeset(repo: &Repo, snapshot: &Snapshot) -> Result<Changeset> {
    let record = &snapshot.record;
    let files = embedded_files(repo, snapshot.tree)?;
    let mut change = Changeset {
        files,
        left_out: record.left_out.clone(),
        untracked: record.untracked.clone(),
        unfiltered: record.unfiltered.clone(),
        base_commit: record.base_commit,
        head_commit: record.head_commit,
        uncommitted: record.uncommitted,
        project_commit: record.project_commit,
    };
    change.join_renames(&record.renames);
    for OversizedFile { path, old_path, old, new } in record.oversized.iter().cloned() {
        change.files.push(FileChange { path, old_path, old, new, oversized: true });
    }
    change.files.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(change)
}

/// The folder of each snapshot in the commit `tip`, whether or not its record can be read.
pub fn snapshot_folders(repo: &Repo, tip: Oid) -> Result<Vec<Oid>> {
    let root = root_folder(repo, tip)?;
    let snapshots = repo.folder(root.get(layout::SNAPSHOTS.as_bytes()))?;
    let folders = snapshots.values().filter(|entry| entry.is_folder());
    // One folder may stand under any number of names.
    let distinct: BTreeSet<Oid> = folders.map(|entry| entry.id).collect();
    Ok(distinct.into_iter().collect())
}

/// The files in a snapshot's folder. Without the record, a rename shows as a deletion and an
/// addition, and oversized files are missing.
pub fn embedded_files(repo: &Repo, snapshot: Oid) -> Result<Vec<FileChange>> {
    let folder = repo.tree(snapshot)?;
    let side = |name: &str| folder.get(name.as_bytes()).map(|entry| entry.id);
    let files = repo.changed_files(side(layout::OLD), side(layout::NEW), MOST_FILES)?;
    if files.len() > MOST_FILES {
        let message = format!("A snapshot is over the limit of {MOST_FILES} files");
        return Err(
            ErrorCode::TooLarge.error(message, "Delete this review, and make a smaller one.")
        );
    }
    Ok(files)
}
