//! What a coverage report says, whatever its format.

use std::collections::BTreeMap;

use crate::model::shorten;

/// The lines that a report lists, by the paths that it gives their files.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct CoverageReport {
    /// The folders that Cobertura's paths may start from. LCOV has none.
    pub sources: Vec<String>,
    files: BTreeMap<String, Lines>,
}

/// Each line's number, counted from 1, and whether it ran. A line may be here more than once.
pub(super) type Lines = Vec<(u32, bool)>;

impl CoverageReport {
    /// The paths of its files, with forward slashes.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    /// Whether each line of the file with these `paths` ran. A report lists a line once for each
    /// program or class that has it, and one run is enough.
    pub fn lines(&self, paths: &[&str]) -> BTreeMap<u32, bool> {
        let mut lines = BTreeMap::new();
        for (line, has_run) in paths.iter().filter_map(|path| self.files.get(*path)).flatten() {
            *lines.entry(*line).or_default() |= has_run;
        }
        lines
    }

    pub(super) fn add(&mut self, path: &str, lines: &Lines) {
        self.files.entry(with_slashes(path)).or_default().extend(lines);
    }
}

pub(super) fn with_slashes(path: &str) -> String {
    path.trim().replace('\\', "/")
}

/// Reads a line's number and how often it ran.
pub(super) fn parse_line(number: &str, count: &str) -> Result<(u32, bool), String> {
    let Ok(line) = number.trim().parse() else {
        return Err(format!("{:?} is no line number", shorten(number, 40)));
    };
    // A large count may have an exponent, or have overflowed to a negative one.
    match count.trim().parse::<f64>() {
        Ok(count) if count.is_finite() => Ok((line, count != 0.0)),
        _ => Err(format!("{:?} is no count", shorten(count, 40))),
    }
}
