//! A cache in memory, of bounded size. Keys name the content, so nothing is ever invalidated.

use std::hash::Hash;

use parking_lot::Mutex;
use quick_cache::{Weighter, unsync};

/// Roughly what a key and its bookkeeping take, in bytes. Without it, any number of empty values
/// would fit.
const OVERHEAD: usize = 256;

/// Values by key, within a budget of bytes. An empty one allocates nothing.
pub struct Cache<K, V> {
    // quick_cache's concurrent cache splits the budget among shards, and would refuse any value
    // that is larger than one shard's share.
    values: Mutex<unsync::Cache<K, Weighed<V>, ByWeight>>,
}

struct Weighed<V> {
    value: V,
    weight: u64,
}

struct ByWeight;

impl<K, V> Weighter<K, Weighed<V>> for ByWeight {
    fn weight(&self, _: &K, weighed: &Weighed<V>) -> u64 {
        weighed.weight
    }
}

impl<K: Hash + Eq, V: Clone> Cache<K, V> {
    /// `budget` is in bytes. The newest value is kept even if it alone is larger.
    pub fn new(budget: usize) -> Self {
        Self { values: Mutex::new(unsync::Cache::with_weighter(budget as u64, ByWeight)) }
    }

    /// A clone of the value under `key`, unless it was evicted.
    pub fn get(&self, key: &K) -> Option<V> {
        let values = self.values.lock();
        let weighed = values.get(key)?;
        Some(weighed.value.clone())
    }

    /// Keeps `value`, which takes about `bytes` of memory, and hands it back.
    pub fn put(&self, key: K, value: V, bytes: usize) -> V {
        let mut values = self.values.lock();
        // quick_cache refuses a value that takes nearly all of its capacity, so none may weigh that
        // much. The largest file would otherwise be decoded again for each block of its rows.
        let heaviest = values.capacity() / 10 * 9;
        let weight = heaviest.min(bytes.saturating_add(OVERHEAD) as u64);
        values.insert(key, Weighed { value: value.clone(), weight });
        value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_larger_than_the_budget_is_kept() {
        let cache = Cache::new(10_000);
        for key in 0..100 {
            cache.put(key, "small", 100);
            cache.get(&key);
        }
        cache.put(100, "huge", 1_000_000);
        assert_eq!(cache.get(&100), Some("huge"));
    }

    #[test]
    fn values_are_evicted_to_stay_within_the_budget() {
        let cache = Cache::new(10_000);
        for key in 0..100 {
            cache.put(key, (), 1000);
        }
        let kept = (0..100).filter(|key| cache.get(key).is_some()).count();
        assert!((1..=10).contains(&kept), "{kept} values were kept");
    }
}
