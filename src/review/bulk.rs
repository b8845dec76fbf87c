//! Doing the same to thousands of reviews, on every core and in bounded memory.

use std::{num::NonZero, thread};

use super::workspace::Workspace;
use crate::error::Result;

/// Fewer items than this are not worth opening the repository again or starting threads.
const LEAST_ITEMS: usize = 32;
/// After this many items the repository is opened anew, which frees what was read.
const ITEMS_PER_HANDLE: usize = 250;
/// The number of threads is capped because each has its own caches, which take memory.
const MOST_THREADS: usize = 4;

/// Runs `work` on each item, and returns the results in order. `work` may be given a temporary
/// workspace, so the objects that it stages may be gone afterwards.
pub(super) fn map<T: Sync, R: Send>(
    workspace: &Workspace,
    items: &[T],
    work: impl Fn(&Workspace, &T) -> R + Sync,
) -> Result<Vec<R>> {
    let work_on = |workspace: &Workspace, items: &[T]| -> Vec<R> {
        items.iter().map(|item| work(workspace, item)).collect()
    };
    if items.len() < LEAST_ITEMS {
        return Ok(work_on(workspace, items));
    }
    let env = workspace.env();
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let mut results = Vec::with_capacity(items.len());
    for items in items.chunks(ITEMS_PER_HANDLE) {
        let repo = workspace.repo().reopen_for_bulk()?;
        thread::scope(|scope| {
            let mut threads = Vec::new();
            for share in items.chunks(items.len().div_ceil(cores.min(MOST_THREADS))) {
                let repo = repo.duplicate();
                threads.push(scope.spawn(move || work_on(&Workspace::new(env, repo), share)));
            }
            for thread in threads {
                results.extend(thread.join().expect("the work does not panic"));
            }
        });
    }
    Ok(results)
}

/// The workspace in which to write for this many reviews. Dropping it frees what was staged.
pub(super) fn writer(workspace: &Workspace, reviews: usize) -> Result<Workspace> {
    if reviews < LEAST_ITEMS {
        return Ok(workspace.clone());
    }
    Ok(Workspace::new(workspace.env(), workspace.repo().reopen_for_bulk()?))
}
