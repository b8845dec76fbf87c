//! The viewer's token, and whether and where the viewer runs. It runs if its lock file is locked,
//! which can be checked without connecting to it.

use std::{
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
    time::Duration,
};

use serde::{Deserialize, Serialize};

use super::files;
use crate::{
    error::{At, ErrorCode, FileAction, Result},
    platform,
};

const LOCK_FILE: &str = "server.lock";
const INFO_FILE: &str = "server.json";

/// A shorter token is taken for damaged, since it could be guessed.
const MIN_TOKEN_LENGTH: usize = 32;

/// How to reach the running viewer.
///
/// A viewer of another version may publish other fields. Its `pid` is enough to restart it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ServerInfo {
    pub pid: u32,
    /// The address of the inbox, without a final `/`.
    pub origin: String,
    /// The port that it listens on.
    #[serde(default)]
    pub port: u16,
    /// The version of suikou that it runs.
    #[serde(default)]
    pub version: String,
}

impl ServerInfo {
    /// What a viewer that runs this binary gives as its `version`.
    pub const THIS_VERSION: &str = env!("CARGO_PKG_VERSION");
}

/// Held by the one running viewer.
pub struct ServerLock {
    _lock: File,
    info_file: PathBuf,
}

impl ServerLock {
    /// `None` if a viewer is running already.
    pub(super) fn acquire(state_dir: &Path) -> Result<Option<Self>> {
        let lock = open_lock_file(state_dir, LOCK_FILE)?;
        // `is_running` holds the lock for an instant, so one refusal does not prove that a viewer runs.
        for _ in 0..20 {
            if lock.try_lock().is_ok() {
                // The last viewer's address would otherwise be taken for this one's.
                let info_file = state_dir.join(INFO_FILE);
                files::remove(&info_file)?;
                return Ok(Some(Self { _lock: lock, info_file }));
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(None)
    }

    /// Tells other processes where the viewer listens.
    pub fn publish(&self, info: &ServerInfo) -> Result<()> {
        files::write_private(&self.info_file, &files::to_json(info))
    }
}

pub(super) fn open_lock_file(state_dir: &Path, name: &str) -> Result<File> {
    platform::create_private_dir(state_dir).at(FileAction::Create, state_dir)?;
    let path = state_dir.join(name);
    File::options().append(true).create(true).open(&path).at(FileAction::Write, &path)
}

/// Whether some process holds the [`ServerLock`].
pub(super) fn is_running(state_dir: &Path) -> bool {
    // There is no such file until a viewer has run.
    let Ok(lock) = File::open(state_dir.join(LOCK_FILE)) else { return false };
    matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock))
}

/// What the running viewer has published.
pub(super) fn info(state_dir: &Path) -> Option<ServerInfo> {
    // The file outlives the viewer that wrote it.
    if !is_running(state_dir) {
        return None;
    }
    files::read_json(&state_dir.join(INFO_FILE))
}

/// Reads the token, or makes it if there is none.
pub(super) fn token(state_dir: &Path) -> Result<String> {
    let path = state_dir.join("token");
    if let Some(token) = read_token(&path) {
        return Ok(token);
    }
    // Two processes could each make a token, and one of them would hand out a link that fails.
    let lock = open_lock_file(state_dir, "token.lock")?;
    lock.lock().at(FileAction::Lock, &path)?;
    if let Some(token) = read_token(&path) {
        return Ok(token);
    }
    let token = random_secret()?;
    files::write_private(&path, token.as_bytes())?;
    Ok(token)
}

fn read_token(path: &Path) -> Option<String> {
    // A token that cannot be read is replaced, like one that is missing or damaged.
    let content = fs::read_to_string(path).ok()?;
    let token = content.trim();
    if token.len() < MIN_TOKEN_LENGTH || !token.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return None;
    }
    Some(token.to_owned())
}

/// 256 random bits, in hex.
pub(super) fn random_secret() -> Result<String> {
    let mut secret = [0; 32];
    if let Err(cause) = getrandom::fill(&mut secret) {
        return Err(
            ErrorCode::ServerFailed.error(format!("Cannot make a secret: {cause}"), "Try again.")
        );
    }
    Ok(hex::encode(secret))
}
