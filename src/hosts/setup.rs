//! Comparing a host's files with what it needs, and changing them.

use std::{
    env,
    ffi::OsString,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::{
    allowed::COMMANDS,
    host::{Host, Scope},
    piece::{Content, Goal, Piece},
    plugins,
};
use crate::{
    error::{At, Error, ErrorCode, FileAction, Result},
    local::Dirs,
    platform,
};

/// What the manual once told people to write by hand: the host, the file in its folder, a text that
/// gives the setting away, and why it should go.
const OUTDATED: [(Host, &str, &str, &str); 6] = [
    (Host::ClaudeCode, "settings.json", "suikou hook plan", "the plugin runs that hook too"),
    (Host::ClaudeCode, "settings.json", "Bash(suikou:*)", ALLOWS_ANYTHING),
    (Host::ClaudeCode, "settings.json", "Bash(suikou *)", ALLOWS_ANYTHING),
    (Host::Codex, "rules/default.rules", r#"["suikou"]"#, ALLOWS_ANYTHING),
    (Host::Codex, "config.toml", "[mcp_servers.suikou]", HIDES_SERVER),
    (Host::Gemini, "settings.json", r#""suikou": {"#, HIDES_SERVER),
];
const HIDES_SERVER: &str = "it takes the place of the server that was just set up";
const ALLOWS_ANYTHING: &str = "it lets the agent run anything, through `suikou check`";

/// One host, for a user or a project.
pub struct Setup<'a> {
    pub host: Host,
    scope: Scope<'a>,
    folder: PathBuf,
}

/// A change to one file. A file that is missing has an empty text.
pub struct Edit {
    pub path: PathBuf,
    /// Whether the whole file is suikou's, and not only some settings in it.
    pub is_whole: bool,
    pub is_new: bool,
    text: String,
}

impl<'a> Setup<'a> {
    pub fn new(dirs: &Dirs, host: Host, scope: Scope<'a>) -> Self {
        Self { host, scope, folder: host.folder(dirs, scope) }
    }

    /// Whether some release has set the host up.
    pub fn exists(&self) -> bool {
        self.folder.join(plugins::telltale(self.host, self.scope)).exists()
    }

    /// What has to change to reach `goal`. Nothing is written.
    pub fn edits(&self, goal: Goal, skill: &str) -> Result<Vec<Edit>> {
        let mut edits = Vec::new();
        for Piece { path, content } in plugins::pieces(self.host, self.scope, &self.folder, skill) {
            self.refuse_link_out_of_project(&path)?;
            let before = read(&path)?;
            let text = content.apply(&before, goal).map_err(|cause| cannot_parse(&path, &cause))?;
            if text != before {
                let is_whole = matches!(content, Content::Whole(_));
                edits.push(Edit { path, is_whole, is_new: before.is_empty(), text });
            }
        }
        Ok(edits)
    }

    /// A repository could otherwise have any of the user's files overwritten.
    fn refuse_link_out_of_project(&self, path: &Path) -> Result<()> {
        let Scope::Project(root) = self.scope else { return Ok(()) };
        let nearest = path.ancestors().find_map(|part| fs::canonicalize(part).ok());
        if nearest.is_some_and(|real| real.starts_with(root)) {
            return Ok(());
        }
        let message = format!("{} leads out of the repository, through a link", path.display());
        Err(ErrorCode::PathOutsideProject
            .error(message, "Remove the link, or leave out --project."))
    }

    /// Makes one of the [`Self::edits`]. The host's folder stays even if that empties it, unless it
    /// is a project's.
    pub fn apply(&self, Edit { path, text, .. }: &Edit) -> Result<()> {
        // Settings are often a link into a repository of dotfiles, which has to stay a link.
        if !text.is_empty() || path.is_symlink() {
            let blank = if path.extension().is_some_and(|it| it == "json") { "{}\n" } else { "" };
            let text = if text.is_empty() { blank } else { text };
            return replace(path, text).at(FileAction::Write, path);
        }
        platform::remove_if_there(path).at(FileAction::Remove, path)?;
        let kept = match self.scope {
            Scope::User => &self.folder,
            Scope::Project(root) => root,
        };
        for folder in path.ancestors().skip(1).take_while(|folder| *folder != kept) {
            // This fails for the first folder that holds anything else.
            if fs::remove_dir(folder).is_err() {
                break;
            }
        }
        Ok(())
    }

    /// A sentence on each setting of the user's own that is now in the way, or is unsafe.
    pub fn warnings(&self) -> Vec<String> {
        let is_project = matches!(self.scope, Scope::Project(_));
        let mut warnings = Vec::new();
        for (host, file, sign, reason) in OUTDATED {
            let path = self.folder.join(file);
            // A project has no plugin for these hosts, so the server in its settings is suikou's.
            let is_own_server = is_project && reason == HIDES_SERVER;
            if host == self.host
                && !is_own_server
                && read(&path).is_ok_and(|text| text.contains(sign))
            {
                let path = path.display();
                warnings.push(format!("Remove the setting with `{sign}` from {path}: {reason}."));
            }
        }
        warnings
    }
}

/// Whether this process is a command that an agent's host ran without asking, because it was set
/// up to. `arguments` are those after the program's name.
pub fn runs_unasked(dirs: &Dirs, arguments: &[OsString]) -> bool {
    let starts_line = |command: &&str| {
        let mut words = command.split(' ').enumerate();
        words.all(|(index, word)| arguments.get(index).is_some_and(|given| given == word))
    };
    let is_set_up = |host: Host| {
        // With no current folder, there is no project to be set up.
        let here = env::current_dir().unwrap_or_default();
        let mut scopes = here.ancestors().map(Scope::Project).chain([Scope::User]);
        scopes.any(|scope| Setup::new(dirs, host, scope).exists())
    };
    let mut callers = Host::ALL.into_iter().filter(|host| host.may_have_allowed_this_process());
    COMMANDS.iter().any(starts_line) && callers.any(is_set_up)
}

fn read(path: &Path) -> Result<String> {
    match fs::read(path) {
        Ok(bytes) => String::from_utf8(bytes).map_err(|_| cannot_parse(path, "It is not UTF-8")),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(String::new()),
        Err(cause) => Err(Error::io(FileAction::Read, path, &cause)),
    }
}

fn cannot_parse(path: &Path, cause: &str) -> Error {
    let message = format!("Cannot parse {}: {cause}", path.display());
    ErrorCode::InvalidConfig.error(message, "Nothing was changed. Mend that file, then try again.")
}

/// Replaces a file in one step, so that a crash cannot cut the user's settings short. It keeps its
/// permissions.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    // If there is no such file yet, there is no link to follow.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let mut file = platform::temporary_file(folder, 0o666)?;
    if let Ok(metadata) = fs::metadata(&path) {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.write_all(text.as_bytes())?;
    platform::sync_file(file.as_file())?;
    file.persist(&path)?;
    Ok(())
}
