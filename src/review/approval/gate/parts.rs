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

/// A decision, with the trees at which it divided its range, not counting the two ends.
#[derive(Clone)]
struct Divided {
    decision: GateDecision,
    /// `None` if they lie on a merged branch, and have no equal on the range's own line of commits.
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

/// The base, each of the range's own commits, and any uncommitted work. `None` if the range cannot
/// be divided.
fn points_of(gate: &Gate, change: &Changeset) -> Result<Option<Vec<Point>>> {
    let repo = gate.workspace.repo();
    let base = change.base_commit;
    let is_here = |commit: Oid| repo.size(commit).is_some();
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

/// One range's points, and what is known of the changes between them, by the indexes of their ends.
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

    /// The points from `start` to the last, such that each part between them is `accepted`. Longer
    /// parts are tried first. `dead_ends` are the points from which there is no way on.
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

    /// The point up to which the base has the range's work already, as it has the bottom of a stack
    /// that was squashed into it. Merging brings none of that, so it needs no approval.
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

    /// The decision on the whole, once it is cut at these points.
    fn decide_on_parts(&mut self, cuts: &[usize]) -> Result<Divided> {
        // A tree that no commit has is known only by the files in which it differs from the next.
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
            // A veto on a run of parts that reaches out of the merged branch could not be found.
            return Ok(GateDecision::Unseen.into());
        }

        let inner_trees =
            is_on_one_line.then(|| places[1..].iter().map(|(_, at)| at.tree).collect());
        places.push((parts.len(), self.points[self.points.len() - 1]));
        let mut runs = Vec::new();
        for (index, (first, from)) in places.iter().enumerate() {
            // A run reaches from one part into another if its last piece begins in a later one.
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
        let (from, to) = (self.points[start], self.points[end]);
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

    /// Gives `part` the work that was left out, if it is the last one.
    fn ending_at(&self, end: Point, mut part: Changeset) -> Changeset {
        if self.points.last().is_some_and(|last| last.tree == end.tree) {
            part.left_out = self.left_out.to_vec();
        }
        part
    }

    /// If this part is a merge that brings one branch's change and nothing else, the decision on that
    /// branch. A stack that is merged has its commits there.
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

        // The branch is judged by what it does where it is merged, to which its files may have moved.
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

    /// The tree `onto`, with the change from `old` to `new` made to it. `None` if that takes a merge
    /// of some file.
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

    /// Reading a part in full looks for renames, which would start a process for each pair of points.
    fn may_be_reviewed(&self, from: Point, to: Point) -> Result<bool> {
        let workspace = self.gate.workspace;
        let limit = workspace.env().config.limits.files.saturating_mul(2);
        let files = workspace.repo().changed_files(Some(from.tree), Some(to.tree), limit)?;
        if files.is_empty() || files.len() > limit {
            return Ok(false);
        }
        self.gate.may_know(&Changeset { files, base_commit: from.commit, ..Changeset::default() })
    }

    /// `None` if there is no change, or one that is too large for any review.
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
