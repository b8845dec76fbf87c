//! Reading a review's *footprint*: the paths that its snapshots change. The gate uses it to skip
//! reviews that cannot be about a change, since it takes far fewer records than the whole review.

use serde::{Deserialize, de::DeserializeOwned};

use super::{layout, read::root_folder, snapshot::embedded_files};
use crate::{
    error::Result,
    git::Repo,
    model::{Entry, FileChange, Footprint, Oid, OversizedFile},
};

/// The part of a snapshot's record that names files which its folder does not hold.
#[derive(Deserialize)]
struct OversizedFiles {
    oversized: Vec<OversizedFile>,
}

/// The part of a submission that names its snapshot's folder.
#[derive(Deserialize)]
struct Subject {
    tree: Oid,
}

/// The footprint of the review in the commit `tip`. `None` if damage could be hiding a part of it.
pub fn read_footprint(repo: &Repo, tip: Oid) -> Option<Footprint> {
    // Without a footprint the review is read in full, which reports whatever is wrong with it.
    try_read(repo, tip).unwrap_or(None)
}

fn try_read(repo: &Repo, tip: Oid) -> Result<Option<Footprint>> {
    let root = root_folder(repo, tip)?;
    let snapshots = repo.folder(root.get(layout::SNAPSHOTS.as_bytes()))?;
    let mut footprint = Footprint::default();
    for snapshot in snapshots.values() {
        let record = repo.lookup(snapshot.id, &layout::SNAPSHOT.into())?;
        let Some(OversizedFiles { oversized }) = parse(repo, record)? else { return Ok(None) };
        for OversizedFile { path, old_path, old, new } in oversized {
            footprint.add(FileChange { path, old_path, old, new, oversized: true });
        }
        for file in embedded_files(repo, snapshot.id)? {
            footprint.add(file);
        }
    }

    // A veto counts even if its snapshot has been removed from the review. Its paths are then
    // unknown, so the review must not be skipped.
    for folder in repo.folder(root.get(layout::SUBMISSIONS.as_bytes()))?.values() {
        for submission in repo.tree(folder.id)?.into_values() {
            let Some(Subject { tree }) = parse(repo, Some(submission))? else { return Ok(None) };
            if !snapshots.values().any(|snapshot| snapshot.id == tree) {
                return Ok(None);
            }
        }
    }
    Ok(Some(footprint))
}

/// `None` if the record is missing or malformed.
fn parse<T: DeserializeOwned>(repo: &Repo, record: Option<Entry>) -> Result<Option<T>> {
    let Some(record) = record else { return Ok(None) };
    Ok(serde_json::from_slice(&repo.blob(record.id)?).ok())
}
