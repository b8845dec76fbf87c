//! Three-way merges of trees, made by `git merge-tree` so that they agree with the user's own.
//!
//! git runs in a scratch repository that borrows this one's objects. So the merge writes nothing
//! here, and none of the user's configuration applies, which is what keeps custom drivers from
//! running.

use std::{collections::BTreeSet, fs, io, path::Path, process::Command};

use super::persist::temporary_dir;
use crate::{
    error::{At, ErrorCode, FileAction, Result},
    git::{Repo, command, failure::GitFailure, gix_types::parse_oid},
    model::{Oid, RepoPath, Role, Stamp},
    platform,
};

/// What git exits with when it does not know an option.
const USAGE_ERROR: i32 = 129;

/// The three trees of a merge. They may be staged.
pub struct MergeSides {
    pub ancestor: Oid,
    pub ours: Oid,
    pub theirs: Oid,
}

impl Repo {
    /// The id of the merged tree, or `None` if there is a conflict. The tree itself is not kept.
    ///
    /// How each of `paths` is merged follows from the `.gitattributes` files in `ours`.
    pub fn merge_trees<'a>(
        &self,
        sides: &MergeSides,
        paths: impl Iterator<Item = &'a RepoPath>,
    ) -> Result<Option<Oid>> {
        // A snapshot can name any commit as its base, even one that came with the review.
        self.check_comparable(sides.ancestor, sides.ours)?;
        // Only git 2.45 and later merge bare trees, so each gets a commit.
        let stamp = Stamp { clock: 0, author: self.author(Role::Agent), time: Default::default() };
        let ancestor = self.stage_commit(sides.ancestor, &[], &stamp, "Ancestor\n")?;
        let ours = self.stage_commit(sides.ours, &[ancestor], &stamp, "Ours\n")?;
        let theirs = self.stage_commit(sides.theirs, &[ancestor], &stamp, "Theirs\n")?;
        let objects = self.write_temporarily(&[ours, theirs])?;

        let scratch = temporary_dir()?;
        let git_dir = scratch.path().join("git");
        let checkout = scratch.path().join("checkout");
        self.create_scratch_repository(&git_dir, &checkout)
            .at(FileAction::WriteIn, scratch.path())?;
        self.check_out_attributes(sides.ours, paths, &checkout)?;

        let mut git = git_without_configuration();
        git.current_dir(&checkout);
        git.env("GIT_DIR", &git_dir).env("GIT_WORK_TREE", &checkout);
        git.env("GIT_OBJECT_DIRECTORY", objects.path());
        self.set_alternate(&mut git, &self.common_dir().join("objects"));
        git.args(["merge-tree", "--write-tree", "--no-messages"]);
        git.args([ours.to_string(), theirs.to_string()]);
        let mut output = command::run_unchecked(&mut git, &[])?;
        // The scratch repository has no remote, so it cannot fetch what a partial clone lacks.
        // Most merges need nothing more, which is why the files are fetched only after a failure.
        if output.stdout.is_empty() && self.is_partial() {
            self.fetch_differing_files(sides.ancestor, sides.ours)?;
            self.fetch_differing_files(sides.ancestor, sides.theirs)?;
            output = command::run_unchecked(&mut git, &[])?;
        }

        let first_line = output.stdout.split(|byte| *byte == b'\n').next().unwrap_or_default();
        match (output.status.code(), parse_oid(first_line)) {
            (Some(0), Some(tree)) => Ok(Some(tree)),
            (Some(1), Some(_)) => Ok(None),
            (Some(USAGE_ERROR), _) => Err(ErrorCode::GitFailed.error(
                "This git is too old to replay a change on another base",
                "Install git 2.38 or later.",
            )),
            _ => Err(GitFailure::from_stderr(&output.stderr).into_error("replay the change")),
        }
    }

    fn create_scratch_repository(&self, git_dir: &Path, checkout: &Path) -> io::Result<()> {
        let hash = self.gix.object_hash();
        let config =
            format!("[core]\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = {hash}\n");
        fs::create_dir(checkout)?;
        fs::create_dir_all(git_dir.join("refs"))?;
        fs::write(git_dir.join("HEAD"), "ref: refs/heads/main\n")?;
        fs::write(git_dir.join("config"), config)
    }

    /// Writes into `checkout` the `.gitattributes` files of `tree` that bear on `paths`.
    fn check_out_attributes<'a>(
        &self,
        tree: Oid,
        paths: impl Iterator<Item = &'a RepoPath>,
        checkout: &Path,
    ) -> Result<()> {
        let mut folders = BTreeSet::new();
        // A path may come from a remote, and `..` in it would lead out of the checkout.
        for path in paths.filter(|path| Self::is_valid_path(path)) {
            folders.extend(path.ancestors());
        }
        for folder in folders {
            let Some(entry) = self.lookup(tree, &folder.join(b".gitattributes"))? else { continue };
            // git ignores one that is a link.
            if entry.is_regular() {
                let folder = checkout.join(platform::path_from_bytes(folder.as_bytes()));
                let file = folder.join(".gitattributes");
                fs::create_dir_all(&folder).at(FileAction::Create, &folder)?;
                fs::write(&file, self.blob(entry.id)?).at(FileAction::Write, &file)?;
            }
        }
        Ok(())
    }
}

/// A `git` that reads no configuration and no attributes from the system, the user or the
/// environment.
fn git_without_configuration() -> Command {
    let mut git = Command::new("git");
    platform::clear_git_location(&mut git);
    for variable in ["GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS", "GIT_ATTR_SOURCE"] {
        git.env_remove(variable);
    }
    git.env("GIT_CONFIG_GLOBAL", platform::NULL_DEVICE);
    git.envs([("GIT_CONFIG_NOSYSTEM", "1"), ("GIT_ATTR_NOSYSTEM", "1")]);
    let no_attributes = format!("core.attributesFile={}", platform::NULL_DEVICE);
    command::configure(&mut git, &[&no_attributes, "core.fsync=none"]);
    git
}
