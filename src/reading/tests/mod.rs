//! The rules of what is to read, each on a small change.

mod declarations;
mod flags;
mod layout;
mod limits;
mod moves;
mod planted;
mod repeats;

use std::sync::Arc;

use super::result::Reading;
use super::*;
use crate::{
    diff::{self, Text, Whitespace},
    model::Side,
};

/// A change, and what is to read in it.
struct Case {
    files: Vec<ChangedFile>,
    reading: Reading,
}

/// Each file is its path, its old text and its new text.
fn change(files: &[(&str, &str, &str)]) -> Case {
    let files =
        files.iter().map(|(path, old, new)| changed(path, Text::of_str(old), Text::of_str(new)));
    Case::of(files.collect())
}

fn changed(path: &str, old: Text, new: Text) -> ChangedFile {
    ChangedFile {
        old_path: path.to_owned(),
        new_path: path.to_owned(),
        hunks: Arc::new(diff::hunks(&old, &new, Whitespace::Compare)),
        old: Arc::new(old),
        new: Arc::new(new),
        can_fold: true,
    }
}

fn edit(path: &str, old: &str, new: &str) -> Case {
    change(&[(path, old, new)])
}

/// `count` copies of `text`, in each of which `#` is its number.
fn copies(count: usize, text: &str) -> String {
    (0..count).map(|number| text.replace('#', &number.to_string()) + "\n").collect()
}

/// The same edit in three places.
fn thrice(path: &str, old: &str, new: &str) -> Case {
    edit(path, &copies(3, old), &copies(3, new))
}

impl Case {
    fn of(files: Vec<ChangedFile>) -> Self {
        let reading = read(&files);
        for (file, lines) in files.iter().zip(&reading.files) {
            let in_runs =
                |runs: &[Run]| Vec::from_iter(runs.iter().flat_map(|run| run.lines.clone()));
            assert_eq!(
                in_runs(&lines.old),
                Vec::from_iter(file.hunks.iter().flat_map(|it| it.old.clone()))
            );
            assert_eq!(
                in_runs(&lines.new),
                Vec::from_iter(file.hunks.iter().flat_map(|it| it.new.clone()))
            );
        }
        Self { files, reading }
    }

    /// The changed lines whose reason fits, each as `-old` or `+new`. Unexplained tokens are in `«»`.
    fn lines(&self, fits: impl Fn(Reason) -> bool) -> Vec<String> {
        let mut found = Vec::new();
        for (file, lines) in self.files.iter().zip(&self.reading.files) {
            for (sign, text, runs) in [('-', &file.old, &lines.old), ('+', &file.new, &lines.new)] {
                for run in runs.iter().filter(|run| fits(run.reason)) {
                    for line in run.lines.clone() {
                        let mut line = text.line(line).to_owned();
                        for columns in run.unexplained.iter().rev() {
                            line.insert(columns.end, '»');
                            line.insert(columns.start, '«');
                        }
                        found.push(format!("{sign}{}", line.trim()));
                    }
                }
            }
        }
        found
    }

    fn to_read(&self) -> Vec<String> {
        self.lines(|reason| reason == Reason::ToRead)
    }

    fn folded(&self) -> Vec<String> {
        self.lines(|reason| reason != Reason::ToRead)
    }

    /// Each as `old → new ×count`.
    fn repeats(&self) -> Vec<String> {
        let spell = |it: &Repeat| format!("{} → {} ×{}", it.old, it.new, it.places.len());
        self.reading.repeats.iter().map(spell).collect()
    }

    fn is_to_read(&self, file: usize, side: Side, line: usize) -> bool {
        self.reading.files[file].run_at(side, line).is_some_and(|run| run.reason == Reason::ToRead)
    }

    #[track_caller]
    fn assert_all_folded(&self) -> &Self {
        assert_eq!(self.to_read(), [""; 0]);
        assert_ne!(self.folded(), [""; 0]);
        self
    }

    #[track_caller]
    fn assert_none_folded(&self) {
        assert_eq!(self.folded(), [""; 0]);
        assert_ne!(self.to_read(), [""; 0]);
        assert_eq!(self.repeats(), [""; 0]);
    }
}
