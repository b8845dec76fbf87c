//! Signing with the user's SSH key, as git would sign a commit with it.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use ssh_key::{PrivateKey, PublicKey, SshSig};

use super::{Repo, objects::persist::temporary_dir};
use crate::{
    bounded::{self, Limits},
    error::{At, Error, ErrorCode, FileAction, Result},
    model::NAMESPACE,
    text,
};

/// Long enough to find a key and touch it, or to confirm in a password manager.
const LIMITS: Limits = Limits { time: Duration::from_secs(120), output_bytes: 1 << 16 };

const OWN_SETTING: &str = "suikou.signingKey";
/// The key that git signs commits with, which may as well be a GPG key.
const COMMIT_SETTING: &str = "user.signingKey";

const HOW_TO_SET_A_KEY: &str = "Name your SSH key with `git config --global suikou.signingKey \
    ~/.ssh/id_ed25519.pub`. If you have none, `ssh-keygen -t ed25519` makes one.";

/// What a setting that names a key holds.
enum SigningKey {
    /// A public key, whose private half is with an SSH agent.
    Literal(String),
    /// The file of a private key, or of a public one.
    File(PathBuf),
}

impl Repo {
    /// The signature of `bytes`, in OpenSSH's armour. This blocks while a key waits for a touch.
    pub fn sign(&self, bytes: &[u8]) -> Result<Vec<u8>> {
        let folder = temporary_dir()?;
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
            ErrorCode::SigningFailed.error(
                format!(
                    "{} could not sign: {}",
                    program.display(),
                    cause.replace(['\r', '\n'], " ")
                ),
                "To use another key, name it in `git config suikou.signingKey`. A key with a \
                 passphrase has to be in the SSH agent that the viewer was started with.",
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
        match self.key_in(OWN_SETTING).or_else(|| self.ssh_key_for_commits()) {
            Some(key) => Ok(key),
            None => self.default_key(),
        }
    }

    fn key_in(&self, setting: &str) -> Option<SigningKey> {
        let value = self.config(setting).filter(|value| !value.is_empty())?;
        if let Some(key) = literal_key(&value) {
            return Some(key);
        }
        Some(SigningKey::File(self.config_path(setting).unwrap_or(value.into())))
    }

    /// The key in `user.signingKey`, unless that names a GPG key or an X.509 certificate.
    fn ssh_key_for_commits(&self) -> Option<SigningKey> {
        let key = self.key_in(COMMIT_SETTING)?;
        let SigningKey::File(path) = &key else { return Some(key) };
        let git_signs_with_ssh = self.config("gpg.format").is_some_and(|format| format == "ssh");
        // A bare name is an id, even if the project happens to have a file of that name.
        let is_path = path.components().count() > 1 && self.root().join(path).is_file();
        if git_signs_with_ssh || is_path { Some(key) } else { None }
    }

    /// The first key that `gpg.ssh.defaultKeyCommand` prints.
    fn default_key(&self) -> Result<SigningKey> {
        let Some(script) = self.config("gpg.ssh.defaultKeyCommand") else {
            return Err(
                ErrorCode::SigningFailed.error("You have no SSH signing key", HOW_TO_SET_A_KEY)
            );
        };
        let mut command = Command::new("sh");
        command.current_dir(self.root()).args(["-c", &script]);
        let failed = |cause: &str| {
            let message = format!("gpg.ssh.defaultKeyCommand gave no key: {cause}");
            ErrorCode::SigningFailed.error(message, HOW_TO_SET_A_KEY)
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
        None if PublicKey::from_openssh(value).is_ok() => {
            Some(SigningKey::Literal(value.to_owned()))
        }
        None => None,
    }
}

/// Reads a public key from its own file, or from the private key's, which holds it unencrypted even
/// under a passphrase.
fn read_public_key(path: &Path) -> Result<PublicKey> {
    let text = fs::read_to_string(path).map_err(|cause| {
        let message = format!("Cannot read your signing key, {}: {cause}", path.display());
        ErrorCode::SigningFailed.error(message, HOW_TO_SET_A_KEY)
    })?;
    if !text.starts_with("-----BEGIN") {
        return PublicKey::from_openssh(&text).map_err(no_ssh_key);
    }
    Ok(PrivateKey::from_openssh(&text).map_err(no_ssh_key)?.public_key().clone())
}

fn no_ssh_key(cause: ssh_key::Error) -> Error {
    ErrorCode::SigningFailed
        .error(format!("Your signing key is no SSH key: {cause}"), HOW_TO_SET_A_KEY)
}
