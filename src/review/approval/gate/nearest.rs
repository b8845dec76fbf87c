//! The approved review that is most like a change which the gate refuses.

use std::{cmp::Reverse, collections::BTreeSet, sync::Arc};

use super::index::ReviewIndex;
use crate::{
    model::{Changeset, RepoPath, Review, ReviewId, Verdict},
    review::{facts::assess_alone, workspace::Workspace},
    source::same_file,
};

pub struct Nearest {
    pub review_id: ReviewId,
    /// The paths at which the change differs from the one that was approved.
    pub files: Vec<RepoPath>,
    /// The change that was approved.
    pub(super) approved: Arc<Changeset>,
}

/// How alike two changes are. It is compared by `same_files` first, and the greater is more alike.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Likeness {
    same_files: usize,
    differing_files: Reverse<usize>,
}

/// The approved change that is most like `change`, or the newest of several that are equally alike.
/// `None` if no approved change has a file in common with it.
pub(super) fn find_nearest(
    workspace: &Workspace,
    reviews: &ReviewIndex,
    change: &Changeset,
) -> Option<Nearest> {
    let alike = reviews.most_alike(change).into_iter();
    let alike = Vec::from_iter(alike.filter_map(|review| ReviewIndex::load(workspace, review)));
    let mut options = Vec::new();
    for review in alike.iter().map(|stored| &stored.review) {
        for approved in approved_changes(workspace, review) {
            if approved.files.iter().any(|file| change.file(&file.path).is_some()) {
                let (likeness, files) = compare(workspace, &approved, change);
                options.push((likeness, review, Nearest { review_id: review.id, files, approved }));
            }
        }
    }
    options.sort_by_key(|(likeness, ..)| Reverse(*likeness));
    // An approval may have been taken back, or be outweighed by a veto.
    let holds = |(_, review, nearest): &(_, &Review, Nearest)| {
        assess_alone(workspace, review, &nearest.approved).is_approved()
    };
    options.into_iter().find(holds).map(|(_, _, nearest)| nearest)
}

/// The changes that anyone has approved in `review`, newest first.
pub fn approved_changes(workspace: &Workspace, review: &Review) -> Vec<Arc<Changeset>> {
    let approvals = review.submissions.iter().filter(|vote| vote.verdict == Verdict::Approve);
    let snapshots = approvals.rev().filter_map(|approval| review.snapshot_of(approval));
    // This is only a pointer for the user, so a snapshot that cannot be read is passed over.
    snapshots.filter_map(|snapshot| workspace.store().changeset(snapshot).ok()).collect()
}

/// The paths at which `change` differs from the one that was `approved`.
pub fn differing_files(
    workspace: &Workspace,
    approved: &Changeset,
    change: &Changeset,
) -> Vec<RepoPath> {
    compare(workspace, approved, change).1
}

fn compare(
    workspace: &Workspace,
    approved: &Changeset,
    change: &Changeset,
) -> (Likeness, Vec<RepoPath>) {
    let paths: BTreeSet<_> =
        approved.covered().chain(change.covered()).map(|file| &file.path).collect();
    let mut same_files = 0;
    let mut differing = Vec::new();
    for path in paths {
        // A file that cannot be compared is listed as differing, so that the user looks at it.
        if let Some(seen) = approved.file(path)
            && let Some(now) = change.file(path)
            && matches!(same_file(workspace.repo(), seen, now), Ok(true))
        {
            same_files += 1;
        } else {
            differing.push(path.clone());
        }
    }
    differing.extend(change.unseen_files_since(approved).into_iter().cloned());
    (Likeness { same_files, differing_files: Reverse(differing.len()) }, differing)
}
