//! The commits of the snapshot that is shown, and how their messages have changed.

use crate::{
    error::Result,
    model::{CommitSummary, Oid, Series, Step},
    review::{
        content::{self, CurrentContent},
        view::review_view::ReviewView,
        workspace::Workspace,
    },
};

/// The commits that hold a snapshot's change.
pub struct Commits {
    pub series: Series,
    /// How many commits come before those of `series`. `None` if this clone cannot count them.
    pub unlisted: Option<usize>,
    /// The commits whose messages the earlier round lacked.
    pub added: Vec<Oid>,
    /// The earlier round's commits whose messages are gone.
    pub dropped: Vec<CommitSummary>,
    /// The step that is shown by itself, if one is.
    pub shown: Option<PickedStep>,
}

/// The step that a reader has picked.
pub struct PickedStep {
    pub step: Step,
    /// `None` for uncommitted work.
    pub commit: Option<CommitSummary>,
    /// Why its diff cannot be shown in this clone, and how to get it.
    pub missing: Option<String>,
}

impl Commits {
    /// Whether any message was reworded or dropped since the earlier round. A new commit is neither.
    pub fn have_changed(&self) -> bool {
        !self.dropped.is_empty()
    }
}

/// Lists the commits. `content` is the review's current content.
pub fn commits(view: &ReviewView, content: &CurrentContent) -> Result<Commits> {
    let series = if view.is_latest() && content.has_new_commits(view.review()) {
        content::current_series(view.review(), content)?
    } else {
        view.review().series(view.snapshot)
    };
    let unlisted = unlisted_commits(view.workspace(), &series);
    let mut added = Vec::new();
    let mut dropped: Vec<CommitSummary> = Vec::new();
    if let Some(earlier) = earlier_series(view) {
        added.extend(series.not_in(&earlier).iter().map(|commit| commit.id));
        dropped.extend(earlier.not_in(&series).into_iter().cloned());
        // New commits push the oldest off a full list, and those are still in the change.
        if unlisted != Some(0) {
            let oldest = earlier.commits.iter().zip(&dropped);
            let pushed_off = oldest.take_while(|(old, missing)| old.id == missing.id).count();
            dropped.drain(..pushed_off);
        }
    }
    let shown = view.step.as_ref().map(|shown| PickedStep {
        step: shown.step,
        commit: match shown.step {
            Step::Commit(id) => shown.series.commit(id).cloned(),
            Step::Uncommitted => None,
        },
        missing: shown.missing.clone(),
    });
    Ok(Commits { series, unlisted, added, dropped, shown })
}

fn unlisted_commits(workspace: &Workspace, series: &Series) -> Option<usize> {
    if series.commits.len() < Series::MOST_COMMITS {
        return Some(0);
    }
    let repo = workspace.repo();
    if repo.is_shallow() {
        return None;
    }
    let range = (series.base_commit, series.head_commit?);
    let counts = &workspace.env().remembered.commit_counts;
    let total = counts.get(&range).or_else(|| {
        // A reviewer's clone need not have the commits.
        let commits = repo.commits_between(range.0, range.1, usize::MAX).ok()?;
        Some(counts.put(range, commits.len(), 0))
    })?;
    total.checked_sub(series.commits.len())
}

/// The commits as they were when the earlier round was reviewed. A reword makes no new snapshot,
/// so that round may be the very one that is shown.
fn earlier_series(view: &ReviewView) -> Option<Series> {
    let review = view.review();
    let earlier = view.since.unwrap_or(view.snapshot);
    let mut own = review.submissions_by(&view.reviewer.author);
    match own.rfind(|submission| submission.snapshot == earlier.record.id) {
        Some(submission) => Some(review.series_until(earlier, submission.stamp.clock)),
        None => view.since.map(|since| review.series(since)),
    }
}
