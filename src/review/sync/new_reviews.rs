//! Taking many new reviews at once, as the first pull into a clone does.

use std::collections::BTreeMap;

use super::{mirror::Mirror, remote::pack_refs};
use crate::{
    error::Result,
    local::{Remote, Sharing},
    model::{Oid, ReviewId},
    review::{approval, bulk, workspace::Workspace},
    store,
};

/// Fewer new reviews than this are taken one by one.
const LEAST: usize = 32;
/// How many are taken at once. An interruption loses no more work than that.
const BATCH: usize = 2000;

/// Creates the refs of the reviews that the remote has and this clone has not, if there are many.
/// Returns those that it created. Any that is unusual in some way is left for an ordinary merge.
pub(super) fn take_new_reviews(
    workspace: &Workspace,
    remote_name: &str,
    theirs: &Mirror,
    ours: &BTreeMap<ReviewId, Oid>,
) -> Result<Vec<(ReviewId, Oid)>> {
    let mut new = Vec::new();
    for (id, copies) in theirs {
        if !ours.contains_key(id)
            && let [(route, commit)] = Vec::from_iter(copies)[..]
        {
            new.push((*id, *route, *commit));
        }
    }
    let mut taken = Vec::new();
    if new.len() < LEAST {
        return Ok(taken);
    }

    let repo = workspace.repo();
    for (number, batch) in new.chunks(BATCH).enumerate() {
        workspace.env().progress.set("Taking reviews", number * BATCH, new.len());
        let mut arriving = Vec::new();
        let mut learnt = Remote::default();
        // The ordinary merge meets the same error again, and reports it.
        let are_sound = bulk::map(workspace, batch, |workspace, (id, _, commit)| {
            store::merge(workspace.repo(), *id, None, *commit).is_ok()
        })?;
        for ((id, route, commit), is_sound) in batch.iter().zip(are_sound) {
            if is_sound {
                arriving.push((*id, *commit));
                learnt.reviews.insert(*id, [*route].into());
            }
        }
        // The refs come last. Until they exist, the next pull does all of this again.
        approval::write_notes_ahead(workspace, &arriving);
        Sharing::record(repo, remote_name, &Remote::default(), &learnt)?;
        if workspace.store().create_refs(&arriving)? {
            taken.extend(arriving);
        }
        workspace.env().or_warn(pack_refs(workspace));
    }
    Ok(taken)
}
