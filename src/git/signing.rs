//! Signing with the user's SSH key, found and used as git would for a commit.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use ssh_key::{PrivateKey, PublicKey, SshSig};

use super::Repo;
use crate::{
    bounded::{self, Limits},
    error::{At, Atom, Error, FileAction, Result},
    model::NAMESPACE,
    text,
};

/// Long enough to find a key and touch it, or to confirm in a password manager.
const LIMITS: Limits = Limits { time: Duration::from_secs(120), output_bytes: 1 << 16 };

const HOW_TO_SET_A_KEY: &str =
    "Name your SSH key with `git config --global user.signingKey ~/.ssh/id_ed25519.pub`.";

/// What `user.signingKey` holds.
enum SigningKey {
    /// A public key, whose private half is with an SSH agent.
    Literal(String),
    /// The file of a private key, or of a public one.
    File(PathBuf),
}

impl Repo {
    /// The signature of `bytes`, in OpenSSH's armour. This blocks while a key waits for a touch.
    pub fn sign(&self, bytes: &[u8]) -> Result<Vec<u8>> {
        let temp = std::env::temp_dir();
        let folder = tempfile::tempdir().at(FileAction::WriteIn, &temp)?;
        let record = folder.path().join("record");
        fs::write(&record, bytes).at(FileAction::Write, &record)?;

        let program = self.config_path("gpg.ssh.program").unwrap_or_else(|| "ssh-keygen".into());
        let mut command = Command::new(&program);
        command.current_dir(self.root()).args(["-Y", "sign", "-n", NAMESPACE, "-f"]);
        match self.signing_key()? {
            SigningKey::File(path) => command.arg(path),
            SigningKey::Literal(key) => {
                let file = folder.path().join("key.pub");
                fs::write(&file, key).at(FileAction::Write, &file)?;
                command.arg(file).arg("-U")
            }
        };
        // Nobody watches the viewer's terminal, so a passphrase can be asked for only in a window.
        command.arg(&record).env("SSH_ASKPASS_REQUIRE", "force");

        let failed = |cause: &str| {
            Atom::SigningFailed.error(
                format!(
                    "{} could not sign: {}",
                    program.display(),
                    cause.replace(['\r', '\n'], " ")
                ),
                "Check `git config user.signingKey`. A key with a passphrase has to be in the \
                 SSH agent that the viewer was started with.",
            )
        };
        bounded::run(command, &[], LIMITS).map_err(|cause| failed(&cause))?;
        match fs::read(record.with_extension("sig")) {
            Ok(signature) if SshSig::from_pem(&signature).is_ok() => Ok(signature),
            _ => Err(failed("it left no SSH signature")),
        }
    }

    /// The public half of the user's signing key, as `allowed_signers` has it.
    pub fn public_signing_key(&self) -> Result<String> {
        let mut key = match self.signing_key()? {
            SigningKey::Literal(key) => PublicKey::from_openssh(&key).map_err(no_ssh_key)?,
            SigningKey::File(path) => read_public_key(&self.root().join(path))?,
        };
        // The comment usually names the user's machine.
        key.set_comment("");
        key.to_openssh().map_err(no_ssh_key)
    }

    fn signing_key(&self) -> Result<SigningKey> {
        let Some(value) = self.config("user.signingKey") else { return self.default_key() };
        if let Some(key) = literal_key(&value) {
            return Ok(key);
        }
        Ok(SigningKey::File(self.config_path("user.signingKey").unwrap_or(value.into())))
    }

    /// The first key that `gpg.ssh.defaultKeyCommand` prints.
    fn default_key(&self) -> Result<SigningKey> {
        let Some(script) = self.config("gpg.ssh.defaultKeyCommand") else {
            return Err(Atom::SigningFailed.error("You have no signing key", HOW_TO_SET_A_KEY));
        };
        let mut command = Command::new("sh");
        command.current_dir(self.root()).args(["-c", &script]);
        let failed = |cause: &str| {
            let message = format!("gpg.ssh.defaultKeyCommand gave no key: {cause}");
            Atom::SigningFailed.error(message, HOW_TO_SET_A_KEY)
        };
        let output = bounded::run(command, &[], LIMITS).map_err(|cause| failed(&cause))?;
        let key = text::lossy(&output).lines().next().and_then(literal_key);
        key.ok_or_else(|| failed("its first line is none"))
    }

    /// A path from git's configuration, with `~` expanded. `None` too if there is no such home.
    fn config_path(&self, key: &str) -> Option<PathBuf> {
        let path = self.gix.config_snapshot().trusted_path(key);
        path.unwrap_or(None)
    }
}

fn literal_key(value: &str) -> Option<SigningKey> {
    match value.strip_prefix("key::") {
        Some(key) => Some(SigningKey::Literal(key.to_owned())),
        None if value.starts_with("ssh-") => Some(SigningKey::Literal(value.to_owned())),
        None => None,
    }
}

/// A private key's file has its public half in the clear, even under a passphrase.
fn read_public_key(path: &Path) -> Result<PublicKey> {
    let text = fs::read_to_string(path).at(FileAction::Read, path)?;
    if !text.starts_with("-----BEGIN") {
        return PublicKey::from_openssh(&text).map_err(no_ssh_key);
    }
    Ok(PrivateKey::from_openssh(&text).map_err(no_ssh_key)?.public_key().clone())
}

fn no_ssh_key(cause: ssh_key::Error) -> Error {
    Atom::SigningFailed.error(format!("user.signingKey is no SSH key: {cause}"), HOW_TO_SET_A_KEY)
}
