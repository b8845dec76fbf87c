//! Asking `.gitattributes` about paths.

use std::collections::{BTreeMap, BTreeSet};

use encoding_rs::Encoding;
use gix::{
    attrs::{AssignmentRef, StateRef},
    worktree::stack::state::attributes::Source,
};

use crate::{
    error::Result,
    git::{Repo, command, failure::failed, gix_types::parse_oid},
    model::{Oid, RepoPath},
    platform, text,
};

/// What a file's attributes ask `git add` to do with it.
#[derive(Default)]
pub struct Conversion {
    pub(in crate::git) changes_more_than_line_endings: bool,
    /// Whether its line endings may be changed even if it looks binary.
    pub(in crate::git) is_text: bool,
}

impl Conversion {
    fn new(assignments: &[AssignmentRef]) -> Self {
        let mut conversion = Self::default();
        let mut has_eol = false;
        let mut is_auto = false;
        for assignment in assignments {
            let state = assignment.state;
            let value = state.as_bstr().map(ToString::to_string);
            match assignment.name.as_str() {
                _ if state == StateRef::Unspecified => {}
                "eol" => has_eol = true,
                "text" | "crlf" if value.as_deref() == Some("auto") => is_auto = true,
                "text" | "crlf" => conversion.is_text |= state != StateRef::Unset,
                _ => conversion.changes_more_than_line_endings |= is_on(state),
            }
        }
        // To git, `eol` implies `text`, unless that is `auto`.
        conversion.is_text |= has_eol && !is_auto;
        conversion
    }
}

impl Repo {
    /// What `git add` is asked to do with each of `paths`.
    pub fn conversions<'a>(
        &self,
        paths: impl Iterator<Item = &'a RepoPath>,
    ) -> Result<BTreeMap<&'a RepoPath, Conversion>> {
        let names = ["filter", "ident", "working-tree-encoding", "text", "crlf", "eol"];
        let mut conversions = BTreeMap::new();
        self.visit_attributes(&names, paths, |path, assignments| {
            conversions.insert(path, Conversion::new(assignments));
        })?;
        Ok(conversions)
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

    /// The bytes that a checkout of the blob `id` would write at `path`.
    pub fn checked_out(&self, path: &RepoPath, id: Oid) -> Result<Vec<u8>> {
        let mut git = self.git();
        git.args(["cat-file", "--filters", "--path"])
            .arg(platform::path_from_bytes(path.as_bytes()));
        command::run(git.arg(id.to_string()), &[], &format!("read {path} from the base"))
    }

    /// The encoding that `path` has on disk, if git converts it from another than UTF-8.
    pub fn working_tree_encoding(&self, path: &RepoPath) -> Result<Option<&'static Encoding>> {
        let mut encoding = None;
        self.visit_attributes(&["working-tree-encoding"], [path].into_iter(), |_, assignments| {
            let name = assignments.first().and_then(|assignment| assignment.state.as_bstr());
            encoding = name.and_then(|name| text::encoding_named(name));
        })?;
        Ok(encoding)
    }

    /// Those of `paths` for which any of the attributes `names` passes `test`.
    fn paths_with_any<'a>(
        &self,
        names: &[&str],
        test: fn(StateRef) -> bool,
        paths: impl Iterator<Item = &'a RepoPath>,
    ) -> Result<BTreeSet<&'a RepoPath>> {
        let mut found = BTreeSet::new();
        self.visit_attributes(names, paths, |path, assignments| {
            if assignments.iter().any(|assignment| test(assignment.state)) {
                found.insert(path);
            }
        })?;
        Ok(found)
    }

    /// Calls `visit` with each of `paths`, and the states that the attributes `names` have for it.
    fn visit_attributes<'a>(
        &self,
        names: &[&str],
        paths: impl Iterator<Item = &'a RepoPath>,
        mut visit: impl FnMut(&'a RepoPath, &[AssignmentRef]),
    ) -> Result<()> {
        let unreadable = |cause| failed("read .gitattributes", cause);
        // The files on disk are enough, and loading a large index is slow.
        let index = gix::index::State::new(self.gix.object_hash());
        let mut stack =
            self.gix.attributes_only(&index, Source::WorktreeThenIdMapping).map_err(unreadable)?;
        let mut matches = stack.selected_attribute_matches(names.iter().copied());
        for path in paths {
            let attributes = stack
                .at_path(platform::path_from_bytes(path.as_bytes()), None)
                .map_err(|cause| failed("read .gitattributes", cause))?;
            attributes.matching_attributes(&mut matches);
            let assignments: Vec<_> = matches.iter_selected().map(|it| it.assignment).collect();
            visit(path, &assignments);
        }
        Ok(())
    }
}

fn is_lfs(state: StateRef) -> bool {
    matches!(state, StateRef::Value(value) if value.as_bstr() == "lfs")
}

/// Whether an attribute is set, or has any value but `false`.
pub(in crate::git) fn is_on(state: StateRef) -> bool {
    match state {
        StateRef::Set => true,
        StateRef::Value(value) => value.as_bstr() != "false",
        StateRef::Unset | StateRef::Unspecified => false,
    }
}
