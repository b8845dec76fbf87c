//! What git's attributes and settings say about showing a file.

use std::{ffi::OsString, fs, process::Command, time::Duration};

use gix::{
    attrs::StateRef,
    index::entry::{Flags, Mode, Stat},
    worktree::stack::state::attributes::Source,
};

use super::{Repo, failure::failed, gix_types::to_gix, worktree::attributes::is_on};
use crate::{
    bounded::{self, Limits},
    error::Result,
    model::{Entry, Oid, RepoPath},
    platform,
};

const CONVERSION_TIME: Duration = Duration::from_secs(10);

/// A file's attributes, as far as they bear on showing it.
#[derive(Debug, Default)]
pub struct DisplayAttributes {
    /// It is marked `linguist-generated`.
    pub is_generated: bool,
    /// It is marked `-diff` or `binary`.
    pub has_no_diff: bool,
    /// The `textconv` command of its diff driver, from the user's own configuration.
    pub textconv: Option<String>,
}

impl Repo {
    /// The attributes that `path` has in `commit`. The `.gitattributes` files on disk are ignored,
    /// so an uncommitted edit to them cannot hide a diff.
    pub fn display_attributes(
        &self,
        commit: Option<Oid>,
        path: &RepoPath,
    ) -> Result<DisplayAttributes> {
        let mut index = gix::index::State::new(self.gix.object_hash());
        let tree = self.tree_of(commit)?;
        for file in path.beside_and_above(".gitattributes") {
            if let Some(Entry { id, .. }) = self.lookup(tree, &file)?.filter(Entry::is_regular) {
                let name = file.as_bytes().into();
                index.dangerously_push_entry(
                    Stat::default(),
                    to_gix(id),
                    Flags::empty(),
                    Mode::FILE,
                    name,
                );
            }
        }
        index.sort_entries();
        let stack = self.gix.attributes_only(&index, Source::IdMapping);
        let mut stack = stack.map_err(|cause| failed("read .gitattributes", cause))?;
        let mut matches = stack.selected_attribute_matches(["linguist-generated", "diff"]);
        let at_path = stack.at_path(platform::path_from_bytes(path.as_bytes()), None);
        at_path
            .map_err(|cause| failed("read .gitattributes", cause))?
            .matching_attributes(&mut matches);

        let mut attributes = DisplayAttributes::default();
        for assignment in matches.iter_selected().map(|found| found.assignment) {
            match (assignment.name.as_str(), assignment.state) {
                ("diff", StateRef::Unset) => attributes.has_no_diff = true,
                ("diff", StateRef::Value(driver)) => {
                    attributes.textconv =
                        self.config(&format!("diff.{}.textconv", driver.as_bstr()));
                }
                ("linguist-generated", state) => attributes.is_generated = is_on(state),
                _ => {}
            }
        }
        Ok(attributes)
    }

    /// Runs a `textconv` command as git does: through the shell, on a file of the same name.
    /// The error is a phrase that says why there is no result.
    pub fn convert_to_text(
        &self,
        textconv: &str,
        path: &RepoPath,
        bytes: &[u8],
        most_bytes: u64,
    ) -> Result<Vec<u8>, String> {
        let mut name = OsString::from("file_");
        name.push(platform::path_from_bytes(path.components().last().unwrap_or_default()));
        let folder = platform::TemporaryFolder::create().map_err(|cause| cause.to_string())?;
        let file = folder.path().join(name);
        fs::write(&file, bytes).map_err(|cause| cause.to_string())?;

        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{textconv} \"$@\""), textconv]).arg(file);
        shell.current_dir(self.root());
        bounded::run(shell, &[], Limits { time: CONVERSION_TIME, output_bytes: most_bytes })
    }
}
