//! The flags that a view shows, and which of them its reviewer has ticked off.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use crate::{
    model::RepoPath,
    reading::Flag,
    review::evidence::{Coverage, Evidence, LinesRun},
};

/// A view has none until they are asked for.
#[derive(Default)]
pub struct Flags {
    /// The most serious first.
    pub all: Vec<Flag>,
    /// Indices into `all`.
    by_file: BTreeMap<RepoPath, Vec<usize>>,
    ticked: BTreeSet<String>,
    evidence: Arc<Evidence>,
}

impl Flags {
    /// `in_text` are the flags that come from the change's own text.
    pub(super) fn new(in_text: &[Flag], evidence: Arc<Evidence>, ticked: BTreeSet<String>) -> Self {
        let mut all = [in_text, &evidence.flags].concat();
        Flag::sort(&mut all);
        let mut by_file: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (index, flag) in all.iter().enumerate() {
            if let Some(path) = &flag.path {
                by_file.entry(path.clone()).or_default().push(index);
            }
        }
        Self { all, by_file, ticked, evidence }
    }

    /// The flags on one file.
    pub fn on(&self, path: &RepoPath) -> impl Iterator<Item = &Flag> + use<'_> {
        self.by_file.get(path).into_iter().flatten().map(|index| &self.all[*index])
    }

    pub fn is_ticked(&self, flag: &Flag) -> bool {
        self.ticked.contains(&flag.id)
    }

    /// How many are not ticked off.
    pub fn left(&self) -> usize {
        self.all.iter().filter(|flag| !self.is_ticked(flag)).count()
    }

    /// `None` unless a check on this change wrote a coverage report.
    pub fn coverage(&self) -> Option<&Coverage> {
        self.evidence.coverage.as_ref()
    }

    /// `None` if no report has this file.
    pub fn lines_run(&self, path: &RepoPath) -> Option<&LinesRun> {
        self.coverage()?.files.get(path)
    }

    /// The files that have a flag or coverage. One may come twice.
    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.by_file.keys().chain(self.coverage().into_iter().flat_map(|it| it.files.keys()))
    }
}
