//! Dividing a range into consecutive changes that are each approved, as a stack or a queue is.
//!
//! Each part runs from one commit's tree to a later one's, and the next starts where it ends. So
//! together they are exactly the range, and no line gets in between two of them.

use std::collections::{HashMap, HashSet};

use super::candidates::Gate;
use crate::{
    error::{ErrorCode, Result},
    model::{Changeset, GateDecision, LeftOut, Oid, Refusal, Step},
    source::{self, same_change},
};

/// A range of more commits than this passes only as one change.
const MOST_COMMITS: usize = 250;
/// How deep a stack may lie within merges of merges.
const DEEPEST: usize = 4;

impl Gate<'_> {
    /// Decides on `change`, whole or in parts. It has to have been read from this repository.
    pub fn decide(&self, change: &Changeset) -> Result<GateDecision> {
        if let Some(problem) = self.base.problem(self.workspace.repo(), change) {
            return Ok(GateDecision::Refused(Refusal::of_policy(problem)));
        }
        Ok(decide_within(self, change, DEEPEST)?.decision)
    }
}

/// A decision on a range, and where the range was divided to reach it.
#[derive(Clone)]
struct Divided {
    decision: GateDecision,
    /// The trees at which the range was divided, not counting its two ends. `None` if they are on a
    /// merged branch, and cannot be mapped onto the range's own first-parent history.
    inner_trees: Option<Vec<Oid>>,
}

impl From<GateDecision> for Divided {
    fn from(decision: GateDecision) -> Self {
        Self { decision, inner_trees: Some(Vec::new()) }
    }
}

fn decide_within(gate: &Gate, change: &Changeset, depth: usize) -> Result<Divided> {
    let whole = gate.decide_whole(change)?;
    if is_settled(&whole) {
        return Ok(whole.into());
    }
    let Some(points) = points_of(gate, change)? else { return Ok(whole.into()) };
    let mut range =
        Range { gate, points, left_out: &change.left_out, depth, parts: HashMap::new() };

    let mut starts = vec![0];
    if let Some(passed) = range.decide_from(0, GateDecision::has_passed)? {
        return Ok(passed);
    }
    if let Some(start) = range.end_of_landed_commits()? {
        if let Some(passed) = range.decide_from(start, GateDecision::has_passed)? {
            return Ok(passed);
        }
        starts.insert(0, start);
    }
    if matches!(whole, GateDecision::Unseen) {
        // If each part has been reviewed, what those reviews lack is the best explanation.
        for start in starts {
            let is_seen = |part: &GateDecision| !matches!(part, GateDecision::Unseen);
            if let Some(refused) = range.decide_from(start, is_seen)? {
                return Ok(refused);
            }
        }
    }
    Ok(whole.into())
}

/// Whether no way of dividing a change could alter this decision on it.
fn is_settled(decision: &GateDecision) -> bool {
    matches!(
        decision,
        GateDecision::Passed(_) | GateDecision::Refused(Refusal { is_final: true, .. })
    )
}

/// A place at which one part may end and the next begin.
#[derive(Clone, Copy)]
struct Point {
    /// `None` before the first commit, and for the files on disk.
    commit: Option<Oid>,
    tree: Oid,
}

/// The points at which `change` can be divided: its base, each of its commits, and any uncommitted
/// work. `None` if it cannot be divided.
fn points_of(gate: &Gate, change: &Changeset) -> Result<Option<Vec<Point>>> {
    let repo = gate.workspace.repo();
    let base = change.base_commit;
    let is_here = |commit: Oid| repo.has(commit);
    let Some(head) = change.head_commit else { return Ok(None) };
    if !is_here(head) || !base.is_none_or(is_here) {
        return Ok(None);
    }
    let mut points = vec![Point { commit: base, tree: repo.tree_of(base)? }];
    for step in repo.first_parents_after(base, head)?.oldest_first() {
        if points.len() > MOST_COMMITS {
            return Ok(None);
        }
        points.push(Point { commit: Some(step.commit), tree: repo.tree_of(Some(step.commit))? });
    }
    if change.uncommitted {
        // A file that was too large to read is in no tree.
        if change.covered().count() < change.files.len() {
            return Ok(None);
        }
        let tree = source::apply_change(repo, points[0].tree, change)?;
        points.push(Point { commit: None, tree });
    }
    Ok(if points.len() > 1 { Some(points) } else { None })
}

/// The search for a way to divide one range. `parts` caches the decision on each part that was
/// tried, by the indexes of its two ends in `points`.
struct Range<'a> {
    gate: &'a Gate<'a>,
    points: Vec<Point>,
    /// The work on disk that the range leaves out. It belongs to the last part.
    left_out: &'a [LeftOut],
    depth: usize,
    parts: HashMap<(usize, usize), Divided>,
}

impl Range<'_> {
    /// The decision on the range from `start` on, if that divides into parts that are all `accepted`.
    fn decide_from(
        &mut self,
        start: usize,
        accepted: impl Fn(&GateDecision) -> bool,
    ) -> Result<Option<Divided>> {
        let cuts = self.divide(start, &accepted, &mut HashSet::new())?;
        cuts.map(|cuts| self.decide_on_parts(&cuts)).transpose()
    }

    /// Searches for the indexes of points, from `start` to the last, such that each part between
    /// two of them is `accepted`. Longer parts are tried first. `dead_ends` remembers the points
    /// from which the search has already failed.
    fn divide(
        &mut self,
        start: usize,
        accepted: &impl Fn(&GateDecision) -> bool,
        dead_ends: &mut HashSet<usize>,
    ) -> Result<Option<Vec<usize>>> {
        let last = self.points.len() - 1;
        if start == last {
            return Ok(Some(vec![last]));
        }
        for end in (start + 1..=last).rev() {
            if !dead_ends.contains(&end)
                && accepted(&self.part(start, end)?.decision)
                && let Some(mut cuts) = self.divide(end, accepted, dead_ends)?
            {
                cuts.insert(0, start);
                return Ok(Some(cuts));
            }
        }
        dead_ends.insert(start);
        Ok(None)
    }

    /// The index of the last point whose work the base already has, as when the bottom of a stack
    /// was squashed into the base. Merging brings none of that work, so it needs no approval.
    fn end_of_landed_commits(&self) -> Result<Option<usize>> {
        let Some(head) = self.points.iter().rev().find_map(|point| point.commit) else {
            return Ok(None);
        };
        let before_last = &self.points[..self.points.len() - 1];
        for tip in &self.gate.base.tips {
            if let Some(taken) = source::last_commit_taken(self.gate.workspace.repo(), *tip, head)?
            {
                return Ok(before_last.iter().position(|point| point.commit == Some(taken)));
            }
        }
        Ok(None)
    }

    /// The decision on the whole range, divided at the points with the indexes `cuts`. Adjacent
    /// parts are also judged together, so that dividing cannot hide a vetoed change.
    fn decide_on_parts(&mut self, cuts: &[usize]) -> Result<Divided> {
        // An inner tree has no commit. Give it an id that no clone has, so that a change from there
        // is compared by its own files alone.
        let no_commit = Some(self.gate.workspace.repo().unknown_id());
        let mut parts = Vec::new();
        // Every place at which the range is divided, with the number of the part that it begins or is in.
        let mut places = Vec::new();
        let mut is_on_one_line = true;
        for (number, ends) in cuts.windows(2).enumerate() {
            let Divided { decision, inner_trees } = self.part(ends[0], ends[1])?;
            parts.push((
                self.points[ends[1]].commit.map_or(Step::Uncommitted, Step::Commit),
                decision,
            ));
            places.push((number, self.points[ends[0]]));
            is_on_one_line &= inner_trees.is_some();
            let inner = inner_trees.into_iter().flatten();
            places.extend(inner.map(|tree| (number, Point { commit: no_commit, tree })));
        }
        if !is_on_one_line && parts.len() > 1 {
            // The divisions inside a merged branch are unknown here, so a veto on a change that
            // starts or ends at one of them would be missed. Do not pass the range.
            return Ok(GateDecision::Unseen.into());
        }

        let inner_trees =
            is_on_one_line.then(|| places[1..].iter().map(|(_, at)| at.tree).collect());
        places.push((parts.len(), self.points[self.points.len() - 1]));
        let mut runs = Vec::new();
        for (index, (first, from)) in places.iter().enumerate() {
            // Judge each stretch from this place to a later one, if it spans more than one part. It
            // does if its last piece begins in a later part than `first`.
            for piece in places[index..].windows(2).filter(|piece| piece[0].0 > *first) {
                runs.push(self.decide_whole(*from, piece[1].1)?);
            }
        }
        Ok(Divided { decision: GateDecision::of_parts(parts, runs), inner_trees })
    }

    fn part(&mut self, start: usize, end: usize) -> Result<Divided> {
        if let Some(known) = self.parts.get(&(start, end)) {
            return Ok(known.clone());
        }
        let from = self.points[start];
        let to = self.points[end];
        let mut part = Divided::from(self.decide_whole(from, to)?);
        if !is_settled(&part.decision)
            && let Some(branch) = self.merged_branch(from, to)?
            && (is_settled(&branch.decision) || matches!(part.decision, GateDecision::Unseen))
        {
            part = branch;
        }
        self.parts.insert((start, end), part.clone());
        Ok(part)
    }

    fn decide_whole(&self, from: Point, to: Point) -> Result<GateDecision> {
        if self.may_be_reviewed(from, to)?
            && let Some(change) = self.read(from, to)?
        {
            return self.gate.decide_whole(&self.ending_at(to, change));
        }
        Ok(GateDecision::Unseen)
    }

    /// Attaches the range's left-out work to `part`, if `end` is the end of the whole range.
    fn ending_at(&self, end: Point, mut part: Changeset) -> Changeset {
        if self.points.last().is_some_and(|last| last.tree == end.tree) {
            part.left_out = self.left_out.to_vec();
        }
        part
    }

    /// If the part from `from` to `to` is a merge that brings one branch's change and nothing else,
    /// the decision on that branch. A merged stack can be divided only along the branch's own
    /// commits.
    fn merged_branch(&self, from: Point, to: Point) -> Result<Option<Divided>> {
        let repo = self.gate.workspace.repo();
        let (Some(before), Some(merge)) = (from.commit, to.commit) else { return Ok(None) };
        let [ours, theirs] = repo.commit(merge)?.parents[..] else { return Ok(None) };
        if ours != before || self.depth == 0 {
            return Ok(None);
        }
        let [fork] = repo.merge_bases(ours, theirs)?[..] else { return Ok(None) };
        let point =
            |commit| repo.tree_of(Some(commit)).map(|tree| Point { commit: Some(commit), tree });
        let fork = point(fork)?;
        let branch = match (self.read(fork, point(theirs)?)?, self.read(from, to)?) {
            (Some(branch), Some(merged)) if same_change(repo, &branch, &merged)? => branch,
            _ => return Ok(None),
        };

        // Add the commit that the branch is merged into to the base's tips. Its files may have
        // moved there, and the policy's rules for their new paths have to apply.
        let mut base = self.gate.base.clone();
        base.tips.push(before);
        let gate = Gate { base: &base, ..*self.gate };
        let mut divided = decide_within(&gate, &self.ending_at(to, branch), self.depth - 1)?;
        if let Some(trees) = &divided.inner_trees {
            let moved = trees.iter().map(|tree| self.made_on(from.tree, fork.tree, *tree));
            divided.inner_trees = moved.collect::<Result<_>>()?;
        }
        Ok(Some(divided))
    }

    /// Applies the change from the tree `old` to the tree `new` to the tree `onto`. `None` if one
    /// of its files differs between `old` and `onto`, and so would need merging.
    fn made_on(&self, onto: Oid, old: Oid, new: Oid) -> Result<Option<Oid>> {
        let repo = self.gate.workspace.repo();
        let files = repo.changed_files(Some(old), Some(new), usize::MAX)?;
        for file in &files {
            if repo.lookup(onto, &file.path)? != repo.lookup(old, &file.path)? {
                return Ok(None);
            }
        }
        source::apply_change(repo, onto, &Changeset { files, ..Changeset::default() }).map(Some)
    }

    /// A quick test of whether any review may have seen the change between two points. Reading it
    /// in full looks for renames, which would start a git process for each pair of points.
    fn may_be_reviewed(&self, from: Point, to: Point) -> Result<bool> {
        let workspace = self.gate.workspace;
        let limit = workspace.env().config.limits.files.saturating_mul(2);
        let files = workspace.repo().changed_files(Some(from.tree), Some(to.tree), limit)?;
        if files.is_empty() || files.len() > limit {
            return Ok(false);
        }
        self.gate.may_know(&Changeset { files, base_commit: from.commit, ..Changeset::default() })
    }

    /// The change between two points. `None` if it is empty, or too large for any review.
    fn read(&self, from: Point, to: Point) -> Result<Option<Changeset>> {
        let reader = self.gate.workspace.reader(None);
        match source::compare_trees(&reader, from.tree, to.tree) {
            Ok(files) if files.is_empty() => Ok(None),
            Ok(files) => Ok(Some(Changeset {
                files,
                base_commit: from.commit,
                head_commit: to.commit,
                ..Changeset::default()
            })),
            Err(error) if error.code == ErrorCode::TooLarge => Ok(None),
            Err(error) => Err(error),
        }
    }
}
