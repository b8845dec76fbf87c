//! A cache in memory, of bounded size. Keys name the content, so nothing is ever invalidated.

use std::{
    hash::Hash,
    sync::{Mutex, PoisonError},
};

use lru::LruCache;

pub struct Cache<K, V> {
    budget: usize,
    held: Mutex<Held<K, V>>,
}

/// The values with their weights, and the sum of those.
type Held<K, V> = (LruCache<K, (V, usize)>, usize);

impl<K: Hash + Eq, V: Clone> Cache<K, V> {
    /// `budget` is in bytes. The newest value is kept even if it alone is larger.
    pub fn new(budget: usize) -> Self {
        Self { budget, held: Mutex::new((LruCache::unbounded(), 0)) }
    }

    pub fn get(&self, key: &K) -> Option<V> {
        self.held
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .0
            .get(key)
            .map(|(value, _)| value.clone())
    }

    pub fn put(&self, key: K, value: V, bytes: usize) -> V {
        const OVERHEAD: usize = 256;
        let (values, total) = &mut *self.held.lock().unwrap_or_else(PoisonError::into_inner);
        *total += bytes + OVERHEAD;
        *total -=
            values.put(key, (value.clone(), bytes + OVERHEAD)).map_or(0, |(_, weight)| weight);
        while *total > self.budget && values.len() > 1 {
            *total -= values.pop_lru().map_or(0, |(_, (_, weight))| weight);
        }
        value
    }
}
