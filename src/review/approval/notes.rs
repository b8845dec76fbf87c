//! Keeping the notes on reviewed commits up to date with the records.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::note_text::sections_of;
use crate::{
    error::Result,
    model::{Oid, ReviewId},
    review::{bulk, workspace::Workspace},
    store::{self, DerivedNotes, REVIEWS, Sections},
};

/// How many reviews' notes are written at once. An interruption loses no more work than that.
const BATCH: usize = 2000;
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
    let mut bookmark = match repo.read_cache::<Bookmark>(BOOKMARK) {
        Some(bookmark) if bookmark.refs == refs && bookmark.notes == notes => bookmark,
        _ => {
            store::tidy_notes(bulk::writer(workspace, ids.len())?.store())?;
            Bookmark { refs, notes, reviews_done: 0, commits: BTreeSet::new() }
        }
    };

    for batch in ids.get(bookmark.reviews_done..).unwrap_or_default().chunks(BATCH) {
        workspace.env().progress.set(STEP, bookmark.reviews_done, ids.len());
        bookmark.commits.extend(derive_and_write(workspace, batch)?);
        bookmark.reviews_done += batch.len();
        if bookmark.reviews_done < ids.len() {
            bookmark.notes = store::notes_tip(store)?;
            repo.write_cache(BOOKMARK, &bookmark);
        }
    }
    repo.remove_cache(BOOKMARK);
    Ok(bookmark.commits.len())
}

/// Derives the notes of these reviews anew. They can always be rebuilt, so failing is a warning.
pub fn update_notes(workspace: &Workspace, ids: &[ReviewId]) {
    for (number, batch) in ids.chunks(BATCH).enumerate() {
        workspace.env().progress.set(STEP, number * BATCH, ids.len());
        workspace.env().or_warn(derive_and_write(workspace, batch));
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

/// Returns the commits on which these reviews have a note.
fn derive_and_write(workspace: &Workspace, ids: &[ReviewId]) -> Result<Vec<Oid>> {
    let mut commits = Vec::new();
    let mut pending = ids.to_vec();
    while !pending.is_empty() {
        let derived = bulk::map(workspace, &pending, |workspace, id| derive(workspace, *id))?;
        // A review whose ref cannot be read keeps its notes as they are.
        let derived = derived.into_iter().filter_map(|notes| workspace.env().or_warn(notes));
        let derived = Vec::from_iter(derived);
        pending = write(workspace, &derived)?;
        for notes in derived.into_iter().filter(|notes| !pending.contains(&notes.review)) {
            commits.extend(notes.sections.into_keys());
        }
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
