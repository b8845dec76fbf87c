//! Where private state lives.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use etcetera::{BaseStrategy, base_strategy::Xdg};

use super::{
    Project, ServerInfo, ServerLock, files, projects, server, sign_in_codes,
    state_folder::StateFolder,
};
use crate::{
    error::{ErrorCode, Result},
    model::ProjectId,
    platform,
};

/// suikou's folders in the user's XDG directories.
#[derive(Clone, Debug)]
pub struct Dirs {
    /// The user's home directory itself.
    pub home: PathBuf,
    /// Holds `config.toml`.
    pub config: PathBuf,
    /// Holds the list of projects.
    pub data: PathBuf,
    /// Holds the viewer's token, lock and log.
    pub state: PathBuf,
}

impl Dirs {
    /// Finds the folders from the environment. None is created.
    pub fn find() -> Result<Self> {
        let xdg = Xdg::new()
            .map_err(|_| ErrorCode::IoError.error("Cannot find the home directory", "Set HOME."))?;
        Ok(Self {
            home: xdg.home_dir().to_owned(),
            config: xdg.config_dir().join("suikou"),
            data: xdg.data_dir().join("suikou"),
            state: xdg.state_dir().unwrap_or_else(|| xdg.data_dir()).join("suikou"),
        })
    }

    /// `suikou/` in a git directory, then the folders that stand in for it when it is read-only.
    /// Writers use the first that works, and readers look in all.
    pub(super) fn state_folders(&self, git_dir: &Path) -> Vec<StateFolder> {
        let key = files::id_of_path(git_dir).to_string();
        let mut folders = vec![
            StateFolder::InRepo(git_dir.join("suikou")),
            StateFolder::Private(self.state.join("repositories").join(&key)),
        ];
        // Another user could have created this folder, and could fake the log of what an agent has
        // been sent.
        let temporary = env::temp_dir().join(format!("suikou-{}", platform::user_id()));
        if platform::is_own(&temporary) || fs::symlink_metadata(&temporary).is_err() {
            folders.push(StateFolder::Private(temporary.join(key)));
        }
        folders
    }

    /// The projects by name, and the files that could not be read.
    pub fn projects(&self) -> (Vec<Project>, Vec<PathBuf>) {
        projects::list(&self.data)
    }

    /// The registered project with this id.
    pub fn project(&self, id: ProjectId) -> Option<Project> {
        projects::find(&self.data, id)
    }

    /// Adds the project. If it is there already, it keeps its name.
    pub fn register(&self, project: &Project) -> Result<()> {
        projects::register(&self.data, project)
    }

    /// Takes the project off the list. Its repository is left alone.
    pub fn forget(&self, id: ProjectId) -> Result<()> {
        projects::forget(&self.data, id)
    }

    fn current_project_file(&self) -> PathBuf {
        self.state.join("current-project.json")
    }

    /// The project that the user last started the viewer in, or opened a review of.
    pub fn current_project(&self) -> Option<ProjectId> {
        files::read_json(&self.current_project_file())
    }

    pub fn note_current_project(&self, id: ProjectId) -> Result<()> {
        if self.current_project() == Some(id) {
            return Ok(());
        }
        files::write_private(&self.current_project_file(), &files::to_json(&id))
    }

    /// The file to which a viewer in the background writes its errors.
    pub fn server_log(&self) -> PathBuf {
        self.state.join("server.log")
    }

    /// Keeps the last problem of a hook, which may show it to nobody.
    pub fn note_hook_problem(&self, problem: &str) -> Result<()> {
        files::write_private(&self.state.join("hooks.log"), format!("{problem}\n").as_bytes())
    }

    /// The folder that holds the running viewer's private socket.
    pub fn server_sockets(&self) -> PathBuf {
        self.state.join("sockets")
    }

    /// Takes the right to be the running viewer. `None` if one is running already.
    pub fn lock_server(&self) -> Result<Option<ServerLock>> {
        ServerLock::acquire(&self.state)
    }

    /// Whether a viewer is running, though it may not listen yet.
    pub fn is_serving(&self) -> bool {
        server::is_running(&self.state)
    }

    /// The running viewer, once it listens.
    pub fn server(&self) -> Option<ServerInfo> {
        server::info(&self.state)
    }

    /// The secret that signs a browser in. It is made once, and kept across restarts.
    pub fn token(&self) -> Result<String> {
        server::token(&self.state)
    }

    /// Makes a code that signs one browser in, and soon expires.
    pub fn create_sign_in_code(&self) -> Result<String> {
        sign_in_codes::create(&self.state)
    }

    /// Uses such a code up, and says whether it was valid.
    pub fn redeem_sign_in_code(&self, code: &str) -> bool {
        sign_in_codes::redeem(&self.state, code)
    }
}
