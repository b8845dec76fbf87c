//! Gathering the flags of a change, and unfolding their lines.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::{
    changed_assertions,
    code::Code,
    dependencies,
    flag::Flag,
    found::Found,
    new_marks,
    removed_names::{RemovedName, removed_names},
    removed_tests, renames, rules,
    suite::{Suite, TestedCode},
    uncollected_tests, unlisted_tests,
};
use crate::{
    model::Side,
    reading::{
        edits::{Comparison, EditKey},
        file::{ChangedFile, File},
        is_test_path, parallel,
        result::FileReading,
    },
};

/// A file gets this many flags of one kind, and then one that counts the rest.
const MOST_ALIKE: usize = 20;
/// What lies in these folders is other people's code, or is only the input of a test.
const FOREIGN_FOLDERS: [&str; 4] = ["node_modules", "testdata", "third_party", "vendor"];

/// What folding has found out about a change.
pub(in crate::reading) struct Compared<'a> {
    pub changed: &'a [ChangedFile],
    pub files: &'a [File<'a>],
    pub comparisons: &'a [Comparison<'a>],
    pub repeats: HashSet<EditKey>,
}

/// The flags of a change, with the most serious first, and the names that it no longer defines.
/// The lines of the flags become to read in `readings`.
pub(in crate::reading) fn find(
    compared: &Compared,
    readings: &mut [FileReading],
) -> (Vec<Flag>, Vec<RemovedName>) {
    let changed = compared.changed;
    let own: Vec<_> = changed.iter().enumerate().filter(|(_, file)| !is_foreign(file)).collect();
    // Folding gives up on a file with a mistake. The macros of C's test frameworks count as one.
    let parsed_again = parallel::map(own.clone(), |(index, changed)| {
        let file = &compared.files[index];
        let has_tests = is_test_path(&changed.new_path) || changed.old.as_str().contains("#[test]");
        file.despite_mistakes(changed.language().filter(|_| has_tests)?)
    });
    let mut old = Vec::new();
    let mut new = Vec::new();
    for (&(index, changed), again) in own.iter().zip(&parsed_again) {
        let file = again.as_ref().unwrap_or(&compared.files[index]);
        old.extend(Code::new(&file.old, &changed.old_path));
        new.extend(Code::new(&file.new, &changed.new_path));
    }
    let old = parallel::map(old, TestedCode::new);
    let new = parallel::map(new, TestedCode::new);
    let suite = Suite::new(&old, &new);
    let renamed = renames::renamed(compared.comparisons, &compared.repeats, &old);

    let mut found = removed_tests::removed(changed, compared.files, &suite);
    found.extend(unlisted_tests::unlisted(changed, &old, &new));
    found.extend(uncollected_tests::uncollected(changed, &suite, &old, &new));
    found.extend(changed_assertions::changed(changed, &suite, &old, &new, &renamed));
    found.extend(new_marks::added(changed, &suite, &old, &new));
    found.extend(dependencies::added(&own));
    for &(index, file) in &own {
        found.extend(changed_assertions::changed_snapshot(index, file));
        found.extend(removed_tests::renamed_away(file));
        found.extend(rules::changed(index, file));
    }

    unfold(&found, changed, readings);
    let mut flags: Vec<_> = found.into_iter().map(|found| found.flag).collect();
    Flag::sort(&mut flags);
    make_ids_unique(&mut flags);
    let alike = flags.chunk_by(|a, b| (a.kind, &a.path) == (b.kind, &b.path));
    (alike.flat_map(shortened).collect(), removed_names(&old, &new))
}

fn is_foreign(file: &ChangedFile) -> bool {
    let is_in_folder = |path: &String| path.split('/').any(|name| FOREIGN_FOLDERS.contains(&name));
    is_in_folder(&file.old_path) && is_in_folder(&file.new_path)
}

fn unfold(found: &[Found], changed: &[ChangedFile], readings: &mut [FileReading]) {
    let mut by_side: HashMap<(usize, Side), BTreeSet<usize>> = HashMap::new();
    for (file, side, lines) in found.iter().flat_map(|found| &found.lines) {
        by_side.entry((*file, *side)).or_default().extend(lines.clone());
    }
    for ((file, side), lines) in by_side {
        readings[file].unfold(side, &lines, &changed[file].hunks);
    }
}

/// The same code can be flagged in two places of a file, and each is ticked off by itself.
fn make_ids_unique(flags: &mut [Flag]) {
    let mut counts: HashMap<String, usize> = HashMap::new();
    for flag in flags {
        let count = counts.entry(flag.id.clone()).or_default();
        *count += 1;
        if *count > 1 {
            flag.id = Flag::new(flag.kind, None, String::new(), &format!("{} {count}", flag.id)).id;
        }
    }
}

/// `alike` are the flags of one kind in one file.
fn shortened(alike: &[Flag]) -> Vec<Flag> {
    if alike.len() <= MOST_ALIKE + 1 {
        return alike.to_vec();
    }
    let (shown, rest) = alike.split_at(MOST_ALIKE);
    let Flag { kind, path, side, line, .. } = rest[0].clone();
    let message = format!("{} more flags of this kind follow in this file.", rest.len());
    let ids: String = rest.iter().map(|flag| flag.id.as_str()).collect();
    [shown, &[Flag { side, line, ..Flag::new(kind, path, message, &ids) }]].concat()
}
