//! What `git add` makes of a file, with its line endings and filters applied.

use std::{collections::BTreeMap, env, fs, path::PathBuf};

use gix::objs::Find;
use uuid::Uuid;

use super::{
    Repo, command,
    gix_types::{mode_to_gix, to_gix},
    persist::temporary_dir,
    status::parse_index,
};
use crate::{
    error::{At, FileAction, Result},
    model::{Entry, Oid, RepoPath},
    platform::{FileStat, TemporaryFolder},
    text,
};

/// The keys of git's configuration that bear on a conversion.
const SETTINGS: &str =
    r"^(filter\.|lfs\.(storage|extension\.)|attr\.tree$|core\.(autocrlf|eol|attributesfile)$)";

/// All that decides what git makes of one file, other than its bytes.
#[derive(PartialEq, Eq)]
pub(super) struct ConversionRules {
    /// Of its attributes, its entry in the index, and the configuration.
    pub hash: Uuid,
    /// Whether a filter's program is run on it.
    pub runs_program: bool,
}

impl Repo {
    /// Stages the blobs that `git add` would make of these files. Each path comes with its entry in
    /// the index, since git leaves the line endings alone in a file that was committed with CRLF.
    pub(super) fn stage_converted(
        &self,
        files: &[(&RepoPath, Option<Entry>)],
    ) -> Result<BTreeMap<RepoPath, Oid>> {
        if files.is_empty() {
            return Ok(BTreeMap::new());
        }
        let index = TemporaryIndex::new(self)?;
        index.set_entries(files)?;
        index.add_from_disk(files)?;
        let entries = index.entries()?;

        let objects_dir = index.objects_dir();
        let objects = gix::odb::at(&objects_dir, self.gix.object_hash())
            .at(FileAction::Read, &objects_dir)?;
        let mut ids = BTreeMap::new();
        let mut buffer = Vec::new();
        for (path, entry) in entries {
            // git does not write a blob that the repository has already. One that it wrote and that
            // cannot be read is reported as missing when it is needed.
            if let Ok(Some(blob)) = objects.try_find(&to_gix(entry.id), &mut buffer) {
                self.stage_copy(entry.id, blob.data.to_vec())?;
            }
            ids.insert(path, entry.id);
        }
        Ok(ids)
    }

    /// The rules for these files as they are now. There are none where they cannot be told.
    pub(super) fn conversion_rules<'a>(
        &self,
        files: &[(&'a RepoPath, Option<Entry>)],
    ) -> Result<BTreeMap<&'a RepoPath, ConversionRules>> {
        let mut rules = BTreeMap::new();
        if files.is_empty() {
            return Ok(rules);
        }
        // This process may have opened the repository hours ago, so git is asked.
        let mut git = self.git();
        git.args(["config", "-z", "--get-regexp", SETTINGS]);
        let output = command::run_unchecked(&mut git, &[])?;
        // Each is a key, a newline and a value. git exits with 1 if none is set.
        let settings: Vec<_> = command::fields(&output.stdout).map(text::lossy).collect();
        let is_set = |key: &str| settings.iter().any(|it| it.lines().next() == Some(key));
        // With these, git takes attributes from where gix does not look.
        let has_other_attributes = is_set("attr.tree") || env::var_os("GIT_ATTR_SOURCE").is_some();
        if has_other_attributes || !matches!(output.status.code(), Some(0 | 1)) {
            return Ok(rules);
        }

        let scripts: Vec<_> = settings.iter().flat_map(|it| self.files_named_in(it)).collect();
        let shared = Uuid::new_v5(&Uuid::nil(), format!("{settings:?} {scripts:?}").as_bytes());
        let conversions = self.conversions(files.iter().map(|(path, _)| *path))?;
        for (path, in_index) in files {
            let conversion = &conversions[path];
            let runs_program = conversion.filter.as_ref().is_some_and(|name| {
                is_set(&format!("filter.{name}.clean")) || is_set(&format!("filter.{name}.process"))
            });
            let own = format!("{:?} {in_index:?}", conversion.attributes);
            let hash = Uuid::new_v5(&shared, own.as_bytes());
            rules.insert(*path, ConversionRules { hash, runs_program });
        }
        Ok(rules)
    }

    /// The files that a setting names by their paths. A filter changes when its script is edited.
    fn files_named_in(&self, setting: &str) -> Vec<FileStat> {
        let mut files = Vec::new();
        for word in setting.split_whitespace().skip(1) {
            if let Ok(metadata) = fs::metadata(self.root().join(word.trim_matches(['"', '\''])))
                && metadata.is_file()
            {
                files.push(FileStat::of(&metadata));
            }
        }
        files
    }
}

/// An index and an object folder outside the repository, in which git can add files without
/// changing anything of the user's.
struct TemporaryIndex<'a> {
    repo: &'a Repo,
    dir: TemporaryFolder,
}

impl<'a> TemporaryIndex<'a> {
    fn new(repo: &'a Repo) -> Result<Self> {
        let index = Self { repo, dir: temporary_dir()? };
        let objects_dir = index.objects_dir();
        fs::create_dir(&objects_dir).at(FileAction::Create, &objects_dir)?;
        Ok(index)
    }

    fn objects_dir(&self) -> PathBuf {
        self.dir.path().join("objects")
    }

    fn set_entries(&self, files: &[(&RepoPath, Option<Entry>)]) -> Result<()> {
        let mut input = Vec::new();
        for (path, entry) in files {
            let Some(entry) = entry else { continue };
            let mode = mode_to_gix(entry.mode).as_octal_str();
            input.extend_from_slice(format!("{mode} {}\t", entry.id).as_bytes());
            input.extend_from_slice(path.as_bytes());
            input.push(0);
        }
        self.run(&["update-index", "-z", "--index-info"], &input)?;
        Ok(())
    }

    fn add_from_disk(&self, files: &[(&RepoPath, Option<Entry>)]) -> Result<()> {
        let mut input = Vec::new();
        for (path, _) in files {
            input.extend_from_slice(path.as_bytes());
            input.push(0);
        }
        self.run(&["update-index", "-z", "--add", "--remove", "--replace", "--stdin"], &input)?;
        Ok(())
    }

    fn entries(&self) -> Result<BTreeMap<RepoPath, Entry>> {
        let output = self.run(&["ls-files", "-z", "--stage"], &[])?;
        Ok(parse_index(&output))
    }

    fn run(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let mut git = self.repo.git();
        self.repo.set_alternate(&mut git, &self.repo.common_dir().join("objects"));
        git.env("GIT_OBJECT_DIRECTORY", self.objects_dir());
        git.env("GIT_INDEX_FILE", self.dir.path().join("index"));
        // With these on, git would write into the repository, or skip or refuse some files.
        let settings = [
            "core.splitIndex=false",
            "core.sparseCheckout=false",
            "core.fsmonitor=false",
            "core.safecrlf=false",
            "core.ignoreStat=false",
        ];
        command::configure(&mut git, &settings);
        command::configure(&mut git, &["core.fsync=none"]);
        command::disable_hooks(&mut git);
        git.args(arguments);
        command::run(&mut git, input, "read the worktree")
    }
}
