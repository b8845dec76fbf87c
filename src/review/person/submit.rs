//! The submit: every draft, the summary and the verdict, in one commit.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use uuid::Uuid;

use super::{
    edits::{OwnEdits, make_own_edits},
    messages::{discard_published, new_draft, publish},
    signing::Signing,
};
use crate::{
    error::{ErrorCode, Result},
    local::{Draft, DraftPlace},
    model::{
        ApprovedEdits, Author, CommentContext, Counted, CritiqueType, Facts, Oid, RepoPath, Review,
        Role, Sent, Signable, Snapshot, SnapshotId, SubmissionId, SubmissionRecord, Target, Thread,
        Verdict,
    },
    review::{approval, content, open_review::OpenReview, view::Reviewer},
    store::Transaction,
};

// If a misspelt `snapshot` were ignored, the verdict would be on content that nobody has seen.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Submission {
    pub verdict: Verdict,
    /// Approves the snapshot as it is with this reviewer's suggestions made, and not as it stands.
    #[serde(default)]
    pub with_edits: bool,
    /// The page's own fingerprint of the edits that it showed. Any others are refused.
    pub shown_edits: Option<Oid>,
    /// The summary.
    pub body: Option<String>,
    /// Verdicts on single files. An approval has none.
    pub files: Option<BTreeMap<RepoPath, Verdict>>,
    /// The snapshot that was being looked at. By default, the latest.
    pub snapshot: Option<SnapshotId>,
    /// A random name for this write. Sent again under the same name, it is made only once.
    pub request_id: Option<Uuid>,
}

/// Publishes the reviewer's drafts with a verdict, and returns the record of that.
pub fn submit(open: &mut OpenReview, submission: &Submission) -> Result<SubmissionRecord> {
    let record =
        open.write(Role::Human, |open, transaction| add_submission(open, transaction, submission))?;
    for id in &record.published {
        discard_published(open, *id);
    }
    Ok(record)
}

fn add_submission(
    open: &OpenReview,
    transaction: &mut Transaction,
    submission: &Submission,
) -> Result<SubmissionRecord> {
    let review = open.review();
    let id = submission_id(open, submission);
    if let Some(made) = review.submission(id) {
        return Ok(made.clone());
    }
    let verdict = submission.verdict;
    let reviewer = Reviewer::of(open);
    let snapshot = open.snapshot(submission.snapshot)?;
    let standing = approval::assess_vetoes(open.workspace(), review)?;
    let edits = own_edits(open, &reviewer, snapshot, &standing.facts, submission)?;
    let Reviewer { author, mut drafts, .. } = reviewer;
    if let Some(edits) = &edits {
        require_fixes(&mut drafts, edits);
    }
    let round = review.round_for(&author, Some(snapshot));
    let files = file_verdicts(open, snapshot, submission)?;

    let summary = summary_draft(open, snapshot, submission)?;
    let summary_id = summary.as_ref().map(|summary| summary.id);
    drafts.extend(summary);
    let has_words = !drafts.is_empty() || review.threads.iter().any(Thread::is_raised);
    // Any verdict but an approval sends an agent in plan mode back to revise its plan.
    if verdict != Verdict::Approve && !has_words && open.owner().is_some_and(|it| it.is_planning) {
        let message = "The agent would have to revise its plan without knowing why";
        return Err(ErrorCode::BlankBody.error(message, "Say in the summary what should change."));
    }
    for draft in &drafts {
        publish(open, transaction, draft, round, Sent::Submit)?;
    }
    if verdict != Verdict::Comment {
        for thread in superseded_summaries(review, &author) {
            // A summary that the reviewer is just now adding to stays open.
            if drafts.iter().all(|draft| draft.thread() != thread.id()) {
                let seen = thread.replies.iter().map(|reply| reply.id).collect();
                transaction.add_change(round, thread.resolve(seen))?;
            }
        }
    }

    let signing = Signing::under(&standing);
    let earlier = match signing {
        // Under a signed policy, name all the reviewer's earlier submissions. One without a good
        // signature supersedes nothing, so a chain of `supersedes` through it would break.
        Signing::Required => Counted::all(review).by(&author),
        Signing::NotRequired => Counted::all(review).latest_by(&author),
    };
    let mut supersedes = Vec::from_iter(earlier.iter().map(|earlier| earlier.id));
    let inherited = review.inherited_vetoes.iter().filter(|veto| veto.author.is(&author));
    supersedes.extend(inherited.map(|veto| veto.id));
    let mut record = SubmissionRecord {
        id,
        review: review.id,
        round,
        verdict,
        snapshot: snapshot.record.id,
        tree: snapshot.tree,
        files,
        published: drafts.iter().map(|draft| draft.id).collect(),
        summary: summary_id,
        supersedes,
        edits: None,
        stamp: transaction.next_stamp(),
    };
    let manner = if edits.is_some() { " with edits" } else { "" };
    transaction.describe(format!(
        "Round {round}: {} {}{manner}",
        author.name,
        verdict.past_tense()
    ));
    if let Some(edits) = edits {
        record = request_edits(transaction, record, snapshot, edits)?;
    }
    transaction.add_submission(record.clone())?;
    signing.apply(transaction, Signable::Submission(id))?;
    Ok(record)
}

/// The edits that `submission` approves with, if it does.
fn own_edits(
    open: &OpenReview,
    reviewer: &Reviewer,
    snapshot: &Snapshot,
    facts: &Facts,
    submission: &Submission,
) -> Result<Option<OwnEdits>> {
    if !submission.with_edits {
        return Ok(None);
    }
    if submission.verdict != Verdict::Approve {
        let hint = "Leave out `with_edits`. The suggestions are published all the same.";
        return Err(ErrorCode::InvalidPayload.error("Only an approval can be with edits", hint));
    }
    make_own_edits(open, reviewer, snapshot, facts, submission.shown_edits).map(Some)
}

/// Has each comment among `drafts` that holds one of the edits require a fix, whatever its type was.
fn require_fixes(drafts: &mut [Draft], edits: &OwnEdits) {
    for draft in drafts {
        if let DraftPlace::Comment { critique_type, .. } = &mut draft.place
            && edits.threads.iter().any(|edit| edit.comment == draft.id)
        {
            *critique_type = CritiqueType::FixRequired;
        }
    }
}

/// Adds a request for changes on `shown`, and a snapshot that has the edits made. Returns `approval`
/// as one of that snapshot. The request needs no signature, since a veto counts without one.
fn request_edits(
    transaction: &mut Transaction,
    approval: SubmissionRecord,
    shown: &Snapshot,
    edits: OwnEdits,
) -> Result<SubmissionRecord> {
    let request = SubmissionId(Uuid::new_v5(&approval.id.0, b"request for the edits"));
    let verdict = Verdict::RequestChanges;
    transaction.add_submission(SubmissionRecord { id: request, verdict, ..approval.clone() })?;
    let edited = transaction.add_edited_snapshot(approval.round, &edits.change, shown)?;
    Ok(SubmissionRecord {
        snapshot: edited.record.id,
        tree: edited.tree,
        supersedes: [&approval.supersedes[..], &[request]].concat(),
        edits: Some(ApprovedEdits { request, threads: edits.threads }),
        stamp: transaction.next_stamp(),
        ..approval
    })
}

/// The submission's id. It is a hash of `request_id` and the content, so a retry gets the same id
/// and is recorded once. A different verdict with the same `request_id` must not be dropped as a
/// retry.
fn submission_id(open: &OpenReview, submission: &Submission) -> SubmissionId {
    let Submission { verdict, with_edits, shown_edits, body, files, snapshot, request_id } =
        submission;
    let Some(request_id) = request_id else { return SubmissionId(Uuid::now_v7()) };
    let name =
        serde_json::json!([request_id, verdict, with_edits, shown_edits, body, files, snapshot])
            .to_string();
    SubmissionId(open.workspace().drafts(open.id()).id_for(name.as_bytes()))
}

/// The verdicts on single files, once they are checked against the snapshot.
fn file_verdicts(
    open: &OpenReview,
    snapshot: &Snapshot,
    submission: &Submission,
) -> Result<BTreeMap<RepoPath, Verdict>> {
    let files = submission.files.clone().unwrap_or_default();
    if files.is_empty() {
        return Ok(files);
    }
    if submission.verdict == Verdict::Approve {
        let hint = "Leave out `files`, or give another verdict.";
        return Err(ErrorCode::InvalidPayload.error("An approval is of the whole change", hint));
    }
    let change = open.workspace().store().changeset(snapshot)?;
    for path in files.keys() {
        content::file_in(&change, path)?;
    }
    Ok(files)
}

/// The summary as a comment on the review. `None` if it was left blank.
fn summary_draft(
    open: &OpenReview,
    snapshot: &Snapshot,
    submission: &Submission,
) -> Result<Option<Draft>> {
    let body = submission.body.as_deref().unwrap_or_default();
    if body.trim().is_empty() {
        return Ok(None);
    }
    let critique_type = match submission.verdict {
        Verdict::RequestChanges => CritiqueType::FixRequired,
        Verdict::Approve | Verdict::Comment => CritiqueType::Note,
    };
    let snapshot = snapshot.record.id;
    let place = DraftPlace::Comment {
        snapshot,
        target: Target::Review,
        critique_type,
        context: CommentContext::default(),
    };
    Ok(Some(new_draft(open, None, body, place)?))
}

/// The summaries that a new approval or veto by `author` resolves: those still open from their last
/// approval or veto, and from their submissions since.
fn superseded_summaries<'a>(review: &'a Review, author: &Author) -> Vec<&'a Thread> {
    let own: Vec<_> = review.submissions_by(author).collect();
    let last_decision = own.iter().rposition(|submission| submission.verdict != Verdict::Comment);
    let since = &own[last_decision.unwrap_or(0)..];
    let summaries = since.iter().filter_map(|submission| review.thread(submission.summary?));
    summaries.filter(|thread| thread.is_open()).collect()
}
