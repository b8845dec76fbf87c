//! Working out the [`Catalogue`], from which the inbox and the polling learn what has landed.
//!
//! A review is read again only when its ref moves. When the default branch moves, only its new
//! commits are searched, and only for the changes that it lacked.

use std::{collections::HashSet, sync::Arc};

use super::landed::find_landing;
use crate::{
    cache::Version,
    error::Result,
    git::Repo,
    model::{Catalogue, Catalogued, Counted, Oid, Review, ReviewId, Stage},
    review::{bulk, facts::recorded_change, workspace::Workspace},
    source,
    store::{REVIEWS, Summary},
};

const CACHE: &str = "catalogue";
/// The cache is written anew once this many reviews had to be read again.
const LEAST_WORTH_CACHING: usize = 16;

/// A review that has to be read.
struct Task {
    id: ReviewId,
    tip: Oid,
    /// A commit of the default branch whose history is known to lack the review's change, and so
    /// need not be searched again.
    searched: Option<Oid>,
}

/// What a [`Task`] finds at a review's ref.
enum Found {
    Review(Catalogued),
    /// It is deleted or purged.
    Deleted,
}

/// How the default branch has moved since a catalogue was made.
enum Movement {
    Stayed,
    /// The branch still has its commits up to `shared`. A reset or a rebase has removed those in
    /// `lost`.
    Moved {
        shared: Oid,
        lost: HashSet<Oid>,
    },
    Unknown,
}

/// Where every review stands. One that cannot be read at all is left out, with a warning.
pub fn catalogue(workspace: &Workspace) -> Result<Arc<Catalogue>> {
    let repo = workspace.repo();
    // Without a default branch nothing has landed, but there are still reviews to list.
    let default_tips = workspace.env().or_warn(source::default_tips(repo)).unwrap_or_default();
    // If the policy cannot be found or read, each review's assessment says so.
    let policy_commit = source::published_default_tip(repo).unwrap_or(None);
    // An open inbox asks every second, so the version is made without reading any object.
    let version = Version::of_files(&repo.ref_files(&[REVIEWS.to_owned()]));
    let version = version.and((&default_tips, policy_commit));
    workspace.env().remembered.catalogue.get_or_read(repo.common_dir(), version, || {
        let policy = source::policy_version(repo, policy_commit).unwrap_or(None);
        update(workspace, default_tips, policy)
    })
}

fn update(
    workspace: &Workspace,
    default_tips: Vec<Oid>,
    policy: Option<Oid>,
) -> Result<Arc<Catalogue>> {
    let repo = workspace.repo();
    let mut old: Catalogue = repo.read_cache(CACHE).unwrap_or_default();
    if old.policy != policy {
        // The policy has changed, so read the reviews again. Keep the landed ones, which are judged
        // by the policy that they landed under.
        old.reviews.retain(|_, entry| entry.landed_at().is_some());
    }
    let movement = movement(repo, &old.default_tips, &default_tips);

    let mut new = Catalogue { default_tips, policy, ..Catalogue::default() };
    let mut tasks = Vec::new();
    for (id, tip) in workspace.store().tips(REVIEWS)? {
        if old.deleted.get(&id) == Some(&tip) {
            new.deleted.insert(id, tip);
            continue;
        }
        let entry = old.reviews.get(&id).filter(|entry| entry.tip == tip);
        match (entry, &movement) {
            (Some(entry), _) if still_holds(workspace, entry.stage, &movement) => {
                new.reviews.insert(id, *entry);
            }
            (Some(Catalogued { stage: Stage::Unlanded, .. }), Movement::Moved { shared, .. }) => {
                tasks.push(Task { id, tip, searched: Some(*shared) });
            }
            _ => tasks.push(Task { id, tip, searched: None }),
        }
    }

    let progress = &workspace.env().progress;
    progress.set("Finding what has landed", 0, tasks.len());
    let entries = bulk::map(workspace, &tasks, |workspace, task| {
        progress.advance();
        workspace.env().or_warn(read_entry(workspace, task, &new.default_tips))
    })?;
    for (task, entry) in tasks.iter().zip(entries) {
        match entry {
            Some(Found::Review(entry)) => {
                new.reviews.insert(task.id, entry);
            }
            Some(Found::Deleted) => {
                new.deleted.insert(task.id, task.tip);
            }
            // It cannot be read, and a warning has said so.
            None => {}
        }
    }
    let unlanded = new.reviews.iter().filter(|(_, entry)| entry.landed_at().is_none());
    new.under_way = unlanded.map(|(id, _)| *id).collect();
    if tasks.len() >= LEAST_WORTH_CACHING {
        repo.write_cache(CACHE, &new);
    }
    Ok(Arc::new(new))
}

fn movement(repo: &Repo, old_tips: &[Oid], new_tips: &[Oid]) -> Movement {
    if old_tips == new_tips {
        return Movement::Stayed;
    }
    // The local and the remote branch give one tip while they agree and two otherwise, so old and
    // new tips cannot be paired by position. Match each old tip with the new one that loses fewest
    // commits.
    let mut lost = HashSet::new();
    let mut last_shared = None;
    for old in old_tips {
        let ways = new_tips.iter().map(|new| repo.first_parents_left(*old, *new));
        let Some((left, Some(shared))) = ways.min_by_key(|(left, _)| left.len()) else {
            return Movement::Unknown;
        };
        lost.extend(left);
        last_shared = Some(shared);
    }
    last_shared.map_or(Movement::Unknown, |shared| Movement::Moved { shared, lost })
}

/// Whether reading a review whose ref has not moved would give the same `stage` again.
fn still_holds(workspace: &Workspace, stage: Stage, movement: &Movement) -> bool {
    match (stage, movement) {
        (Stage::CannotLand, _) => true,
        (Stage::BaseMissing(base), Movement::Stayed) => !workspace.repo().has(base),
        // A fetch may have brought what was missing.
        (Stage::Unreadable, _) => false,
        (Stage::Unlanded | Stage::Landed { .. }, Movement::Stayed) => true,
        (Stage::Landed { commit, .. }, Movement::Moved { lost, .. }) => !lost.contains(&commit),
        (Stage::Unlanded | Stage::Landed { .. } | Stage::BaseMissing(_), _) => false,
    }
}

fn read_entry(workspace: &Workspace, task: &Task, default_tips: &[Oid]) -> Result<Found> {
    let env = workspace.env();
    let summary = Summary::read(workspace.store(), task.id, task.tip)?;
    let Some(summary) = summary.filter(|summary| !summary.deleted) else {
        return Ok(Found::Deleted);
    };
    let mut stage = None;
    if let Some(stored) = env.or_warn(workspace.store().load_at(task.id, task.tip)).flatten() {
        stage = env.or_warn(find_stage(workspace, &stored.review, default_tips, task.searched));
    }
    let stage = stage.unwrap_or(Stage::Unreadable);
    Ok(Found::Review(Catalogued {
        tip: task.tip,
        home: summary.home,
        updated: summary.updated,
        stage,
    }))
}

fn find_stage(
    workspace: &Workspace,
    review: &Review,
    default_tips: &[Oid],
    searched: Option<Oid>,
) -> Result<Stage> {
    let repo = workspace.repo();
    if Counted::all(review).damaged.iter().any(|damaged| damaged.blocks(None)) {
        return Ok(Stage::Unreadable);
    }
    if !review.source.kind().is_a_change() {
        return Ok(Stage::CannotLand);
    }
    let change = recorded_change(workspace, review)?;
    let landing = find_landing(workspace, review, &review.source, &change, searched)?;
    // Only the default branch is watched. The inbox asks about other landings each time.
    if let Some(landing) = landing.filter(|landing| default_tips.contains(&landing.tip)) {
        let commit = landing.commit;
        return Ok(Stage::Landed { commit, time: repo.commit(commit)?.committed });
    }
    let missing_base = change.base_commit.filter(|base| !repo.has(*base));
    Ok(missing_base.map_or(Stage::Unlanded, Stage::BaseMissing))
}
