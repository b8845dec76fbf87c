//! Where a review is shared, and whether all of it has been sent.

use super::mirror::{self, Wanted};
use crate::{error::Result, model::ReviewId, review::workspace::Workspace};

#[derive(Clone, Debug, Default, Hash)]
pub struct ShareStatus {
    /// Empty for a private review.
    pub remotes: Vec<String>,
    /// Whether this clone has records that a remote lacks.
    pub unsent: bool,
    /// Why the last sync failed, if it did.
    pub failure: Option<String>,
}

pub fn share_status(workspace: &Workspace, id: ReviewId) -> Result<ShareStatus> {
    let mut status = ShareStatus::default();
    for (name, remote) in workspace.sharing().remotes_of(id) {
        let unsent = mirror::unsent(workspace, name, remote, &Wanted::Only([id].into()))?;
        status.unsent |= unsent.contains(&id);
        if status.failure.is_none() {
            status.failure = remote.failures.get(&id).or(remote.failure.as_ref()).cloned();
        }
        status.remotes.push(name.clone());
    }
    Ok(status)
}
