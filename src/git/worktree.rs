//! Reading files on disk into staged blobs. Links are never followed.

use std::{
    collections::BTreeMap,
    fs::{self, Metadata},
    hash::{DefaultHasher, Hash, Hasher},
    io::{self, Read},
    path::{Path, PathBuf},
};

use gix::objs::Find;
use tempfile::TempDir;

use super::{
    Repo, command,
    convert::{mode_to_gix, to_gix},
    persist::temporary_dir,
    status::parse_index,
};
use crate::{
    error::{At, Error, FileAction, Result},
    model::{Entry, Mode, Oid, RepoPath},
    platform,
};

/// What stands at a path.
#[derive(Debug)]
pub enum OnDisk {
    /// Nothing that git could track. That includes a socket, a device, and anything beyond a link.
    Missing,
    /// A folder, which may be a submodule.
    Folder,
    /// A file that is over the limit, and so was not read.
    TooLarge(Mode),
    /// A file's bytes, or a link's target.
    Content(Mode, Vec<u8>),
}

impl Repo {
    /// Where `path` is in the checkout.
    pub fn disk_path(&self, path: &RepoPath) -> Result<PathBuf> {
        Ok(self.workdir()?.join(platform::path_from_bytes(path.as_bytes())))
    }

    /// Whether a device, a pipe or a socket stands at `path`.
    pub fn is_special_file(&self, path: &RepoPath) -> Result<bool> {
        // Where nothing can be found, there is no such thing either.
        let Ok(metadata) = fs::symlink_metadata(self.disk_path(path)?) else { return Ok(false) };
        Ok(!metadata.is_file() && !metadata.is_dir() && !metadata.is_symlink())
    }

    /// Whether the file at `path` has a mode that lets nobody write to it.
    pub fn is_read_only(&self, path: &RepoPath) -> Result<bool> {
        // A file that has vanished since it was read is taken as it was read.
        let Ok(metadata) = fs::symlink_metadata(self.disk_path(path)?) else { return Ok(false) };
        Ok(metadata.permissions().readonly())
    }

    /// Reads `path`, unless it is larger than `limit`.
    pub fn read_disk(&self, path: &RepoPath, limit: u64) -> Result<OnDisk> {
        use io::ErrorKind::{InvalidFilename, NotADirectory, NotFound};
        let full_path = self.disk_path(path)?;
        // Through `..` or a linked folder, a review could publish files from outside the checkout.
        let folder_count = path.components().count() - 1;
        let mut folders = full_path.ancestors().skip(1).take(folder_count);
        if !Self::is_valid_path(path) || folders.any(Path::is_symlink) {
            return Ok(OnDisk::Missing);
        }
        match self.read_path(&full_path, limit) {
            Ok(found) => Ok(found),
            Err(cause) if matches!(cause.kind(), NotFound | NotADirectory | InvalidFilename) => {
                Ok(OnDisk::Missing)
            }
            Err(cause) => Err(Error::io(FileAction::Read, &full_path, &cause)),
        }
    }

    fn read_path(&self, path: &Path, limit: u64) -> io::Result<OnDisk> {
        let metadata = fs::symlink_metadata(path)?;
        if metadata.is_symlink() {
            let target = fs::read_link(path)?.into_os_string();
            return Ok(OnDisk::Content(Mode::Symlink, target.into_encoded_bytes()));
        }
        if metadata.is_dir() {
            return Ok(OnDisk::Folder);
        }
        if !metadata.is_file() {
            return Ok(OnDisk::Missing);
        }

        let mode = self.file_mode(&metadata);
        if metadata.len() > limit {
            return Ok(OnDisk::TooLarge(mode));
        }
        let mut bytes = Vec::with_capacity(usize::try_from(metadata.len()).unwrap_or(0));
        // The file may have grown since its size was read.
        fs::File::open(path)?.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > limit {
            return Ok(OnDisk::TooLarge(mode));
        }
        Ok(OnDisk::Content(mode, bytes))
    }

    fn file_mode(&self, metadata: &Metadata) -> Mode {
        if platform::is_executable(metadata) && self.config_flag("core.fileMode") != Some(false) {
            Mode::Executable
        } else {
            Mode::File
        }
    }

    /// A value that changes with the size or the time of any of these files.
    pub fn disk_stamp<'a>(&self, paths: impl Iterator<Item = &'a RepoPath>) -> Result<u64> {
        let mut hasher = DefaultHasher::new();
        self.workdir()?.hash(&mut hasher);
        for path in paths {
            // That a file is missing, or has no time, is a state like any other.
            let metadata = fs::symlink_metadata(self.disk_path(path)?).ok();
            let stamp = metadata.map(|metadata| (metadata.len(), metadata.modified().ok()));
            stamp.hash(&mut hasher);
        }
        Ok(hasher.finish())
    }

    /// The commit that a submodule has checked out.
    pub fn submodule_commit(&self, path: &RepoPath) -> Option<Oid> {
        // A submodule that was never initialised is an empty folder, and fails to open. Like one
        // that is damaged, it has nothing checked out.
        let root = self.disk_path(path).ok()?;
        let submodule = Self::open_submodule(&root).ok()?;
        submodule.read_ref("HEAD").ok()?
    }

    /// Stages the blobs that `git add` would make of these files, with their line endings and
    /// filters applied. Each path comes with its entry in the index, since git leaves the line
    /// endings alone in a file that was committed with CRLF.
    pub fn stage_converted(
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
        for (path, entry) in entries {
            let mut buffer = Vec::new();
            // git does not write a blob that the repository has already. One that it wrote and that
            // cannot be read is reported as missing when it is needed.
            if let Ok(Some(blob)) = objects.try_find(&to_gix(entry.id), &mut buffer) {
                self.stage_blob(blob.data.to_vec())?;
            }
            ids.insert(path, entry.id);
        }
        Ok(ids)
    }
}

/// An index and an object folder outside the repository, in which git can add files without
/// changing anything of the user's.
struct TemporaryIndex<'a> {
    repo: &'a Repo,
    dir: TempDir,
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
