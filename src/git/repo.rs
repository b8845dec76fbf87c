//! Opening a repository, and asking where and how it is set up.

use std::{
    cell::{Cell, RefCell},
    collections::HashSet,
    env,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::Arc,
    thread::JoinHandle,
};

use gix::{fs::SharedPermissions, odb::pack::cache::lru::MemoryCappedHashmap, refs::packed};

use super::{
    failure::failed, history::chain::ChainCache, objects::staging::Staging, trust::UncheckedRepo,
};
use crate::{
    cache::Latest,
    error::{At, ErrorCode, FileAction, Result},
    model::{Author, Oid, RepoPath, Role},
};

const BULK_CACHE_BYTES: usize = 2 << 20;

/// A handle on a git repository, as seen from one of its checkouts.
pub struct Repo {
    pub(super) gix: gix::Repository,
    git_dir: PathBuf,
    common_dir: PathBuf,
    workdir: Option<PathBuf>,
    pub(super) ref_storage: RefStorage,
    /// The output of a `git status` that [`Repo::start_status`] has started.
    pub(super) early_status: Cell<Option<JoinHandle<Result<Vec<u8>>>>>,
    /// Objects that are not stored until [`Repo::persist`] writes them.
    pub(super) staged: RefCell<Staging>,
    pub(super) quarantine: Option<Quarantine>,
    /// The index that the environment names in place of the checkout's own.
    pub(super) index_file: Option<PathBuf>,
    pub(super) packed_refs: Latest<Option<Arc<packed::Buffer>>>,
    pub(super) chains: Arc<ChainCache>,
    pub(super) base_attributes: RefCell<Option<BaseAttributes>>,
    /// Whether to try reading an object as a loose file before asking gix, which looks in the packs
    /// first. That is quicker for one recent review, and slower for thousands of old ones.
    pub(super) expects_loose_objects: bool,
}

/// What [`Repo::display_attributes`] has read of the last commit that it was asked about. Every file
/// of a change is asked about in turn, and most have their folders in common.
pub(super) struct BaseAttributes {
    pub commit: Option<Oid>,
    pub tree: Oid,
    /// The paths at which a `.gitattributes` file was looked for.
    pub looked_for: HashSet<RepoPath>,
    /// Those that were found. gix takes them as an index.
    pub files: gix::index::State,
    pub stack: gix::worktree::Stack,
    pub matches: gix::attrs::search::Outcome,
}

/// How a repository stores its refs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RefStorage {
    /// Loose files and `packed-refs`.
    Files,
    /// gix sees no refs in these, and its writes are lost, so they go through the `git` program.
    Reftable,
}

/// The folder in which git keeps pushed objects while a pre-receive hook runs. gix does not see it,
/// because git names it only in `GIT_OBJECT_DIRECTORY`.
#[derive(Clone)]
pub(super) struct Quarantine {
    pub dir: PathBuf,
    pub objects: gix::odb::Handle,
}

impl Quarantine {
    fn from_environment(hash: gix::hash::Kind) -> Result<Option<Self>> {
        let Some(dir) = env::var_os("GIT_OBJECT_DIRECTORY") else { return Ok(None) };
        // A folder that is not there holds no objects. Reading one that is needed reports it missing.
        let Ok(dir) = fs::canonicalize(dir) else { return Ok(None) };
        let objects = gix::odb::at(&dir, hash).at(FileAction::Read, &dir)?;
        Ok(Some(Self { dir, objects }))
    }
}

impl Repo {
    /// The repository that git would use here, if there is one.
    pub fn current() -> Result<Option<Self>> {
        // A working directory that has been removed is in no repository.
        let Ok(dir) = env::current_dir() else { return Ok(None) };
        let found = match UncheckedRepo::from_environment(&dir) {
            Ok(found) => found,
            // There is a repository, and calling it absent would hide what is wrong with it.
            Err(cause) if gix::discover::upwards(&dir).is_ok() => {
                return Err(failed("open this repository", cause));
            }
            Err(_) => return Ok(None),
        };
        let mut repo = Self::new(found.checked(&dir)?)?;
        repo.index_file = repo.index_from_environment();
        repo.quarantine = Quarantine::from_environment(repo.gix.object_hash())?;
        Ok(Some(repo))
    }

    /// The repository whose root is `root`, whatever the environment says.
    pub fn open(root: &Path) -> Result<Self> {
        Self::open_with(root, UncheckedRepo::checked)
    }

    /// Opens a submodule in order to read its HEAD, without checking who owns it. git does the
    /// same, and refusing would hide that the submodule has moved.
    pub(super) fn open_submodule(root: &Path) -> Result<Self> {
        Self::open_with(root, |found, _| Ok(found.unchecked()))
    }

    fn open_with(
        root: &Path,
        admit: fn(UncheckedRepo, &Path) -> Result<gix::Repository>,
    ) -> Result<Self> {
        let shown = root.display();
        if !root.is_dir() {
            let message = format!("{shown} is not a folder");
            return Err(ErrorCode::NotADirectory.error(message, "Check the path."));
        }
        let root = canonical(root)?;
        // The search upwards only serves to name the real root in the error below.
        let found = UncheckedRepo::from_folder(&root).map_err(|cause| {
            let message = format!("{shown} is not a git repository: {cause}");
            let hint = "Give the path of a repository, or run `git init` there.";
            ErrorCode::NotAGitRepo.error(message, hint)
        })?;
        let repo = Self::new(admit(found, &root)?)?;
        if repo.root() != root {
            let message = format!("{shown} is inside a repository, but is not its root");
            let hint = format!("Use {}.", repo.root().display());
            return Err(ErrorCode::NotARepoRoot.error(message, hint));
        }
        Ok(repo)
    }

    fn new(mut gix: gix::Repository) -> Result<Self> {
        // Under `refs/replace/`, an approved commit could stand in for the one that is merged.
        gix.objects.ignore_replacements = true;
        let ref_storage = match gix.config_snapshot().string("extensions.refStorage") {
            Some(storage) if storage != "files" => RefStorage::Reftable,
            _ => RefStorage::Files,
        };
        // gix leaves `..` and links in its paths, so one repository could pass for two.
        Ok(Self {
            git_dir: canonical(gix.git_dir())?,
            common_dir: canonical(gix.common_dir())?,
            workdir: gix.workdir().map(canonical).transpose()?,
            ref_storage,
            early_status: Cell::default(),
            staged: RefCell::default(),
            quarantine: None,
            index_file: None,
            packed_refs: Latest::default(),
            base_attributes: RefCell::default(),
            chains: Arc::default(),
            expects_loose_objects: true,
            gix,
        })
    }

    /// A new handle for reading many reviews, which are mostly packed, and share many trees.
    ///
    /// It maps the packs into memory for itself. So dropping it frees the pages that it has read,
    /// which would otherwise add up to the size of the packs.
    pub fn reopen_for_bulk(&self) -> Result<Self> {
        let mut repo = self.duplicate();
        repo.gix.reload().map_err(|cause| failed("open this repository", cause))?;
        repo.gix.objects.ignore_replacements = true;
        repo.gix.object_cache_size(BULK_CACHE_BYTES);
        repo.gix.objects.set_pack_cache(|| Box::new(MemoryCappedHashmap::new(BULK_CACHE_BYTES)));
        repo.expects_loose_objects = false;
        Ok(repo)
    }

    /// A handle for another thread. It has a copy of the records, trees and commits that are staged
    /// so far. What either handle stages afterwards, the other does not see.
    pub fn duplicate(&self) -> Self {
        Self {
            gix: self.gix.clone(),
            git_dir: self.git_dir.clone(),
            common_dir: self.common_dir.clone(),
            workdir: self.workdir.clone(),
            ref_storage: self.ref_storage,
            early_status: Cell::default(),
            staged: RefCell::new(self.staged.borrow().without_files()),
            quarantine: self.quarantine.clone(),
            index_file: self.index_file.clone(),
            packed_refs: Latest::default(),
            base_attributes: RefCell::default(),
            chains: self.chains.clone(),
            expects_loose_objects: self.expects_loose_objects,
        }
    }

    /// The checkout's top folder, or the repository itself if it is bare.
    pub fn root(&self) -> &Path {
        self.workdir.as_deref().unwrap_or(&self.git_dir)
    }

    /// Whether the repository has no checkout.
    pub fn is_bare(&self) -> bool {
        self.workdir.is_none()
    }

    /// The checkout's top folder. It is an error to ask a bare repository.
    pub fn workdir(&self) -> Result<&Path> {
        let Some(workdir) = &self.workdir else {
            let message =
                format!("{} is a bare repository, so it has no files", self.git_dir.display());
            let hint = "Use a checkout, or review a range of commits.";
            return Err(ErrorCode::NoWorktree.error(message, hint));
        };
        Ok(workdir)
    }

    /// The git directory of this checkout alone.
    pub fn git_dir(&self) -> &Path {
        &self.git_dir
    }

    /// The git directory that linked worktrees share.
    pub fn common_dir(&self) -> &Path {
        &self.common_dir
    }

    /// A value from git's configuration, as it was when the repository was opened.
    pub fn config(&self, key: &str) -> Option<String> {
        self.gix.config_snapshot().string(key).map(|value| value.to_string())
    }

    /// A boolean from git's configuration. `None` if it is unset, or is no boolean.
    pub fn config_flag(&self, key: &str) -> Option<bool> {
        self.gix.config_snapshot().boolean(key)
    }

    /// The user's git identity. Without one, the login name stands in.
    pub fn author(&self, role: Role) -> Author {
        let configured = |keys: [&str; 2]| keys.map(|key| self.config(key));
        let [author_name, user_name] = configured(["author.name", "user.name"]);
        let [author_email, user_email] = configured(["author.email", "user.email"]);
        let name = first_usable([variable("GIT_AUTHOR_NAME"), author_name, user_name]);
        let email = first_usable([
            variable("GIT_AUTHOR_EMAIL"),
            author_email,
            user_email,
            variable("EMAIL"),
        ]);
        Author {
            name: name.unwrap_or_else(login_name),
            email: email.unwrap_or_else(|| login_name() + Author::NO_DOMAIN),
            role,
            agent: None,
        }
    }

    /// The access that `core.sharedRepository` asks for.
    pub(super) fn shared_permissions(&self) -> SharedPermissions {
        let Some(value) = self.gix.config_snapshot().string("core.sharedRepository") else {
            return SharedPermissions::default();
        };
        let key = &gix::config::tree::Core::SHARED_REPOSITORY;
        // An invalid value grants nothing beyond the umask.
        key.try_into_shared_repository(Some(value)).unwrap_or_default()
    }

    /// Gives a new file or folder in the git directory the access that `core.sharedRepository` asks for.
    pub fn share(&self, path: &Path) -> io::Result<()> {
        gix::fs::set_shared_repository_permissions(path, self.shared_permissions())
    }

    /// Creates a folder in the git directory, with its parents, and says whether it was missing.
    pub fn create_dir(&self, dir: &Path) -> io::Result<bool> {
        if dir.is_dir() {
            return Ok(false);
        }
        if let Some(parent) = dir.parent()
            && parent.starts_with(&self.common_dir)
        {
            self.create_dir(parent)?;
        }
        match fs::create_dir(dir) {
            Ok(()) => {
                self.share(dir)?;
                Ok(true)
            }
            // Another process has just created it.
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => Ok(false),
            Err(cause) => Err(cause),
        }
    }

    /// Locks a file under `suikou/` in the shared git directory, for as long as the result is kept.
    pub fn lock_file(&self, name: &str) -> Result<File> {
        let dir = self.common_dir.join("suikou");
        self.create_dir(&dir).at(FileAction::Create, &dir)?;
        let path = dir.join(name);
        let mut options = File::options();
        options.read(true).write(true).create(true).truncate(false);
        let file = options.open(&path).at(FileAction::Write, &path)?;
        self.share(&path).at(FileAction::Write, &path)?;
        file.lock().at(FileAction::Lock, &path)?;
        Ok(file)
    }
}

fn canonical(path: &Path) -> Result<PathBuf> {
    fs::canonicalize(path).at(FileAction::Read, path)
}

/// An environment variable. One that is not UTF-8 counts as unset, since no record could hold it.
fn variable(name: &str) -> Option<String> {
    env::var(name).ok()
}

/// The first name or email that is not blank, without what would make a commit's header invalid.
fn first_usable(values: impl IntoIterator<Item = Option<String>>) -> Option<String> {
    let is_forbidden = |letter: char| letter.is_control() || letter == '<' || letter == '>';
    for value in values.into_iter().flatten() {
        let value = value.replace(is_forbidden, "");
        let value = value.trim();
        if !value.is_empty() {
            return Some(value.to_owned());
        }
    }
    None
}

fn login_name() -> String {
    match variable("USER") {
        Some(user) if !user.is_empty() && user.chars().all(char::is_alphanumeric) => user,
        _ => "unknown".to_owned(),
    }
}
