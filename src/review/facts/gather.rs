//! Gathering what a policy asks about: rules, authors, signatures and earlier landings.

use std::collections::{HashMap, HashSet};

use super::base::Base;
use crate::{
    error::Result,
    git::{PathPatterns, Repo},
    model::{
        Changeset, CommitSummary, Counted, Facts, Match, Oid, Policy, Review, Rule, Signable,
        Signature, Signed, Signers, Snapshot, SnapshotId, SubmissionId, Verdict,
    },
    review::workspace::Workspace,
    source,
};

/// Roughly what a checked signature takes in memory.
const SIGNATURE_BYTES: usize = 500;

/// The facts about `change` in `review`, if it were to land on `base`.
pub(super) fn gather(
    workspace: &Workspace,
    review: &Review,
    change: &Changeset,
    base: &Base,
    mut matches: impl FnMut(SnapshotId) -> Match,
) -> Result<Facts> {
    let repo = workspace.repo();
    let project = base.policy.clone()?;
    let mut facts = Facts { policy: project.policy.clone(), ..Facts::default() };
    if review.source.kind().is_a_change() {
        facts.problem = base.problem(repo, change);
    }
    if let Some(policy) = &project.policy {
        facts.rules = rules_that_apply(repo, policy, change, base)?;
        if !policy.self_approval {
            facts.authors = authors(repo, review, change, &mut matches)?;
        }
        if policy.signed {
            facts.signatures = verify_all(workspace, review, &project.signers, &facts.authors)?;
        }
        for snapshot in judged_snapshots(review, Some(Verdict::Approve)) {
            let id = snapshot.record.id;
            if matches(id) == Match::Same && has_landed(workspace, snapshot, change, base)? {
                facts.spent.insert(id);
            }
        }
    }
    facts.lifted_elsewhere = lifted_elsewhere(workspace, review, &facts, &project.signers)?;
    Ok(facts)
}

/// The snapshots on which someone gave this verdict, or with `None`, any.
fn judged_snapshots(review: &Review, verdict: Option<Verdict>) -> impl Iterator<Item = &Snapshot> {
    let votes = review.submissions.iter().filter(|it| verdict.is_none_or(|one| it.verdict == one));
    let judged: HashSet<_> = votes.map(|vote| vote.snapshot).collect();
    review.snapshots.iter().filter(move |snapshot| judged.contains(&snapshot.record.id))
}

/// The rules for the change's own paths, and for those at which a merge would make its edits.
fn rules_that_apply(
    repo: &Repo,
    policy: &Policy,
    change: &Changeset,
    base: &Base,
) -> Result<Vec<Rule>> {
    if policy.rules.is_empty() {
        return Ok(Vec::new());
    }
    let mut moved = Vec::new();
    for tip in &base.tips {
        moved.extend(source::moved_paths(repo, change, *tip)?);
    }
    let own = change.files.iter().flat_map(|file| [&file.path, file.base_path()]);
    let paths = Vec::from_iter(own.chain(&moved));
    let applies = |rule: &&Rule| {
        let patterns = PathPatterns::new(&rule.paths);
        paths.iter().any(|path| patterns.matches(path))
    };
    Ok(policy.rules.iter().filter(applies).cloned().collect())
}

/// The emails of the review's creator and of the authors of the change's commits, in lower case.
///
/// Those are the commits that hold it now, and those that a reviewer was shown with it, since a squash
/// must not free its author to approve.
fn authors(
    repo: &Repo,
    review: &Review,
    change: &Changeset,
    mut matches: impl FnMut(SnapshotId) -> Match,
) -> Result<HashSet<String>> {
    let mut emails = vec![review.creator.email.clone()];
    let mut recorded: Vec<CommitSummary> = Vec::new();
    let is_here = |commit: Oid| repo.has(commit);
    match change.head_commit {
        Some(head) if is_here(head) && change.base_commit.is_none_or(is_here) => {
            for commit in repo.commits_between(change.base_commit, head, usize::MAX)? {
                emails.push(repo.commit(commit)?.author_email);
            }
        }
        _ => recorded
            .extend(review.latest_snapshot().into_iter().flat_map(|it| review.series(it).commits)),
    }
    for snapshot in judged_snapshots(review, None) {
        if matches(snapshot.record.id) != Match::Different {
            recorded.extend(snapshot.record.commits.iter().cloned());
        }
    }
    for commit in recorded {
        // Release 1 stored no emails in snapshots. Take them from git, if this clone has the
        // commit.
        let from_git = || repo.commit(commit.id).ok().map(|commit| commit.author_email);
        emails.extend(commit.author_email.clone().or_else(from_git));
    }
    Ok(emails.iter().map(|email| email.to_ascii_lowercase()).collect())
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
    // Cache the checks. Writing the notes assesses a review once for each verdict, and the
    // cryptography is the slow part of that.
    let known = &workspace.env().remembered.signatures;
    let mut signatures = HashMap::new();
    for (record, author) in &records {
        let Some(blobs) = review.signatures.get(record) else { continue };
        let signed = match known.get(blobs) {
            Some(signed) => signed,
            None => {
                let signed = Signed::check(&repo.blob(blobs.record)?, &repo.blob(blobs.signature)?);
                known.put(*blobs, signed, SIGNATURE_BYTES)
            }
        };
        signatures.insert(*record, signers.verify(signed.as_ref(), author, &people));
    }
    Ok(signatures)
}

/// Whether the history that `change` would land on has taken the snapshot's change, even if it has
/// been reverted since.
fn has_landed(
    workspace: &Workspace,
    snapshot: &Snapshot,
    change: &Changeset,
    base: &Base,
) -> Result<bool> {
    let repo = workspace.repo();
    let tips: HashSet<&Oid> = change.base_commit.iter().chain(&base.tips).collect();
    for tip in tips {
        // A reviewer's clone may lack the commits. The gate always has them.
        if snapshot.record.base_commit == Some(*tip) || !repo.has(*tip) {
            continue;
        }
        if source::has_ever_landed(repo, &*workspace.store().changeset(snapshot)?, *tip)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The vetoes that `review` took over, and that were since lifted in one of the reviews that it follows.
fn lifted_elsewhere(
    workspace: &Workspace,
    review: &Review,
    facts: &Facts,
    signers: &Signers,
) -> Result<HashSet<SubmissionId>> {
    let mut lifted = HashSet::new();
    for id in &review.follows {
        // In a review that is private to another clone, or cannot be read, nothing is lifted.
        let Ok(stored) = workspace.store().load(*id) else { continue };
        let mut facts = facts.clone();
        if facts.needs_signatures() {
            facts.signatures = verify_all(workspace, &stored.review, signers, &facts.authors)?;
        }
        let counted = Counted::under(&stored.review, &facts);
        let approvals = counted.with_verdict(Verdict::Approve);
        let vetoes = review.inherited_vetoes.iter();
        lifted.extend(vetoes.filter(|veto| counted.lifts(veto, &approvals)).map(|veto| veto.id));
    }
    Ok(lifted)
}
