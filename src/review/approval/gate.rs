//! The gate: is this very change approved, whole or in parts, and blocked in no review?
//!
//! Only this looks across reviews. It writes nothing but a cache.

use super::{
    candidates::AllReviews,
    division::{Ruling, rule_on},
    nearest::{Nearest, find_nearest},
    opinion::Approval,
    panel::Panel,
    reason_kind::{Reason, ReasonKind},
    requirement::policy_problem,
};
use crate::{
    error::{Atom, Error, Result},
    model::{Changeset, PolicyProblem, RepoPath, Revision, Source},
    review::{content, workspace::Workspace},
    source::{self, ProjectPolicy, Reader, choose_base, choose_head, tip_of},
};

pub enum GateDecision {
    Passed {
        /// One for each part of the change, oldest first.
        approvals: Vec<Approval>,
        /// Work on disk that the approval does not cover.
        uncovered: Vec<RepoPath>,
    },
    Refused(Box<Refusal>),
}

pub struct Refusal {
    /// The first reason, as a failure.
    pub error: Error,
    /// There is at least one.
    pub reasons: Vec<Reason>,
    pub nearest: Option<Nearest>,
}

impl From<Error> for Refusal {
    /// The refusal of a gate that could not even look at the change.
    fn from(error: Error) -> Self {
        let kind = match error.atom {
            Atom::NoChanges => ReasonKind::NoApproval,
            _ => ReasonKind::ContentUnknown,
        };
        let reasons = vec![Reason::new(kind, &error.message, &error.hint)];
        Self { error, reasons, nearest: None }
    }
}

/// Judges the change from the merge base to `revision`, or else to the files on disk.
pub fn gate(
    workspace: &Workspace,
    revision: Option<&str>,
    base: Option<&str>,
) -> Result<GateDecision> {
    let source = source_to_judge(workspace, revision, base)?;
    let change = match content::read_with(&reader_for(workspace, &source)?, &source) {
        Err(error) if error.atom == Atom::NoChanges => {
            let hint = "Name the commit that the work started from with --base.".to_owned();
            return Err(Error { hint, ..error });
        }
        change => change?,
    };
    let policy = match read_policy(workspace, &source, &change) {
        Ok(policy) => policy,
        Err(problem) => return Ok(refuse(vec![policy_problem(&problem)], None)),
    };
    if policy.policy.is_some() && workspace.repo().is_shallow() {
        let message = "This clone is shallow, so it cannot tell whether the change has landed once \
            already, as the policy asks";
        let hint = "Pass --fetch, or run `git fetch --unshallow`.";
        return Ok(refuse(vec![Reason::new(ReasonKind::ContentUnknown, message, hint)], None));
    }
    let reviews = AllReviews::read(workspace)?;
    let panel = Panel { workspace, reviews: &reviews, policy: &policy, without: None };
    let blocked = match rule_on(&panel, &change)? {
        Ruling::Approved(approvals) => {
            return Ok(GateDecision::Passed { approvals, uncovered: change.uncovered() });
        }
        Ruling::Blocked(reasons) => Some(reasons),
        Ruling::Unseen => None,
    };
    let nearest = find_nearest(workspace, &reviews.most_alike(&change), &change);
    let reasons =
        blocked.unwrap_or_else(|| vec![explain_unseen(workspace, &change, nearest.as_ref())]);
    Ok(refuse(reasons, nearest))
}

fn refuse(reasons: Vec<Reason>, nearest: Option<Nearest>) -> GateDecision {
    let error = Atom::NotApproved.error(&reasons[0].message, &reasons[0].hint);
    GateDecision::Refused(Box::new(Refusal { error, reasons, nearest }))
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

/// The policy at the tip of the base. At the merge base, an old branch would escape it.
fn read_policy(
    workspace: &Workspace,
    source: &Source,
    change: &Changeset,
) -> Result<ProjectPolicy, PolicyProblem> {
    let repo = workspace.repo();
    let tip = match source.base() {
        Some(base @ Revision::DefaultBranch { .. }) => source::published_tip(repo, base),
        Some(base) => tip_of(repo, base),
        None => Ok(None),
    };
    let policy = tip.and_then(|tip| ProjectPolicy::read(repo, tip));
    let policy = policy.map_err(|error| PolicyProblem::Unreadable(error.message))?;
    match policy.check_what_is_left(repo, change) {
        Ok(()) => Ok(policy),
        Err(error) => Err(PolicyProblem::LeftBroken(error.message)),
    }
}

/// The reason for a change that no review has seen.
fn explain_unseen(workspace: &Workspace, change: &Changeset, nearest: Option<&Nearest>) -> Reason {
    const UNSEEN: &str = "No review has seen exactly this change";
    const HINT: &str = "Put it up for review; any edit ends an approval. If its review is shared, \
        run `suikou pull` first.";
    // If the base holds the approved change, this is later work in the same files, and not an edit
    // of it. Only the wording rests on that, so a failed search counts as not finding it.
    let is_in_base = |nearest: &Nearest| {
        let Some(base) = change.base_commit else { return false };
        matches!(source::landing_on(workspace.repo(), &nearest.approved, base), Ok(Some(_)))
    };
    match nearest {
        Some(nearest) if !is_in_base(nearest) => {
            let files = match nearest.files.as_slice() {
                [] => "its base".to_owned(),
                [only] => only.to_string(),
                [first, others @ ..] => format!("{first} and {} more", others.len()),
            };
            let id = nearest.review_id;
            let message =
                format!("{UNSEEN}. It differs in {files} from the one approved in review {id}");
            Reason::new(ReasonKind::ContentChanged, message, HINT)
        }
        _ => Reason::new(ReasonKind::NoApproval, UNSEEN, HINT),
    }
}
