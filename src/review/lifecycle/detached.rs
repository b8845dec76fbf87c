//! Finding the review of the work on a detached HEAD, among the several that a checkout may have.

use crate::{
    error::{ErrorCode, Result},
    model::{Changeset, Kind, ReviewId, Source},
    review::{
        content::{self, WorktreeOptions},
        open_review::OpenReview,
        workspace::Workspace,
    },
    source::{self, Reading, SourceState},
};

/// How many reviews are tried, newest first. New work matches none, so it pays for trying them all.
const MOST_REVIEWS: usize = 100;

/// The newest worktree review whose work is checked out.
pub(super) fn find_detached_review(workspace: &Workspace) -> Result<Option<OpenReview>> {
    let mut disk = Disk { workspace, readings: Vec::new() };
    let mut newest = None;
    for id in candidates(workspace)?.into_iter().take(MOST_REVIEWS) {
        let is_newest = workspace.checkout().worktree_review(None) == Some(id);
        let open = match OpenReview::open(workspace, id) {
            Ok(open) if open.is_home() => open,
            Err(error) if is_newest && error.code != ErrorCode::ReviewNotFound => {
                return Err(error);
            }
            // A damaged review of earlier work must not keep all later work from being reviewed.
            _ => continue,
        };
        match disk.whose_work(&open) {
            Ok(Work::OfReview) => return Ok(Some(open)),
            // It is unknown whether this is the newest review's work. Assume so: that review then
            // reports the problem, and its threads are kept.
            Ok(Work::BaseGone) | Err(_) if is_newest => return Ok(Some(open)),
            _ if is_newest => newest = Some(open),
            _ => {}
        }
    }
    match newest {
        Some(open) if has_landed_with_nothing_since(&open)? => Ok(Some(open)),
        _ => Ok(None),
    }
}

fn candidates(workspace: &Workspace) -> Result<Vec<ReviewId>> {
    let checkout = workspace.checkout();
    let mut ids = checkout.detached_reviews();
    // The checkout's private list may have been lost, so the reviews themselves are searched.
    if ids.is_empty() {
        for listed in workspace.list()? {
            let source = &listed.summary.source;
            let is_detached = source.kind() == Kind::Worktree && source.branch().is_none();
            if is_detached && Some(listed.summary.home) == checkout.id() {
                ids.push(listed.id);
            }
        }
    }
    // jj detaches HEAD, so the review may have been started on a branch.
    if workspace.repo().jj_working_copy()?.is_some() {
        for (_, id) in checkout.all_worktree_reviews() {
            if !ids.contains(&id) {
                ids.push(id);
            }
        }
    }
    Ok(ids)
}

/// Whether the review's change has landed and no other work has begun. The review then stays the
/// current one, so that the agent is told how it ended, as it would be on a branch.
fn has_landed_with_nothing_since(open: &OpenReview) -> Result<bool> {
    let workspace = open.workspace();
    if !matches!(content::current(workspace, open.review())?.state, SourceState::Landed(..)) {
        return Ok(false);
    }
    let options = WorktreeOptions::default();
    let source = content::worktree_source(workspace, &options, Some(open.review()))?;
    Ok(!content::has_content(workspace, &source)?)
}

/// Whether the files on disk are the work of one review.
enum Work {
    OfReview,
    Other,
    /// The review's base is gone, so the two cannot be compared.
    BaseGone,
}

/// The files on disk, read once for each base. Most reviews have the same one.
struct Disk<'a> {
    workspace: &'a Workspace,
    readings: Vec<(Source, Changeset)>,
}

impl Disk<'_> {
    fn whose_work(&mut self, open: &OpenReview) -> Result<Work> {
        let workspace = self.workspace;
        let repo = workspace.repo();
        let review = open.review();
        let last = workspace.store().latest_changeset(review)?;
        let moved = source::source_after_landed_base(repo, &review.source, &last)?;
        let source = moved.unwrap_or_else(|| review.source.clone());
        let source = source::source_after_jj_detached(repo, &source, &last)?.unwrap_or(source);
        if !matches!(source, Source::Worktree { branch: None, .. }) {
            return Ok(Work::Other);
        }
        let Some(now) = self.read(&source)? else { return Ok(Work::BaseGone) };
        let noted = workspace.checkout().work_mark(review.id);
        let continues = source::continues(repo, &source, &last, noted.as_ref(), now)?;
        Ok(if continues { Work::OfReview } else { Work::Other })
    }

    fn read(&mut self, source: &Source) -> Result<Option<&Changeset>> {
        if !self.readings.iter().any(|(read, _)| read == source)
            && let Reading::Live(capture) = source::capture(&self.workspace.reader(None), source)?
        {
            self.readings.push((source.clone(), capture.change));
        }
        let found = self.readings.iter().find(|(read, _)| read == source);
        Ok(found.map(|(_, change)| change))
    }
}
