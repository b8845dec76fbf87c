//! What a review says in the notes, and on which commits.

use std::collections::BTreeMap;

use crate::{
    error::Result,
    model::{
        Assessment, Blocker, Oid, Review, Snapshot, Stance, SubmissionRecord, Thread, Verdict,
        shorten,
    },
    review::{content::Matcher, workspace::Workspace},
    source::{find_holder, source_after_landed_base},
    store::Sections,
};

/// What a review has to say on each commit that one of its verdicts is about.
pub(super) fn sections_of(workspace: &Workspace, review: &Review) -> Sections {
    let mut by_commit: BTreeMap<Oid, Vec<&SubmissionRecord>> = BTreeMap::new();
    for submission in &review.submissions {
        let Some(snapshot) = review.snapshot_of(submission) else { continue };
        for commit in commits_about(workspace, review, snapshot, submission.verdict) {
            by_commit.entry(commit).or_default().push(submission);
        }
    }
    let threads = review.threads.iter().filter(|thread| !thread.is_unaccepted());
    let threads: String = threads.map(thread_line).collect();
    let mut texts = BTreeMap::new();
    for (commit, submissions) in by_commit {
        let title = format!("Review {}: {}\n", review.id, shorten(&review.name, 200));
        texts.insert(commit, title + &verdict_lines(workspace, review, &submissions) + &threads);
    }
    texts
}

/// The commit that was reviewed, and for an approval, the one that holds the change now.
fn commits_about(
    workspace: &Workspace,
    review: &Review,
    snapshot: &Snapshot,
    verdict: Verdict,
) -> Vec<Oid> {
    let record = &snapshot.record;
    let mut commits = Vec::new();
    // An approval of uncommitted work says nothing about the commit under it. Any other verdict is
    // about the branch's commits too, if it has some.
    let is_about_commits = verdict != Verdict::Approve && record.head_commit != record.base_commit;
    if !record.uncommitted || is_about_commits {
        commits.extend(record.head_commit);
    }
    if verdict == Verdict::Approve
        && let Some(Some(holder)) = workspace.env().or_warn(holder_of(workspace, review, snapshot))
        && !commits.contains(&holder)
    {
        commits.push(holder);
    }
    commits
}

fn holder_of(workspace: &Workspace, review: &Review, snapshot: &Snapshot) -> Result<Option<Oid>> {
    let repo = workspace.repo();
    let change = workspace.store().changeset(snapshot)?;
    let moved = source_after_landed_base(repo, &review.source, &change)?;
    find_holder(repo, moved.as_ref().unwrap_or(&review.source), &change)
}

/// A line for each submission. An approval is called one only while the assessment counts it, and
/// is followed by whatever outweighs it, so that a note never claims more than the gate would.
fn verdict_lines(
    workspace: &Workspace,
    review: &Review,
    submissions: &[&SubmissionRecord],
) -> String {
    let mut lines = String::new();
    let mut latest_assessment = None;
    for submission in submissions {
        let (action, remark) = match submission.verdict {
            Verdict::Approve => {
                let assessment = assess_approved(workspace, review, submission);
                let counts = assessment.as_ref().is_some_and(|found| approves(found, submission));
                latest_assessment = assessment;
                if counts { ("Approved", "") } else { ("Approval", " no longer counts") }
            }
            Verdict::Comment => ("Commented on", ""),
            Verdict::RequestChanges if review.dismissed.contains_key(&submission.id) => {
                ("Changes requested", " (dismissed)")
            }
            Verdict::RequestChanges => ("Changes requested", ""),
        };
        let name = shorten(&submission.stamp.author.name, 100);
        let email = shorten(&submission.stamp.author.email, 100);
        lines.push_str(&format!(
            "{action} by {name} <{email}> in round {}{remark}\n",
            submission.round
        ));
    }
    for blocker in latest_assessment.iter().flat_map(|assessment| &assessment.blockers) {
        let cause = match blocker {
            Blocker::Veto(id) => {
                let Some(veto) = review.submission(*id) else { continue };
                let name = shorten(&veto.stamp.author.name, 100);
                format!("{name} requested changes in round {}", veto.round)
            }
            Blocker::UnreadableRecord(_) => "the review has an unreadable record".to_owned(),
            Blocker::ContentUnknown => "a verdict cannot be compared with it".to_owned(),
            // The lines above have said that no approval counts.
            Blocker::NoApproval | Blocker::ContentChanged => continue,
        };
        lines.push_str(&format!("Not approved: {cause}\n"));
    }
    lines
}

/// What the review now says of the change that `approval` was about. `None` if it is unreadable.
fn assess_approved(
    workspace: &Workspace,
    review: &Review,
    approval: &SubmissionRecord,
) -> Option<Assessment> {
    let snapshot = review.snapshot_of(approval)?;
    let change = workspace.env().or_warn(workspace.store().changeset(snapshot))?;
    Some(Matcher::new(workspace, review, &change).assess())
}

fn approves(assessment: &Assessment, approval: &SubmissionRecord) -> bool {
    let mut reviewers = assessment.reviewers.iter();
    reviewers
        .any(|state| state.stance == Stance::Approves && state.author.is(&approval.stamp.author))
}

fn thread_line(thread: &Thread) -> String {
    let mut place = match thread.target.path() {
        Some(path) => shorten(&path.to_string(), 200),
        None => "review".to_owned(),
    };
    if let Some(anchor) = thread.target.anchor() {
        place.push_str(&format!(":{}", anchor.start_line));
    }
    let kind = thread.critique_type.label().to_lowercase();
    let state = if thread.is_open() { "open" } else { "resolved" };
    format!("- {place} [{kind}, {state}] {}\n", shorten(&thread.comment.body, 80))
}
