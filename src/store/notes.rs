//! `refs/notes/suikou`: one note for each reviewed commit, with a section for each review.
//!
//! The notes keep no history, since a purged review's text would live on in it. They need none:
//! they can always be derived again from the records.
//!
//! Beside the notes, the tree holds an index: for each review, a file that lists the commits on
//! which it has a section. So one review's sections can be replaced without reading any others.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    reviews::{RefEdit, Store},
    stamp::stamp_now,
};
use crate::{
    error::{Error, Result},
    git::{NotesEditor, Repo},
    model::{Entry, Oid, RepoPath, ReviewId, Role},
    text,
};

const NOTES: &str = "refs/notes/suikou";
/// The index's folder. git passes over whatever is not named like a commit.
const INDEX: &str = "reviews";

/// One review's text for the note of each commit. Every text starts with `Review <id>: `, and has
/// no empty line, because empty lines separate the sections of a note.
pub type Sections = BTreeMap<Oid, String>;

/// The sections that were derived from one review.
pub struct DerivedNotes {
    pub review: ReviewId,
    /// Where the review's ref pointed when they were derived. `None` if there was no ref.
    pub tip: Option<Oid>,
    pub sections: Sections,
}

/// Replaces the sections of these reviews. One whose ref has moved meanwhile is left out and
/// returned, since its sections could replace newer ones, and hide a veto.
pub fn write_notes(store: &Store, derived: &[DerivedNotes]) -> Result<Vec<ReviewId>> {
    let repo = store.repo();
    let outcome = store.update_ref(NOTES, |tip, _| {
        let mut current = BTreeMap::new();
        let mut outdated = Vec::new();
        for notes in derived {
            if store.tip(notes.review)? == notes.tip {
                current.insert(notes.review, &notes.sections);
            } else {
                outdated.push(notes.review);
            }
        }
        let mut tree = repo.tree_of(tip)?;
        // Notes that release 0.1 wrote have no index, so one is built from them.
        if repo.lookup(tree, &INDEX.into())?.is_none() {
            tree = stage_anew(repo, &read_all(repo, tree)?)?;
        }
        Ok((edit_to(repo, tip, stage_replaced(repo, tree, &current)?)?, outdated))
    });
    outcome.map_err(|error| Error { hint: "`suikou notes` writes them anew.".to_owned(), ..error })
}

/// Drops everything but the sections of reviews that exist, and writes the index anew.
pub fn tidy_notes(store: &Store) -> Result<()> {
    let repo = store.repo();
    store.update_ref(NOTES, |tip, _| {
        // `suikou notes` is how damaged notes are repaired, so unreadable ones count as empty.
        let mut kept = repo.tree_of(tip).and_then(|tree| read_all(repo, tree)).unwrap_or_default();
        let existing = store.ids()?;
        kept.retain(|review, _| existing.contains(review));
        Ok((edit_to(repo, tip, stage_anew(repo, &kept)?)?, ()))
    })
}

/// The edit that makes `tree` the notes, which are now in the commit `tip`.
fn edit_to(repo: &Repo, tip: Option<Oid>, tree: Oid) -> Result<RefEdit> {
    // A commit that cannot be read is replaced.
    if repo.tree_of(tip).is_ok_and(|old| old == tree) {
        return Ok(RefEdit::Keep);
    }
    let stamp = stamp_now(repo, Role::Agent, 0);
    Ok(RefEdit::Set(repo.stage_commit(tree, &[], &stamp, "Derive the notes from the reviews\n")?))
}

/// Stages a tree that holds these sections and nothing else.
fn stage_anew(repo: &Repo, all: &BTreeMap<ReviewId, Sections>) -> Result<Oid> {
    let by_review = all.iter().map(|(review, sections)| (*review, sections)).collect();
    stage_replaced(repo, repo.tree_of(None)?, &by_review)
}

/// Stages `tree` with the sections of these reviews in place of those that they had.
fn stage_replaced(repo: &Repo, tree: Oid, reviews: &BTreeMap<ReviewId, &Sections>) -> Result<Oid> {
    let mut editor = NotesEditor::open(repo, tree)?;
    let mut index_edits = Vec::new();
    for (review, sections) in reviews {
        let path = index_path(*review);
        let before = read_index_file(repo, tree, &path)?;
        let after: BTreeSet<Oid> =
            sections.keys().copied().filter(|commit| editor.accepts(*commit)).collect();
        for commit in before.union(&after) {
            replace_section(repo, &mut editor, *commit, *review, sections.get(commit))?;
        }
        if before != after {
            index_edits.push((path, stage_index_file(repo, &after)?));
        }
    }
    let tree = editor.stage()?;
    if index_edits.is_empty() {
        return Ok(tree);
    }
    repo.edit_tree(Some(tree), index_edits.iter().map(|(path, entry)| (path, *entry)))
}

fn replace_section(
    repo: &Repo,
    editor: &mut NotesEditor,
    commit: Oid,
    review: ReviewId,
    section: Option<&String>,
) -> Result<()> {
    let old_blob = editor.get(commit)?;
    let mut note = match old_blob {
        Some(blob) => read_note(repo, blob)?,
        None => BTreeMap::new(),
    };
    match section {
        Some(section) => note.insert(review, section.trim_end().to_owned()),
        None => note.remove(&review),
    };
    if note.is_empty() {
        return editor.remove(commit);
    }
    let text = Vec::from_iter(note.into_values()).join("\n\n") + "\n";
    let blob = repo.stage_blob(text.into_bytes())?;
    if Some(blob) != old_blob {
        editor.set(commit, blob)?;
    }
    Ok(())
}

/// A review's file in the index. The random end of the id spreads the files over 256 folders.
fn index_path(review: ReviewId) -> RepoPath {
    let id = review.to_string();
    RepoPath::from(format!("{INDEX}/{}/{}/{id}", &id[34..35], &id[35..]))
}

fn read_index_file(repo: &Repo, tree: Oid, path: &RepoPath) -> Result<BTreeSet<Oid>> {
    let Some(entry) = repo.lookup(tree, path)? else { return Ok(BTreeSet::new()) };
    let bytes = repo.blob(entry.id)?;
    // A damaged line is skipped, since it names no commit with a note.
    Ok(text::lossy(&bytes).lines().filter_map(|line| line.parse().ok()).collect())
}

/// `None` if there is nothing to list, and so no file.
fn stage_index_file(repo: &Repo, commits: &BTreeSet<Oid>) -> Result<Option<Entry>> {
    if commits.is_empty() {
        return Ok(None);
    }
    let lines: String = commits.iter().map(|commit| format!("{commit}\n")).collect();
    Ok(Some(Entry::file(repo.stage_blob(lines.into_bytes())?)))
}

/// Every review's sections, from the notes themselves.
fn read_all(repo: &Repo, tree: Oid) -> Result<BTreeMap<ReviewId, Sections>> {
    let mut all: BTreeMap<ReviewId, Sections> = BTreeMap::new();
    for file in repo.changed_files(None, Some(tree), usize::MAX)? {
        // The notes may be spread over folders, as in `ab/cdef…`.
        let Ok(commit) = file.path.to_string().replace('/', "").parse() else { continue };
        let Some(entry) = file.new else { continue };
        for (review, section) in read_note(repo, entry.id)? {
            all.entry(review).or_default().insert(commit, section);
        }
    }
    Ok(all)
}

/// The sections of one note, without any text that suikou did not write.
fn read_note(repo: &Repo, blob: Oid) -> Result<BTreeMap<ReviewId, String>> {
    let bytes = repo.blob(blob)?;
    let mut note = BTreeMap::new();
    for section in text::lossy(&bytes).split("\n\n") {
        if let Some(rest) = section.strip_prefix("Review ")
            && let Some((id, _)) = rest.split_once(':')
            && let Ok(review) = id.parse()
        {
            note.insert(review, section.trim_end().to_owned());
        }
    }
    Ok(note)
}
