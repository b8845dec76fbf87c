//! Reading the folders of a tree that may be hostile, such as one from a remote.
//!
//! A tree can name the same folder twice at each of 40 levels, so 40 objects can stand for 2^40
//! folders. Reading each object once costs no more than fetching it did. So only the bytes that are
//! read *again* count against a limit.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
};

use crate::{
    error::{Error, ErrorCode, Result},
    git::{Repo, Tree},
    model::Oid,
};

/// The limit for a project's files, where some folders are copies of others.
const REPEATED_FILES_BYTES: usize = 16 << 20;

/// The limit for a review's records. Each is named by its id, so no two sound folders are the same.
const REPEATED_RECORDS_BYTES: usize = 4 << 10;

/// About what an entry of a tree takes, besides its name.
const ENTRY_BYTES: usize = 32;

/// Reads trees, and fails once it has read too many of them twice.
pub struct TreeWalk<'a> {
    repo: &'a Repo,
    seen: RefCell<HashMap<Oid, Seen>>,
    /// How many more bytes of folders may be read again.
    allowance: Cell<usize>,
}

struct Seen {
    bytes: usize,
    /// Kept once the folder is read a second time. Most are read only once.
    tree: Option<Tree>,
}

impl<'a> TreeWalk<'a> {
    /// A walk through folders of reviewed files.
    pub(in crate::git) fn of_files(repo: &'a Repo) -> Self {
        Self { repo, seen: RefCell::default(), allowance: Cell::new(REPEATED_FILES_BYTES) }
    }

    /// A walk through folders of records.
    pub fn of_records(repo: &'a Repo) -> Self {
        Self { repo, seen: RefCell::default(), allowance: Cell::new(REPEATED_RECORDS_BYTES) }
    }

    /// Lets this many more bytes be read again.
    pub(in crate::git) fn allow(&self, bytes: usize) {
        self.allowance.set(self.allowance.get().saturating_add(bytes));
    }

    /// The entries of the tree `id`, unless it has been read before and the limit is reached.
    pub fn tree(&self, id: Oid) -> Result<Tree> {
        let mut all_seen = self.seen.borrow_mut();
        let Some(seen) = all_seen.get_mut(&id) else {
            let tree = self.repo.tree(id)?;
            let entry_bytes: usize = tree.keys().map(|name| ENTRY_BYTES + name.len()).sum();
            all_seen.insert(id, Seen { bytes: ENTRY_BYTES + entry_bytes, tree: None });
            return Ok(tree);
        };
        let left = self.allowance.get().checked_sub(seen.bytes);
        self.allowance.set(left.ok_or_else(|| too_repetitive(id))?);
        match &seen.tree {
            Some(tree) => Ok(tree.clone()),
            None => Ok(seen.tree.insert(self.repo.tree(id)?).clone()),
        }
    }
}

fn too_repetitive(id: Oid) -> Error {
    oversized_tree(&format!("repeats its folders too often to be read ({})", id.short()))
}

/// The error for a tree that no real project has. `fault` completes "A tree …".
pub(in crate::git) fn oversized_tree(fault: &str) -> Error {
    let hint = "Find the commit that brought it with `git log`. If that is a review's, remove the \
                review with `suikou review delete --purge`.";
    ErrorCode::TooLarge.error(format!("A tree {fault}"), hint)
}
