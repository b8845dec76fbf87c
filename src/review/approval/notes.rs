//! Keeping the notes on reviewed commits up to date with the records.

use std::{
    collections::BTreeSet,
    sync::mpsc::{self, Receiver},
    thread,
};

use serde::{Deserialize, Serialize};

use super::note_text::sections_of;
use crate::{
    error::Result,
    model::{Oid, ReviewId},
    review::{bulk, workspace::Workspace},
    store::{self, DerivedNotes, REVIEWS, Sections},
};

/// How many reviews' notes are written at once. An interruption loses no more work than that.
const BATCH: usize = 1000;
const STEP: &str = "Writing notes";
const BOOKMARK: &str = "notes";

/// How far a rebuild has come.
#[derive(Serialize, Deserialize)]
struct Bookmark {
    /// A hash of the refs that notes are derived from. If any has moved, the rebuild starts again.
    refs: Oid,
    /// The commit of the notes as the rebuild left them.
    notes: Option<Oid>,
    reviews_done: usize,
    /// The commits on which those reviews have a note.
    commits: BTreeSet<Oid>,
}

/// Derives all the notes anew, and returns how many commits have one.
pub fn rebuild_notes(workspace: &Workspace) -> Result<usize> {
    let store = workspace.store();
    let repo = workspace.repo();
    let refs = repo.hash_of_refs(&[REVIEWS, "refs/heads/", "refs/remotes/"])?;
    let ids = Vec::from_iter(store.ids()?);
    let notes = store::notes_tip(store)?;
    let bookmark = match repo.read_cache::<Bookmark>(BOOKMARK) {
        Some(bookmark) if bookmark.refs == refs && bookmark.notes == notes => bookmark,
        _ => {
            store::tidy_notes(bulk::writer(workspace, ids.len())?.store())?;
            Bookmark { refs, notes, reviews_done: 0, commits: BTreeSet::new() }
        }
    };

    // Writing keeps only one core busy, so each batch is written while the next is derived.
    let env = workspace.env();
    let total = ids.len();
    let remaining = ids.get(bookmark.reviews_done..).unwrap_or_default();
    env.progress.set(STEP, bookmark.reviews_done, total);
    let (to_write, batches) = mpsc::sync_channel(0);
    let writers_repo = repo.duplicate();
    let commits = thread::scope(|scope| {
        let writer = scope.spawn(move || {
            write_batches(&Workspace::new(env, writers_repo), batches, bookmark, total)
        });
        for batch in remaining.chunks(BATCH) {
            // If the writer has stopped, its result says why.
            if to_write.send((batch.len(), derive_all(workspace, batch))).is_err() {
                break;
            }
        }
        drop(to_write);
        writer.join().expect("writing does not panic")
    })?;
    repo.remove_cache(BOOKMARK);
    Ok(commits)
}

/// Each batch comes with its number of reviews. Returns how many commits have a note in the end.
fn write_batches(
    workspace: &Workspace,
    batches: Receiver<(usize, Result<Vec<DerivedNotes>>)>,
    mut bookmark: Bookmark,
    total: usize,
) -> Result<usize> {
    for (reviews, derived) in batches {
        bookmark.commits.extend(write_until_current(workspace, derived?)?);
        bookmark.reviews_done += reviews;
        if bookmark.reviews_done < total {
            bookmark.notes = store::notes_tip(workspace.store())?;
            workspace.repo().write_cache(BOOKMARK, &bookmark);
        }
    }
    Ok(bookmark.commits.len())
}

/// Derives the notes of these reviews anew. They can always be rebuilt, so failing is a warning.
pub fn update_notes(workspace: &Workspace, ids: &[ReviewId]) {
    for (number, batch) in ids.chunks(BATCH).enumerate() {
        workspace.env().progress.set(STEP, number * BATCH, ids.len());
        let derived = derive_all(workspace, batch);
        workspace
            .env()
            .or_warn(derived.and_then(|derived| write_until_current(workspace, derived)));
    }
}

/// Writes the notes of reviews that are about to get their refs, from the commits that those will
/// point to. Written afterwards, an interruption would leave reviews that no later pull looks at.
pub fn write_notes_ahead(workspace: &Workspace, arriving: &[(ReviewId, Oid)]) {
    let derived = bulk::map(workspace, arriving, |workspace, &(review, commit)| DerivedNotes {
        review,
        tip: None,
        sections: sections_at(workspace, review, commit),
    });
    // A review that has got a ref meanwhile is merged afterwards, which updates its notes.
    workspace.env().or_warn(derived.and_then(|derived| write(workspace, &derived)));
}

fn derive_all(workspace: &Workspace, ids: &[ReviewId]) -> Result<Vec<DerivedNotes>> {
    let derived = bulk::map(workspace, ids, |workspace, id| derive(workspace, *id))?;
    // A review whose ref cannot be read keeps its notes as they are.
    Ok(derived.into_iter().filter_map(|notes| workspace.env().or_warn(notes)).collect())
}

/// Writes notes, and derives again those of any review that has moved meanwhile. Returns the
/// commits on which these reviews have a note.
fn write_until_current(workspace: &Workspace, mut derived: Vec<DerivedNotes>) -> Result<Vec<Oid>> {
    let mut commits = Vec::new();
    while !derived.is_empty() {
        let outdated = write(workspace, &derived)?;
        for notes in derived.into_iter().filter(|notes| !outdated.contains(&notes.review)) {
            commits.extend(notes.sections.into_keys());
        }
        derived = derive_all(workspace, &outdated)?;
    }
    Ok(commits)
}

fn write(workspace: &Workspace, derived: &[DerivedNotes]) -> Result<Vec<ReviewId>> {
    store::write_notes(bulk::writer(workspace, derived.len())?.store(), derived)
}

fn derive(workspace: &Workspace, review: ReviewId) -> Result<DerivedNotes> {
    let tip = workspace.store().tip(review)?;
    let sections = match tip {
        Some(tip) => sections_at(workspace, review, tip),
        None => Sections::new(),
    };
    Ok(DerivedNotes { review, tip, sections })
}

/// A review that is gone or unreadable has nothing to say, which removes what it said.
fn sections_at(workspace: &Workspace, id: ReviewId, commit: Oid) -> Sections {
    workspace.env().progress.advance();
    match workspace.env().or_warn(workspace.store().load_at(id, commit)).flatten() {
        Some(stored) if !stored.review.deleted => {
            workspace.warn_of_damage(&stored.review);
            sections_of(workspace, &stored.review)
        }
        _ => Sections::new(),
    }
}
