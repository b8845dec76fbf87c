//! The gate: is this very change approved in some review, and blocked in none?
//!
//! Only this looks across reviews. Each is assessed by itself, so approvals in different reviews
//! are never added up. It writes nothing but a cache.

use super::{
    candidates::AllReviews,
    nearest::{Nearest, find_nearest},
    opinion::{Candidate, Opinion},
    reason::{Reason, ReasonKind},
};
use crate::{
    error::{Atom, Error, Result},
    model::{Changeset, Oid, RepoPath, Review, ReviewId, Revision, Source, Verdict},
    review::{
        content::{self, WorktreeOptions},
        workspace::Workspace,
    },
    source::{self, between, choose_base, choose_head, tip_of},
};

/// How many commits after a landing are checked for a review that covers them.
const MOST_COMMITS: usize = 20;

pub enum GateDecision {
    Passed {
        /// The review that approves the change.
        review_id: ReviewId,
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

/// What all the reviews together say about a change.
enum Consensus {
    ApprovedIn(ReviewId),
    Blocked(Vec<Reason>),
    Unseen,
}

/// Judges the change from the merge base to `revision`, or else to the files on disk.
pub fn gate(
    workspace: &Workspace,
    revision: Option<&str>,
    base: Option<&str>,
) -> Result<GateDecision> {
    let source = source_to_judge(workspace, revision, base)?;
    let change = match content::read_chosen(workspace, &source) {
        Err(error) if error.atom == Atom::NoChanges => {
            let hint = "Name the commit that the work started from with --base.".to_owned();
            return Err(Error { hint, ..error });
        }
        change => change?,
    };
    let reviews = AllReviews::read(workspace)?;
    let blocked = match consensus(workspace, &reviews, &change)? {
        Consensus::ApprovedIn(review_id) => {
            return Ok(GateDecision::Passed { review_id, uncovered: change.uncovered() });
        }
        Consensus::Blocked(reasons) => Some(reasons),
        Consensus::Unseen => None,
    };
    let nearest = find_nearest(workspace, &reviews.most_alike(&change), &change);
    let reasons =
        blocked.unwrap_or_else(|| vec![explain_unseen(workspace, &change, nearest.as_ref())]);
    let error = Atom::NotApproved.error(&reasons[0].message, &reasons[0].hint);
    Ok(GateDecision::Refused(Box::new(Refusal { error, reasons, nearest })))
}

fn source_to_judge(
    workspace: &Workspace,
    revision: Option<&str>,
    base: Option<&str>,
) -> Result<Source> {
    let repo = workspace.repo();
    if revision.is_none() && !repo.is_bare() {
        let options =
            WorktreeOptions { base: base.map(str::to_owned), ..WorktreeOptions::default() };
        return content::worktree_source(workspace, &options, None);
    }
    let head = choose_head(repo, revision)?;
    let tip = tip_of(repo, &head)?;
    let base = choose_base(repo, base, head.branch(), tip)?;
    Ok(Source::GitDiff { base, head: Revision::Commit { id: tip }, follows_head: false })
}

fn consensus(workspace: &Workspace, reviews: &AllReviews, change: &Changeset) -> Result<Consensus> {
    let mut objections = Vec::new();
    let mut approving = None;
    let mut undecided = None;
    for candidate in reviews.that_may_hold(change)? {
        match candidate.opinion(workspace, change) {
            Opinion::Objects(reasons) => objections.extend(reasons),
            Opinion::Approves => approving = approving.or(Some(candidate.id)),
            Opinion::Undecided(reasons) => undecided = undecided.or(Some(reasons)),
            Opinion::Unrelated => {}
        }
    }
    if !objections.is_empty() {
        return Ok(Consensus::Blocked(objections));
    }
    Ok(match (approving, undecided) {
        (Some(review), _) => Consensus::ApprovedIn(review),
        (None, Some(reasons)) => Consensus::Blocked(reasons),
        (None, None) => Consensus::Unseen,
    })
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

/// Fails if deleting `review` would take away all that keeps some change from passing the gate.
pub fn keep_gate_shut(workspace: &Workspace, review: &Review) -> Result<()> {
    // Most reviews have never blocked anything, and need no look at the others.
    if !review.has_verdict(Verdict::RequestChanges) && review.damaged.is_empty() {
        return Ok(());
    }
    let reviews = AllReviews::read(workspace)?;
    for snapshot in &review.snapshots {
        let change = workspace.store().changeset(snapshot)?;
        let candidates = reviews.that_may_hold(&change)?;
        let (own, others): (Vec<_>, Vec<_>) =
            candidates.into_iter().partition(|candidate| candidate.id == review.id);
        let opinion = |candidate: &Candidate| candidate.opinion(workspace, &change);
        if own.iter().any(|own| matches!(opinion(own), Opinion::Objects(_)))
            && let Some(other) =
                others.iter().find(|other| matches!(opinion(other), Opinion::Approves))
        {
            return Err(Atom::Vetoed.error(
                format!(
                    "A veto stands in this review, and review {} approves the same change",
                    other.id
                ),
                "A person has to dismiss the veto first, so that deleting never opens the gate.",
            ));
        }
    }
    Ok(())
}

/// The commits after `from` up to `to` that the gate would not pass, oldest first.
pub fn unreviewed_commits(workspace: &Workspace, from: Oid, to: Oid) -> Result<Vec<Oid>> {
    let repo = workspace.repo();
    let later = repo.first_parents(to).take_while(|id| *id != from);
    let mut commits: Vec<Oid> = later.take(MOST_COMMITS).collect();
    commits.reverse();
    let Some(oldest) = commits.first() else { return Ok(commits) };

    let reviews = AllReviews::read(workspace)?;
    let reader = workspace.reader(None);
    // A range that cannot be read, as one of too many files, has no approval.
    let passes = |start: Option<Oid>, end: Oid| {
        between(&reader, start, end).is_ok_and(|range| {
            matches!(consensus(workspace, &reviews, &range.change), Ok(Consensus::ApprovedIn(_)))
        })
    };
    let mut unreviewed = Vec::new();
    let mut start = repo.commit(*oldest)?.parents.first().copied();
    let mut rest = commits.as_slice();
    while let Some(first) = rest.first() {
        // One approval may cover several commits in a row.
        let covered = rest.iter().position(|end| passes(start, *end));
        if covered.is_none() {
            unreviewed.push(*first);
        }
        let last = covered.unwrap_or(0);
        start = Some(rest[last]);
        rest = &rest[last + 1..];
    }
    Ok(unreviewed)
}
