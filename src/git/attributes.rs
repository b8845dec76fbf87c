//! Asking `.gitattributes` about paths.

use std::collections::BTreeSet;

use gix::{attrs::StateRef, worktree::stack::state::attributes::Source};

use super::{Repo, command, convert::parse_oid, failure::failed};
use crate::{
    error::Result,
    model::{Oid, RepoPath},
    platform,
};

impl Repo {
    /// Those of `paths` that `git add` might store as something other than their bytes, apart from
    /// their line endings.
    pub fn filtered<'a>(
        &self,
        paths: impl Iterator<Item = &'a RepoPath>,
    ) -> Result<BTreeSet<&'a RepoPath>> {
        self.paths_with_any(&["filter", "ident", "working-tree-encoding"], is_on, paths)
    }

    /// Those of `paths` that git keeps in Git LFS.
    pub fn in_lfs<'a>(
        &self,
        paths: impl Iterator<Item = &'a RepoPath>,
    ) -> Result<BTreeSet<&'a RepoPath>> {
        self.paths_with_any(&["filter"], is_lfs, paths)
    }

    /// Those of `paths` that have any other filter. Unlike LFS, it may be there to hide something.
    pub fn with_filter_but_lfs<'a>(
        &self,
        paths: impl Iterator<Item = &'a RepoPath>,
    ) -> Result<BTreeSet<&'a RepoPath>> {
        self.paths_with_any(&["filter"], |state| is_on(state) && !is_lfs(state), paths)
    }

    /// Whether the blob `id` was stored without the filter that `path` has now. Checking out such a
    /// blob, and adding the file again, does not give the same blob.
    pub fn has_missed_filter(&self, path: &RepoPath, id: Oid) -> Result<bool> {
        let at_path = |command: &str| {
            let mut git = self.git();
            git.args([command, "--path"]).arg(platform::path_from_bytes(path.as_bytes()));
            git
        };
        let checked_out =
            command::run_unchecked(at_path("cat-file").args(["--filters", &id.to_string()]), &[])?;
        if !checked_out.status.success() {
            return Ok(true);
        }
        let mut add = at_path("hash-object");
        let added = command::run(add.arg("--stdin"), &checked_out.stdout, "run a filter")?;
        Ok(parse_oid(added.trim_ascii_end()) != Some(id))
    }

    /// Those of `paths` that are marked `linguist-generated`.
    pub fn generated<'a>(
        &self,
        paths: impl Iterator<Item = &'a RepoPath>,
    ) -> Result<BTreeSet<&'a RepoPath>> {
        self.paths_with_any(&["linguist-generated"], is_on, paths)
    }

    /// Those of `paths` for which any of the attributes `names` passes `test`.
    fn paths_with_any<'a>(
        &self,
        names: &[&str],
        test: fn(StateRef) -> bool,
        paths: impl Iterator<Item = &'a RepoPath>,
    ) -> Result<BTreeSet<&'a RepoPath>> {
        let unreadable = |cause| failed("read .gitattributes", cause);
        // The files on disk are enough, and loading a large index is slow.
        let index = gix::index::State::new(self.gix.object_hash());
        let mut stack =
            self.gix.attributes_only(&index, Source::WorktreeThenIdMapping).map_err(unreadable)?;
        let mut matches = stack.selected_attribute_matches(names.iter().copied());
        let mut found = BTreeSet::new();
        for path in paths {
            let attributes = stack
                .at_path(platform::path_from_bytes(path.as_bytes()), None)
                .map_err(|cause| failed("read .gitattributes", cause))?;
            attributes.matching_attributes(&mut matches);
            if matches.iter_selected().any(|matched| test(matched.assignment.state)) {
                found.insert(path);
            }
        }
        Ok(found)
    }
}

fn is_lfs(state: StateRef) -> bool {
    matches!(state, StateRef::Value(value) if value.as_bstr() == "lfs")
}

/// Whether an attribute is set, or has any value but `false`.
fn is_on(state: StateRef) -> bool {
    match state {
        StateRef::Set => true,
        StateRef::Value(value) => value.as_bstr() != "false",
        StateRef::Unset | StateRef::Unspecified => false,
    }
}
