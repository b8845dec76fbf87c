//! Sharing work among the cores.

use std::{num::NonZero, thread};

use parking_lot::Mutex;

/// Each thread holds a syntax tree, which takes many times the size of its text.
const MOST_THREADS: usize = 4;

/// The results of `work` on each item, in order. A thread that is done with one item takes the
/// next, since files differ so much in size.
pub(super) fn map<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let threads = cores.min(MOST_THREADS).min(items.len());
    let queue = Mutex::new(items.into_iter().enumerate());
    let take_items = || {
        let mut results = Vec::new();
        loop {
            let Some((index, item)) = queue.lock().next() else { return results };
            results.push((index, work(item)));
        }
    };
    let mut results = thread::scope(|scope| {
        let others: Vec<_> = (1..threads).map(|_| scope.spawn(take_items)).collect();
        let mut results = take_items();
        for other in others {
            results.extend(other.join().expect("the work does not panic"));
        }
        results
    });
    results.sort_unstable_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
