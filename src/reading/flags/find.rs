//! Gathering the flags of a change, and unfolding their lines.

use std::collections::{BTreeSet, HashMap};

use super::{dependencies, flag::Flag, found::Found, rules};
use crate::{
    model::Side,
    reading::{file::ChangedFile, result::FileReading},
};

/// A file gets this many flags of one kind, and then one that counts the rest.
const MOST_ALIKE: usize = 20;
/// What lies in these folders is other people's code, or is only the input of a test.
const FOREIGN_FOLDERS: [&str; 4] = ["node_modules", "testdata", "third_party", "vendor"];

/// The flags of a change, with the most serious first. Their lines become to read in `readings`.
pub fn find(changed: &[ChangedFile], readings: &mut [FileReading]) -> Vec<Flag> {
    let own: Vec<_> = changed.iter().enumerate().filter(|(_, file)| !is_foreign(file)).collect();
    let mut found = dependencies::added(&own);
    found.extend(own.iter().filter_map(|(index, file)| rules::changed(*index, file)));

    unfold(&found, changed, readings);
    let mut flags: Vec<_> = found.into_iter().map(|found| found.flag).collect();
    Flag::sort(&mut flags);
    make_ids_unique(&mut flags);
    flags.chunk_by(|a, b| (a.kind, &a.path) == (b.kind, &b.path)).flat_map(shortened).collect()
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
