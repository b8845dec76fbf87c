//! Opening a repository, and asking where and how it is set up.

use std::{
    cell::RefCell,
    collections::HashMap,
    env, fs, io,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use gix::fs::SharedPermissions;

use super::{failure::failed, staging::Object};
use crate::{
    error::{At, Atom, Result},
    model::{Author, Oid, Role},
};

pub struct Repo {
    pub(super) gix: gix::Repository,
    git_dir: PathBuf,
    common_dir: PathBuf,
    workdir: Option<PathBuf>,
    pub(super) reftable: bool,
    /// Objects that exist only in memory, until [`Repo::persist`] writes them.
    pub(super) staged: RefCell<HashMap<Oid, Object>>,
    /// In a pre-receive hook, the pushed objects are in a folder that only a variable names.
    pub(super) quarantine: Option<(PathBuf, gix::odb::Handle)>,
}

impl Repo {
    /// The repository that git would use here, if there is one.
    pub fn current() -> Result<Option<Self>> {
        let Ok(dir) = env::current_dir() else { return Ok(None) };
        let found = match gix::discover_with_environment_overrides(&dir) {
            Ok(found) => found,
            Err(cause) if gix::discover::upwards(&dir).is_ok() => {
                return Err(failed("open this repository", cause));
            }
            Err(_) => return Ok(None),
        };
        let mut repo = Self::new(found)?;
        if let Some(dir) =
            env::var_os("GIT_OBJECT_DIRECTORY").and_then(|dir| fs::canonicalize(dir).ok())
        {
            let objects = gix::odb::at(&dir, repo.gix.object_hash()).at("read", &dir)?;
            repo.quarantine = Some((dir, objects));
        }
        Ok(Some(repo))
    }

    /// The repository whose root is `root`, whatever the environment says.
    pub fn open(root: &Path) -> Result<Self> {
        let shown = root.display();
        if !root.is_dir() {
            return Err(
                Atom::NotADirectory.error(format!("{shown} is not a folder"), "Check the path.")
            );
        }
        let root = fs::canonicalize(root).at("read", root)?;
        let found = gix::open(&root).or_else(|_| gix::discover(&root)).map_err(|cause| {
            let message = format!("{shown} is not a git repository: {cause}");
            Atom::NotAGitRepo
                .error(message, "Give the path of a repository, or run `git init` there.")
        })?;
        let repo = Self::new(found)?;
        if repo.root() != root {
            let message = format!("{shown} is inside a repository, but is not its root");
            return Err(
                Atom::NotARepoRoot.error(message, format!("Use {}.", repo.root().display()))
            );
        }
        Ok(repo)
    }

    fn new(mut gix: gix::Repository) -> Result<Self> {
        // Under `refs/replace/`, an approved commit could stand in for the one that is merged.
        gix.objects.ignore_replacements = true;
        // gix leaves `..` and links in these, and they serve as identities.
        let canonical = |path: &Path| fs::canonicalize(path).at("read", path);
        let storage = gix.config_snapshot().string("extensions.refStorage");
        Ok(Self {
            git_dir: canonical(gix.git_dir())?,
            common_dir: canonical(gix.common_dir())?,
            workdir: gix.workdir().map(canonical).transpose()?,
            reftable: storage.is_some_and(|storage| storage != "files"),
            staged: RefCell::default(),
            quarantine: None,
            gix,
        })
    }

    /// The checkout's top folder, or the repository itself if it is bare.
    pub fn root(&self) -> &Path {
        self.workdir.as_deref().unwrap_or(&self.git_dir)
    }

    pub fn is_bare(&self) -> bool {
        self.workdir.is_none()
    }

    pub fn workdir(&self) -> Result<&Path> {
        self.workdir.as_deref().ok_or_else(|| {
            let message =
                format!("{} is a bare repository, so it has no files", self.git_dir.display());
            Atom::NoWorktree.error(message, "Use a checkout, or review a range of commits.")
        })
    }

    /// The git directory of this checkout alone.
    pub fn git_dir(&self) -> &Path {
        &self.git_dir
    }

    /// The git directory that linked worktrees share.
    pub fn common_dir(&self) -> &Path {
        &self.common_dir
    }

    pub fn config(&self, key: &str) -> Option<String> {
        self.gix.config_snapshot().string(key).map(|value| value.to_string())
    }

    pub fn config_flag(&self, key: &str) -> Option<bool> {
        self.gix.config_snapshot().boolean(key)
    }

    /// The user's git identity. Without one, the login name stands in.
    pub fn author(&self, role: Role) -> Author {
        let setting = |variable: &str, keys: [&str; 2]| {
            let values = [env::var(variable).ok(), self.config(keys[0]), self.config(keys[1])];
            // These characters would make a commit's header invalid.
            let clean =
                |value: String| value.replace(|c: char| c.is_control() || c == '<' || c == '>', "");
            values
                .into_iter()
                .flatten()
                .map(|value| clean(value).trim().to_owned())
                .find(|value| !value.is_empty())
        };
        let login = || {
            env::var("USER")
                .ok()
                .filter(|user| !user.is_empty() && user.chars().all(char::is_alphanumeric))
        };
        let login = login().unwrap_or_else(|| "unknown".to_owned());
        let email = setting("GIT_AUTHOR_EMAIL", ["author.email", "user.email"])
            .or_else(|| setting("EMAIL", ["author.email", "user.email"]));
        Author {
            email: email.unwrap_or_else(|| format!("{login}{}", Author::NO_DOMAIN)),
            name: setting("GIT_AUTHOR_NAME", ["author.name", "user.name"]).unwrap_or(login),
            role,
        }
    }

    pub(super) fn sharing(&self) -> SharedPermissions {
        let key = &gix::config::tree::Core::SHARED_REPOSITORY;
        let value = self.gix.config_snapshot().string("core.sharedRepository");
        value.and_then(|value| key.try_into_shared_repository(Some(value)).ok()).unwrap_or_default()
    }

    /// Gives a new file or folder in the git directory the access that `core.sharedRepository` asks for.
    pub fn share(&self, path: &Path) -> io::Result<()> {
        gix::fs::set_shared_repository_permissions(path, self.sharing())
    }

    /// Creates a folder in the git directory, with its parents, and says whether it was missing.
    pub fn create_dir(&self, dir: &Path) -> io::Result<bool> {
        if dir.is_dir() {
            return Ok(false);
        }
        if let Some(parent) = dir.parent().filter(|parent| parent.starts_with(&self.common_dir)) {
            self.create_dir(parent)?;
        }
        match fs::create_dir(dir) {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => Ok(false),
            created => created.and_then(|()| self.share(dir)).map(|()| true),
        }
    }

    /// Locks a file under `suikou/` in the shared git directory.
    pub fn lock_file(&self, name: &str) -> Result<fs::File> {
        let (file, path) = self.open_lock_file(name)?;
        file.lock().at("lock", &path).map(|()| file)
    }

    /// The same, but `None` if another process holds it for longer than `patience`.
    pub fn lock_file_within(&self, name: &str, patience: Duration) -> Result<Option<fs::File>> {
        let ((file, path), started) = (self.open_lock_file(name)?, Instant::now());
        while started.elapsed() < patience {
            match file.try_lock() {
                Ok(()) => return Ok(Some(file)),
                Err(fs::TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(5)),
                Err(fs::TryLockError::Error(cause)) => return Err(cause).at("lock", &path),
            }
        }
        Ok(None)
    }

    fn open_lock_file(&self, name: &str) -> Result<(fs::File, PathBuf)> {
        let dir = self.common_dir.join("suikou");
        let path = dir.join(name);
        self.create_dir(&dir).at("create", &dir)?;
        let file =
            fs::File::options().read(true).write(true).create(true).truncate(false).open(&path);
        let file = file.at("write", &path)?;
        self.share(&path).at("write", &path)?;
        Ok((file, path))
    }
}
