//! Dividing a range into consecutive changes that are each approved, as a stack or a queue is.
//!
//! Each part runs from one commit's tree to a later one's, and the next starts where it ends. So
//! together they are exactly the range, and no line gets in between two of them.

use std::collections::{HashMap, HashSet};

use super::{
    opinion::Approval,
    panel::{Consensus, Panel},
    reason_kind::Reason,
};
use crate::{
    error::{Atom, Result},
    model::{Changeset, LeftOut, Oid},
    source::{self, same_change},
};

/// A range of more commits than this passes only as one change.
const MOST_COMMITS: usize = 250;
/// How deep a stack may lie within merges of merges.
const DEEPEST: usize = 4;

/// What the reviews say about a range, whole or in parts.
#[derive(Clone)]
pub(super) enum Ruling {
    /// Oldest first. There is at least one.
    Approved(Vec<Approval>),
    Blocked(Vec<Reason>),
    Unseen,
}

/// Rules on `change`, which was read from this repository.
pub(super) fn rule_on(panel: &Panel, change: &Changeset) -> Result<Ruling> {
    rule_within(panel, change, DEEPEST)
}

fn rule_within(panel: &Panel, change: &Changeset, depth: usize) -> Result<Ruling> {
    let as_a_whole = match panel.consensus(change)? {
        Consensus::Approved(approval) => return Ok(Ruling::Approved(vec![approval])),
        Consensus::Vetoed(reasons) => return Ok(Ruling::Blocked(reasons)),
        Consensus::Undecided(reasons) => Ruling::Blocked(reasons),
        Consensus::Unseen => Ruling::Unseen,
    };
    let Some(points) = points_of(panel, change)? else { return Ok(as_a_whole) };
    let mut range = Range {
        panel,
        points,
        left_out: &change.left_out,
        depth,
        consensus: HashMap::new(),
        parts: HashMap::new(),
    };

    let is_approved = |ruling: &Ruling| matches!(ruling, Ruling::Approved(_));
    if let Some(cuts) = range.divide(0, &is_approved, &mut HashSet::new())? {
        return range.rule_on_parts(&cuts);
    }
    if !matches!(as_a_whole, Ruling::Unseen) {
        return Ok(as_a_whole);
    }
    // If each part has been reviewed, what those reviews lack is the best explanation.
    let is_seen = |ruling: &Ruling| !matches!(ruling, Ruling::Unseen);
    match range.divide(0, &is_seen, &mut HashSet::new())? {
        Some(cuts) => range.rule_on_parts(&cuts),
        None => Ok(Ruling::Unseen),
    }
}

/// A place at which one part may end and the next begin.
#[derive(Clone, Copy)]
struct Point {
    /// `None` before the first commit, and for the files on disk.
    commit: Option<Oid>,
    tree: Oid,
}

/// Says which part a reason is about, since each has a review of its own.
fn in_part(end: Point, reason: Reason) -> Reason {
    let part = match end.commit {
        Some(commit) => format!("the part that ends at {}", commit.short()),
        None => "the uncommitted part".to_owned(),
    };
    Reason { message: format!("In {part}: {}", reason.message), ..reason }
}

/// The base, each of the range's own commits, and any uncommitted work. `None` if the range cannot
/// be divided.
fn points_of(panel: &Panel, change: &Changeset) -> Result<Option<Vec<Point>>> {
    let repo = panel.workspace.repo();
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
    panel: &'a Panel<'a>,
    points: Vec<Point>,
    /// The work on disk that the range leaves out. It belongs to the last part.
    left_out: &'a [LeftOut],
    depth: usize,
    consensus: HashMap<(usize, usize), Consensus>,
    parts: HashMap<(usize, usize), Ruling>,
}

impl Range<'_> {
    /// The points from `start` to the last, such that each part between them is `accepted`. Longer
    /// parts are tried first. `dead_ends` are the points from which there is no way on.
    fn divide(
        &mut self,
        start: usize,
        accepted: &impl Fn(&Ruling) -> bool,
        dead_ends: &mut HashSet<usize>,
    ) -> Result<Option<Vec<usize>>> {
        let last = self.points.len() - 1;
        if start == last {
            return Ok(Some(vec![last]));
        }
        for end in (start + 1..=last).rev() {
            if !dead_ends.contains(&end)
                && accepted(&self.part(start, end)?)
                && let Some(mut cuts) = self.divide(end, accepted, dead_ends)?
            {
                cuts.insert(0, start);
                return Ok(Some(cuts));
            }
        }
        dead_ends.insert(start);
        Ok(None)
    }

    /// The ruling on the whole, once it is cut at these points.
    fn rule_on_parts(&mut self, cuts: &[usize]) -> Result<Ruling> {
        let mut approvals = Vec::new();
        let mut reasons = Vec::new();
        for (index, &start) in cuts.iter().enumerate().take(cuts.len() - 1) {
            match self.part(start, cuts[index + 1])? {
                Ruling::Approved(given) => approvals.extend(given),
                Ruling::Blocked(found) => {
                    let end = self.points[cuts[index + 1]];
                    reasons.extend(found.into_iter().map(|reason| in_part(end, reason)));
                }
                Ruling::Unseen => return Ok(Ruling::Unseen),
            }
            // Otherwise a vetoed change could be passed by having it approved in two halves.
            for &end in &cuts[index + 2..] {
                if let Consensus::Vetoed(found) = self.consensus(start, end)? {
                    reasons.extend(found);
                }
            }
        }
        Ok(if reasons.is_empty() { Ruling::Approved(approvals) } else { Ruling::Blocked(reasons) })
    }

    fn part(&mut self, start: usize, end: usize) -> Result<Ruling> {
        if let Some(known) = self.parts.get(&(start, end)) {
            return Ok(known.clone());
        }
        let ruling = match self.consensus(start, end)? {
            Consensus::Approved(approval) => Ruling::Approved(vec![approval]),
            Consensus::Vetoed(reasons) => Ruling::Blocked(reasons),
            Consensus::Undecided(reasons) => match self.merged_stack(start, end)? {
                approved @ Ruling::Approved(_) => approved,
                _ => Ruling::Blocked(reasons),
            },
            Consensus::Unseen => self.merged_stack(start, end)?,
        };
        self.parts.insert((start, end), ruling.clone());
        Ok(ruling)
    }

    fn consensus(&mut self, start: usize, end: usize) -> Result<Consensus> {
        if let Some(known) = self.consensus.get(&(start, end)) {
            return Ok(known.clone());
        }
        let from = self.points[start];
        let to = self.points[end];
        let mut consensus = Consensus::Unseen;
        if self.may_be_reviewed(from, to)?
            && let Some(change) = self.read(from, to)?
        {
            consensus = self.panel.consensus(&self.ending_at(end, change))?;
        }
        self.consensus.insert((start, end), consensus.clone());
        Ok(consensus)
    }

    /// Gives `part` the work that was left out, if it is the last one.
    fn ending_at(&self, end: usize, mut part: Changeset) -> Changeset {
        if end == self.points.len() - 1 {
            part.left_out = self.left_out.to_vec();
        }
        part
    }

    /// If this part is a merge that brings one branch's change and nothing else, the ruling on that
    /// branch. A stack that is merged has its commits there.
    fn merged_stack(&self, start: usize, end: usize) -> Result<Ruling> {
        let repo = self.panel.workspace.repo();
        let from = self.points[start];
        let to = self.points[end];
        let Some(before) = from.commit else { return Ok(Ruling::Unseen) };
        let Some(merge) = to.commit else { return Ok(Ruling::Unseen) };
        let [ours, theirs] = repo.commit(merge)?.parents[..] else { return Ok(Ruling::Unseen) };
        if ours != before || self.depth == 0 {
            return Ok(Ruling::Unseen);
        }
        let [fork] = repo.merge_bases(ours, theirs)?[..] else { return Ok(Ruling::Unseen) };
        let point =
            |commit| repo.tree_of(Some(commit)).map(|tree| Point { commit: Some(commit), tree });
        let branch = self.read(point(fork)?, point(theirs)?)?;
        match (branch, self.read(from, to)?) {
            (Some(branch), Some(merged)) if same_change(repo, &branch, &merged)? => {
                rule_within(self.panel, &self.ending_at(end, branch), self.depth - 1)
            }
            _ => Ok(Ruling::Unseen),
        }
    }

    /// Goes by the paths alone. Looking for renames would start a process for each pair of points.
    fn may_be_reviewed(&self, from: Point, to: Point) -> Result<bool> {
        let workspace = self.panel.workspace;
        let limit = workspace.env().config.limits.files.saturating_mul(2);
        let files = workspace.repo().changed_files(Some(from.tree), Some(to.tree), limit)?;
        if files.is_empty() || files.len() > limit {
            return Ok(false);
        }
        let change = Changeset { files, base_commit: from.commit, ..Changeset::default() };
        self.panel.reviews.any_may_hold(&change)
    }

    /// `None` if there is no change, or one that is too large for any review.
    fn read(&self, from: Point, to: Point) -> Result<Option<Changeset>> {
        let reader = self.panel.workspace.reader(None);
        match source::compare_trees(&reader, from.tree, to.tree) {
            Ok(files) if files.is_empty() => Ok(None),
            Ok(files) => Ok(Some(Changeset {
                files,
                base_commit: from.commit,
                head_commit: to.commit,
                ..Changeset::default()
            })),
            Err(error) if error.atom == Atom::TooLarge => Ok(None),
            Err(error) => Err(error),
        }
    }
}
