//! Changing which files a file selection has.

use std::path::Path;

use super::update::{Home, change_source};
use crate::{
    error::{ErrorCode, Result},
    model::{Changeset, Kind, RepoPath, Source},
    review::{content, open_review::OpenReview},
    source::{choose_paths, locate_paths},
};

/// Gives a file selection other files. They are relative to the root.
pub fn set_files(open: &mut OpenReview, typed: &[RepoPath]) -> Result<()> {
    change_selection(open, |open| {
        let workspace = open.workspace();
        choose_paths(workspace.repo(), workspace.root(), typed)
    })
}

/// Adds files and folders to a file selection. See [`start_of_paths`] for `folder`.
pub fn add_files(open: &mut OpenReview, folder: &Path, typed: &[RepoPath]) -> Result<()> {
    change_selection(open, |open| {
        let added = choose_paths(open.workspace().repo(), start_of_paths(open, folder), typed)?;
        present_files(open)?;
        let mut paths = open.review().source.selections().to_vec();
        for path in added {
            if !paths.contains(&path) {
                paths.push(path);
            }
        }
        Ok(paths)
    })
}

/// Takes files and folders out of a file selection. They need not exist any more.
pub fn remove_files(open: &mut OpenReview, folder: &Path, typed: &[RepoPath]) -> Result<()> {
    change_selection(open, |open| {
        let removed = locate_paths(open.workspace().repo(), start_of_paths(open, folder), typed)?;
        let files = present_files(open)?;
        let selected = open.review().source.selections();
        let all = || selected.iter().chain(files.files.iter().map(|file| &file.path));
        if let Some(path) = removed.iter().find(|path| !all().any(|it| it.is_within(path))) {
            let hint = format!("`suikou review files {}` lists its files.", open.id());
            return Err(
                ErrorCode::FileNotFound.error(format!("{path} is not in this review"), hint)
            );
        }

        let is_removed = |path: &RepoPath| removed.iter().any(|it| path.is_within(it));
        let mut kept = Vec::new();
        for path in selected.iter().filter(|path| !is_removed(path)) {
            if !removed.iter().any(|it| it.is_within(path)) {
                kept.push(path.clone());
                continue;
            }
            // A selection cannot exclude one file from a folder, so list the folder's other files
            // instead.
            open.workspace().env().warn(&format!(
                "The folder {path} is now chosen file by file, so a new file in it will not join the review."
            ));
            let inside = files.files.iter().map(|file| &file.path).filter(|it| it.is_within(path));
            kept.extend(inside.filter(|it| !is_removed(it) && !selected.contains(it)).cloned());
        }
        if kept.is_empty() {
            let hint = "Add others first, or delete the review.";
            return Err(ErrorCode::NoFiles.error("That would leave the review with no files", hint));
        }
        Ok(kept)
    })
}

/// The folder that typed paths are relative to: the current `folder`, or the root of the review's
/// checkout if `folder` is outside it.
fn start_of_paths<'a>(open: &'a OpenReview, folder: &'a Path) -> &'a Path {
    let root = open.workspace().root();
    if folder.starts_with(root) { folder } else { root }
}

/// The review's files as they are now. This fails if the selection was set by another clone.
/// Carrying its paths over would let that clone pick which files here are published.
fn present_files(open: &OpenReview) -> Result<Changeset> {
    let content = content::current(open.workspace(), open.review())?;
    match content.problem() {
        Some(problem) => Err(problem.clone()),
        None => Ok(Changeset::clone(&content.change)),
    }
}

fn change_selection(
    open: &mut OpenReview,
    choose: impl Fn(&OpenReview) -> Result<Vec<RepoPath>>,
) -> Result<()> {
    if open.review().source.kind() != Kind::FileSelection {
        return Err(ErrorCode::NotAFileSelection.error(
            "This review is not a file selection",
            "`suikou review update` changes its base, its head or its document.",
        ));
    }
    change_source(open, Home::Keep, |open| Ok(Source::FileSelection { paths: choose(open)? }))?;
    if open.is_home() {
        content::warn_of_unseen_work(open.workspace(), open.review());
    } else {
        open.workspace().env().warn(
            "This checkout is not the review's home, so no snapshot was taken. \
             `suikou review update` makes it the home.",
        );
    }
    Ok(())
}
