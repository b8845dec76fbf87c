//! A commit's first parents, walked once and then searched for any number of changes.
//!
//! Each review asks about the commits since its own base. Walking those anew for every review
//! would take time in the square of the history's length.

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock, atomic::AtomicUsize},
};

use parking_lot::Mutex;

use crate::model::{Oid, RepoPath};

/// The lineages that have been walked, by their tips.
#[derive(Default)]
pub(in crate::git) struct Lineages(pub Mutex<HashMap<Oid, Arc<Lineage>>>);

/// A tip and its first parents, newest first, as far as they have been needed.
#[derive(Default)]
pub(in crate::git) struct Lineage {
    pub steps: Vec<LineageStep>,
    pub positions: HashMap<Oid, usize>,
}

/// One commit of a lineage.
pub struct LineageStep {
    pub commit: Oid,
    pub(in crate::git) times_asked: AtomicUsize,
    /// The files that differ from its first parent, sorted. `None` if that is not known.
    pub(in crate::git) changed: OnceLock<Option<Vec<RepoPath>>>,
}

/// The newest part of a lineage.
pub struct FirstParents {
    pub(in crate::git) lineage: Arc<Lineage>,
    pub(in crate::git) count: usize,
}

impl FirstParents {
    pub fn oldest_first(&self) -> impl Iterator<Item = &LineageStep> {
        self.lineage.steps[..self.count].iter().rev()
    }

    /// The commits that are in both of two parts of one lineage.
    pub fn overlap(self, other: Self) -> Self {
        if other.count < self.count { other } else { self }
    }
}

impl Lineage {
    pub fn of(commits: Vec<Oid>) -> Self {
        let mut lineage = Self::default();
        for commit in commits {
            lineage.positions.insert(commit, lineage.steps.len());
            let times_asked = AtomicUsize::new(0);
            lineage.steps.push(LineageStep { commit, times_asked, changed: OnceLock::new() });
        }
        lineage
    }
}
