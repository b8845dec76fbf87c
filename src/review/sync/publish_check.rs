//! The one check that every push passes: what is new to the remote, and may it go?
//!
//! Only what git tracks leaves the machine, unless a person has included the file.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    error::{Error, ErrorCode, Result},
    model::{Entry, Kind, Oid, OutputSharing, RepoPath, Review, ReviewId, Snapshot, list_paths},
    review::{content, workspace::Workspace},
    source,
};

/// The blobs that each path has had as its new content.
type Versions = BTreeMap<RepoPath, BTreeSet<Oid>>;

/// What a person has agreed to publish with one push, beyond what git tracks. By default, nothing.
#[derive(Clone, Debug, Default)]
pub struct Consent {
    /// The untracked files that they included, by review.
    pub files: BTreeMap<ReviewId, BTreeSet<RepoPath>>,
    /// Whether the outputs may go that a review holds though nobody chose to share them.
    pub check_output: bool,
}

/// What a remote has of one review.
pub(super) enum OnRemote {
    /// The review has never been there.
    Nothing,
    /// It is shared there, and these are the commits of its copies. There are none if the remote has
    /// lost them.
    Copies(Vec<Oid>),
}

/// What a push would put on a remote for the first time.
#[derive(Debug, Default)]
pub struct Publication {
    /// Every file that the new snapshots hold.
    files: Versions,
    /// Those that git does not track.
    pub untracked: BTreeSet<RepoPath>,
    /// Those that are held as they were on disk, though git would first run a filter on them.
    /// The filter may be what encrypts them.
    unfiltered: BTreeSet<RepoPath>,
    /// On a first push, the names of the checks whose output the review holds though nobody chose that.
    pub checks_with_output: BTreeSet<String>,
    /// Whether any is kept in Git LFS, and so has an object to be uploaded apart.
    pub(super) has_lfs_files: bool,
}

/// Checks a push of the review at `tip`. Later snapshots may then hold the files that it publishes,
/// even while git does not track them.
pub(super) fn check_push(
    workspace: &Workspace,
    id: ReviewId,
    tip: Oid,
    there: &OnRemote,
    consent: &Consent,
) -> Result<Publication> {
    let stored = match workspace.store().load_at(id, tip) {
        Ok(Some(stored)) => stored,
        // A purged review holds no files.
        Ok(None) => return Ok(Publication::default()),
        // A review in a newer format cannot be checked. But this version cannot have added anything
        // to it either, so pushing it publishes nothing of this clone's.
        Err(error) if error.code == ErrorCode::NewerFormat => return Ok(Publication::default()),
        Err(error) => return Err(error),
    };
    let review = &stored.review;
    let publication = inspect(workspace, review, there)?;
    if !publication.unfiltered.is_empty() {
        return Err(holds_unfiltered_files(id, &publication.unfiltered));
    }

    let included = consent.files.get(&id).cloned().unwrap_or_default();
    let mut unnamed = &publication.untracked - &included;
    if !unnamed.is_empty() {
        unnamed = &unnamed - &content::shareable_files(workspace, id)?;
    }
    if !unnamed.is_empty() {
        return Err(holds_untracked_files(workspace, review, &unnamed));
    }
    if !publication.checks_with_output.is_empty() && !consent.check_output {
        return Err(holds_check_output(id, &publication.checks_with_output));
    }
    if review.source.kind().reads_working_files() && !publication.files.is_empty() {
        content::allow_sharing(workspace, id, publication.files.keys().cloned().chain(included))?;
    }
    Ok(publication)
}

/// What the first push of `review` would publish.
pub fn first_publication(workspace: &Workspace, review: &Review) -> Result<Publication> {
    inspect(workspace, review, &OnRemote::Nothing)
}

fn inspect(workspace: &Workspace, review: &Review, there: &OnRemote) -> Result<Publication> {
    let known = snapshots_there(workspace, review.id, there);
    let known_ids: BTreeSet<_> = known.iter().map(|snapshot| snapshot.record.id).collect();
    let mut publication = Publication::default();
    if let OnRemote::Nothing = there {
        for check in &review.checks {
            if check.output_sharing == OutputSharing::Unasked && check.output_bytes > 0 {
                publication.checks_with_output.insert(check.name.clone());
            }
        }
    }
    let mut taken_untracked = BTreeSet::new();
    for snapshot in review.snapshots.iter().filter(|it| !known_ids.contains(&it.record.id)) {
        taken_untracked.extend(snapshot.record.untracked.iter().cloned());
        publication.unfiltered.extend(snapshot.record.unfiltered.iter().cloned());
        let change = workspace.store().changeset(snapshot)?;
        // A reviewer's edits add only the files that they alter. That clone may lack the others'
        // objects in Git LFS.
        let unedited = snapshot.record.edited_from.and_then(|id| review.snapshot(id));
        let unedited = unedited.map(|it| workspace.store().changeset(it)).transpose()?;
        for file in change.files.iter().filter(|file| !file.oversized) {
            if unedited.as_ref().is_some_and(|unedited| unedited.file(&file.path) == Some(file)) {
                continue;
            }
            let Some(entry) = file.new else { continue };
            let blob = Some(entry).filter(Entry::is_regular).map(|entry| entry.id);
            publication.files.entry(file.path.clone()).or_default().extend(blob);
        }
    }
    // A document was named by whoever started its review, and its path is none of the project's.
    if publication.files.is_empty() || review.source.kind() == Kind::Document {
        return Ok(publication);
    }

    let in_doubt = match there {
        // A secret may have been added by mistake, taken into a snapshot, and removed from git since.
        OnRemote::Nothing => publication.files.keys().cloned().collect(),
        // Once a review is shared, a snapshot is checked as it is taken. That leaves one which was
        // taken while the first push was under way.
        OnRemote::Copies(_) => {
            let is_there =
                |path: &RepoPath| known.iter().any(|it| it.record.untracked.contains(path));
            taken_untracked.into_iter().filter(|path| !is_there(path)).collect()
        }
    };
    publication.untracked = untracked_now(workspace, review, in_doubt)?;
    if !workspace.repo().is_bare() {
        apply_present_filters(workspace, review, &mut publication)?;
    }
    Ok(publication)
}

fn snapshots_there(workspace: &Workspace, id: ReviewId, there: &OnRemote) -> Vec<Snapshot> {
    let OnRemote::Copies(commits) = there else { return Vec::new() };
    let mut snapshots = Vec::new();
    for commit in commits {
        // If the remote's copy cannot be read, everything counts as new, which is the careful side.
        if let Ok(Some(copy)) = workspace.store().load_at(id, *commit) {
            snapshots.extend(copy.review.snapshots.iter().cloned());
        }
    }
    snapshots
}

/// Those of `paths` that git does not track, in the checkout and the commits of the review's work.
fn untracked_now(
    workspace: &Workspace,
    review: &Review,
    mut paths: BTreeSet<RepoPath>,
) -> Result<BTreeSet<RepoPath>> {
    if paths.is_empty() {
        return Ok(paths);
    }
    let Some(latest) = review.latest_snapshot() else { return Ok(paths) };
    let home = match workspace.checkout().root_of(review.home) {
        Some(root) if !workspace.is_home(review) => Workspace::open(workspace.env(), &root)?,
        _ => workspace.clone(),
    };
    let series = review.series(latest);
    let branch_tip = match review.source.branch() {
        Some(branch) => home.repo().read_ref(branch)?,
        None => None,
    };
    let commits =
        [branch_tip.or(series.head_commit), series.base_commit, latest.record.project_commit];
    let commits = Vec::from_iter(commits.into_iter().flatten());
    // A review of commits holds nothing from the disk, so the files that those still have are tracked.
    if review.source.kind() == Kind::GitDiff {
        paths = source::missing_from(home.repo(), paths, &commits)?;
    }
    source::untracked_now(home.repo(), paths, &commits)
}

/// A file may have been given a filter since its snapshot, and often because it turned out to hold a
/// secret.
fn apply_present_filters(
    workspace: &Workspace,
    review: &Review,
    publication: &mut Publication,
) -> Result<()> {
    let repo = workspace.repo();
    let filtered = repo.with_filter_but_lfs(publication.files.keys())?;
    if review.source.kind() == Kind::FileSelection {
        publication.unfiltered.extend(filtered.into_iter().cloned());
        return Ok(());
    }
    for path in filtered {
        for blob in &publication.files[path] {
            if repo.has_missed_filter(path, *blob)? {
                publication.unfiltered.insert(path.clone());
            }
        }
    }
    publication.has_lfs_files = !repo.in_lfs(publication.files.keys())?.is_empty();
    Ok(())
}

fn holds_unfiltered_files(id: ReviewId, paths: &BTreeSet<RepoPath>) -> Error {
    ErrorCode::SyncFailed.error(
        format!(
            "Review {id} cannot be shared. It holds {} as on disk, but git would first apply a \
             filter, which may encrypt",
            list_paths(paths)
        ),
        "Remove it with `suikou review delete --purge`, and start another. `suikou review \
         --worktree` stores such files as git does at that time.",
    )
}

fn holds_check_output(id: ReviewId, names: &BTreeSet<String>) -> Error {
    let names = Vec::from_iter(names.iter().map(|name| format!("{name:?}"))).join(", ");
    ErrorCode::SyncFailed.error(
        format!("Review {id} was not sent, because it holds the output of these checks: {names}"),
        format!(
            "An earlier suikou stored that in the review, and it may have a secret in it. Start a \
             fresh review to leave it behind. To publish it, a person can run `suikou push {id} \
             --share-output`, or tick it under Share on the review's page."
        ),
    )
}

fn holds_untracked_files(
    workspace: &Workspace,
    review: &Review,
    paths: &BTreeSet<RepoPath>,
) -> Error {
    let id = review.id;
    let start = match review.source.kind() {
        Kind::Worktree => "suikou review --worktree --new --timeout 0",
        Kind::GitDiff => "suikou review create-diff",
        Kind::FileSelection | Kind::Document => "suikou review create",
    };
    ErrorCode::SyncFailed.error(
        format!(
            "Review {id} was not sent, because its snapshots hold files that git does not track: {}",
            list_paths(paths)
        ),
        format!(
            "Track those that are a part of the work with {}. If any must stay private, have git \
             ignore it, start a fresh review with `{start}`, and have this one deleted. To publish \
             one untracked, a person can run `suikou push {id} --include <path>`, or tick it under \
             Share on the review's page.",
            content::command_to_track(workspace)
        ),
    )
}
