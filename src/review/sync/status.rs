//! Where a review is shared, and whether all of it has been sent.

use super::remote::mirror_prefix;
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
        let tip = workspace.store().tip(id)?;
        for route in &remote.reviews[&id] {
            let mirror = format!("{}{id}", mirror_prefix(name, *route));
            status.unsent |= workspace.repo().read_ref(&mirror)? != tip;
        }
        if status.failure.is_none() {
            status.failure = remote.failures.get(&id).cloned();
        }
        status.remotes.push(name.clone());
    }
    Ok(status)
}
