//! What git's attributes and settings say about showing a file.

use std::{collections::HashSet, ffi::OsString, fs, process::Command, time::Duration};

use gix::{
    attrs::{StateRef, search::Outcome},
    index::entry::{Flags, Mode, Stat},
    worktree::{Stack, stack::state::attributes::Source},
};

use super::{
    Repo, failure::failed, gix_types::to_gix, repo::BaseAttributes, worktree::attributes::is_on,
};
use crate::{
    bounded::{self, Limits},
    error::Result,
    model::{Entry, Oid, RepoPath},
    platform,
    text::{self, Decoding},
};

const CONVERSION_TIME: Duration = Duration::from_secs(10);

/// A file's attributes, as far as they bear on showing it.
#[derive(Debug, Default)]
pub struct DisplayAttributes {
    /// It is marked `linguist-generated`.
    pub is_generated: bool,
    pub decoding: Decoding,
    /// `git diff` would print no lines for it, as for one that is marked `-diff` or `binary`.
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
        let mut kept = self.base_attributes.borrow_mut();
        let base = match &mut *kept {
            Some(base) if base.commit == commit => base,
            other => other.insert(self.no_attributes_yet(commit)?),
        };
        self.add_attributes_above(path, base)?;

        let unreadable = |cause| failed("read .gitattributes", cause);
        let relative = platform::path_from_bytes(path.as_bytes());
        let at_path = base.stack.at_path(relative, None, &self.gix.objects).map_err(unreadable)?;
        at_path.matching_attributes(&mut base.matches);

        let mut attributes = DisplayAttributes::default();
        for assignment in base.matches.iter_selected().map(|found| found.assignment) {
            match (assignment.name.as_str(), assignment.state) {
                ("diff", StateRef::Set) => attributes.decoding.is_always_text = true,
                ("diff", StateRef::Unset) => attributes.has_no_diff = true,
                ("diff", StateRef::Value(driver)) => {
                    let setting = |name| format!("diff.{}.{name}", driver.as_bstr());
                    let is_binary = self.config_flag(&setting("binary"));
                    attributes.textconv = self.config(&setting("textconv"));
                    attributes.decoding.is_always_text = is_binary == Some(false);
                    attributes.has_no_diff =
                        is_binary == Some(true) && attributes.textconv.is_none();
                }
                ("encoding", StateRef::Value(name)) => {
                    attributes.decoding.encoding = text::encoding_named(name.as_bstr());
                }
                ("linguist-generated", state) => attributes.is_generated = is_on(state),
                _ => {}
            }
        }
        Ok(attributes)
    }

    fn no_attributes_yet(&self, commit: Option<Oid>) -> Result<BaseAttributes> {
        let files = gix::index::State::new(self.gix.object_hash());
        let (stack, matches) = self.attribute_stack(&files)?;
        let tree = self.tree_of(commit)?;
        Ok(BaseAttributes { commit, tree, looked_for: HashSet::new(), files, stack, matches })
    }

    /// Gives `base` the `.gitattributes` files that bear on `path`.
    fn add_attributes_above(&self, path: &RepoPath, base: &mut BaseAttributes) -> Result<()> {
        for file in path.beside_and_above(".gitattributes") {
            if base.looked_for.contains(&file) {
                continue;
            }
            if let Some(entry) = self.lookup(base.tree, &file)?.filter(Entry::is_regular) {
                // A partial clone may lack it, and gix does not fetch.
                self.blob(entry.id)?;
                let id = to_gix(entry.id);
                let name = file.as_bytes().into();
                let files = &mut base.files;
                files.dangerously_push_entry(Stat::default(), id, Flags::empty(), Mode::FILE, name);
                files.sort_entries();
                (base.stack, base.matches) = self.attribute_stack(files)?;
            }
            base.looked_for.insert(file);
        }
        Ok(())
    }

    fn attribute_stack(&self, files: &gix::index::State) -> Result<(Stack, Outcome)> {
        let stack = self.gix.attributes_only(files, Source::IdMapping);
        let stack = stack.map_err(|cause| failed("read .gitattributes", cause))?.detach();
        let matches = stack.selected_attribute_matches(["linguist-generated", "diff", "encoding"]);
        Ok((stack, matches))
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
