//! Keeping git and ssh from asking for a password, which would hang an agent or the viewer.

use std::{env, process::Command};

use super::Repo;

/// Whether git may run the user's `GIT_ASKPASS` program. It may open a window, but in CI it is
/// also a common way to hand git a token.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Askpass {
    Allowed,
    Forbidden,
}

impl Repo {
    /// Has `git` fail where it would prompt. Credential helpers and SSH agents still work.
    pub(super) fn forbid_prompts(&self, git: &mut Command, askpass: Askpass) {
        git.envs([("GIT_TERMINAL_PROMPT", "0"), ("GCM_INTERACTIVE", "never")]);
        git.envs([("SSH_ASKPASS", "false"), ("SSH_ASKPASS_REQUIRE", "force")]);
        let has_askpass =
            env::var_os("GIT_ASKPASS").is_some() || self.config("core.askPass").is_some();
        if askpass == Askpass::Forbidden || !has_askpass {
            // An empty value keeps git from going on to `core.askPass` and `SSH_ASKPASS`.
            git.env("GIT_ASKPASS", "");
        }
        if let Some(ssh) = self.ssh_in_batch_mode() {
            git.env("GIT_SSH_COMMAND", ssh);
        }
    }

    /// The user's ssh command with `BatchMode`, without which OpenSSH tries empty passwords and
    /// gets its user banned. `None` if the command is known not to be OpenSSH.
    fn ssh_in_batch_mode(&self) -> Option<String> {
        // The order is git's. A variable that is not UTF-8 is left to git.
        let setting = |variable, key| env::var(variable).ok().or_else(|| self.config(key));
        let ssh = match setting("GIT_SSH_COMMAND", "core.sshCommand") {
            Some(command) => command,
            None if env::var_os("GIT_SSH").is_some() => "\"$GIT_SSH\"".to_owned(),
            None => "ssh".to_owned(),
        };
        let batch = format!("{ssh} -o BatchMode=yes");
        let program = ssh.split_whitespace().next()?.rsplit('/').next()?;
        match setting("GIT_SSH_VARIANT", "ssh.variant").as_deref() {
            Some("ssh") => Some(batch),
            None | Some("auto") if program == "ssh" => Some(batch),
            // As git does, take a wrapper for OpenSSH if it understands `-G`.
            None | Some("auto") if !program.contains("plink") => Some(format!(
                "run() {{ if ({batch} -G host) </dev/null >/dev/null 2>&1; \
                 then {batch} \"$@\"; else {ssh} \"$@\"; fi; }}; run"
            )),
            _ => None,
        }
    }
}
