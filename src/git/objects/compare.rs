//! Comparisons in which git's own answer is the right one: renames, patches and three-way merges.

use std::cell::LazyCell;

use gix::merge::blob::{
    Resolution,
    builtin_driver::{self, text},
};

use crate::{
    error::Result,
    git::{Repo, command},
    model::{Entry, Oid, Rename, RepoPath},
    text::{is_binary, lossy},
};

/// The user's settings that would change a patch, each at git's default.
const DIFF_SETTINGS: [&str; 3] =
    ["core.quotePath=true", "diff.suppressBlankEmpty=false", "diff.indentHeuristic=true"];

/// The settings under which git takes every file for binary.
const ALL_BINARY_SETTINGS: [&str; 2] = ["core.bigFileThreshold=1", "diff.default.binary=true"];

const PATCH_OPTIONS: [&str; 6] =
    ["-p", "--binary", "-M", "-l1000", "--no-ext-diff", "--no-textconv"];

/// A staged file up to this size is handed to git even if it is too large to be a rename.
const CHEAP_TO_COPY_BYTES: u64 = 64 << 10;

impl Repo {
    /// Runs `git diff-tree` on two trees, which may be staged.
    pub(in crate::git) fn diff_trees(
        &self,
        old: Oid,
        new: Oid,
        options: &[&str],
    ) -> Result<Vec<u8>> {
        self.diff_trees_with(&[], old, new, options)
    }

    fn diff_trees_with(
        &self,
        settings: &[&str],
        old: Oid,
        new: Oid,
        options: &[&str],
    ) -> Result<Vec<u8>> {
        let objects = self.write_temporarily(&[old, new])?;
        let mut git = self.git();
        // If this were git's main object folder, what a partial clone fetches on the way would be
        // thrown away with it.
        self.set_alternate(&mut git, objects.path());
        command::configure(&mut git, &DIFF_SETTINGS);
        command::configure(&mut git, settings);
        git.args(["diff-tree", "-r", "--ignore-submodules=none"]);
        git.args(options);
        git.args([old.to_string(), new.to_string()]);
        command::run(&mut git, &[], "compare files")
    }

    /// Which of the `deleted` files git takes to have become which of the `added` ones.
    pub fn find_renames(
        &self,
        deleted: &[(&RepoPath, Entry)],
        added: &[(&RepoPath, Entry)],
    ) -> Result<Vec<Rename>> {
        if deleted.is_empty() {
            return Ok(Vec::new());
        }
        let added = &self.without_far_larger(added, deleted);
        if added.is_empty() {
            return Ok(Vec::new());
        }
        let old = self.stage_tree_of_files(deleted)?;
        let new = self.stage_tree_of_files(added)?;
        let options = ["-M", "-l1000", "--diff-filter=R", "--name-status", "-z"];
        let output = self.diff_trees(old, new, &options)?;

        let fields: Vec<&[u8]> = command::fields(&output).collect();
        let (rows, _) = fields.as_chunks();
        let mut renames = Vec::new();
        for &[_status, from, to] in rows {
            renames.push(Rename { from: RepoPath::from_bytes(from), to: RepoPath::from_bytes(to) });
        }
        Ok(renames)
    }

    /// Leaves out the `added` files that are over twice as large as every `deleted` one. git never
    /// takes those for renames, and handing a staged file to git means reading and copying it.
    fn without_far_larger<'a>(
        &self,
        added: &[(&'a RepoPath, Entry)],
        deleted: &[(&RepoPath, Entry)],
    ) -> Vec<(&'a RepoPath, Entry)> {
        let largest_deleted = LazyCell::new(|| {
            let sizes = deleted.iter().map(|(_, entry)| self.size(entry.id).unwrap_or(u64::MAX));
            sizes.max().unwrap_or(0)
        });
        let mut kept = added.to_vec();
        kept.retain(|(_, entry)| match self.staged.borrow().size(entry.id) {
            Some(size) => size <= CHEAP_TO_COPY_BYTES || size / 2 <= *largest_deleted,
            None => true,
        });
        kept
    }

    fn stage_tree_of_files(&self, files: &[(&RepoPath, Entry)]) -> Result<Oid> {
        self.edit_tree(None, files.iter().map(|(path, entry)| (*path, Some(*entry))))
    }

    /// The patch from one tree to another, as `git apply` takes it.
    pub fn patch(&self, old: Oid, new: Oid) -> Result<Vec<u8>> {
        self.diff_trees(old, new, &PATCH_OPTIONS)
    }

    /// The same patch in UTF-8. A file in another encoding is given in git's binary form, since
    /// its patch would no longer apply once it was decoded.
    pub fn text_patch(&self, old: Oid, new: Oid) -> Result<String> {
        let patch = match String::from_utf8(self.patch(old, new)?) {
            Ok(text) => return Ok(text),
            Err(error) => error.into_bytes(),
        };
        let binary_patch = self.diff_trees_with(&ALL_BINARY_SETTINGS, old, new, &PATCH_OPTIONS)?;
        let mut mixed = String::new();
        for (plain, binary) in split_by_file(&patch).iter().zip(split_by_file(&binary_patch)) {
            match std::str::from_utf8(plain) {
                Ok(plain) => mixed.push_str(plain),
                Err(_) => mixed.push_str(&lossy(&binary)),
            }
        }
        Ok(mixed)
    }
}

/// A patch, file by file.
fn split_by_file(patch: &[u8]) -> Vec<Vec<u8>> {
    let mut files: Vec<Vec<u8>> = Vec::new();
    for line in patch.split_inclusive(|byte| *byte == b'\n') {
        // Lines of content have a prefix, so only a header can start like this.
        let is_header = line.starts_with(b"diff --git ");
        match files.last_mut() {
            Some(file) if !is_header => file.extend(line),
            _ => files.push(line.to_vec()),
        }
    }
    files
}

/// Merges two edits of `base`. `None` if they conflict, or if any of the three is binary.
pub fn merge_without_time_limit(base: &[u8], ours: &[u8], theirs: &[u8]) -> Option<Vec<u8>> {
    if is_binary(base) || is_binary(ours) || is_binary(theirs) {
        return None;
    }
    // This is the algorithm of git's own merges and rebases. Another could find other conflicts.
    let options = text::Options {
        diff_algorithm: gix::diff::blob::Algorithm::Histogram,
        ..Default::default()
    };
    let mut merged = Vec::new();
    let resolution = builtin_driver::text(
        &mut merged,
        &mut Default::default(),
        text::Labels::default(),
        ours,
        base,
        theirs,
        options,
    );
    if resolution != Resolution::Complete {
        return None;
    }
    Some(merged)
}
