//! Codes that sign a browser in once.
//!
//! Other users of the machine can list a browser's arguments, so the link that opens a browser holds
//! such a code and not the token. A command writes a file with the code as its name, and the viewer
//! removes that file when the code is used.

use std::{
    fs,
    path::{Path, PathBuf},
};

use chrono::{DateTime, TimeDelta, Utc};

use super::{files, server::random_secret};
use crate::error::Result;

/// Long enough for a browser to start on a busy machine.
const LIFETIME: TimeDelta = TimeDelta::minutes(2);

/// Makes a code, and removes those that expired unused.
pub(super) fn create(state_dir: &Path) -> Result<String> {
    let folder = folder(state_dir);
    for path in files::list(&folder) {
        if expiry(&path).is_some_and(|expiry| expiry <= Utc::now()) {
            // An expired code opens nothing, so it does no harm if its file stays.
            let _ = fs::remove_file(path);
        }
    }
    let code = random_secret()?;
    files::write_private(&folder.join(&code), &files::to_json(&(Utc::now() + LIFETIME)))?;
    Ok(code)
}

/// Uses a code up, and says whether it was valid.
pub(super) fn redeem(state_dir: &Path, code: &str) -> bool {
    // The code comes from a request, and must not be able to name a file elsewhere.
    if !code.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return false;
    }
    let path = folder(state_dir).join(code);
    let is_fresh = expiry(&path).is_some_and(|expiry| Utc::now() < expiry);
    // Of two requests with the same code, only one can remove the file.
    is_fresh && fs::remove_file(path).is_ok()
}

fn folder(state_dir: &Path) -> PathBuf {
    state_dir.join("sign-in-codes")
}

fn expiry(path: &Path) -> Option<DateTime<Utc>> {
    files::read_json(path)
}
