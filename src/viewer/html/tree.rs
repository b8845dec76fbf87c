//! The file tree. A file is one element: its status, count and tick are drawn from attributes.

use maud::{Markup, html};

use super::account::Chapter;
use crate::{
    model::{FileStatus, RepoPath},
    review::view::{FileGroup, Inclusion, ListedFile, ResolvedSpec},
    viewer::render::{address::file_link, code::visible},
};

/// Deeper folders are named in their files' entries instead.
const DEEPEST: usize = 12;

/// The tree of `files`, which are in the order of the page.
pub fn tree(files: &[ListedFile], spec: ResolvedSpec) -> Markup {
    if spec.is_document {
        return html! { @for file in files { (file_entry(file, spec, 0)) } };
    }
    subtree(files, spec, 0)
}

/// A tree for each group of files.
pub fn grouped_tree(files: &[ListedFile], spec: ResolvedSpec) -> Markup {
    html! {
        @for group in files.chunk_by(|a, b| a.group == b.group) {
            @let title = match group[0].group {
                Some(FileGroup::Flagged) => "With flags",
                Some(FileGroup::Source) | None => "Source",
                Some(FileGroup::Tests) => "Tests",
                Some(FileGroup::Generated) => "Generated",
            };
            details.section open {
                summary { (title) }
                (mark_button(title, spec))
                (subtree(group, spec, 0))
            }
        }
    }
}

/// A tree for each chapter of a guide.
pub fn guided_tree(chapters: &[Chapter], spec: ResolvedSpec) -> Markup {
    html! {
        @for chapter in chapters {
            details.section open hidden[chapter.files.is_empty()] {
                summary title=(chapter.title()) { (chapter.title()) }
                (mark_button(&chapter.title(), spec))
                (subtree(chapter.files, spec, 0))
            }
        }
    }
}

/// The files that have nothing to read, as one group.
pub fn explained_tree(files: &[ListedFile], spec: ResolvedSpec) -> Markup {
    html! {
        details.section.explained {
            summary { "Nothing to read (" (files.len()) ")" }
            (mark_button("the files with nothing to read", spec))
            (subtree(files, spec, 0))
        }
    }
}

fn mark_button(group: &str, spec: ResolvedSpec) -> Markup {
    html! {
        @if spec.step.is_none() {
            button.tick data-action="mark-group" aria-label={ "Mark all of " (group) " viewed" }
                title="Mark all viewed" {}
        }
    }
}

/// `files` share their first `depth` folders.
fn subtree(files: &[ListedFile], spec: ResolvedSpec, depth: usize) -> Markup {
    let in_same_folder = |a: &ListedFile, b: &ListedFile| {
        folder_at(a, depth).is_some() && folder_at(a, depth) == folder_at(b, depth)
    };
    html! {
        @for group in files.chunk_by(in_same_folder) {
            @if folder_at(&group[0], depth).is_some() {
                // Folders with nothing in them but one folder share a line.
                @let end = end_of_shared_folders(group, depth);
                @let folder = name(&group[0].change.path, depth, end);
                details open {
                    summary { (folder) }
                    (mark_button(&folder, spec))
                    (subtree(group, spec, end))
                }
            } @else {
                (file_entry(&group[0], spec, depth))
            }
        }
    }
}

/// The name of the file's folder at `depth`. `None` if its path has no folder that deep.
fn folder_at(file: &ListedFile, depth: usize) -> Option<&[u8]> {
    if depth >= DEEPEST {
        return None;
    }
    let mut names = file.change.path.components().skip(depth);
    let name = names.next()?;
    let is_folder = names.next().is_some();
    if is_folder { Some(name) } else { None }
}

/// The first depth, from `depth` on, at which `files` are not all in one folder.
fn end_of_shared_folders(files: &[ListedFile], mut depth: usize) -> usize {
    while let Some(folder) = folder_at(&files[0], depth)
        && files.iter().all(|file| folder_at(file, depth) == Some(folder))
    {
        depth += 1;
    }
    depth
}

/// The part of `path` between two depths.
fn name(path: &RepoPath, start: usize, end: usize) -> String {
    let names: Vec<_> = path.components().take(end).skip(start).collect();
    visible(RepoPath::from_bytes(names.join(&b'/')))
}

fn file_entry(file: &ListedFile, spec: ResolvedSpec, depth: usize) -> Markup {
    let path = &file.change.path;
    let is_unchanged = file.inclusion == Inclusion::Gone || file.inclusion.is_unchanged();
    let status = match file.change.status() {
        _ if is_unchanged || spec.is_plain_source => "·",
        FileStatus::Added => "A",
        FileStatus::Modified => "M",
        FileStatus::Deleted => "D",
        FileStatus::Renamed => "R",
    };
    let active_threads = if file.active_threads > 0 { Some(file.active_threads) } else { None };
    let repeats = file
        .explained_by
        .as_ref()
        .map(|indices| indices.iter().map(usize::to_string).collect::<Vec<_>>().join(" "));
    html! {
        a.viewed[file.is_viewed] href=(file_link(path)) data-tree-path=(path) data-status=(status)
            data-open=[active_threads] data-outside[!file.is_in_snapshot]
            data-old-path=[&file.change.old_path] data-to-read=[file.to_read] data-repeats=[repeats] {
            (name(&spec.shown_path(path), depth, usize::MAX))
        }
    }
}
