//! Short names for values, which let a page ask whether something has changed.

use std::hash::{DefaultHasher, Hash, Hasher};

/// The same value gives the same text, for as long as the same binary runs.
pub fn fingerprint(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:x}", hasher.finish())
}
