//! A cache of the chain of first parents from a branch's tip.
//!
//! To find out whether a review has landed, the commits since its base are searched. Walking them
//! anew for each of thousands of reviews would take quadratic time.

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock, atomic::AtomicUsize},
};

use parking_lot::Mutex;

use crate::model::{Oid, RepoPath};

/// The chains that have been walked, by their tips.
#[derive(Default)]
pub(in crate::git) struct ChainCache(pub Mutex<HashMap<Oid, Arc<Chain>>>);

/// A tip and its first parents, newest first, as far as they have been needed.
#[derive(Default)]
pub(in crate::git) struct Chain {
    pub steps: Vec<ChainStep>,
    pub positions: HashMap<Oid, usize>,
}

/// One commit of a chain, with what is known of the files that it changes.
pub struct ChainStep {
    pub commit: Oid,
    pub(in crate::git) times_asked: AtomicUsize,
    /// The files that differ from its first parent, sorted. `None` if that is not known.
    pub(in crate::git) changed: OnceLock<Option<Vec<RepoPath>>>,
}

/// The newest `count` commits of a chain.
pub struct FirstParents {
    pub(in crate::git) chain: Arc<Chain>,
    pub(in crate::git) count: usize,
}

impl FirstParents {
    pub fn oldest_first(&self) -> impl Iterator<Item = &ChainStep> {
        self.chain.steps[..self.count].iter().rev()
    }

    /// The commits that both have, which is the shorter of the two. They must start at the same
    /// tip.
    pub fn overlap(self, other: Self) -> Self {
        if other.count < self.count { other } else { self }
    }
}

impl Chain {
    pub fn of(commits: Vec<Oid>) -> Self {
        let mut chain = Self::default();
        for commit in commits {
            chain.positions.insert(commit, chain.steps.len());
            let times_asked = AtomicUsize::new(0);
            chain.steps.push(ChainStep { commit, times_asked, changed: OnceLock::new() });
        }
        chain
    }
}
