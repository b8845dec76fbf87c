//! Gathering the facts that a policy asks about: rules, authors, signatures and earlier landings.

use std::collections::{HashMap, HashSet};

use super::stack::root_tip;
use crate::{
    error::Result,
    git::PathPatterns,
    model::{
        Changeset, Facts, Match, Oid, PolicyProblem, Review, Rule, Signable, Signature, Signers,
        Snapshot, SnapshotId, Verdict,
    },
    review::workspace::Workspace,
    source::{self, ProjectPolicy},
};

/// The policy that applies to `change` in `review`. None applies to files or to a document.
pub fn policy_of(
    workspace: &Workspace,
    review: &Review,
    change: &Changeset,
) -> Result<ProjectPolicy> {
    if !review.source.kind().is_a_change() {
        return Ok(ProjectPolicy::default());
    }
    let repo = workspace.repo();
    let tip = root_tip(workspace, &review.source)?;
    ProjectPolicy::read(repo, source::policy_commit(repo, change, tip)?)
}

/// A value that changes whenever the policy of `review` may have. It reads no file.
pub fn policy_version(workspace: &Workspace, review: &Review) -> Option<Oid> {
    if !review.source.kind().is_a_change() {
        return None;
    }
    let tip = root_tip(workspace, &review.source);
    // The assessment meets the same failure, and reports it.
    tip.and_then(|tip| source::policy_version(workspace.repo(), tip)).unwrap_or(None)
}

/// What `project` makes of `change` in `review`. `base_tip` is where a gate's base stands.
pub(super) fn facts(
    workspace: &Workspace,
    review: &Review,
    change: &Changeset,
    project: &ProjectPolicy,
    base_tip: Option<Oid>,
    mut matches: impl FnMut(SnapshotId) -> Match,
) -> Result<Facts> {
    let mut facts = Facts { policy: project.policy.clone(), ..Facts::default() };
    if review.source.kind().is_a_change()
        && let Err(error) = project.check_what_is_left(workspace.repo(), change)
    {
        facts.problem = Some(PolicyProblem::LeftBroken(error.message));
    }
    let Some(policy) = &project.policy else { return Ok(facts) };
    facts.rules = policy.rules.iter().filter(|rule| touches(change, rule)).cloned().collect();

    if !policy.self_approval {
        facts.authors.insert(review.creator.email.to_ascii_lowercase());
        // Another snapshot may have been measured from the wrong base, and list others' commits.
        let latest = review.latest_snapshot().map(|snapshot| snapshot.record.id);
        for snapshot in &review.snapshots {
            let id = snapshot.record.id;
            if Some(id) == latest || matches(id) != Match::Different {
                facts.authors.extend(commit_authors(workspace, review, snapshot));
            }
        }
    }
    if policy.signed {
        facts.signatures = verify_all(workspace, review, &project.signers, &facts.authors)?;
    }

    let approvals = review.submissions.iter().filter(|vote| vote.verdict == Verdict::Approve);
    let approved: HashSet<_> = approvals.map(|approval| approval.snapshot).collect();
    let tips: HashSet<Oid> = change.base_commit.into_iter().chain(base_tip).collect();
    for snapshot in review.snapshots.iter().filter(|it| approved.contains(&it.record.id)) {
        if matches(snapshot.record.id) == Match::Same && has_landed(workspace, snapshot, &tips)? {
            facts.spent.insert(snapshot.record.id);
        }
    }
    Ok(facts)
}

fn touches(change: &Changeset, rule: &Rule) -> bool {
    let patterns = PathPatterns::new(&rule.paths);
    let mut paths = change.files.iter().flat_map(|file| [Some(&file.path), file.old_path.as_ref()]);
    paths.any(|path| path.is_some_and(|path| patterns.matches(path)))
}

/// The emails on the commits that have held a snapshot's change, in lower case.
fn commit_authors(workspace: &Workspace, review: &Review, snapshot: &Snapshot) -> Vec<String> {
    let rewrites = review.rewrites.iter().filter(|it| it.snapshot == snapshot.record.id);
    let rewritten = rewrites.flat_map(|rewrite| &rewrite.series.commits);
    let mut emails = Vec::new();
    for commit in snapshot.record.commits.iter().chain(rewritten) {
        if let Some(email) = &commit.author_email {
            emails.push(email.to_ascii_lowercase());
        } else if let Ok(commit) = workspace.repo().commit(commit.id) {
            // Release 1 recorded no emails, so they are known only where the commits are.
            emails.push(commit.author_email.to_ascii_lowercase());
        }
    }
    emails
}

fn verify_all(
    workspace: &Workspace,
    review: &Review,
    signers: &Signers,
    authors: &HashSet<String>,
) -> Result<HashMap<Signable, Signature>> {
    let mut records = Vec::new();
    for submission in &review.submissions {
        records.push((Signable::Submission(submission.id), &submission.stamp.author.email));
    }
    for dismissal in &review.dismissals {
        records.push((Signable::Change(dismissal.id), &dismissal.stamp.author.email));
    }
    let emails = records.iter().map(|(_, email)| *email).chain(authors);
    let people = Vec::from_iter(emails.map(String::as_str).collect::<HashSet<_>>());

    let repo = workspace.repo();
    let mut signatures = HashMap::new();
    for (record, author) in &records {
        let Some(blobs) = review.signatures.get(record) else { continue };
        let bytes = repo.blob(blobs.record)?;
        let signature = repo.blob(blobs.signature)?;
        signatures.insert(*record, signers.verify(&bytes, &signature, author, &people));
    }
    Ok(signatures)
}

/// Whether the history of one of `tips` has taken the snapshot's change, even if it has been
/// reverted since.
fn has_landed(workspace: &Workspace, snapshot: &Snapshot, tips: &HashSet<Oid>) -> Result<bool> {
    let repo = workspace.repo();
    for tip in tips {
        // A reviewer's clone may lack the commits. The gate always has them.
        if snapshot.record.base_commit == Some(*tip) || repo.size(*tip).is_none() {
            continue;
        }
        let change = workspace.store().changeset(snapshot)?;
        if source::has_ever_landed(repo, &change, *tip)? {
            return Ok(true);
        }
    }
    Ok(false)
}
