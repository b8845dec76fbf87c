//! The base that a change is judged against. This is the only place that chooses which policy
//! applies.

use std::sync::Arc;

use chrono::DateTime;

use super::{arrival::Arrived, stack::reviews_below};
use crate::{
    error::Result,
    git::Repo,
    model::{Changeset, Oid, PolicyProblem, Revision, Source},
    review::workspace::Workspace,
    source::{self, Landing, ProjectPolicy},
};

/// What a change would land on.
#[derive(Clone)]
pub struct Base {
    /// The commits that the change would be merged into. There are several if the local branch
    /// differs from the remote's.
    pub tips: Vec<Oid>,
    pub policy: Result<Arc<ProjectPolicy>>,
    /// Whether the history behind `tips` is cut off.
    is_shallow: bool,
}

impl Base {
    /// The base of files and of documents, to which no policy applies.
    pub fn without_policy() -> Self {
        Self { tips: Vec::new(), policy: Ok(Arc::default()), is_shallow: false }
    }

    /// The branch or commit `base`, for work on `branch`.
    ///
    /// The policy is read from the base's tip. Read from the merge base, a branch older than the
    /// policy would escape it. If the base is itself under review, the policy at the root of that
    /// stack applies as well. So neither a change nor one below it can weaken the rules that it is
    /// held to.
    pub fn named(workspace: &Workspace, base: &Revision, branch: Option<&str>) -> Result<Self> {
        let repo = workspace.repo();
        let commits = policy_commits(workspace, base, branch)?;
        Ok(Self::with_policy_of(repo, source::tips_of(repo, base)?, &commits))
    }

    /// The base as it stood at `before`, when it took the change that ends at `commit`. Keys are
    /// checked for validity at that commit's date. So a later policy, or a key that expires, does
    /// not change how a landed change is judged.
    pub fn of_landing(repo: &Repo, before: Option<Oid>, commit: Oid) -> Result<Self> {
        let time = DateTime::from_timestamp(repo.commit(commit)?.committed, 0).unwrap_or_default();
        let policy = ProjectPolicy::read_as_of(repo, before, time).map(Arc::new);
        Ok(Self { tips: Vec::from_iter(before), policy, is_shallow: false })
    }

    /// The base for `change` in a review of `source`. `arrived` is where the change has landed, if
    /// it has.
    pub fn of_review(
        workspace: &Workspace,
        source: &Source,
        change: &Changeset,
        arrived: Option<&Arrived>,
    ) -> Result<Self> {
        let repo = workspace.repo();
        let Some(base) = source.base() else { return Ok(Self::without_policy()) };
        if let Some(Arrived { landing, branch }) = arrived {
            // Until a landing is pushed, the policy on the remote still has to be met.
            if is_published(repo, landing, branch.as_ref())? {
                return Self::of_landing(repo, landing.before, landing.commit);
            }
        }
        let mut found = match base {
            Revision::Commit { .. } => {
                let tip = default_tip_before(repo, change)?;
                Self::with_policy_of(repo, Vec::from_iter(tip), &Vec::from_iter(tip))
            }
            _ => Self::named(workspace, base, source.branch())?,
        };
        if let Some(arrived) = arrived {
            found.tips = Vec::from_iter(arrived.landing.before);
        }
        // A clone that is behind the change's base cannot tell what a merge would do.
        if change.base_commit.is_some_and(|commit| !repo.has(commit)) {
            found.tips.clear();
        }
        Ok(found)
    }

    /// Turns a failure to find the base into a base with an unreadable policy, which blocks the
    /// change and reports the error.
    pub fn or_unreadable(found: Result<Self>) -> Self {
        found.unwrap_or_else(|error| Self { policy: Err(error), ..Self::without_policy() })
    }

    fn with_policy_of(repo: &Repo, tips: Vec<Oid>, commits: &[Oid]) -> Self {
        let mut policy = ProjectPolicy::read(repo, commits.first().copied());
        for commit in commits.iter().skip(1) {
            policy = policy.and_then(|own| Ok(own.and(ProjectPolicy::read(repo, Some(*commit))?)));
        }
        Self { tips, policy: policy.map(Arc::new), is_shallow: repo.is_shallow() }
    }

    pub fn has_policy(&self) -> bool {
        !self.policy.as_ref().is_ok_and(|project| project.policy.is_none())
    }

    /// Why the policy cannot be applied to `change`, if it cannot.
    pub fn problem(&self, repo: &Repo, change: &Changeset) -> Option<PolicyProblem> {
        let project = match &self.policy {
            Ok(project) => project,
            Err(error) => return Some(PolicyProblem::Unreadable(error.message.clone())),
        };
        match project.check_what_is_left(repo, change) {
            Err(error) => Some(PolicyProblem::LeftBroken(error.message)),
            Ok(()) if self.is_shallow && self.has_policy() => Some(PolicyProblem::ShallowClone),
            Ok(()) => None,
        }
    }
}

/// Whether the remote's copy of `branch` has the landing, if there is such a copy.
fn is_published(repo: &Repo, landing: &Landing, branch: Option<&Revision>) -> Result<bool> {
    let Some(branch) = branch else { return Ok(true) };
    let Some(published) = source::published_tip(repo, branch)? else { return Ok(true) };
    // Few commits are unpushed, while the way from the tip back to an old landing is long.
    let unpushed = repo.first_parents_after(Some(published), landing.tip)?;
    Ok(unpushed.oldest_first().all(|step| step.commit != landing.commit))
}

/// The commits whose policies apply to a change on `base`. The remote's copy of a branch is
/// preferred, since anyone can commit to their own.
fn policy_commits(
    workspace: &Workspace,
    base: &Revision,
    branch: Option<&str>,
) -> Result<Vec<Oid>> {
    let repo = workspace.repo();
    if let Revision::Commit { id } = base {
        return Ok(Vec::from_iter(*id));
    }
    let mut commits = Vec::from_iter(source::published_tip(repo, base)?);
    let root = reviews_below(workspace, base, branch)?.pop().map(|lowest| lowest.base);
    if let Some(root) = &root
        && let Some(tip) = source::published_tip(repo, root)?
    {
        commits.push(tip);
    } else if root.is_some() || commits.is_empty() {
        commits.extend(source::published_default_tip(repo)?);
    }
    Ok(commits)
}

/// The commit whose policy applies to a change on a pinned base. That is the default branch's tip.
/// But if the tip already has some of the reviewed commits, it is the change's base, since those
/// commits must not set their own rules.
fn default_tip_before(repo: &Repo, change: &Changeset) -> Result<Option<Oid>> {
    let is_here = |commit: &Oid| repo.has(*commit);
    let base = change.base_commit;
    let Some(tip) = source::published_default_tip(repo)? else { return Ok(base.filter(is_here)) };
    let Some(head) = change.head_commit.filter(is_here) else { return Ok(Some(tip)) };
    if !base.iter().all(is_here)
        || source::policy_version(repo, base)? == source::policy_version(repo, Some(tip))?
    {
        return Ok(Some(tip));
    }
    let has_reviewed_commits = match (repo.merge_base(tip, head)?, base) {
        (Some(shared), Some(base)) => !repo.is_ancestor(shared, base)?,
        (shared, _) => shared.is_some(),
    };
    Ok(if has_reviewed_commits { base } else { Some(tip) })
}

/// A value that changes whenever the policy for `source` may have. It is empty if there is none. This
/// reads no file.
pub fn policy_version(workspace: &Workspace, source: &Source) -> Vec<Oid> {
    let repo = workspace.repo();
    let commits = match source.base() {
        None => Ok(Vec::new()),
        Some(Revision::Commit { .. }) => source::published_default_tip(repo).map(Vec::from_iter),
        Some(base) => policy_commits(workspace, base, source.branch()),
    };
    // The assessment meets the same failures, and reports them.
    let version = |commit| source::policy_version(repo, Some(commit)).unwrap_or(None);
    commits.unwrap_or_default().into_iter().filter_map(version).collect()
}
