//! Pairing old clauses with new ones, in order.

use std::{cmp::Ordering, collections::HashMap};

use super::{
    file::{File, Version},
    tokens::{Definition, Source, Token, mix},
};
use crate::diff;

/// Every old clause is weighed against every new one only if that makes at most this many pairs.
pub(super) const MOST_PAIRS_WEIGHED: usize = 2500;
/// Two clauses that are less alike than this, on a scale from 0 to 1, are no pair.
const LEAST_LIKENESS: f32 = 0.4;
/// Decides between equal pairs for the one that the line diff also has. When a function is added
/// after an edited one, the diff keeps the new function's `}`, and shows the other as added.
const UNCHANGED_BONUS: f32 = 0.001;

/// Some old clauses, and the new ones that take their place.
pub(super) struct Stretch<'a> {
    pub old: Clauses<'a>,
    pub new: Clauses<'a>,
    /// The clauses that correspond, as their indices in the sources. Imports are left for later.
    pub pairs: Vec<(usize, usize)>,
}

/// One side of a stretch.
pub(super) struct Clauses<'a> {
    pub version: &'a Version<'a>,
    /// In order.
    pub indices: Vec<usize>,
    /// Set if the stretch is a definition that has moved.
    pub moved: Option<&'a Definition>,
}

/// Which clauses of a file are in a moved definition, and so no longer in their place.
#[derive(Clone, Default)]
pub(super) struct Moved {
    pub old: Vec<bool>,
    pub new: Vec<bool>,
}

/// Cuts a file at the clauses that its line diff shows as unchanged. So the pairs agree with the
/// lines that a reader sees, and only the clauses between them have to be compared.
pub(super) fn stretches<'a>(file: &'a File<'a>, moved: &Moved) -> Vec<Stretch<'a>> {
    let old = &file.old.source;
    let new = &file.new.source;
    let is_in_place = |moved: &[bool], clause: usize| moved.get(clause) != Some(&true);
    let ends = unchanged_clauses(file)
        .filter(|&(old, new)| is_in_place(&moved.old, old) && is_in_place(&moved.new, new))
        .chain([(old.clauses.len(), new.clauses.len())]);

    let mut stretches = Vec::new();
    let mut start = (0, 0);
    for end in ends {
        let old = (start.0..end.0).filter(|&clause| is_in_place(&moved.old, clause)).collect();
        let new = (start.1..end.1).filter(|&clause| is_in_place(&moved.new, clause)).collect();
        let old = Clauses { version: &file.old, indices: old, moved: None };
        let new = Clauses { version: &file.new, indices: new, moved: None };
        if !is_untouched(&old, &new) {
            stretches.push(Stretch::new(old, new));
        }
        start = (end.0 + 1, end.1 + 1);
    }
    stretches
}

/// The clauses that are the same on both sides, on lines that have not changed. A lone `}` is left
/// out, since a line diff often takes one for another.
fn unchanged_clauses(file: &File) -> impl Iterator<Item = (usize, usize)> {
    let old = &file.old.source;
    let new = &file.new.source;
    let mut next_new = 0;
    old.clauses.iter().enumerate().filter_map(move |(index, clause)| {
        if clause.is_import()
            || old.is_bare(index)
            || file.old.has_change_in(old.lines_of(index..index + 1))
        {
            return None;
        }
        let first = old.tokens_of(index)[0];
        let place = (file.new_line_of(first.line as usize) as u32, first.start);
        let place_of = |index| (new.tokens_of(index)[0].line, new.tokens_of(index)[0].start);
        while next_new < new.clauses.len() && place_of(next_new) < place {
            next_new += 1;
        }
        let other = new.clauses.get(next_new).filter(|_| place_of(next_new) == place)?;
        if other.hash != clause.hash || other.depth_below(0) != clause.depth_below(0) {
            return None;
        }
        next_new += 1;
        Some((index, next_new - 1))
    })
}

/// Whether both sides have the same clauses, and none of them is on a changed line.
fn is_untouched(old: &Clauses, new: &Clauses) -> bool {
    old.indices.len() == new.indices.len()
        && old
            .indices
            .iter()
            .zip(&new.indices)
            .all(|(&a, &b)| old.key(a) == new.key(b) && old.is_unchanged(a) && new.is_unchanged(b))
}

impl<'a> Clauses<'a> {
    pub fn source(&self) -> &'a Source {
        &self.version.source
    }

    /// A clause's depth. In a moved definition, it counts from there.
    pub fn depth(&self, clause: usize) -> u32 {
        let clauses = &self.source().clauses;
        clauses[clause].depth_below(self.moved.map_or(0, |moved| clauses[moved.header].depth))
    }

    /// Two clauses are the same if this is.
    pub fn key(&self, clause: usize) -> u64 {
        mix(self.source().clauses[clause].hash, self.depth(clause).into())
    }

    /// Whether none of a clause's lines has changed.
    fn is_unchanged(&self, clause: usize) -> bool {
        !self.version.has_change_in(self.source().lines_of(clause..clause + 1))
    }

    fn without_imports(&self) -> Vec<usize> {
        let clauses = &self.source().clauses;
        self.indices.iter().copied().filter(|&index| !clauses[index].is_import()).collect()
    }
}

impl<'a> Stretch<'a> {
    /// Pairs the clauses.
    pub fn new(old: Clauses<'a>, new: Clauses<'a>) -> Self {
        let old_clauses = old.without_imports();
        let new_clauses = new.without_imports();
        let mut stretch = Self { old, new, pairs: Vec::new() };
        if old_clauses.len() * new_clauses.len() <= MOST_PAIRS_WEIGHED {
            stretch.pair_by_likeness(&old_clauses, &new_clauses);
        } else {
            stretch.pair_by_what_stays(&old_clauses, &new_clauses);
        }
        stretch
    }

    /// Pairs many clauses, by a diff that looks only at the tokens which both sides have about as
    /// often. That leaves out whatever was renamed, added or removed throughout.
    fn pair_by_what_stays(&mut self, old: &[usize], new: &[usize]) {
        let mut counts: HashMap<u64, [usize; 2]> = HashMap::new();
        for (side, (clauses, indices)) in [(&self.old, old), (&self.new, new)].iter().enumerate() {
            for token in indices.iter().flat_map(|&index| clauses.source().tokens_of(index)) {
                counts.entry(token.key()).or_default()[side] += 1;
            }
        }
        let stays = |key: &u64| {
            let [old, new] = counts[key];
            old.abs_diff(new) * 4 < old.max(new)
        };
        let summarise = |side: &Clauses, indices: &[usize]| -> Vec<u64> {
            let summary = |&index: &usize| {
                let keys = side.source().tokens_of(index).iter().map(Token::key);
                keys.filter(stays).fold(side.depth(index).into(), mix)
            };
            indices.iter().map(summary).collect()
        };
        let gaps = diff::differences(&summarise(&self.old, old), &summarise(&self.new, new));

        let mut start = (0, 0);
        for gap in gaps {
            self.pair_in_turn(&old[start.0..gap.old.start], &new[start.1..gap.new.start]);
            start = (gap.old.end, gap.new.end);
            if gap.old.len() * gap.new.len() <= MOST_PAIRS_WEIGHED {
                self.pair_by_likeness(&old[gap.old], &new[gap.new]);
            } else if gap.old.len() == gap.new.len() {
                self.pair_in_turn(&old[gap.old], &new[gap.new]);
            }
        }
        self.pair_in_turn(&old[start.0..], &new[start.1..]);
    }

    fn pair_in_turn(&mut self, old: &[usize], new: &[usize]) {
        for (&old, &new) in old.iter().zip(new) {
            if self.can_pair(old, new) {
                self.pairs.push((old, new));
            }
        }
    }

    /// Chooses the pairs that are most alike in sum, as for a longest common subsequence.
    fn pair_by_likeness(&mut self, old: &[usize], new: &[usize]) {
        if old.is_empty() || new.is_empty() {
            return;
        }
        let is_same = |(&old, &new)| self.old.key(old) == self.new.key(new);
        if old.len() == new.len() && (old.len() == 1 || old.iter().zip(new).all(is_same)) {
            return self.pair_in_turn(old, new);
        }
        let old_traits: Vec<_> = old.iter().map(|&at| Traits::of(&self.old, at)).collect();
        let new_traits: Vec<_> = new.iter().map(|&at| Traits::of(&self.new, at)).collect();

        // The best sum for the old clauses from `i` on and the new ones from `j` on.
        let mut best = vec![vec![0.0_f32; new.len() + 1]; old.len() + 1];
        for i in (0..old.len()).rev() {
            for j in (0..new.len()).rev() {
                best[i][j] = best[i + 1][j].max(best[i][j + 1]);
                if self.can_pair(old[i], new[j]) {
                    let likeness = old_traits[i].likeness(&new_traits[j]);
                    if likeness >= LEAST_LIKENESS {
                        best[i][j] = best[i][j].max(likeness + best[i + 1][j + 1]);
                    }
                }
            }
        }
        let mut i = 0;
        let mut j = 0;
        while i < old.len() && j < new.len() {
            let likeness = old_traits[i].likeness(&new_traits[j]);
            let is_pair = self.can_pair(old[i], new[j]) && likeness >= LEAST_LIKENESS;
            if is_pair && likeness + best[i + 1][j + 1] >= best[i][j] {
                self.pairs.push((old[i], new[j]));
                (i, j) = (i + 1, j + 1);
            } else if best[i + 1][j] >= best[i][j + 1] {
                i += 1;
            } else {
                j += 1;
            }
        }
    }

    /// A statement means something else at another depth, as does a part of one that stands alone.
    fn can_pair(&self, old: usize, new: usize) -> bool {
        self.old.source().clauses[old].kind == self.new.source().clauses[new].kind
            && self.old.depth(old) == self.new.depth(new)
    }
}

/// What tells how much a clause is like another.
struct Traits {
    sorted_keys: Vec<u64>,
    shape: u64,
    is_unchanged: bool,
}

impl Traits {
    fn of(side: &Clauses, clause: usize) -> Self {
        let source = side.source();
        let mut sorted_keys: Vec<_> = source.tokens_of(clause).iter().map(Token::key).collect();
        sorted_keys.sort_unstable();
        Self {
            sorted_keys,
            shape: source.shape_of(clause),
            is_unchanged: side.is_unchanged(clause),
        }
    }

    /// The share of their tokens that both have. Clauses that differ only in names are alike enough.
    fn likeness(&self, other: &Self) -> f32 {
        let share = share_in_common(&self.sorted_keys, &other.sorted_keys);
        let least = if self.shape == other.shape { LEAST_LIKENESS } else { 0.0 };
        let bonus = if self.is_unchanged && other.is_unchanged { UNCHANGED_BONUS } else { 0.0 };
        least + (1.0 - least) * share + bonus
    }
}

/// The share of their items that two sorted lists both have, from 0 to 1.
pub(super) fn share_in_common(ours: &[u64], theirs: &[u64]) -> f32 {
    let mut i = 0;
    let mut j = 0;
    let mut shared = 0;
    while i < ours.len() && j < theirs.len() {
        match ours[i].cmp(&theirs[j]) {
            Ordering::Less => i += 1,
            Ordering::Greater => j += 1,
            Ordering::Equal => (i, j, shared) = (i + 1, j + 1, shared + 1),
        }
    }
    (2 * shared) as f32 / (ours.len() + theirs.len()) as f32
}
