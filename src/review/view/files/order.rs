//! The order of a view's files.

use std::{collections::HashSet, sync::Arc};

use super::generated::is_generated;
use crate::{
    model::RepoPath,
    reading::is_test_path,
    review::view::{review_view::ReviewView, spec::FileOrder},
};

/// Where a file goes that no guide places. Readers miss more in the last files than in the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FileGroup {
    Flagged,
    Source,
    Tests,
    Generated,
}

/// A key to sort a view's paths by: the guide's order, then that of the groups, and then the tree's.
pub fn page_order(view: &ReviewView, path: &RepoPath) -> impl Ord + use<> {
    let place = view.place_in_guide(path);
    (place.is_none(), place, group_of(view, path), tree_order(path))
}

/// `None` if the guide places the file, or the files are in path order.
pub fn group_of(view: &ReviewView, path: &RepoPath) -> Option<FileGroup> {
    if view.order == FileOrder::Path || view.place_in_guide(path).is_some() {
        return None;
    }
    let is_generated = view.generated_files.get_or_init(|| generated_files(view)).contains(path);
    // That a lock file was edited as a whole is no reason to read it first.
    let is_flagged = view.flags().on(path).any(|flag| flag.line.is_some() || !is_generated);
    Some(if is_flagged {
        FileGroup::Flagged
    } else if is_generated {
        FileGroup::Generated
    } else if is_test_path(&path.to_string()) {
        FileGroup::Tests
    } else {
        FileGroup::Source
    })
}

/// Whether the paths are as **Path order** would have them.
pub fn is_in_path_order<'a>(paths: impl Iterator<Item = &'a RepoPath>) -> bool {
    paths.is_sorted_by_key(tree_order)
}

/// A key to sort paths by. Within a folder, its folders come before its files.
fn tree_order(path: &RepoPath) -> Vec<(bool, Vec<u8>)> {
    let last = path.components().count() - 1;
    path.components().enumerate().map(|(index, name)| (index == last, name.to_vec())).collect()
}

fn generated_files(view: &ReviewView) -> Arc<HashSet<RepoPath>> {
    let known = &view.workspace().env().remembered.generated_files;
    known.get(&view.snapshot.record.id).unwrap_or_else(|| {
        let paths = view.change().files.iter().map(|file| &file.path);
        let generated = paths.filter(|path| is_generated(view.workspace(), view.change(), path));
        let generated = HashSet::from_iter(generated.cloned());
        let bytes = 100 * generated.len();
        known.put(view.snapshot.record.id, Arc::new(generated), bytes)
    })
}
