//! The file tree. A file is one element: its status, count and tick are drawn from attributes.

use maud::{Markup, html};

use super::layout::file_link;
use crate::{
    model::{FileStatus, RepoPath},
    viewer::render::code::visible,
    viewer::view::{Item, Part, View},
};

/// Deeper folders are named in their files' entries instead.
const DEEPEST: usize = 12;

/// `items` are in tree order, and share their first `depth` folders.
pub fn tree(view: &View, items: &[Item], depth: usize) -> Markup {
    let same_folder =
        |a: &Item, b: &Item| folder(a, depth).is_some() && folder(a, depth) == folder(b, depth);
    html! {
        @for group in items.chunk_by(same_folder) {
            @if folder(&group[0], depth).is_some() {
                // Folders with nothing in them but one folder share a line.
                @let shared = (depth..).take_while(|level| folder(&group[0], *level).is_some() && group.iter().all(|item| folder(item, *level) == folder(&group[0], *level)));
                @let end = depth + shared.count();
                details open { summary { (name(&group[0].file.path, depth, end)) } (tree(view, group, end)) }
            } @else {
                (entry(view, &group[0], depth))
            }
        }
    }
}

fn folder(item: &Item, depth: usize) -> Option<&[u8]> {
    let mut rest = item.file.path.components().skip(depth);
    rest.next().filter(|_| depth < DEEPEST && rest.next().is_some())
}

fn name(path: &RepoPath, from: usize, to: usize) -> String {
    visible(RepoPath::from_bytes(
        path.components().take(to).skip(from).collect::<Vec<_>>().join(&b'/'),
    ))
}

fn entry(view: &View, Item { file, part }: &Item, depth: usize) -> Markup {
    let status = match (part, file.status()) {
        (Part::Gone | Part::Unchanged, _) => "·",
        _ if view.is_plain_source() => "·",
        (_, FileStatus::Added) => "A",
        (_, FileStatus::Modified) => "M",
        (_, FileStatus::Deleted) => "D",
        (_, FileStatus::Renamed) => "R",
    };
    let open = Some(view.open_threads_on(&file.path)).filter(|open| *open > 0);
    html! {
        a.viewed[view.viewed.contains(&file.path)] href=(file_link(&file.path)) data-tree-path=(file.path) data-status=(status) data-open=[open]
            data-outside[view.locator.change().file(&file.path).is_none()] {
            (name(&file.path, depth, usize::MAX))
        }
    }
}
