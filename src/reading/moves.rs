//! Finding the functions, types and tests that have moved.

use std::collections::{HashMap, HashSet};

use super::{
    align::{Clauses, Moved, Stretch},
    file::{File, Version},
    tokens::{Definition, mix},
};

/// A definition that is not in its place on the other side.
#[derive(Clone, Copy)]
struct Candidate<'a> {
    version: &'a Version<'a>,
    definition: &'a Definition,
}

/// The definitions that left their places, and those that arrived.
#[derive(Default)]
struct Candidates<'a> {
    old: Vec<Candidate<'a>>,
    new: Vec<Candidate<'a>>,
    /// For each file, the clauses that are paired in place.
    in_place: Vec<HashMap<usize, usize>>,
}

/// A stretch for each moved definition, and the clauses that those take from each file. `in_place`
/// has each file's stretches as they are if nothing has moved.
pub(super) fn find<'a>(
    files: &'a [File<'a>],
    in_place: &[Vec<Stretch<'a>>],
) -> (Vec<Stretch<'a>>, Vec<Moved>) {
    let mut candidates = Candidates::default();
    for (file, stretches) in files.iter().zip(in_place) {
        candidates.add(file, stretches);
    }
    let mut stretches = Vec::new();
    let mut moved = vec![Moved::default(); files.len()];
    for (old, new) in candidates.matches() {
        // A class takes its methods with it.
        if old.overlaps(&moved[old.version.file].old) || new.overlaps(&moved[new.version.file].new)
        {
            continue;
        }
        let stretch = Stretch::new(old.clauses(), new.clauses());
        let size = stretch.old.indices.len().max(stretch.new.indices.len());
        if 2 * stretch.pairs.len() > size {
            old.mark(&mut moved[old.version.file].old);
            new.mark(&mut moved[new.version.file].new);
            stretches.push(stretch);
        }
    }
    (stretches, moved)
}

impl<'a> Candidates<'a> {
    fn add(&mut self, file: &'a File<'a>, stretches: &[Stretch]) {
        let pairs: HashMap<_, _> = stretches.iter().flat_map(|s| s.pairs.iter().copied()).collect();
        let new_names: HashMap<_, _> =
            file.new.source.definitions.iter().map(|new| (new.header, new.name)).collect();
        let mut old_stays = HashSet::new();
        let mut new_stays = HashSet::new();
        for old in &file.old.source.definitions {
            if let Some(new) = pairs.get(&old.header)
                && new_names.get(new) == Some(&old.name)
            {
                old_stays.insert(old.header);
                new_stays.insert(*new);
            }
        }
        self.old.extend(displaced(&file.old, stretches.iter().map(|s| &s.old), &old_stays));
        self.new.extend(displaced(&file.new, stretches.iter().map(|s| &s.new), &new_stays));
        self.in_place.push(pairs);
    }

    /// Matches those with the same content, then with the same name, and then with the same shape,
    /// as one has that was also renamed. The result is in the order of the old side.
    fn matches(&self) -> Vec<(Candidate<'a>, Candidate<'a>)> {
        let mut partners = vec![None; self.old.len()];
        let mut is_taken = vec![false; self.new.len()];
        for key_of in [Candidate::content, Candidate::name, Candidate::shape] {
            let mut groups: HashMap<_, (Vec<usize>, Vec<usize>)> = HashMap::new();
            let key = |it: &Candidate<'a>| {
                (it.version.source.language, it.definition.conditions, key_of(it))
            };
            for (index, old) in
                self.old.iter().enumerate().filter(|(at, _)| partners[*at].is_none())
            {
                groups.entry(key(old)).or_default().0.push(index);
            }
            for (index, new) in self.new.iter().enumerate().filter(|(at, _)| !is_taken[*at]) {
                groups.entry(key(new)).or_default().1.push(index);
            }
            for (old, new) in groups.into_values() {
                if let ([old], [new]) = (&old[..], &new[..]) {
                    partners[*old] = Some(*new);
                    is_taken[*new] = true;
                }
            }
        }
        let matches =
            self.old.iter().zip(partners).filter_map(|(old, new)| Some((*old, self.new[new?])));
        matches.filter(|(old, new)| !self.is_renamed_in_place(old, new)).collect()
    }

    fn is_renamed_in_place(&self, old: &Candidate, new: &Candidate) -> bool {
        let partner = self.in_place[old.version.file].get(&old.definition.header);
        old.version.file == new.version.file && partner == Some(&new.definition.header)
    }
}

/// The definitions of one side that are mostly in `stretches`, except those whose header `stays`.
fn displaced<'a, 's>(
    version: &'a Version<'a>,
    stretches: impl Iterator<Item = &'s Clauses<'s>>,
    stays: &HashSet<usize>,
) -> Vec<Candidate<'a>> {
    let source = &version.source;
    let changed: Vec<usize> = stretches.flat_map(|side| side.indices.iter().copied()).collect();
    let mut namesakes: HashMap<_, usize> = HashMap::new();
    for definition in &source.definitions {
        *namesakes.entry((definition.conditions, definition.name)).or_default() += 1;
    }
    let is_displaced = |definition: &&Definition| {
        let changed_before = |clause| changed.partition_point(|other| *other < clause);
        let count =
            changed_before(definition.clauses.end) - changed_before(definition.clauses.start);
        // Of two definitions with one name, the later one wins. So their places matter.
        let overrides = namesakes[&(definition.conditions, definition.name)] > 1
            && source.language.is_some_and(|language| language.runs_in_order());
        changed.binary_search(&definition.header).is_ok()
            && !stays.contains(&definition.header)
            && 2 * count > definition.clauses.len()
            && !overrides
    };
    let definitions = source.definitions.iter().filter(is_displaced);
    definitions.map(|definition| Candidate { version, definition }).collect()
}

impl<'a> Candidate<'a> {
    fn content(&self) -> u64 {
        self.definition.clauses.clone().map(|at| self.version.source.clauses[at].hash).fold(0, mix)
    }

    fn name(&self) -> u64 {
        self.definition.name
    }

    fn shape(&self) -> u64 {
        self.definition.clauses.clone().map(|at| self.version.source.shape_of(at)).fold(0, mix)
    }

    fn clauses(&self) -> Clauses<'a> {
        let indices = self.definition.clauses.clone().collect();
        Clauses { version: self.version, indices, moved: Some(self.definition) }
    }

    fn overlaps(&self, moved: &[bool]) -> bool {
        moved.get(self.definition.clauses.clone()).is_some_and(|moved| moved.contains(&true))
    }

    fn mark(&self, moved: &mut Vec<bool>) {
        moved.resize(self.version.source.clauses.len(), false);
        moved[self.definition.clauses.clone()].fill(true);
    }
}
