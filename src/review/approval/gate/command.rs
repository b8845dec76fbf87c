//! `suikou gate`: from what the user typed to a decision, and the help that goes with a refusal.

use super::{
    candidates::Gate,
    index::ReviewIndex,
    nearest::{Nearest, find_nearest},
};
use crate::{
    error::{Error, ErrorCode, Result},
    model::{Approval, Blocker, Changeset, GateDecision, Refusal, RepoPath, Revision, Source},
    review::{content, facts::Base, workspace::Workspace},
    source::{self, Reader, choose_base, choose_head, tip_of},
};

pub enum GateReport {
    Passed {
        /// One for each part of the change, oldest first.
        approvals: Vec<Approval>,
        /// Work on disk that the approval does not cover.
        uncovered: Vec<RepoPath>,
    },
    Refused {
        /// The first blocker, as a failure.
        error: Error,
        /// There is at least one.
        blockers: Vec<Blocker>,
        nearest: Option<Nearest>,
    },
}

impl From<Error> for GateReport {
    /// The report of a gate that could not even look at the change.
    fn from(error: Error) -> Self {
        Self::Refused { blockers: Refusal::of_error(error.clone()).blockers, error, nearest: None }
    }
}

/// Judges the change from the merge base to `revision`, or else to the files on disk.
pub fn gate(
    workspace: &Workspace,
    revision: Option<&str>,
    base: Option<&str>,
) -> Result<GateReport> {
    let source = source_to_judge(workspace, revision, base)?;
    let change = match content::read_with(&reader_for(workspace, &source)?, &source) {
        Err(error) if error.code == ErrorCode::NoChanges => {
            let hint = "Name the commit that the work started from with --base.".to_owned();
            return Err(Error { hint, ..error });
        }
        change => change?,
    };
    let base = source.base().expect("the gate judges a change");
    let base = Base::or_unreadable(Base::named(workspace, base, source.branch()));
    let reviews = ReviewIndex::read(workspace)?;
    let gate = Gate { workspace, reviews: &reviews, base: &base, without: None };
    let refusal = match gate.decide(&change)? {
        GateDecision::Passed(approvals) => {
            return Ok(GateReport::Passed { approvals, uncovered: change.uncovered() });
        }
        GateDecision::Refused(refusal) => Some(refusal),
        GateDecision::Unseen => None,
    };
    let nearest = find_nearest(workspace, &reviews, &change);
    let Refusal { blockers, .. } = refusal.unwrap_or_else(|| {
        let edited = nearest.as_ref().filter(|nearest| !is_in_base(workspace, nearest, &change));
        Refusal::of_unseen(edited.map(|nearest| (nearest.review_id, nearest.files.clone())))
    });
    let error = ErrorCode::NotApproved.error(blockers[0].message(), blockers[0].hint());
    Ok(GateReport::Refused { error, blockers, nearest })
}

fn source_to_judge(
    workspace: &Workspace,
    revision: Option<&str>,
    base: Option<&str>,
) -> Result<Source> {
    let repo = workspace.repo();
    if revision.is_none() && !repo.is_bare() {
        let branch = source::branch_of_work(repo)?;
        let base = choose_base(repo, base, branch.as_deref(), repo.read_ref("HEAD")?)?;
        return Ok(Source::Worktree { branch, base, staged_only: false });
    }
    let head = choose_head(repo, revision)?;
    let tip = tip_of(repo, &head)?;
    let base = choose_base(repo, base, head.branch(), tip)?;
    Ok(Source::GitDiff { base, head: Revision::Commit { id: tip }, follows_head: false })
}

/// Reads the files on disk as the branch's worktree review does. If that is shared, it leaves
/// untracked files out, and its approval could otherwise never match.
fn reader_for<'a>(workspace: &'a Workspace, source: &Source) -> Result<Reader<'a>> {
    let mut reader = workspace.reader(None);
    if let Some(id) = workspace.checkout().worktree_review(source.branch()) {
        reader.untracked = content::untracked_files(workspace, id, source.kind())?;
    }
    Ok(reader)
}

/// Whether the base of `change` already contains the nearest approved change. If so, `change` is
/// later work on the same files, and should not be reported as an edit of the approved one.
fn is_in_base(workspace: &Workspace, nearest: &Nearest, change: &Changeset) -> bool {
    let Some(base) = change.base_commit else { return false };
    // This only affects how the refusal is worded, so treat a failed search as finding nothing.
    matches!(source::landing_on(workspace.repo(), &nearest.approved, base), Ok(Some(_)))
}
