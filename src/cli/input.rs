//! Arguments and files, on their way to becoming domain values.

use std::{
    ffi::OsString,
    fs::File,
    io::{self, IsTerminal, Read},
    path::Path,
    time::Duration,
};

use clap::Args;

use crate::{
    error::{At, Atom, Result},
    model::{IdQuery, RepoPath},
};

#[derive(Args)]
pub struct Named {
    /// The review's id, or an ending of six or more characters
    #[arg(value_name = "REVIEW")]
    pub id: IdQuery,
}

#[derive(Args)]
pub struct FileArgs {
    /// Files and folders, separated by commas. May be repeated
    #[arg(long, value_name = "A,B,C", allow_hyphen_values = true)]
    files: Vec<OsString>,
    /// One file or folder, taken literally. May be repeated
    #[arg(long, value_name = "PATH", allow_hyphen_values = true)]
    file: Vec<OsString>,
}

impl FileArgs {
    pub fn paths(&self) -> Vec<RepoPath> {
        let listed = self.files.iter().flat_map(|list| {
            list.as_encoded_bytes().split(|byte| *byte == b',').map(<[u8]>::trim_ascii)
        });
        let all = listed
            .chain(self.file.iter().map(|path| path.as_encoded_bytes()))
            .filter(|path| !path.is_empty());
        all.map(|bytes| {
            std::str::from_utf8(bytes).map_or_else(|_| RepoPath::from_bytes(bytes), RepoPath::from)
        })
        .collect()
    }
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("give a number of seconds, such as 90, 0.5 or 0")
}

/// Reads a file, or for `-` the standard input, up to one byte past `limit`.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let source: Box<dyn Read> = match path.as_os_str() == "-" {
        // No command prompts, and waiting on a terminal would be a prompt.
        true if io::stdin().is_terminal() => Box::new(io::empty()),
        true => Box::new(io::stdin()),
        false => match File::open(path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                return Err(Atom::FileNotFound.error(
                    format!("No file {}", path.display()),
                    "Write it first, or give - for the standard input.",
                ));
            }
            file => Box::new(file.at("read", path)?),
        },
    };
    let mut bytes = Vec::new();
    source.take(limit.saturating_add(1)).read_to_end(&mut bytes).at("read", path)?;
    Ok(bytes)
}
