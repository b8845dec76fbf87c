//! The four hosts: where each keeps its settings, and how it is woken and resumed.

use std::{
    env,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use clap::ValueEnum;

use crate::{
    error::{ErrorCode, Result},
    local::Dirs,
    model::quote_command,
};

/// What a resumed conversation starts with. The hook at the end of that turn does the rest.
const RESUME_PROMPT: &str = "See my review.";

// clap would show a doc comment as an option's help.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Host {
    ClaudeCode,
    Codex,
    Gemini,
    #[value(name = "opencode")]
    OpenCode,
}

/// Whom a host is set up for.
#[derive(Clone, Copy)]
pub enum Scope<'a> {
    User,
    /// Whoever works in the checkout with this top folder.
    Project(&'a Path),
}

/// How an agent that has ended its turn can be made to go on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Waking {
    /// The hook runs in the background. It exits with status 2, and its message is on stderr.
    ByExit,
    /// By [`Host::queue_message`], from a process of ours that outlives the hook.
    ByQueue,
    Never,
}

impl Host {
    pub const ALL: [Self; 4] = [Self::ClaudeCode, Self::Codex, Self::Gemini, Self::OpenCode];

    /// As on suikou's command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            _ => self.program(),
        }
    }

    /// As its makers write it.
    pub fn title(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
            Self::OpenCode => "OpenCode",
        }
    }

    fn program(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::OpenCode => "opencode",
        }
    }

    /// A host that runs inside an editor has its folder, and may have no program on the path.
    pub fn is_installed(self, dirs: &Dirs) -> bool {
        which::which(self.program()).is_ok() || self.folder(dirs, Scope::User).is_dir()
    }

    /// The folder that holds the host's settings.
    pub(super) fn folder(self, dirs: &Dirs, scope: Scope) -> PathBuf {
        let hidden = format!(".{}", self.program());
        if let Scope::Project(root) = scope {
            return root.join(hidden);
        }
        let named_by = |name| env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
        let chosen = match self {
            Self::ClaudeCode => named_by("CLAUDE_CONFIG_DIR"),
            Self::Codex => named_by("CODEX_HOME"),
            Self::Gemini => named_by("GEMINI_CLI_HOME").map(|home| home.join(&hidden)),
            Self::OpenCode => Some(dirs.config.with_file_name("opencode")),
        };
        chosen.unwrap_or_else(|| dirs.home.join(hidden))
    }

    /// Whether this process was started by the shell of the host's agent, and the host may have
    /// allowed that without asking.
    pub(super) fn may_have_allowed_this_process(self) -> bool {
        match self {
            Self::ClaudeCode => env::var_os("CLAUDECODE").is_some(),
            Self::Gemini => env::var_os("GEMINI_CLI").is_some(),
            Self::OpenCode => env::var_os("OPENCODE").is_some(),
            // It is allowed no command, since it would run one outside its sandbox.
            Self::Codex => false,
        }
    }

    pub fn waking(self) -> Waking {
        match self {
            Self::ClaudeCode | Self::OpenCode => Waking::ByExit,
            Self::Codex => Waking::ByQueue,
            Self::Gemini => Waking::Never,
        }
    }

    /// Adds `message` to an open conversation, for a host that is woken [`Waking::ByQueue`].
    pub fn queue_message(self, conversation: &str, message: &str) -> Result<()> {
        let mut queue = Command::new(self.program());
        queue.arg("queue").arg(format!("--thread={conversation}")).args(["--message", message]);
        let cause = match queue.stdin(Stdio::null()).output() {
            Ok(output) if output.status.success() => return Ok(()),
            Ok(output) => crate::text::lossy(output.stderr.trim_ascii()).into_owned(),
            Err(cause) => cause.to_string(),
        };
        let message = format!("{} was not woken: {cause}", self.title());
        Err(ErrorCode::IoError.error(message, "Tell the agent to see your review."))
    }

    /// The shell command that opens a conversation again. `folder` is where the agent is working.
    pub fn resume_command(self, conversation: &str, folder: &Path) -> String {
        let arguments: &[&str] = match self {
            Self::ClaudeCode => &["--resume", conversation, RESUME_PROMPT],
            Self::Codex => &["resume", conversation, RESUME_PROMPT],
            // Gemini CLI would send a prompt before it has loaded the conversation, and OpenCode never.
            Self::Gemini => &["--resume", conversation],
            Self::OpenCode => &["--session", conversation],
        };
        // Claude Code files a conversation under the folder that it began in.
        let began_in = env::var_os("CLAUDE_PROJECT_DIR").filter(|_| self == Self::ClaudeCode);
        let folder = began_in.map_or_else(|| folder.to_owned(), PathBuf::from);
        let change_folder = quote_command(&["cd".to_owned(), folder.display().to_string()]);
        let words = [&[self.program()], arguments].concat();
        let words: Vec<_> = words.into_iter().map(str::to_owned).collect();
        format!("{change_folder} && {}", quote_command(&words))
    }
}
