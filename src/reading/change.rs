//! The steps from the files of a change to what is to read in it.

use std::{cmp::Reverse, collections::HashMap};

use super::{
    align::{self, Moved, Stretch},
    edits::Comparison,
    file::{ChangedFile, File},
    flags::{self, Compared},
    imports,
    lines::Lines,
    moves,
    occurrence::Occurrence,
    parallel, repeats,
    result::{FileReading, Place, Reading, Reason, Repeat},
};
use crate::model::Side;

/// Files are compared by tokens until their texts add up to this. The others are simply to read.
const MOST_BYTES: usize = 16 << 20;

/// Works out which changed lines are to read.
pub fn read(changed: &[ChangedFile]) -> Reading {
    let files = parallel::map(within_limit(changed), |(index, is_compared)| {
        File::new(index, &changed[index], is_compared)
    });
    let mut comparisons = parallel::map(stretches(&files), Comparison::new);
    imports::compare(&mut comparisons);
    let repeats = repeats::find(&files, &comparisons);

    let mut repeat_at = HashMap::new();
    for (index, occurrences) in repeats.iter().enumerate() {
        repeat_at.extend(occurrences.iter().map(|occurrence| (occurrence.address, index)));
    }
    let mut lines = Lines::new(&files);
    for (index, comparison) in comparisons.iter().enumerate() {
        lines.add(comparison, |pair, edit| repeat_at.get(&(index, pair, edit)).copied());
    }
    for comparison in &comparisons {
        lines.add_counterparts(comparison);
    }
    let mut readings = lines.finish(&files);
    let keys = repeats.iter().map(|occurrences| occurrences[0].key).collect();
    let compared = Compared { changed, files: &files, comparisons: &comparisons, repeats: keys };
    let (flags, removed_names) = flags::find(&compared, &mut readings);
    Reading { flags, removed_names, ..with_repeats(readings, &repeats) }
}

/// The index of each file, and whether it is compared.
fn within_limit(changed: &[ChangedFile]) -> Vec<(usize, bool)> {
    let mut left = MOST_BYTES;
    let mut afford = |file: &ChangedFile| {
        // A new or deleted file has no repeats. If it has a syntax, it may have moves and flags.
        let is_of_use = file.has_two_sides() || file.language().is_some();
        let cost = file.cost().filter(|cost| is_of_use && *cost <= left);
        left -= cost.unwrap_or(0);
        cost.is_some()
    };
    changed.iter().map(&mut afford).enumerate().collect()
}

/// All that differs, with each moved definition as a stretch of its own.
fn stretches<'a>(files: &'a [File<'a>]) -> Vec<Stretch<'a>> {
    let in_place =
        parallel::map(files.iter().collect(), |file| align::stretches(file, &Moved::default()));
    let (mut stretches, moved) = moves::find(files, &in_place);
    let each_file = files.iter().zip(in_place).zip(moved).collect();
    let rest = parallel::map(each_file, |((file, in_place), moved)| {
        let has_moves = !moved.old.is_empty() || !moved.new.is_empty();
        if has_moves { align::stretches(file, &moved) } else { in_place }
    });
    stretches.extend(rest.into_iter().flatten());
    stretches
}

/// Lists the repeats that fold a line. Any other would be one more thing to read, and save nothing.
fn with_repeats(mut files: Vec<FileReading>, found: &[Vec<Occurrence>]) -> Reading {
    let mut folds_a_line = vec![false; found.len()];
    for run in files.iter().flat_map(|file| file.old.iter().chain(&file.new)) {
        if run.reason != Reason::ToRead {
            run.repeats.iter().for_each(|&index| folds_a_line[index] = true);
        }
    }
    let useful = found.iter().enumerate().filter(|(index, _)| folds_a_line[*index]);
    let mut repeats: Vec<_> = useful.map(|(index, it)| (index, describe(&files, it))).collect();
    repeats.sort_by_cached_key(|(_, repeat)| (Reverse(repeat.places.len()), repeat.id.clone()));

    let final_index: HashMap<_, _> =
        repeats.iter().zip(0..).map(|((old, _), new)| (*old, new)).collect();
    for run in files.iter_mut().flat_map(|file| file.old.iter_mut().chain(&mut file.new)) {
        run.repeats =
            run.repeats.iter().filter_map(|index| final_index.get(index).copied()).collect();
        run.repeats.sort_unstable();
    }
    let repeats = repeats.into_iter().map(|(_, repeat)| repeat).collect();
    Reading { files, repeats, ..Reading::default() }
}

fn describe(files: &[FileReading], occurrences: &[Occurrence]) -> Repeat {
    let mut places: Vec<_> =
        occurrences.iter().map(|it| (it.place(), it.is_in_comment())).collect();
    places.dedup();
    let is_to_read = |place: &Place| {
        [(Side::Old, &place.old), (Side::New, &place.new)].into_iter().any(|(side, span)| {
            let run = span.as_ref().and_then(|span| files[span.file].run_at(side, span.line));
            run.is_some_and(|run| run.reason == Reason::ToRead)
        })
    };
    let example = (0..places.len()).min_by_key(|&at| (places[at].1, is_to_read(&places[at].0)));
    Repeat {
        places: places.into_iter().map(|(place, _)| place).collect(),
        example: example.unwrap_or(0),
        ..occurrences[0].describe()
    }
}
