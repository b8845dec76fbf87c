//! Merging two copies of a review: the union of their records. There are no conflicts.

use super::{
    layout,
    read::{Stored, read_header, root_folder},
    stamp::stamp_now,
    summary::Summary,
};
use crate::{
    error::{Error, ErrorCode, Result},
    git::{Repo, TreeWalk},
    model::{Entry, Oid, RepoPath, ReviewId, Role},
};

/// How deep folders are merged. Records lie two deep, and a hostile tree could otherwise overflow
/// the stack.
const DEEPEST: usize = 32;

/// Whether the commit `tip` is what remains of a purged review.
pub fn is_tombstone(repo: &Repo, tip: Oid) -> Result<bool> {
    Ok(root_folder(repo, tip)?.contains_key(layout::TOMBSTONE.as_bytes()))
}

/// The commit that holds both copies: one of the two if it already does, or else a staged one.
pub fn merge(repo: &Repo, id: ReviewId, ours: Option<Oid>, theirs: Oid) -> Result<Oid> {
    // A purged copy (a *tombstone*) always wins. If both are purged, taking theirs makes all clones
    // agree.
    if is_tombstone(repo, theirs)? {
        return Ok(theirs);
    }
    let their_header = read_header(repo, id, &root_folder(repo, theirs)?);
    let Some(ours) = ours else {
        return match their_header {
            // A review from a later version is kept, so that opening it can say to upgrade.
            Err(error) if error.code != ErrorCode::NewerFormat => Err(error),
            _ => Ok(theirs),
        };
    };
    if ours == theirs || is_tombstone(repo, ours)? {
        return Ok(ours);
    }

    let our_tree = repo.commit(ours)?.tree;
    let their_tree = repo.commit(theirs)?.tree;
    let walk = TreeWalk::of_records(repo);
    let merged = union(repo, &walk, &RepoPath::default(), our_tree, their_tree);
    let tree = match (merged, their_header) {
        (Ok(tree), _) => tree,
        // A later version may merge by other rules, so this need not be tampering.
        (Err(_), Err(newer)) if newer.code == ErrorCode::NewerFormat => return Err(newer),
        (Err(error), _) => {
            let message = format!("Review {id} was left unmerged: {}", error.message);
            return Err(Error { message, ..error });
        }
    };
    // Being a descendant is not enough, since a later commit could have dropped a record.
    if tree == our_tree && repo.is_ancestor(theirs, ours)? {
        return Ok(ours);
    }
    if tree == their_tree && repo.is_ancestor(ours, theirs)? {
        return Ok(theirs);
    }
    stage_merge_commit(repo, id, tree, &[ours, theirs])
}

fn stage_merge_commit(repo: &Repo, id: ReviewId, tree: Oid, parents: &[Oid]) -> Result<Oid> {
    const SUBJECT: &str = "Merge two copies of the review";
    let stamp = stamp_now(repo, Role::Agent, 0);
    let plain = repo.stage_commit(tree, parents, &stamp, SUBJECT)?;
    // A review that this version cannot read is still merged. It only goes without trailers.
    let Ok(Some(stored)) = Stored::read(repo, id, plain) else { return Ok(plain) };
    let message = Summary::of(&stored.review, stamp.time).commit_message(SUBJECT);
    repo.stage_commit(tree, parents, &stamp, &message)
}

/// Stages the union of two versions of the folder at `path`.
fn union(repo: &Repo, walk: &TreeWalk, path: &RepoPath, ours: Oid, theirs: Oid) -> Result<Oid> {
    if ours == theirs {
        return Ok(ours);
    }
    // A snapshot's folder is one unit. A file added to it would change what was approved.
    let holds_snapshots = path.as_bytes() == layout::SNAPSHOTS.as_bytes();
    let may_descend = !holds_snapshots && path.components().count() < DEEPEST;

    let mut tree = walk.tree(ours)?;
    for (name, their) in walk.tree(theirs)? {
        let merged = match tree.get(&name) {
            None => their,
            Some(our) if *our == their => continue,
            Some(our) if may_descend && our.is_folder() && their.is_folder() => {
                Entry::folder(union(repo, walk, &path.join(&name), our.id, their.id)?)
            }
            Some(_) => return Err(tampered(&path.join(&name))),
        };
        tree.insert(name, merged);
    }
    repo.stage_tree(tree)
}

fn tampered(path: &RepoPath) -> Error {
    ErrorCode::SyncFailed.error(
        format!("the two copies hold different bytes in {path}, so one was tampered with"),
        "Find the commit that changed it with `git log`, and delete the ref of the copy that has it.",
    )
}
