//! `suikou audit`: has everything in a range of history been approved?
//!
//! Each landing is put to the gate, against the base as it stood before that landing.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use super::traces::Traces;
use crate::{
    diff::Whitespace,
    error::{Error, ErrorCode, Result},
    model::{
        Approval, Assessment, Changeset, FileChange, GateDecision, LandingState, Oid, RepoPath,
        Review, ReviewId, ReviewerState, Side, shorten,
    },
    review::{
        approval::gate::{Gate, ReviewIndex, approved_changes, differing_files},
        facts::{Base, Matcher, recorded_change},
        workspace::Workspace,
    },
    source,
    text::Decoding,
};

/// How many commits before the range are read too, since a reviewed series of commits may begin
/// before the range and end inside it.
const LONGEST_SERIES: usize = 250;

/// The audit's result for one commit in the first-parent history of a range.
pub struct AuditedCommit {
    pub id: Oid,
    pub subject: String,
    pub state: LandingState,
    /// The reviews that brought the commit, oldest first. There are several if it merges an
    /// approved stack, and none if it is unreviewed or changes nothing.
    pub reviews: Vec<ReviewId>,
    /// The people whose approval counts. For an edited commit, those who approved before the edit.
    pub approvers: Vec<ReviewerState>,
    /// For an edited commit, the files in which it differs from what was approved.
    pub files: Vec<RepoPath>,
}

/// Audits `range`, as the user typed it, newest commit first. By default it is the default branch since
/// the first review.
pub fn audit(workspace: &Workspace, range: Option<&str>) -> Result<Vec<AuditedCommit>> {
    let repo = workspace.repo();
    if repo.is_shallow() {
        let message = "This clone is shallow, so it lacks the history to audit";
        return Err(ErrorCode::BaseRefNotFound.error(message, "Run `git fetch --unshallow`."));
    }
    let resolve = |text: &str| {
        let text = if text.is_empty() { "HEAD" } else { text };
        let tip = source::tip_of(repo, &source::choose_head(repo, Some(text))?)?;
        tip.ok_or_else(|| {
            ErrorCode::HeadRefNotFound.error(format!("No commit {text:?}"), RANGE_HINT)
        })
    };
    let (start, tip) = match range.map(|range| (range, range.split_once(".."))) {
        Some((range, Some((_, end)))) if end.starts_with('.') => {
            return Err(
                ErrorCode::InvalidRange.error(format!("{range:?} has three dots"), RANGE_HINT)
            );
        }
        Some((_, Some((start, end)))) => (Some(resolve(start)?), resolve(end)?),
        Some((end, None)) => (None, resolve(end)?),
        None => {
            let message =
                "This repository has no default branch: no origin/HEAD, main, master or trunk";
            let tip = source::default_tip(repo)?;
            let tip = tip.ok_or_else(|| ErrorCode::BaseRefNotFound.error(message, RANGE_HINT))?;
            (start_of_first_review(workspace, tip)?, tip)
        }
    };
    audit_between(workspace, start, tip)
}

const RANGE_HINT: &str = "Name a range, as in `suikou audit v1.0..main`.";

/// Where an audit starts by default: the newest commit that the history of `tip` shares with the
/// base of the oldest review.
fn start_of_first_review(workspace: &Workspace, tip: Oid) -> Result<Option<Oid>> {
    let repo = workspace.repo();
    for indexed in ReviewIndex::read(workspace)?.all().rev() {
        let Some(stored) = ReviewIndex::load(workspace, indexed) else { continue };
        let Some(first) = stored.review.snapshots.first() else { continue };
        let Some(base) = first.record.base_commit else { return Ok(None) };
        if repo.has(base)
            && let Some(start) = repo.merge_base(base, tip)?
        {
            return Ok(Some(start));
        }
    }
    Err(ErrorCode::NotApproved.error(
        "This clone has no review of a change on the default branch",
        format!("`suikou pull` fetches the shared reviews. {RANGE_HINT}"),
    ))
}

/// Audits the commits in the first-parent history of `tip` that `start` lacks, newest first.
pub fn audit_between(
    workspace: &Workspace,
    start: Option<Oid>,
    tip: Oid,
) -> Result<Vec<AuditedCommit>> {
    let repo = workspace.repo();
    let wanted = repo.first_parents_after(start, tip)?.oldest_first().count();
    let mut line = Vec::from_iter(repo.first_parents(tip).take(wanted + LONGEST_SERIES));
    line.reverse();
    let first = line.len() - wanted;
    let origin = repo.commit(line[0])?.parents.first().copied();
    let places = Vec::from_iter([origin].into_iter().chain(line.iter().copied().map(Some)));

    let mut changed = Vec::new();
    for ends in places[first..].windows(2) {
        let old = repo.tree_of(ends[0])?;
        let new = repo.tree_of(ends[1])?;
        changed.extend(repo.changed_files(Some(old), Some(new), usize::MAX)?);
    }
    let paths = HashSet::from_iter(changed.iter().map(|file| &file.path));
    let traces = Traces::read(workspace, tip, &paths)?;
    let positions = HashMap::from_iter(line.iter().enumerate().map(|(index, id)| (*id, index + 1)));
    let history = History { workspace, traces, places, positions };

    let reaches_range = |start: &usize| history.ends_from(*start)[0] > first;
    let start = (0..first).find(reaches_range).unwrap_or(first);
    let mut commits = Vec::new();
    for (id, outcome) in line[start..].iter().zip(history.outcomes_from(start)?).rev().take(wanted)
    {
        let Outcome { state, approvals, files, .. } = outcome;
        commits.push(AuditedCommit {
            id: *id,
            subject: shorten(&repo.commit(*id)?.message, 200),
            state,
            reviews: approvals.iter().map(|approval| approval.review_id).collect(),
            approvers: approvals.into_iter().flat_map(|approval| approval.approvers).collect(),
            files,
        });
    }
    Ok(commits)
}

/// The audit's result for one commit, or for a series of commits that landed one change.
#[derive(Clone)]
struct Outcome {
    state: LandingState,
    approvals: Vec<Approval>,
    /// For an edited change, the one that was approved.
    approved: Option<Arc<Changeset>>,
    files: Vec<RepoPath>,
}

impl Outcome {
    fn new(state: LandingState, approvals: Vec<Approval>) -> Self {
        Self { state, approvals, approved: None, files: Vec::new() }
    }

    fn in_review(state: LandingState, review: &Review, assessment: &Assessment) -> Self {
        let approvers = assessment.approvers().cloned().collect();
        let approval =
            Approval { review_id: review.id, review_name: review.name.clone(), approvers };
        Self::new(state, vec![approval])
    }

    fn review(&self) -> Option<ReviewId> {
        self.approvals.last().map(|approval| approval.review_id)
    }
}

/// The first-parent history under audit. `places` has its commits, oldest first, preceded by the
/// parent of the oldest. `positions` gives each commit's index in `places`.
struct History<'a> {
    workspace: &'a Workspace,
    traces: Traces,
    places: Vec<Option<Oid>>,
    positions: HashMap<Oid, usize>,
}

impl History<'_> {
    /// The places at which a change that begins after the place `start` may end, farthest first.
    /// The very next place is always among them.
    fn ends_from(&self, start: usize) -> Vec<usize> {
        let ends = self.traces.ends_after(self.places[start]);
        let mut ends = Vec::from_iter(ends.filter_map(|end| self.positions.get(&end).copied()));
        ends.push(start + 1);
        ends.sort_unstable_by(|one, other| other.cmp(one));
        ends.dedup();
        ends
    }

    /// An outcome for each commit after the place `first`, oldest first.
    fn outcomes_from(&self, first: usize) -> Result<Vec<Outcome>> {
        let progress = &self.workspace.env().progress;
        let last = self.places.len() - 1;
        let mut outcomes = Vec::new();
        // The end and the outcome of a series that a review has seen but does not approve. Some of
        // its commits may still be approved by themselves. The others get this outcome.
        let mut blocked: Option<(usize, Outcome)> = None;
        while first + outcomes.len() < last {
            let start = first + outcomes.len();
            progress.set("Judging commits", outcomes.len(), last - first);
            blocked = blocked.filter(|(end, _)| *end > start);
            let mut settled = None;
            for end in self.ends_from(start) {
                let outcome = self.judge(start, end)?;
                match outcome.state {
                    LandingState::Approved | LandingState::Vetoed => {
                        settled = Some((end, outcome));
                        break;
                    }
                    LandingState::Unreviewed => {}
                    _ => blocked = blocked.or(Some((end, outcome))),
                }
            }
            match (settled, &blocked) {
                (Some((end, outcome)), _) => outcomes.resize(end - first, outcome),
                (None, Some((_, outcome))) => outcomes.push(outcome.clone()),
                (None, None) => outcomes.push(self.explain_unseen(start)?),
            }
        }
        self.name_edited_files(first, &mut outcomes)?;
        Ok(outcomes)
    }

    /// The change between two places, and the base that it landed on. `None` if it is too large for
    /// any review.
    fn read(&self, start: usize, end: usize) -> Result<Option<(Changeset, Base)>> {
        let before = self.places[start];
        let commit = self.places[end].expect("it is a commit");
        match source::between(&self.workspace.reader(None), before, commit) {
            Ok(capture) => {
                Ok(Some((capture.change, Base::of_landing(self.workspace.repo(), before, commit)?)))
            }
            Err(Error { code: ErrorCode::TooLarge, .. }) => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn judge(&self, start: usize, end: usize) -> Result<Outcome> {
        let unreviewed = Outcome::new(LandingState::Unreviewed, Vec::new());
        let Some((change, base)) = self.read(start, end)? else { return Ok(unreviewed) };
        if change.files.is_empty() {
            return Ok(Outcome::new(LandingState::Approved, Vec::new()));
        }
        let reviews = self.traces.reviews_of(&change);
        let gate =
            Gate { workspace: self.workspace, reviews: &reviews, base: &base, without: None };
        // Do not let the gate divide a series. The caller goes on to judge its commits one by one.
        let decision =
            if end == start + 1 { gate.decide(&change)? } else { gate.decide_whole(&change)? };
        let refusal = match decision {
            GateDecision::Passed(approvals) => {
                return Ok(Outcome::new(LandingState::Approved, approvals));
            }
            GateDecision::Refused(refusal) => refusal,
            GateDecision::Unseen => return Ok(unreviewed),
        };
        let state = LandingState::of(&refusal.blockers);
        // A refusal that names no review comes from a broken policy, before any review was asked.
        let Some(so_far) = refusal.so_far else { return Ok(unreviewed) };
        if state == LandingState::Edited {
            let stored = self.workspace.store().load(so_far.review_id)?;
            if let Some(edited) = self.edit_of(&stored.review, &base, |_| true) {
                return Ok(edited);
            }
        }
        Ok(Outcome::new(state, vec![so_far]))
    }

    /// The outcome for the commit after the place `start`, when no review has seen exactly its
    /// change. It may still contain a reviewed change, or be an edit of one.
    fn explain_unseen(&self, start: usize) -> Result<Outcome> {
        let workspace = self.workspace;
        let unreviewed = Outcome::new(LandingState::Unreviewed, Vec::new());
        let Some((change, base)) = self.read(start, start + 1)? else { return Ok(unreviewed) };
        let commit = change.head_commit.expect("it is a commit");

        // First case: the commit brought a reviewed change together with other work.
        for indexed in self.traces.landed_in(commit) {
            let Some(stored) = ReviewIndex::load(workspace, indexed) else { continue };
            let review = &stored.review;
            let reviewed = recorded_change(workspace, review)?;
            let assessment = Matcher::new(workspace, review, &reviewed).assess(&base);
            let outcome = match LandingState::of(&assessment.blockers) {
                LandingState::Approved | LandingState::Edited => {
                    self.edit_of(review, &base, |_| true)
                }
                state => Some(Outcome::in_review(state, review, &assessment)),
            };
            if let Some(outcome) = outcome {
                return Ok(outcome);
            }
        }

        // Second case: an approved change never landed, and this commit makes some of the same
        // edits.
        let is_made_before = |approved: &Changeset| {
            let position = approved.base_commit.and_then(|base| self.positions.get(&base));
            position.is_none_or(|position| *position <= start)
        };
        let is_edited = |approved: &Changeset| {
            is_made_before(approved) && is_alike(workspace, approved, &change)
        };
        for indexed in self.traces.unlanded_beside(&change).all() {
            if let Some(stored) = ReviewIndex::load(workspace, indexed)
                && let Some(outcome) = self.edit_of(&stored.review, &base, is_edited)
            {
                return Ok(outcome);
            }
        }
        Ok(unreviewed)
    }

    /// An `Edited` outcome that names the newest change which someone approves in `review` and for
    /// which `suspected` is true. `None` if there is no such change.
    fn edit_of(
        &self,
        review: &Review,
        base: &Base,
        suspected: impl Fn(&Changeset) -> bool,
    ) -> Option<Outcome> {
        let mut changes = approved_changes(self.workspace, review).into_iter();
        changes.find_map(|approved| {
            if !suspected(&approved) {
                return None;
            }
            let assessment = Matcher::new(self.workspace, review, &approved).assess(base);
            let outcome = Outcome::in_review(LandingState::Edited, review, &assessment);
            let is_approved_by_anyone = assessment.approvers().next().is_some();
            is_approved_by_anyone.then_some(Outcome { approved: Some(approved), ..outcome })
        })
    }

    /// Fills in `files` for the edited commits, by comparing each series of them as a whole with
    /// the change that was approved.
    fn name_edited_files(&self, first: usize, outcomes: &mut [Outcome]) -> Result<()> {
        let mut start = first;
        let is_one_series = |one: &Outcome, next: &Outcome| {
            one.state == next.state && one.review() == next.review()
        };
        let repo = self.workspace.repo();
        for series in outcomes.chunk_by_mut(is_one_series) {
            let end = start + series.len();
            if let Some(approved) = series[0].approved.clone() {
                // The approved commits may have landed first, and the edit right after them.
                let landing =
                    source::landing_on(repo, &approved, self.places[end].expect("it is a commit"))?;
                let begin = landing.and_then(|it| {
                    self.places[..=start].iter().rposition(|place| *place == it.before)
                });
                if let Some((change, _)) = self.read(begin.unwrap_or(start), end)? {
                    let files = differing_files(self.workspace, &approved, &change);
                    series.iter_mut().for_each(|outcome| outcome.files.clone_from(&files));
                }
            }
            start = end;
        }
        Ok(())
    }
}

/// Whether two changes look related: they add or remove an identical line in some file, or both
/// create the same file.
fn is_alike(workspace: &Workspace, one: &Changeset, other: &Changeset) -> bool {
    one.files.iter().any(|file| {
        let Some(twin) = other.file(&file.path) else { return false };
        match (changed_lines(workspace, file), changed_lines(workspace, twin)) {
            _ if file.old.is_none() && twin.old.is_none() => true,
            (Some(lines), Some(others)) => !lines.is_disjoint(&others),
            _ => file.old == twin.old,
        }
    })
}

/// The lines that `file` removes and adds, trimmed and without blank ones. `None` if it cannot be
/// read as text. Ignoring that error is safe, since it only affects whether a commit is called
/// edited or unreviewed.
fn changed_lines(workspace: &Workspace, file: &FileChange) -> Option<HashSet<(Side, String)>> {
    let store = workspace.store();
    if file.oversized {
        return None;
    }
    let hunks = store.hunks(file.old, file.new, Decoding::default(), Whitespace::Compare).ok()?;
    let mut lines = HashSet::new();
    for side in [Side::Old, Side::New] {
        let Some(entry) = file.side(side) else { continue };
        let text = store.text(entry, Decoding::default()).ok()??;
        for hunk in hunks.iter() {
            let range = if side == Side::Old { hunk.old.clone() } else { hunk.new.clone() };
            lines.extend(range.map(|index| (side, text.line(index).trim().to_owned())));
        }
    }
    lines.retain(|(_, line)| !line.is_empty());
    Some(lines)
}
