//! Finding out whether a change has landed on its base: merged, rebased or squashed.
//!
//! This goes by content and by the base's own history alone. A reflog would differ from clone to
//! clone, and expires.

use super::{
    base::{choose_base, tips_of},
    replay::{Edit, Edits, file_at, has_foreign_line, same_edits},
};
use crate::{
    error::{ErrorCode, Result},
    git::Repo,
    model::{Changeset, Entry, Oid, RepoPath, Revision, Source},
};

/// Over how many commits in a row a change may have arrived.
pub(super) const MOST_COMMITS: usize = 100;
/// The most files of an upstream diff that are searched for a rename.
pub(super) const MOST_UPSTREAM_FILES: usize = 20_000;

/// Where the base took a change.
#[derive(Clone, Copy, Debug)]
pub struct Landing {
    /// The first commit of the base that has the change.
    pub commit: Oid,
    /// Where the base stood before the first of the commits that brought the change. It is among the
    /// first parents of `commit`, or `None` if the change began the history.
    pub before: Option<Oid>,
    /// Where the base stands now.
    pub tip: Oid,
    pub arrival: Arrival,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    /// The diff from the commit `after` to the landing is exactly this change. `after` is `None` if
    /// the change began the history.
    Alone { after: Option<Oid> },
    /// It came together with other work, which its approval does not cover.
    WithOtherWork,
}

/// Where `change`, which was read from `source`, has landed, if it has. Nothing can land on a base
/// that is a pinned commit, except as [`lands_by_being_committed`] says.
pub fn find_landing(repo: &Repo, source: &Source, change: &Changeset) -> Result<Option<Landing>> {
    match source.base() {
        _ if lands_by_being_committed(repo, source)? => {
            let Some(tip) = repo.read_ref(source.branch().unwrap_or("HEAD"))? else {
                return Ok(None);
            };
            committed_on(repo, change, tip)
        }
        None | Some(Revision::Commit { .. }) => Ok(None),
        Some(base) => landing_on_branch(repo, change, base, None),
    }
}

/// Where `change` has landed on `branch`. To save time, the history of the commit `searched` is
/// skipped: the caller knows that the change is not there.
pub fn landing_on_branch(
    repo: &Repo,
    change: &Changeset,
    branch: &Revision,
    searched: Option<Oid>,
) -> Result<Option<Landing>> {
    // The default branch may have taken it differently here and on the remote.
    let mut found = None;
    for tip in tips_of(repo, branch)?.into_iter().rev() {
        match landing_after(repo, change, tip, searched)? {
            Some(landing) if landing.arrival != Arrival::WithOtherWork => return Ok(Some(landing)),
            landing => found = found.or(landing),
        }
    }
    Ok(found)
}

/// Where `change` has landed in the history of the commit `tip`.
pub fn landing_on(repo: &Repo, change: &Changeset, tip: Oid) -> Result<Option<Landing>> {
    landing_after(repo, change, tip, None)
}

fn landing_after(
    repo: &Repo,
    change: &Changeset,
    tip: Oid,
    searched: Option<Oid>,
) -> Result<Option<Landing>> {
    let edits = Edits::new(change.base_commit, &change.files);
    let Some(commit) = first_commit_with(repo, &edits, tip, searched)? else { return Ok(None) };
    let arrival = arrival_at(repo, &edits, commit)?;
    Ok(Some(Landing { commit, before: commit_before(repo, commit, arrival)?, tip, arrival }))
}

/// Where the base stood before the change began to arrive, which is [`Landing::before`].
fn commit_before(repo: &Repo, commit: Oid, arrival: Arrival) -> Result<Option<Oid>> {
    let parent = repo.commit(commit)?.parents.first().copied();
    let Arrival::Alone { after } = arrival else { return Ok(parent) };
    if after.is_none() || after == parent {
        return Ok(after);
    }
    // The change's own base may have been squashed, and then only its tree is in this history.
    let tree = repo.tree_of(after)?;
    let span = repo.first_parents_after(after, commit)?.oldest_first().count();
    for earlier in repo.first_parents(commit).skip(1).take(span) {
        if repo.tree_of(Some(earlier))? == tree {
            return Ok(Some(earlier));
        }
    }
    Ok(parent)
}

/// Whether committing the work is what lands it. That is so for staged work, and for work on the
/// default branch itself, since neither has another branch to be merged into.
pub fn lands_by_being_committed(repo: &Repo, source: &Source) -> Result<bool> {
    match source {
        Source::Worktree { staged_only: true, .. } => Ok(true),
        Source::Worktree { branch, base: Revision::Commit { .. }, .. } => {
            let head = repo.read_ref(branch.as_deref().unwrap_or("HEAD"))?;
            match choose_base(repo, None, branch.as_deref(), head) {
                Ok(default_base) => Ok(matches!(default_base, Revision::Commit { .. })),
                Err(error) if error.code == ErrorCode::BaseRefNotFound => Ok(false),
                Err(error) => Err(error),
            }
        }
        _ => Ok(false),
    }
}

/// Finds the landing of work that lands by being committed. Every commit since the change's base is
/// the author's, so if those commits hold more than the change, the work has only grown and is
/// still under review.
fn committed_on(repo: &Repo, change: &Changeset, tip: Oid) -> Result<Option<Landing>> {
    let edits = Edits::new(change.base_commit, &change.files);
    match first_commit_with(repo, &edits, tip, None)? {
        Some(commit) if is_range(repo, &edits, edits.base, commit)? => {
            let arrival = Arrival::Alone { after: edits.base };
            Ok(Some(Landing {
                commit,
                before: commit_before(repo, commit, arrival)?,
                tip,
                arrival,
            }))
        }
        _ => Ok(None),
    }
}

/// The oldest first-parent commit of `tip` that has all of `edits`. It comes after their base, and
/// after the commit `searched`.
fn first_commit_with(
    repo: &Repo,
    edits: &Edits,
    tip: Oid,
    searched: Option<Oid>,
) -> Result<Option<Oid>> {
    if edits.files.is_empty() || edits.base == Some(tip) {
        return Ok(None);
    }
    // Without the base there is no telling where to start. A change that restores an old version
    // of a file would be found to have landed years ago.
    let Some(base_tree) = edits.base_tree(repo)? else { return Ok(None) };

    let mut commits = repo.first_parents_after(edits.base, tip)?;
    if searched.is_some() {
        commits = commits.overlap(repo.first_parents_after(searched, tip)?);
    }

    // `evidence` holds the files that showed an earlier commit to lack the change. A commit that
    // leaves them alone lacks it too, so most commits cost one lookup at most, however large the
    // change is.
    let mut evidence: Vec<(RepoPath, Option<Entry>)> = Vec::new();
    for step in commits.oldest_first() {
        if !evidence.is_empty() && !repo.may_change(step, evidence.iter().map(|(path, _)| path)) {
            continue;
        }
        let commit = step.commit;
        let tree = repo.tree_of(Some(commit))?;
        if !evidence.is_empty() && are_unchanged(repo, tree, &evidence)? {
            continue;
        }
        evidence.clear();
        let mut is_plausible = true;
        for (path, edit) in &edits.files {
            let (path, entry) = follow_file(repo, base_tree, tree, path, *edit)?;
            is_plausible = may_have_edit(repo, edits, *edit, entry)?;
            if !is_plausible {
                evidence = vec![(path, entry)];
                break;
            }
            evidence.push((path, entry));
        }
        let nothing_more = Edits::new(Some(commit), &[]);
        if is_plausible && same_edits(repo, edits, &nothing_more)? {
            return Ok(Some(commit));
        }
    }
    Ok(None)
}

fn are_unchanged(repo: &Repo, tree: Oid, files: &[(RepoPath, Option<Entry>)]) -> Result<bool> {
    for (path, entry) in files {
        if file_at(repo, tree, path)? != *entry {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The file that `edit` is about, in `tree`: at its own path, or where upstream has moved it.
fn follow_file(
    repo: &Repo,
    base_tree: Oid,
    tree: Oid,
    path: &RepoPath,
    edit: Edit,
) -> Result<(RepoPath, Option<Entry>)> {
    let entry = file_at(repo, tree, path)?;
    let (None, Some((old, _))) = (entry, edit.modification()) else {
        return Ok((path.clone(), entry));
    };
    let upstream = repo.changed_files(Some(base_tree), Some(tree), MOST_UPSTREAM_FILES)?;
    let added = upstream.iter().filter(|file| file.old.is_none());
    let added: Vec<_> = added.filter_map(|file| Some((&file.path, file.new?))).collect();
    match repo.find_renames(&[(path, old)], &added)?.pop() {
        Some(rename) => {
            let entry = file_at(repo, tree, &rename.to)?;
            Ok((rename.to, entry))
        }
        None => Ok((path.clone(), None)),
    }
}

/// A quick test of whether the file `entry` could hold `edit`. Only its "no" is certain.
fn may_have_edit(repo: &Repo, edits: &Edits, edit: Edit, entry: Option<Entry>) -> Result<bool> {
    if entry == edit.new {
        return Ok(true);
    }
    match (edit.old, edit.new, entry) {
        _ if entry == edit.old => Ok(false),
        // Every line that the edit adds has to be there.
        (Some(old), Some(new), Some(entry)) => Ok(!has_foreign_line(repo, new, &[old, entry])?),
        // The edit adds this file. If that is really a rename, a merge carries upstream's edits
        // over to the new name, so the content may differ.
        (None, Some(_), Some(_)) => Ok(edits.may_rename()),
        _ => Ok(false),
    }
}

/// Whether `edits` arrived alone. They did if the diff from some earlier commit to `commit` is
/// exactly `edits`.
fn arrival_at(repo: &Repo, edits: &Edits, commit: Oid) -> Result<Arrival> {
    // Try the oldest start first. The last commit of a rebased series would match by itself too,
    // since a change stays the same when its base already has some of its edits.
    let earlier = repo.first_parents(commit).skip(1).take_while(|id| Some(*id) != edits.base);
    let earlier = Vec::from_iter(earlier.take(MOST_COMMITS).map(Some));
    for after in std::iter::once(edits.base).chain(earlier.into_iter().rev()) {
        if is_range(repo, edits, after, commit)? {
            return Ok(Arrival::Alone { after });
        }
    }
    Ok(Arrival::WithOtherWork)
}

/// Whether the change from `start` to the commit `end` is `edits`.
pub(super) fn is_range(repo: &Repo, edits: &Edits, start: Option<Oid>, end: Oid) -> Result<bool> {
    is_change_to_tree(repo, edits, start, repo.tree_of(Some(end))?)
}

/// Whether the change from the commit `start` to `tree` is `edits`.
pub(super) fn is_change_to_tree(
    repo: &Repo,
    edits: &Edits,
    start: Option<Oid>,
    tree: Oid,
) -> Result<bool> {
    // The same change never has more paths, so the rest of a long diff is not worked out.
    let most_paths = edits.files.len();
    let files = repo.changed_files(Some(repo.tree_of(start)?), Some(tree), most_paths)?;
    if files.is_empty() || files.len() > most_paths {
        return Ok(false);
    }
    same_edits(repo, edits, &Edits::new(start, &files))
}
