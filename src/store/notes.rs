//! `refs/notes/suikou`: one note for each reviewed commit, with a section for each review.
//!
//! The notes keep no history, since a purged review's text would live on in it. They need none:
//! they can always be derived again from the records.

use std::collections::BTreeMap;

use super::{
    reviews::{RefEdit, Store},
    stamp::stamp_now,
};
use crate::{
    error::Result,
    git::{Repo, Tree},
    model::{Entry, Oid, ReviewId, Role},
    text,
};

const NOTES: &str = "refs/notes/suikou";

/// What each review has to say on each commit. Every text starts with `Review <id>: `, and has no
/// empty line, because empty lines separate the sections of a note.
pub type NoteSections = BTreeMap<ReviewId, BTreeMap<Oid, String>>;

/// The same texts, by commit first.
type Notes = BTreeMap<Oid, BTreeMap<ReviewId, String>>;

/// What becomes of the sections of reviews that [`write_notes`] is not given.
#[derive(Clone, Copy)]
pub enum OtherReviews {
    Keep,
    Drop,
}

/// Replaces the sections of these reviews. Returns how many commits have a note.
pub fn write_notes(store: &Store, sections: &NoteSections, others: OtherReviews) -> Result<usize> {
    let repo = store.repo();
    store.update_ref(NOTES, |tip, _| {
        let old_tree = repo.tree_of(tip)?;
        let mut notes = match others {
            OtherReviews::Keep => read_notes(repo, old_tree)?,
            OtherReviews::Drop => Notes::new(),
        };
        replace_sections(&mut notes, sections);
        let tree = stage_notes(repo, &notes)?;
        if tree == old_tree {
            return Ok((RefEdit::Keep, notes.len()));
        }
        let stamp = stamp_now(repo, Role::Agent, 0);
        let commit = repo.stage_commit(tree, &[], &stamp, "Derive the notes from the reviews\n")?;
        Ok((RefEdit::Set(commit), notes.len()))
    })
}

fn read_notes(repo: &Repo, tree: Oid) -> Result<Notes> {
    let mut notes = Notes::new();
    for file in repo.changed_files(None, Some(tree), usize::MAX)? {
        // git may have spread the notes over folders, as in `ab/cdef…`.
        let Ok(commit) = file.path.to_string().replace('/', "").parse() else { continue };
        let Some(entry) = file.new else { continue };
        let bytes = repo.blob(entry.id)?;
        let sections = notes.entry(commit).or_default();
        for section in text::lossy(&bytes).split("\n\n") {
            if let Some(review) = review_of(section) {
                sections.insert(review, section.trim_end().to_owned());
            }
        }
    }
    Ok(notes)
}

/// `None` for text that suikou did not write.
fn review_of(section: &str) -> Option<ReviewId> {
    let (id, _) = section.strip_prefix("Review ")?.split_once(':')?;
    id.parse().ok()
}

fn replace_sections(notes: &mut Notes, sections: &NoteSections) {
    for note in notes.values_mut() {
        note.retain(|review, _| !sections.contains_key(review));
    }
    for (review, texts) in sections {
        for (commit, text) in texts {
            notes.entry(*commit).or_default().insert(*review, text.trim_end().to_owned());
        }
    }
    notes.retain(|_, note| !note.is_empty());
}

fn stage_notes(repo: &Repo, notes: &Notes) -> Result<Oid> {
    let mut tree = Tree::new();
    for (commit, sections) in notes {
        let texts: Vec<&str> = sections.values().map(String::as_str).collect();
        let note = texts.join("\n\n") + "\n";
        let blob = repo.stage_blob(note.into_bytes())?;
        tree.insert(commit.to_string().into_bytes(), Entry::file(blob));
    }
    repo.stage_tree(tree)
}
