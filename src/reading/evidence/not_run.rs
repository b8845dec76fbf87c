//! `not_run`: added lines that the tests did not run.

use std::collections::HashMap;

use crate::{
    diff::Text,
    model::{RepoPath, Side, count},
    reading::{Flag, FlagKind},
};

/// A line that a change adds, counted from 0.
#[derive(Clone, Copy, Debug)]
pub struct AddedLine {
    pub line: usize,
    /// `None` if no report lists it, as for a comment.
    pub has_run: Option<bool>,
}

/// One flag for each stretch of added lines in which none ran. `added` are in order.
pub fn not_run(path: &RepoPath, text: &Text, added: &[AddedLine]) -> Vec<Flag> {
    let mut flags = Vec::new();
    let mut seen: HashMap<String, usize> = HashMap::new();
    let adjacent = added.chunk_by(|a, b| a.line + 1 == b.line);
    for stretch in adjacent.flat_map(|lines| lines.split(|it| it.has_run == Some(true))) {
        let missed = Vec::from_iter(stretch.iter().filter(|it| it.has_run == Some(false)));
        let Some(first) = missed.first() else { continue };
        let code = Vec::from_iter(missed.iter().map(|it| text.line(it.line))).join("\n");
        // Two stretches may be alike, and a tick on one must not stand for the other.
        let number = seen.entry(code.clone()).and_modify(|number| *number += 1).or_default();
        let message = format!("The tests did not run {}.", count(missed.len(), "new line"));
        let flag =
            Flag::new(FlagKind::NotRun, Some(path.clone()), message, &format!("{number} {code}"));
        flags.push(flag.at(Side::New, first.line));
    }
    flags
}
