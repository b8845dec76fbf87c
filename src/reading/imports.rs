//! Pairing imports. A formatter sorts them after a rename, so they are not paired in order.

use std::{
    collections::{BTreeMap, HashMap, HashSet, VecDeque},
    mem,
};

use super::{
    align::{Clauses, MOST_PAIRS_WEIGHED, Stretch},
    edits::{Comparison, EditKey, Pair, Position},
    repeats::LEAST_PLACES,
    tokens::{Class, ClauseKind, Token},
};
use crate::diff;

/// Imports that have no other statement between them, and those that take their place.
#[derive(Default)]
struct Group {
    old: Vec<usize>,
    new: VecDeque<usize>,
    pairs: Vec<Pair>,
}

/// Adds a pair for every import of each comparison, with or without a partner.
pub(super) fn compare(comparisons: &mut [Comparison]) {
    let edits = comparisons.iter().flat_map(|it| &it.pairs).flat_map(|pair| &pair.edits);
    let made_in_code: HashSet<EditKey> = edits.filter_map(|edit| edit.key).collect();

    let mut groups = Vec::new();
    let mut counts: HashMap<EditKey, usize> = HashMap::new();
    for (index, Comparison { stretch, .. }) in comparisons.iter().enumerate() {
        for mut group in groups_in(stretch) {
            group.pair_equals(stretch);
            // First those that follow a rename in the code.
            group.pair_edited(stretch, |pair| {
                pair.edits
                    .iter()
                    .all(|edit| edit.key.is_some_and(|key| made_in_code.contains(&key)))
            });
            let removed = group.old.iter().map(|&old| key_of(stretch, Some(old), None));
            for key in removed.chain(group.new.iter().map(|&new| key_of(stretch, None, Some(new))))
            {
                *counts.entry(key).or_default() += 1;
            }
            groups.push((index, group));
        }
    }

    for (index, mut group) in groups {
        let Comparison { stretch, pairs } = &mut comparisons[index];
        // Then those whose path has changed, unless removing one and adding the other are repeats.
        group.pair_edited(stretch, |pair| {
            let keys = [key_of(stretch, pair.old, None), key_of(stretch, None, pair.new)];
            is_new_path(stretch, pair) && keys.iter().any(|key| counts[key] < LEAST_PLACES)
        });
        if stretch.old.source().language.is_some_and(|language| language.runs_in_order()) {
            group.part_reordered(stretch);
        }
        pairs.append(&mut group.pairs);
        let removed = group.old.iter().map(|&old| (Some(old), None));
        for (old, new) in removed.chain(group.new.iter().map(|&new| (None, Some(new)))) {
            let mut pair = Pair::new(stretch, old, new);
            pair.edits[0].key = Some(key_of(stretch, old, new));
            pairs.push(pair);
        }
    }
}

/// Groups the imports by the pairs of other clauses that they lie between.
fn groups_in(stretch: &Stretch) -> Vec<Group> {
    let imports = |side: &Clauses| -> Vec<usize> {
        let clauses = &side.source().clauses;
        side.indices.iter().copied().filter(|&index| clauses[index].is_import()).collect()
    };
    let mut groups: BTreeMap<usize, Group> = BTreeMap::new();
    for old in imports(&stretch.old) {
        groups.entry(stretch.pairs.partition_point(|pair| pair.0 < old)).or_default().old.push(old);
    }
    for new in imports(&stretch.new) {
        groups
            .entry(stretch.pairs.partition_point(|pair| pair.1 < new))
            .or_default()
            .new
            .push_back(new);
    }
    groups.into_values().collect()
}

/// The edit that removes the import `old`, or adds `new`.
fn key_of(stretch: &Stretch, old: Option<usize>, new: Option<usize>) -> EditKey {
    EditKey {
        old: old.map_or(0, |old| stretch.old.source().clauses[old].hash),
        new: new.map_or(0, |new| stretch.new.source().clauses[new].hash),
        position: Position::Import,
    }
}

/// Whether one edit turns the old import into the new, and leaves more of it than it changes.
fn is_new_path(stretch: &Stretch, pair: &Pair) -> bool {
    let [edit] = &pair.edits[..] else { return false };
    let (old, _) = pair.tokens(stretch);
    let keeps_name = |tokens: &[_]| tokens.iter().any(|token: &Token| token.class == Class::Name);
    let is_script = stretch.old.source().language.is_some_and(|language| language.is_script());
    // JavaScript has the name first and then its path. The others end with the name.
    let rest = if is_script { &old[..edit.old.start] } else { &old[edit.old.end..] };
    edit.key.is_some() && keeps_name(rest)
}

impl Group {
    fn pair_equals(&mut self, stretch: &Stretch) {
        let mut by_key: HashMap<u64, Vec<usize>> = HashMap::new();
        for &new in self.new.iter().rev() {
            by_key.entry(stretch.new.key(new)).or_default().push(new);
        }
        self.old.retain(|&old| {
            let new = by_key.get_mut(&stretch.old.key(old)).and_then(Vec::pop);
            self.pairs.extend(new.map(|new| Pair::new(stretch, Some(old), Some(new))));
            new.is_none()
        });
        self.new = by_key.into_values().flatten().collect();
        self.new.make_contiguous().sort_unstable();
    }

    /// Pairs each old import with the first new one that `fits`.
    fn pair_edited(&mut self, stretch: &Stretch, fits: impl Fn(&Pair) -> bool) {
        // Among very many, only the next few are tried.
        let tries = (MOST_PAIRS_WEIGHED / self.old.len().max(1)).max(3);
        self.old.retain(|&old| {
            let found = self.new.iter().enumerate().take(tries).find_map(|(index, &new)| {
                let pair = Pair::new(stretch, Some(old), Some(new));
                let is_as_deep = stretch.old.depth(old) == stretch.new.depth(new);
                (is_as_deep && fits(&pair)).then_some((index, pair))
            });
            let Some((index, pair)) = found else { return true };
            self.new.remove(index);
            self.pairs.push(pair);
            false
        });
    }

    /// Parts the pairs whose statements have changed places. Within a statement, any order will do.
    fn part_reordered(&mut self, stretch: &Stretch) {
        let statement = |side: &Clauses, clause: Option<usize>| {
            let ClauseKind::Import { statement } = side.source().clauses[clause?].kind else {
                return None;
            };
            Some(statement)
        };
        let places =
            |pair: &Pair| (statement(&stretch.old, pair.old), statement(&stretch.new, pair.new));
        self.pairs.sort_by_key(places);
        let old_order: Vec<u64> = (0..self.pairs.len() as u64).collect();
        let mut new_order = old_order.clone();
        new_order.sort_by_key(|&index| places(&self.pairs[index as usize]).1);
        let hunks = diff::differences(&old_order, &new_order);
        let reordered: HashSet<usize> = hunks.into_iter().flat_map(|hunk| hunk.old).collect();
        for (index, pair) in mem::take(&mut self.pairs).into_iter().enumerate() {
            if reordered.contains(&index) {
                self.old.extend(pair.old);
                self.new.extend(pair.new);
            } else {
                self.pairs.push(pair);
            }
        }
    }
}
