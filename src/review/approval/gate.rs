//! The gate: is this very change approved, in any review, and vetoed in none?
//!
//! Only this looks across reviews. It writes nothing.

use std::sync::Arc;

use crate::{
    error::{Atom, Error, Result},
    model::{Changeset, Kind, Oid, RepoPath, Review, ReviewId, Revision, Source, Verdict},
    review::{
        content::{self, WorktreeOptions},
        workspace::Workspace,
    },
    source::{between, choose_base, choose_head, same_change, tip_of},
    store::{self, Stored},
};

/// How many commits are checked for a review that covers them.
const MOST_COMMITS: usize = 20;

pub struct Passed {
    /// The review that approves the change.
    pub review_id: ReviewId,
    /// Work on disk that the approval does not cover.
    pub uncovered: Vec<RepoPath>,
}

/// A review as the gate meets it.
struct Candidate {
    tip: Oid,
    review: Result<Arc<Stored>>,
}

/// What one review says about one change.
enum Opinion {
    Approves,
    Blocks(Error),
    /// It has seen the change, and nobody approves it there.
    Undecided,
    Unrelated,
}

/// Judges the change from the merge base to `revision`, or else to the files on disk.
pub fn gate(workspace: &Workspace, revision: Option<&str>, base: Option<&str>) -> Result<Passed> {
    let repo = workspace.repo();
    let source = match revision.or(repo.is_bare().then_some("HEAD")) {
        Some(revision) => {
            let head = choose_head(repo, Some(revision))?;
            let tip = tip_of(repo, &head)?;
            Source::GitDiff {
                base: choose_base(repo, base, head.branch(), tip)?,
                head: Revision::Commit { id: tip },
            }
        }
        None => {
            let options = WorktreeOptions { base: base.map(str::to_owned), ..Default::default() };
            content::worktree_source(workspace, &options, None)?
        }
    };
    let change = content::read_chosen(workspace, &source).map_err(|error| match error.atom {
        Atom::NoChanges => Error {
            hint: "Name the commit that the work started from with --base.".to_owned(),
            ..error
        },
        _ => error,
    })?;
    let review_id = judge(workspace, &all_reviews(workspace)?, &change)?;
    Ok(Passed { review_id, uncovered: change.uncovered() })
}

/// Fails if deleting `review` would take away the veto that keeps some change from passing.
pub fn keep_gate_shut(workspace: &Workspace, review: &Review) -> Result<()> {
    if review.deleted || review.source.kind() == Kind::FileSelection || objection(review).is_none()
    {
        return Ok(());
    }
    let others = all_reviews(workspace)?;
    for snapshot in &review.snapshots {
        let change = workspace.store().changeset(snapshot)?;
        let approves = |other: &&Review| {
            other.id != review.id && matches!(opinion(workspace, other, &change), Opinion::Approves)
        };
        if let Some(other) = others
            .iter()
            .flat_map(|other| &other.review)
            .map(|stored| &stored.review)
            .find(approves)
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

/// The commits after `from` up to `to` that no approval covers, oldest first.
pub fn unreviewed_commits(workspace: &Workspace, from: Oid, to: Oid) -> Result<Vec<Oid>> {
    let repo = workspace.repo();
    let mut line: Vec<Oid> =
        repo.first_parents(to).take_while(|id| *id != from).take(MOST_COMMITS).collect();
    let Some(oldest) = line.last() else { return Ok(line) };
    line.extend(repo.commit(*oldest)?.parents.first());
    line.reverse();
    let (reviews, reader) = (all_reviews(workspace)?, workspace.reader(None));
    let is_approved = |start: usize, end: usize| {
        between(&reader, Some(line[start]), line[end])
            .is_ok_and(|range| judge(workspace, &reviews, &range.change).is_ok())
    };
    let (mut unreviewed, mut done) = (Vec::new(), 0);
    while done + 1 < line.len() {
        let covered = (done + 1..line.len()).find(|end| is_approved(done, *end));
        unreviewed.extend(covered.is_none().then_some(line[done + 1]));
        done = covered.unwrap_or(done + 1);
    }
    Ok(unreviewed)
}

/// The reviews of changes. A bare repository may hold them as branches, or in both places.
fn all_reviews(workspace: &Workspace) -> Result<Vec<Candidate>> {
    let repo = workspace.repo();
    let mut copies: Vec<_> = workspace.store().tips(store::REVIEWS)?.into_iter().collect();
    if repo.is_bare() {
        for (id, tip) in workspace.store().tips(store::REVIEW_BRANCHES)? {
            // Copies that cannot be merged are judged apart, so a veto in either still counts.
            let twin = copies.iter_mut().find(|copy| copy.0 == id);
            match twin.and_then(|twin| {
                Some((workspace.env().or_warn(store::merge(repo, id, Some(twin.1), tip))?, twin))
            }) {
                Some((merged, twin)) => twin.1 = merged,
                None => copies.push((id, tip)),
            }
        }
    }
    let read = |(id, tip)| {
        let review = workspace.store().load_at(id, tip).transpose()?;
        match &review {
            Ok(stored)
                if stored.review.deleted || stored.review.source.kind() == Kind::FileSelection =>
            {
                return None;
            }
            Ok(_) => {}
            Err(error) => workspace.env().warn(&error.with_hint()),
        }
        Some(Candidate { tip, review })
    };
    Ok(copies.into_iter().rev().filter_map(read).collect())
}

impl Candidate {
    /// What cannot be read might be a veto. It stops only the change that the review has seen.
    fn hidden_objection(&self, workspace: &Workspace, change: &Changeset) -> Option<Error> {
        let reason = match &self.review {
            Ok(stored) => {
                let review = &stored.review;
                let is_blind = |veto: &&_| review.snapshot_of(veto).is_none();
                objection(review)
                    .filter(|_| review.is_blocked() || review.vetoes().iter().any(is_blind))?
            }
            Err(error) => Atom::NotApproved.error(
                format!("{}. It has seen this change, and might hold a veto", error.message),
                &error.hint,
            ),
        };
        let mut embedded = change.clone();
        embedded.files.retain(|file| !file.oversized);
        let is_same = |files| {
            let mut seen = Changeset { files, ..Changeset::default() };
            seen.join_renames(&embedded.renames());
            same_change(workspace.repo(), &seen, &embedded).unwrap_or(false)
        };
        store::unverified_snapshots(workspace.repo(), self.tip)
            .ok()?
            .into_iter()
            .flatten()
            .any(is_same)
            .then_some(reason)
    }
}

fn judge(workspace: &Workspace, candidates: &[Candidate], change: &Changeset) -> Result<ReviewId> {
    let (mut approving, mut undecided) = (None, None);
    for candidate in candidates {
        candidate.hidden_objection(workspace, change).map_or(Ok(()), Err)?;
        let Ok(stored) = &candidate.review else { continue };
        let review = &stored.review;
        match opinion(workspace, review, change) {
            Opinion::Blocks(reason) => return Err(reason),
            Opinion::Approves => approving = approving.or(Some(review.id)),
            Opinion::Undecided => undecided = undecided.or(Some(review.id)),
            Opinion::Unrelated => {}
        }
    }
    approving.ok_or_else(|| match undecided {
        Some(id) => Atom::NotApproved.error(format!("Nobody has approved this change in review {id}"), "Wait for a reviewer, then run `suikou pull` if it is shared."),
        None => Atom::NotApproved.error(
            "No review has seen exactly this change",
            "Put it up for review; any edit ends an approval. If its review is shared, run `suikou pull` first.",
        ),
    })
}

fn opinion(workspace: &Workspace, review: &Review, change: &Changeset) -> Opinion {
    let is_same = |snapshot: &&_| {
        workspace
            .store()
            .changeset(snapshot)
            .and_then(|seen| same_change(workspace.repo(), &seen, change))
            .unwrap_or(false)
    };
    let same: Vec<_> =
        review.snapshots.iter().filter(is_same).map(|snapshot| snapshot.record.id).collect();
    if same.is_empty() || change.covered().next().is_none() {
        return Opinion::Unrelated;
    }
    if let Some(reason) = objection(review) {
        return Opinion::Blocks(reason);
    }
    let approves = review.reviewers().into_iter().any(|person| {
        let on_change = review
            .submissions_by(person)
            .filter(|s| review.snapshot_of(s).is_some_and(|seen| same.contains(&seen.record.id)));
        review
            .strictest_head(on_change.collect())
            .is_some_and(|latest| latest.verdict == Verdict::Approve)
    });
    if approves { Opinion::Approves } else { Opinion::Undecided }
}

fn objection(review: &Review) -> Option<Error> {
    match review.vetoes().first() {
        Some(veto) => Some(Atom::NotApproved.error(
            format!(
                "{} requested changes in review {}, and that veto stands",
                veto.stamp.author.name, review.id
            ),
            "It stands until they approve, or a person dismisses it.",
        )),
        None => review.is_blocked().then(|| {
            Atom::NotApproved.error(
                format!("Review {} has an unreadable record, which might be a veto", review.id),
                "A person can dismiss it in the viewer.",
            )
        }),
    }
}
