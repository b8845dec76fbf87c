//! Which cell of an earlier version each cell of a notebook was.
//!
//! Ids count last. Older notebooks have none, and a script that writes a notebook anew may give
//! every cell another, or number them in order.

use std::collections::{HashMap, HashSet};

use super::{Cell, Notebook};
use crate::diff::{Hunk, edits};

/// How many removed cells are tried as the earlier form of an edited one.
const MOST_TRIED: usize = 20;
/// With a smaller share of their words in common, two cells have nothing to do with each other.
const LEAST_SHARED_PERCENT: usize = 40;

struct Pairs<'a> {
    old: &'a [Cell],
    new: &'a [Cell],
    earlier: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

/// For each cell of `new`, its index in `old`. A cell that has moved is paired too.
pub fn earlier_cells(old: &Notebook, new: &Notebook) -> Vec<Option<usize>> {
    let old = &old.cells[..];
    let new = &new.cells[..];
    let mut pairs =
        Pairs { old, new, earlier: vec![None; new.len()], is_taken: vec![false; old.len()] };
    let key = |cell: &Cell| format!("{}\n{}", cell.kind, cell.source.as_str());
    let old_keys = Vec::from_iter(old.iter().map(key));
    let new_keys = Vec::from_iter(new.iter().map(key));
    let hunks = edits(
        &Vec::from_iter(old_keys.iter().map(String::as_str)),
        &Vec::from_iter(new_keys.iter().map(String::as_str)),
    );

    let end = Hunk { old: old.len()..old.len(), new: new.len()..new.len() };
    let mut old_start = 0;
    let mut new_start = 0;
    for hunk in hunks.iter().chain([&end]) {
        for (then, now) in (old_start..hunk.old.start).zip(new_start..hunk.new.start) {
            pairs.join(then, now);
        }
        (old_start, new_start) = (hunk.old.end, hunk.new.end);
    }
    pairs.join_by(|cell| (cell.source.len() > 0).then(|| cell.source.as_str()));
    // The last turn finds the cells that were both edited and moved.
    for hunk in hunks.iter().chain([&Hunk { old: 0..old.len(), new: 0..new.len() }]) {
        pairs.join_similar(hunk);
    }
    pairs.join_by(|cell| cell.id.as_deref());
    for hunk in hunks.iter().filter(|hunk| hunk.old.len() == hunk.new.len()) {
        // One cell that stands where one other stood has been rewritten.
        if let ([then], [now]) = (&pairs.unpaired_old(hunk)[..], &pairs.unpaired_new(hunk)[..]) {
            pairs.join(*then, *now);
        }
    }
    pairs.earlier
}

impl<'a> Pairs<'a> {
    /// Pairs two cells, if they are of one type.
    fn join(&mut self, then: usize, now: usize) {
        if self.old[then].kind == self.new[now].kind {
            self.earlier[now] = Some(then);
            self.is_taken[then] = true;
        }
    }

    /// Pairs the remaining cells that have the same key, wherever they are.
    fn join_by(&mut self, key: impl Fn(&'a Cell) -> Option<&'a str>) {
        let old = self.old;
        let new = self.new;
        let remaining = (0..old.len()).rev().filter(|index| !self.is_taken[*index]);
        let mut by_key: HashMap<_, _> =
            remaining.filter_map(|index| Some((key(&old[index])?, index))).collect();
        for (now, cell) in new.iter().enumerate() {
            if self.earlier[now].is_none()
                && let Some(then) = key(cell).and_then(|key| by_key.remove(key))
            {
                self.join(then, now);
            }
        }
    }

    /// Pairs the remaining cells of a hunk that have many words in common, the most alike first.
    fn join_similar(&mut self, hunk: &Hunk) {
        let old = self.old;
        let new = self.new;
        let removed = self.unpaired_old(hunk);
        let added = self.unpaired_new(hunk);
        let removed_words = Vec::from_iter(removed.iter().map(|then| words(&old[*then])));
        let mut candidates = Vec::new();
        for (rank, &now) in added.iter().enumerate() {
            let own = words(&new[now]);
            // Only those at about the same place are tried, or a rewrite would take quadratic time.
            let first = (rank * removed.len() / added.len()).saturating_sub(MOST_TRIED / 2);
            for (&then, other) in removed.iter().zip(&removed_words).skip(first).take(MOST_TRIED) {
                let shared = own.intersection(other).count();
                let percent = 200 * shared / (own.len() + other.len()).max(1);
                if percent >= LEAST_SHARED_PERCENT {
                    candidates.push((100 - percent, now, then));
                }
            }
        }
        candidates.sort_unstable();
        for (_, now, then) in candidates {
            if self.earlier[now].is_none() && !self.is_taken[then] {
                self.join(then, now);
            }
        }
    }

    fn unpaired_old(&self, hunk: &Hunk) -> Vec<usize> {
        hunk.old.clone().filter(|index| !self.is_taken[*index]).collect()
    }

    fn unpaired_new(&self, hunk: &Hunk) -> Vec<usize> {
        hunk.new.clone().filter(|index| self.earlier[*index].is_none()).collect()
    }
}

fn words(cell: &Cell) -> HashSet<&str> {
    let words = cell.source.as_str().split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| !word.is_empty()).collect()
}
