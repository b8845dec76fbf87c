//! What a sync is asked to do, and what came of it.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, atomic::AtomicBool},
};

use super::{mirror::Wanted, publish_check::Consent};
use crate::{
    error::{Error, ErrorCode},
    model::{IdQuery, RepoPath, ReviewId},
};

/// Which reviews to push.
#[derive(Clone, Debug)]
pub enum Outgoing {
    Nothing,
    /// Those that are on that remote already.
    Shared,
    All,
    Named(Vec<IdQuery>),
}

/// Which reviews to take from the remote.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Incoming {
    /// Only what is needed to push without losing anything.
    ForPush,
    All,
    Only(Wanted),
}

#[derive(Clone, Debug)]
pub struct SyncRequest {
    /// By default, the one that git would use.
    pub remote: Option<String>,
    pub incoming: Incoming,
    pub outgoing: Outgoing,
    pub consent: Consent,
    /// Send reviews to this remote as branches, from now on.
    pub as_branches: bool,
}

/// A request to share one review, from the viewer or over MCP.
pub struct ShareRequest {
    /// By default, the one that `git push` would use.
    pub remote: Option<String>,
    pub consent: Consent,
    pub as_branches: bool,
    /// Setting this ends the transfer.
    pub cancelled: Arc<AtomicBool>,
}

/// What a sync did.
#[derive(Default)]
pub struct SyncReport {
    pub pushed: BTreeSet<ReviewId>,
    pub pulled: BTreeSet<ReviewId>,
    /// The reviews that have not been shared.
    pub private: BTreeSet<ReviewId>,
    /// The files that this push published for the first time, though git does not track them.
    pub untracked: BTreeSet<RepoPath>,
    /// The reviews that could not be exchanged. They did not stop the others.
    pub failures: BTreeMap<ReviewId, Error>,
}

impl SyncReport {
    /// Adds what a sync with another remote did.
    pub(super) fn extend(&mut self, other: Self) {
        self.pushed.extend(other.pushed);
        self.pulled.extend(other.pulled);
        self.untracked.extend(other.untracked);
        self.failures.extend(other.failures);
    }

    /// All the failures as one error.
    pub fn failure(&self) -> Option<Error> {
        let first = self.failures.values().next()?;
        let errors = self.failures.values().take(5);
        let messages: Vec<_> = errors.map(|error| error.message.as_str()).collect();
        Some(ErrorCode::SyncFailed.error(messages.join("; "), &first.hint))
    }
}
