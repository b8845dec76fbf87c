//! Which edits are repeats.

use std::collections::{HashMap, HashSet};

use super::{
    edits::{Comparison, EditKey},
    file::File,
    occurrence::{Occurrence, Replaced, occurrences},
    scope::OldNames,
};

/// An edit is a repeat if it is made in this many places.
pub(super) const LEAST_PLACES: usize = 3;

/// The occurrences of each repeat, in the order of the files and their lines.
pub(super) fn find<'a>(
    files: &'a [File<'a>],
    comparisons: &'a [Comparison<'a>],
) -> Vec<Vec<Occurrence<'a>>> {
    let mut all = frequent(occurrences(comparisons));
    let doubts = Doubts::among(&all);
    let mut old_names = OldNames::new(files);
    all.retain(|it| {
        let is_doubtful = it.is_in_new_or_deleted_file(files)
            || it.is_on_unchanged_line()
            || doubts.is_undone_elsewhere(it)
            || doubts.is_one_of_two_ways(it)
            || it.leaves_old_name_on_line()
            || it.changes_sense()
            || it.clashes(&mut old_names);
        !is_doubtful
    });

    let mut by_key: HashMap<EditKey, Vec<Occurrence>> = HashMap::new();
    for occurrence in frequent(all) {
        by_key.entry(occurrence.key).or_default().push(occurrence);
    }
    let mut repeats: Vec<_> = by_key.into_values().collect();
    for occurrences in &mut repeats {
        occurrences.sort_by_cached_key(Occurrence::order);
    }
    repeats
}

/// Keeps the edits that are made often enough. A comment can follow a repeat in the code, but does
/// not help to make one: otherwise two comments would be enough to fold any edit.
fn frequent(mut all: Vec<Occurrence>) -> Vec<Occurrence> {
    #[derive(Default)]
    struct Places {
        in_code: HashSet<(usize, u32, u32)>,
        in_comments: usize,
    }
    let mut places: HashMap<EditKey, Places> = HashMap::new();
    for occurrence in &all {
        let places = places.entry(occurrence.key).or_default();
        if occurrence.is_in_comment() {
            places.in_comments += 1;
        } else if places.in_code.len() < LEAST_PLACES {
            // The names of one import share its path, so an edit of that is found for each of them.
            places.in_code.insert(occurrence.order());
        }
    }
    all.retain(|occurrence| {
        let Places { in_code, in_comments } = &places[&occurrence.key];
        in_code.len() >= LEAST_PLACES || occurrence.is_in_comment() && *in_comments >= LEAST_PLACES
    });
    all
}

/// What the frequent edits of each file say of one another.
#[derive(Default)]
struct Doubts {
    /// What some old tokens become.
    outcomes: HashMap<Replaced, HashSet<u64>>,
    /// What becomes some new tokens.
    origins: HashMap<Replaced, HashSet<u64>>,
    /// The old and the new tokens of each edit in a file.
    edits: HashSet<(usize, u64, u64)>,
}

impl Doubts {
    fn among(all: &[Occurrence]) -> Self {
        let mut doubts = Self::default();
        for it in all.iter().filter(|it| !it.is_in_comment()) {
            doubts.edits.insert((it.file(), it.key.old, it.key.new));
            if it.replaces() {
                let (old, new) = it.sides();
                doubts.outcomes.entry(old).or_default().insert(it.key.new);
                doubts.origins.entry(new).or_default().insert(it.key.old);
            }
        }
        doubts
    }

    /// Whether, within its function, one name becomes two, so that each place was a choice, or two
    /// names become one.
    fn is_one_of_two_ways(&self, it: &Occurrence) -> bool {
        if !it.replaces() || it.is_in_comment() {
            return false;
        }
        let (old, new) = it.sides();
        self.outcomes[&old].len() > 1 || self.origins[&new].len() > 1
    }

    /// Whether its file also has the opposite edit, as when two names are swapped, or an import is
    /// removed in one place and added in another.
    fn is_undone_elsewhere(&self, it: &Occurrence) -> bool {
        self.edits.contains(&(it.file(), it.key.new, it.key.old))
    }
}
