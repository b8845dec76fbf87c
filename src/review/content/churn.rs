//! Warning of a large untracked file that keeps changing, such as a database or a log. Every
//! snapshot stores it anew, and a review keeps its snapshots for good.

use crate::{
    error::Result,
    model::{Review, count},
    review::workspace::Workspace,
};

/// A smaller file may well be source code that is being worked on.
const LARGE_BYTES: u64 = 1 << 20;

/// A warning if the latest snapshot has stored such a file again.
pub(super) fn churn_warning(workspace: &Workspace, review: &Review) -> Result<Option<String>> {
    let mut newest_first = review.snapshots_of_work().rev();
    let (Some(latest), Some(previous)) = (newest_first.next(), newest_first.next()) else {
        return Ok(None);
    };
    let mut untracked = &latest.record.untracked & &previous.record.untracked;
    // The warning suggests ignoring the file, which has no effect on one that was chosen by name.
    untracked.retain(|path| !review.source.selections().contains(path));
    if untracked.is_empty() || !workspace.is_home(review) {
        return Ok(None);
    }

    let before = workspace.store().changeset(previous)?;
    let now = workspace.store().changeset(latest)?;
    let mut large = Vec::new();
    for path in &untracked {
        if let Some(old) = before.file(path).and_then(|file| file.new)
            && let Some(new) = now.file(path).and_then(|file| file.new)
            && old.id != new.id
            && let Some(size) = workspace.repo().size(new.id)
            && size >= LARGE_BYTES
        {
            large.push((size, path));
        }
    }
    let Some((size, path)) = large.iter().max() else { return Ok(None) };
    let others = match large.len() - 1 {
        0 => String::new(),
        others => format!(" The same goes for {}.", count(others, "other file")),
    };
    Ok(Some(format!(
        "{path} ({} MiB) is untracked and has changed again, and the review keeps every version of \
         it. If it is no part of the work, add it to `.gitignore` or `.git/info/exclude`.{others}",
        size >> 20
    )))
}
