//! Which files a view shows, and in what order.

use std::collections::BTreeMap;

use super::order::{FileGroup, group_of, page_order};
use crate::{
    error::Result,
    model::{Entry, FileChange, RepoPath, Side, Thread},
    review::{
        content::{self, FileVerdict},
        to_read::FileToRead,
        view::review_view::ReviewView,
    },
};

/// Why a file is listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inclusion {
    Changed,
    /// In a comparison, its rebase conflicted.
    Conflicted,
    /// It is the same in both rounds, and is there for its active threads.
    Unchanged,
    /// It is a file of the project that the change leaves alone.
    Outside,
    /// It is not in this snapshot, and is there for its threads.
    Gone,
}

impl Inclusion {
    /// Whether the file is shown with the same text on both sides.
    pub fn is_unchanged(self) -> bool {
        matches!(self, Self::Unchanged | Self::Outside)
    }

    /// Whether the whole change has nothing to say of the file.
    pub fn is_outside_the_change(self) -> bool {
        matches!(self, Self::Outside | Self::Gone)
    }
}

/// What is known of a file without reading it.
#[derive(Clone, Debug)]
pub struct ListedFile {
    /// In a comparison, this is the change since the earlier round.
    pub change: FileChange,
    pub inclusion: Inclusion,
    /// False if it has left the review, as a file does when its edit is reverted.
    pub is_in_snapshot: bool,
    pub is_untracked: bool,
    /// The index of the guide's section that it is in.
    pub section: Option<usize>,
    /// `None` if the guide places it, or the files are in path order.
    pub group: Option<FileGroup>,
    /// Whether a flag or the guide points at one of its lines, so that it must not be folded.
    pub has_marked_line: bool,
    pub is_viewed: bool,
    /// How many of its threads are unresolved, or have a draft.
    pub active_threads: usize,
    /// Whether the agent has answered in one of its threads.
    pub has_answer: bool,
    pub verdicts: Vec<FileVerdict>,
    /// How many of its lines are to read. `None` unless the view goes by that.
    pub to_read: Option<usize>,
    /// Set if it has nothing to read and no thread to deal with: the indices of its repeats.
    pub explained_by: Option<Vec<usize>>,
}

impl ListedFile {
    fn new(view: &ReviewView, change: FileChange, inclusion: Inclusion) -> Self {
        let reading = view.folds().and_then(|folds| folds.file(&change));
        let is_settled = |thread: &Thread| {
            !thread.is_open() && !view.is_active(thread) && !view.is_answered(thread)
        };
        let explained_by = reading.and_then(FileToRead::explained_by);
        let has_repeats = explained_by.as_ref().is_some_and(|repeats| !repeats.is_empty());
        let mut flags_on_lines = view.flags().on(&change.path).filter(|flag| flag.line.is_some());
        let has_marked_line = flags_on_lines
            .any(|flag| flag.kind.unfolds_a_repeat() || !has_repeats)
            || view.guide_names_lines_of(&change.path);
        let can_fold = inclusion == Inclusion::Changed
            && !has_marked_line
            && view.threads_on(Some(&change.path)).iter().all(is_settled);
        Self {
            to_read: reading.map(|file| file.lines.to_read()),
            explained_by: explained_by.filter(|_| can_fold),
            group: group_of(view, &change.path),
            has_marked_line,
            inclusion,
            is_in_snapshot: view.change().file(&change.path).is_some(),
            section: view.place_in_guide(&change.path).map(|place| place.section),
            is_untracked: view.change().untracked.contains(&change.path),
            is_viewed: view.viewed().contains(&change.path),
            active_threads: view.active_threads_on(&change.path),
            has_answer: view
                .threads_on(Some(&change.path))
                .iter()
                .any(|thread| view.is_answered(thread)),
            verdicts: view.verdicts_on(&change.path),
            change,
        }
    }

    /// Whether it counts as viewed with no mark, because it has no line and no repeat to read.
    pub fn is_viewed_by_itself(&self) -> bool {
        self.explained_by.as_ref().is_some_and(Vec::is_empty)
    }
}

/// The files that changed or have threads to show, in the order of the page.
pub fn list_files(view: &ReviewView) -> Result<Vec<ListedFile>> {
    let mut by_path = BTreeMap::new();
    for file in changed_files(view, None)? {
        by_path.insert(file.change.path.clone(), file);
    }
    for path in view.paths_with_threads() {
        if view.has_threads_to_show(path) && !by_path.contains_key(path) {
            by_path.insert(path.clone(), unchanged_file(view, path));
        }
    }
    let mut files: Vec<_> = by_path.into_values().collect();
    files.sort_by_cached_key(|file| page_order(view, &file.change.path));
    Ok(files)
}

/// One file, whether or not [`list_files`] would have it. No other file is worked out.
pub fn list_file(view: &ReviewView, path: &RepoPath) -> Result<ListedFile> {
    let changed = changed_files(view, Some(path))?.pop();
    Ok(changed.unwrap_or_else(|| unchanged_file(view, path)))
}

/// The files that differ in this view, or `only` that one if it does.
pub fn changed_files(view: &ReviewView, only: Option<&RepoPath>) -> Result<Vec<ListedFile>> {
    let Some(since) = view.since else {
        let changed = |file: &FileChange| ListedFile::new(view, file.clone(), Inclusion::Changed);
        let change = view.step.as_ref().map_or(view.change(), |step| &step.change);
        return Ok(match only {
            Some(path) => change.file(path).into_iter().map(changed).collect(),
            None => change.files.iter().map(changed).collect(),
        });
    };
    let comparison = content::compare(view.workspace(), since, &view.locator, only)?;
    let mut files = Vec::new();
    for file in comparison.files {
        let is_conflicted = comparison.conflicted.contains(&file.path);
        let inclusion = if is_conflicted { Inclusion::Conflicted } else { Inclusion::Changed };
        files.push(ListedFile::new(view, file, inclusion));
    }
    Ok(files)
}

fn unchanged_file(view: &ReviewView, path: &RepoPath) -> ListedFile {
    match view.change().file(path) {
        Some(file) => {
            let change = FileChange { old: file.new, old_path: None, ..file.clone() };
            ListedFile::new(view, change, Inclusion::Unchanged)
        }
        None => {
            let entry = outside_entry(view, path);
            let inclusion = if entry.is_some() { Inclusion::Outside } else { Inclusion::Gone };
            ListedFile::new(view, FileChange::new(path.clone(), entry, entry), inclusion)
        }
    }
}

fn outside_entry(view: &ReviewView, path: &RepoPath) -> Option<Entry> {
    // A clone that lacks the project's commit still has the text that was kept with a thread.
    let mut threads = view.threads_on(Some(path)).iter();
    match threads.rfind(|thread| thread.context.file.is_some()) {
        Some(thread) => view.locator.entry_for(thread, path),
        None => view.locator.entry(path, Side::New),
    }
}
