//! Asking `.gitattributes` about paths.

use std::collections::BTreeSet;

use gix::{attrs::StateRef, worktree::stack::state::attributes::Source};

use super::{Repo, failure::failed};
use crate::{error::Result, model::RepoPath, platform};

impl Repo {
    /// Those of `paths` that `git add` might store as something other than their bytes, apart from
    /// their line endings.
    pub fn filtered<'a>(
        &self,
        paths: impl Iterator<Item = &'a RepoPath>,
    ) -> Result<BTreeSet<&'a RepoPath>> {
        self.having(&["filter", "ident", "working-tree-encoding"], paths)
    }

    pub fn generated<'a>(
        &self,
        paths: impl Iterator<Item = &'a RepoPath>,
    ) -> Result<BTreeSet<&'a RepoPath>> {
        self.having(&["linguist-generated"], paths)
    }

    fn having<'a>(
        &self,
        names: &[&str],
        paths: impl Iterator<Item = &'a RepoPath>,
    ) -> Result<BTreeSet<&'a RepoPath>> {
        let unreadable = |cause| failed("read .gitattributes", cause);
        // The files on disk are enough, and loading a large index is slow.
        let index = gix::index::State::new(self.gix.object_hash());
        let mut stack =
            self.gix.attributes_only(&index, Source::WorktreeThenIdMapping).map_err(unreadable)?;
        let mut found = stack.selected_attribute_matches(names.iter().copied());
        let mut having = BTreeSet::new();
        for path in paths {
            let at = stack
                .at_path(platform::path_from_bytes(path.as_bytes()), None)
                .map_err(|cause| failed("read .gitattributes", cause))?;
            at.matching_attributes(&mut found);
            let is_on = |state: StateRef| match state {
                StateRef::Value(value) => value.as_bstr() != "false",
                state => state.is_set(),
            };
            if found.iter_selected().any(|found| is_on(found.assignment.state)) {
                having.insert(path);
            }
        }
        Ok(having)
    }
}
