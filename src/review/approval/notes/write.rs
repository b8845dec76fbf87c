//! Keeping the notes on reviewed commits up to date with the records.

use std::{
    collections::BTreeSet,
    sync::mpsc::{self, Receiver},
    thread,
};

use super::text::sections_of;
use crate::{
    error::Result,
    model::{Oid, ReviewId},
    review::{bulk, workspace::Workspace},
    store::{self, DerivedNotes, Sections},
};

/// How many reviews' notes are derived and written at once, which bounds the memory.
const BATCH: usize = 1000;
const STEP: &str = "Writing notes";

/// Derives all the notes anew, and returns how many commits have one.
pub fn rebuild_notes(workspace: &Workspace) -> Result<usize> {
    let ids = Vec::from_iter(workspace.store().ids()?);
    store::tidy_notes(bulk::writer(workspace, ids.len())?.store())?;

    // Writing keeps only one core busy, so each batch is written while the next is derived.
    let env = workspace.env();
    env.progress.set(STEP, 0, ids.len());
    let (to_write, batches) = mpsc::sync_channel(0);
    let writers_repo = workspace.repo().duplicate();
    thread::scope(|scope| {
        let writer =
            scope.spawn(move || write_batches(&Workspace::new(env, writers_repo), batches));
        for batch in ids.chunks(BATCH) {
            // If the writer has stopped, its result says why.
            if to_write.send(derive_all(workspace, batch)).is_err() {
                break;
            }
        }
        drop(to_write);
        writer.join().expect("writing does not panic")
    })
}

/// Writes each batch as it arrives. Returns how many commits have a note in the end.
fn write_batches(
    workspace: &Workspace,
    batches: Receiver<Result<Vec<DerivedNotes>>>,
) -> Result<usize> {
    let mut commits = BTreeSet::new();
    for derived in batches {
        commits.extend(write_until_current(workspace, derived?)?);
    }
    Ok(commits.len())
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

/// Writes the notes of fetched reviews before their refs are created. `arriving` has the commit
/// that each ref will point to. In the other order, an interruption would leave reviews without
/// notes, and no later pull would look at them again.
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

/// The notes of the review `id` as of `commit`. They are empty if it is deleted or unreadable,
/// which removes the notes that it had.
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
