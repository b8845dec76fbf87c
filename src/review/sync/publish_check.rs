//! The one check that every push passes: what is new to the remote, and may it go?

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    error::{Atom, Error, Result},
    model::{Entry, Kind, Oid, RepoPath, Review, ReviewId, SnapshotRecord, count},
    review::workspace::Workspace,
};

/// How many paths an error names.
const MOST_NAMED: usize = 10;

/// The blobs that each path has had as its new content.
type Versions = BTreeMap<RepoPath, BTreeSet<Oid>>;

/// What a person has agreed to publish.
#[derive(Clone, Debug)]
pub enum Consent {
    /// The review was shared once. That covers what is added later, except for ignored files.
    Standing,
    /// A push was asked for just now. That covers ignored files too.
    Explicit,
    /// The same, from a dialog that listed these untracked files. It covers no others.
    Listed(BTreeSet<RepoPath>),
}

/// The files that a push would put on a remote for the first time, and that need care.
#[derive(Debug, Default)]
pub struct Publication {
    /// Those that git does not track.
    pub untracked: BTreeSet<RepoPath>,
    /// The untracked ones that git is told to ignore, which is where secrets are often kept.
    pub ignored: BTreeSet<RepoPath>,
    /// Those that are held as they were on disk, though git would first run a filter on them.
    /// The filter may be what encrypts them.
    pub unfiltered: BTreeSet<RepoPath>,
    /// Whether any is kept in Git LFS, and so has an object to be uploaded apart.
    pub(super) has_lfs_files: bool,
}

/// Checks a push of the review at `tip` to a remote that has the commits `there`.
pub(super) fn admit(
    workspace: &Workspace,
    id: ReviewId,
    tip: Oid,
    there: &[Oid],
    consent: &Consent,
) -> Result<Publication> {
    let stored = match workspace.store().load_at(id, tip) {
        Ok(Some(stored)) => stored,
        // A purged review holds no files.
        Ok(None) => return Ok(Publication::default()),
        // This version has added nothing to such a review, and has to go on passing it along.
        Err(error) if error.atom == Atom::NewerFormat => return Ok(Publication::default()),
        Err(error) => return Err(error),
    };
    let publication = inspect(workspace, &stored.review, there)?;
    match objection(id, &publication, consent) {
        Some(error) => Err(error),
        None => Ok(publication),
    }
}

/// What pushing `review` would add to a remote that has the commits `there`.
pub fn inspect(workspace: &Workspace, review: &Review, there: &[Oid]) -> Result<Publication> {
    let mut known_snapshots = BTreeSet::new();
    let mut known_untracked = BTreeSet::new();
    for commit in there {
        // If the remote's copy cannot be read, everything counts as new, which is the careful side.
        let Ok(Some(copy)) = workspace.store().load_at(review.id, *commit) else { continue };
        for snapshot in &copy.review.snapshots {
            known_snapshots.insert(snapshot.record.id);
            known_untracked.extend(snapshot.record.untracked.iter().cloned());
        }
    }

    let mut publication = Publication::default();
    let mut files = Versions::new();
    for snapshot in &review.snapshots {
        let SnapshotRecord { id, untracked, ignored, unfiltered, .. } = &snapshot.record;
        if known_snapshots.contains(id) {
            continue;
        }
        publication.untracked.extend(untracked.difference(&known_untracked).cloned());
        publication.ignored.extend(ignored.difference(&known_untracked).cloned());
        publication.unfiltered.extend(unfiltered.iter().cloned());
        let change = workspace.store().changeset(snapshot)?;
        for file in change.files.iter().filter(|file| !file.oversized) {
            let blob = file.new.filter(Entry::is_regular).map(|entry| entry.id);
            files.entry(file.path.clone()).or_default().extend(blob);
        }
    }

    // A document's path is none of the project's, so the project's rules say nothing of it.
    if !files.is_empty() && !workspace.repo().is_bare() && review.source.kind() != Kind::Document {
        apply_present_rules(workspace, review, &files, &mut publication)?;
    }
    Ok(publication)
}

/// A file may have been ignored or given a filter since its snapshot, and often because it turned
/// out to hold a secret. The first release recorded neither.
fn apply_present_rules(
    workspace: &Workspace,
    review: &Review,
    files: &Versions,
    publication: &mut Publication,
) -> Result<()> {
    let repo = workspace.repo();
    publication.ignored.extend(repo.ignored_files(&Vec::from_iter(&publication.untracked))?);
    let filtered = repo.with_filter_but_lfs(files.keys())?;
    if review.source.kind() == Kind::FileSelection {
        publication.unfiltered.extend(filtered.into_iter().cloned());
        return Ok(());
    }
    for path in filtered {
        for blob in &files[path] {
            if repo.has_missed_filter(path, *blob)? {
                publication.unfiltered.insert(path.clone());
            }
        }
    }
    publication.has_lfs_files = !repo.in_lfs(files.keys())?.is_empty();
    Ok(())
}

fn objection(id: ReviewId, publication: &Publication, consent: &Consent) -> Option<Error> {
    let Publication { untracked, ignored, unfiltered, .. } = publication;
    if !unfiltered.is_empty() {
        let message = format!(
            "Review {id} cannot be shared. It holds {} as on disk, but git would first apply a \
             filter, which may encrypt",
            named(unfiltered)
        );
        let hint = "Remove it with `suikou review delete --purge`, and start another. `suikou \
                    review --worktree` stores such files as git does at that time.";
        return Some(Atom::SyncFailed.error(message, hint));
    }
    match consent {
        Consent::Standing if !ignored.is_empty() => {
            let message =
                format!("Review {id} is held back, because git ignores {}", named(ignored));
            let hint = format!("Nothing is lost. To publish that too, run `suikou push {id}`.");
            Some(Atom::SyncFailed.error(message, hint))
        }
        Consent::Listed(listed) if !untracked.is_subset(listed) => {
            let message = format!(
                "Nothing was shared, since the review has gained {}",
                named(&(untracked - listed))
            );
            Some(Atom::SyncFailed.error(message, "Check the list again, then share."))
        }
        _ => None,
    }
}

fn named(paths: &BTreeSet<RepoPath>) -> String {
    let names: Vec<_> = paths.iter().take(MOST_NAMED).map(RepoPath::to_string).collect();
    let names = names.join(", ");
    if paths.len() <= MOST_NAMED {
        return names;
    }
    format!("{names} and {}", count(paths.len() - MOST_NAMED, "more file"))
}
