//! Pairing old items with new ones, wherever they stand.

use std::{collections::HashMap, hash::Hash};

use crate::reading::{align::share_in_common, tokens::mix};

/// Items are weighed against each other only if that makes at most this many pairs.
const MOST_PAIRS_WEIGHED: usize = 10_000;

/// Takes the items with equal keys out of both lists, and pairs them in order.
pub(super) fn take_equal<T: Copy, K: Eq + Hash>(
    old: &mut Vec<T>,
    new: &mut Vec<T>,
    key_of: impl Fn(&T) -> K,
) -> Vec<(T, T)> {
    let mut by_key: HashMap<K, Vec<usize>> = HashMap::new();
    for (index, item) in new.iter().enumerate().rev() {
        by_key.entry(key_of(item)).or_default().push(index);
    }
    let partners = old.iter().map(|item| by_key.get_mut(&key_of(item))?.pop()).collect();
    take_pairs(old, new, partners)
}

/// The same for items that share at least `least` of their tokens, with the most alike first.
pub(super) fn take_alike<T: Copy>(
    old: &mut Vec<T>,
    new: &mut Vec<T>,
    least: f32,
    keys_of: impl Fn(&T) -> Vec<u64>,
) -> Vec<(T, T)> {
    if !(1..=MOST_PAIRS_WEIGHED).contains(&(old.len() * new.len())) {
        return Vec::new();
    }
    // Single tokens would make any two tests alike, since most are brackets and dots.
    let neighbours = |item: &T| {
        let mut pairs =
            Vec::from_iter(keys_of(item).windows(2).map(|it| mix(mix(0, it[0]), it[1])));
        pairs.sort_unstable();
        pairs
    };
    let new_keys: Vec<_> = new.iter().map(neighbours).collect();
    let mut candidates = Vec::new();
    for (i, old_keys) in old.iter().map(neighbours).enumerate() {
        let weighed =
            new_keys.iter().enumerate().map(|(j, new)| (share_in_common(&old_keys, new), i, j));
        candidates.extend(weighed.filter(|(likeness, ..)| *likeness >= least));
    }
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut partners = vec![None; old.len()];
    let mut is_taken = vec![false; new.len()];
    for (_, i, j) in candidates {
        if partners[i].is_none() && !is_taken[j] {
            (partners[i], is_taken[j]) = (Some(j), true);
        }
    }
    take_pairs(old, new, partners)
}

/// `partners` has the index of a new item for each old one that has a partner.
fn take_pairs<T: Copy>(
    old: &mut Vec<T>,
    new: &mut Vec<T>,
    partners: Vec<Option<usize>>,
) -> Vec<(T, T)> {
    let mut new_left: Vec<_> = new.drain(..).map(Some).collect();
    let mut pairs = Vec::new();
    for (item, partner) in std::mem::take(old).into_iter().zip(partners) {
        match partner.and_then(|index| new_left[index].take()) {
            Some(partner) => pairs.push((item, partner)),
            None => old.push(item),
        }
    }
    new.extend(new_left.into_iter().flatten());
    pairs
}
