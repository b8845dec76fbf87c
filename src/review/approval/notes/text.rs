//! The text of a review's git notes, and the commits that get one.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::{
    error::Result,
    model::{
        Assessment, Cause, Dismissed, Oid, Review, Signable, Snapshot, Stance, SubmissionId,
        SubmissionRecord, Thread, Verdict, shorten,
    },
    review::{
        facts::{assess_alone, source_after_landed_base},
        workspace::Workspace,
    },
    source::find_holders,
    store::Sections,
};

/// The verdicts that one commit's note has.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Verdicts {
    /// Those on the change that ends with this commit.
    own: Vec<SubmissionId>,
    /// The approvals of a change that goes on after it. They do not approve the commit by itself.
    with_later_commits: Vec<SubmissionId>,
}

/// What a review has to say on each commit that one of its verdicts is about.
pub(super) fn sections_of(workspace: &Workspace, review: &Review) -> Sections {
    let mut by_commit: BTreeMap<Oid, Verdicts> = BTreeMap::new();
    for submission in &review.submissions {
        let Some(snapshot) = review.snapshot_of(submission) else { continue };
        let runs = commits_about(workspace, review, snapshot, submission.verdict);
        for commit in runs.iter().flatten().collect::<BTreeSet<_>>() {
            let verdicts = by_commit.entry(*commit).or_default();
            if runs.iter().any(|run| run.last() == Some(commit)) {
                verdicts.own.push(submission.id);
            } else {
                verdicts.with_later_commits.push(submission.id);
            }
        }
    }
    let threads = review.threads.iter().filter(|thread| !thread.is_unaccepted());
    let threads: String = threads.map(thread_line).collect();
    let title = format!("Review {}: {}\n", review.id, shorten(&review.name, 200));
    // Most commits of a change have the same verdicts, which are assessed only once.
    let mut known: HashMap<Verdicts, String> = HashMap::new();
    let mut texts = BTreeMap::new();
    for (commit, verdicts) in by_commit {
        let lines = known.entry(verdicts).or_insert_with_key(|verdicts| {
            let later = &verdicts.with_later_commits;
            verdict_lines(workspace, review, &verdicts.own, "")
                + &verdict_lines(workspace, review, later, ", together with later commits")
        });
        texts.insert(commit, format!("{title}{lines}{threads}"));
    }
    texts
}

/// The commit that was reviewed, or for an approval, every run of commits that holds the change.
fn commits_about(
    workspace: &Workspace,
    review: &Review,
    snapshot: &Snapshot,
    verdict: Verdict,
) -> Vec<Vec<Oid>> {
    let record = &snapshot.record;
    if verdict == Verdict::Approve {
        return commits_holding(workspace, review, snapshot);
    }
    // A verdict on uncommitted work is about the branch's commits too, if it has some.
    if record.uncommitted && record.head_commit == record.base_commit {
        return Vec::new();
    }
    vec![record.head_commit.into_iter().collect()]
}

/// The runs of commits that held a snapshot's change when it was taken, and that hold it now. Each
/// has the oldest commit first.
pub fn commits_holding(
    workspace: &Workspace,
    review: &Review,
    snapshot: &Snapshot,
) -> Vec<Vec<Oid>> {
    let record = &snapshot.record;
    let mut runs =
        workspace.env().or_warn(holders_of(workspace, review, snapshot)).unwrap_or_default();
    // An approval of uncommitted work says nothing about the commits under it.
    if !record.uncommitted {
        runs.push(
            record.commits.iter().map(|commit| commit.id).chain(record.head_commit).collect(),
        );
    }
    runs
}

fn holders_of(
    workspace: &Workspace,
    review: &Review,
    snapshot: &Snapshot,
) -> Result<Vec<Vec<Oid>>> {
    let repo = workspace.repo();
    let change = workspace.store().changeset(snapshot)?;
    let moved = source_after_landed_base(workspace, &review.source, &change)?;
    find_holders(repo, moved.as_ref().unwrap_or(&review.source), &change)
}

/// A line for each submission. An approval is called one only while the assessment counts it, and
/// is followed by whatever outweighs it, so that a note never claims more than its review does.
fn verdict_lines(
    workspace: &Workspace,
    review: &Review,
    submissions: &[SubmissionId],
    extent: &str,
) -> String {
    let mut lines = String::new();
    let mut of_last_approval = None;
    // Without signatures or dismissals, only an approval's line needs an assessment.
    let is_plain = review.signatures.is_empty() && review.dismissals.is_empty();
    for submission in submissions.iter().filter_map(|id| review.submission(*id)) {
        let mut assessment = None;
        if submission.verdict == Verdict::Approve || !is_plain {
            assessment = assess_subject(workspace, review, submission);
        }
        let line = verdict_line(review, submission, assessment.as_ref());
        lines.push_str(&format!("{line}{extent}\n"));
        if submission.verdict == Verdict::Approve {
            of_last_approval = assessment;
        }
    }
    let Some(assessment) = of_last_approval else { return lines };
    for blocker in &assessment.blockers {
        let cause = match &blocker.cause {
            Cause::Veto(veto) => {
                format!(
                    "{} requested changes in round {}",
                    shorten(&veto.author.name, 100),
                    veto.round
                )
            }
            Cause::UnreadableRecord(_) => "the review has an unreadable record".to_owned(),
            Cause::ContentUnknown(..) => "a verdict cannot be compared with it".to_owned(),
            // The lines above have said that no approval counts.
            Cause::NoApproval | Cause::ContentChanged => continue,
            _ => shorten(&blocker.message(), 300),
        };
        lines.push_str(&format!("Not approved: {cause}\n"));
    }
    lines
}

fn verdict_line(
    review: &Review,
    submission: &SubmissionRecord,
    assessment: Option<&Assessment>,
) -> String {
    let author = &submission.stamp.author;
    let mut reviewers = assessment.iter().flat_map(|assessment| &assessment.reviewers);
    let stance = reviewers.find(|state| state.author.is(author)).map(|state| &state.stance);
    // An approval with edits names the request that it came with, so one signature covers both.
    let approval = review.approval_given_with(submission);
    let record = Signable::Submission(approval.unwrap_or(submission).id);
    let is_trusted = assessment.is_none_or(|assessment| assessment.facts.trusts(record));
    let is_dismissed = assessment.is_some_and(|it| it.dismissed.contains(&submission.id));

    let (action, remark) = match (submission.verdict, stance) {
        (Verdict::Approve, _) if !is_trusted => ("Approval", " does not count".to_owned()),
        (Verdict::Approve, Some(Stance::Approves)) => ("Approved", String::new()),
        (Verdict::Approve, Some(Stance::ApprovalNotCounted(not_counted))) => {
            ("Approval", format!(" does not count, because {}", not_counted.cause()))
        }
        (Verdict::Approve, _) => ("Approval", " no longer counts".to_owned()),
        (Verdict::Comment, _) => ("Commented on", String::new()),
        (Verdict::RequestChanges, _) if is_dismissed => {
            ("Changes requested", dismissal_remark(review, submission.id))
        }
        (Verdict::RequestChanges, _) if approval.is_some() => ("Edits requested", String::new()),
        (Verdict::RequestChanges, _) => ("Changes requested", String::new()),
    };
    let proof = match assessment {
        Some(assessment) if assessment.facts.is_verified(record) => " (verified)",
        _ if !is_trusted => " (not verified)",
        _ => "",
    };
    let name = shorten(&author.name, 100);
    let email = shorten(&author.email, 100);
    format!("{action} by {name} <{email}> in round {}{remark}{proof}", submission.round)
}

fn dismissal_remark(review: &Review, veto: SubmissionId) -> String {
    let lifts_it =
        |subject: &Dismissed| matches!(subject, Dismissed::Vetoes(ids) if ids.contains(&veto));
    let dismissal = review.dismissals.iter().rfind(|dismissal| lifts_it(&dismissal.subject));
    match dismissal.and_then(|it| Some((&it.stamp.author.name, it.reason.as_ref()?))) {
        Some((name, reason)) => {
            format!(" (dismissed by {}: {})", shorten(name, 100), shorten(reason, 200))
        }
        None => " (dismissed)".to_owned(),
    }
}

/// What the review now says of the change that `submission` was about. `None` if it is unreadable.
fn assess_subject(
    workspace: &Workspace,
    review: &Review,
    submission: &SubmissionRecord,
) -> Option<Assessment> {
    let snapshot = review.snapshot_of(submission)?;
    let change = workspace.env().or_warn(workspace.store().changeset(snapshot))?;
    Some(assess_alone(workspace, review, &change))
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
    let body = &thread.comment.body;
    let words = if body.starts_with("```suggestion") { "A suggested edit" } else { body };
    format!("- {place} [{kind}, {state}] {}\n", shorten(words, 80))
}
